// SPDX-License-Identifier: GPL-2.0
/* Measuring with the emulator's tallies, in ways that serve both subsystems. */
#include <cpuid.h>
#include <err.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "profile.h"

#define CPUID_TALLIES	0x4fffff00

static struct cost meter_overhead, plain_switch;

void require_at(bool holds, const char *condition, const char *file, int line)
{
	if (!holds)
		errx(1, "%s:%d: '%s' does not hold (errno: %m)", file, line, condition);
}

static __always_inline void read_tallies(struct meter *meter)
{
	uint32_t low, high, unused;

	__cpuid_count(CPUID_TALLIES, 0, low, meter->accesses, unused, high);
	meter->insns = (uint64_t)high << 32 | low;
}

double instructions_so_far(void)
{
	struct meter meter;

	read_tallies(&meter);
	return meter.insns;
}

static __always_inline struct cost since(const struct meter *meter)
{
	struct meter now;

	read_tallies(&now);
	return (struct cost){ (int64_t)(now.insns - meter->insns), now.accesses - meter->accesses };
}

static void keep_best(struct cost *best, struct cost cost)
{
	if (cost.insns < best->insns)
		*best = cost;
}

static struct cost minus(struct cost a, struct cost b)
{
	return (struct cost){ a.insns - b.insns, a.accesses - b.accesses };
}

/* Out of line, so that its own cost is the same for every caller */
__attribute__((noipa)) bool next_round(struct meter *meter)
{
	struct cost cost = minus(since(meter), meter_overhead);

	if (meter->rounds)
		keep_best(&meter->best, cost);
	else
		meter->best.insns = INFINITY;
	if (meter->rounds++ == ROUNDS)
		return false;
	read_tallies(meter);
	return true;
}

struct cost empty_call(void)
{
	struct meter meter = {};

	while (next_round(&meter))
		raw_call(-1, 0, 0, 0);
	return meter.best;
}

/* Both subsystems patch their hooks out a second after their last user. */
void wait_for_hooks_to_go(void)
{
	sleep(2);
}

pid_t start_child(void)
{
	pid_t pid = fork();

	require(pid >= 0);
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

void end_child(pid_t pid)
{
	require(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
}

pid_t start_sleeper(void)
{
	pid_t pid = start_child();

	while (!pid)
		pause();
	sched_yield();
	return pid;
}

/* A yield to another process, which yields back */
static struct cost round_trip(void)
{
	unsigned int *turns = mmap(NULL, sizeof(*turns), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct meter meter = {};
	pid_t partner;

	require(turns != MAP_FAILED);
	partner = start_child();
	while (!partner) {
		++*turns;
		raw_call(SYS_sched_yield, 0, 0, 0);
	}
	while (!*turns)
		sched_yield();
	*turns = 0;

	while (next_round(&meter))
		raw_call(SYS_sched_yield, 0, 0, 0);

	require(*turns == ROUNDS);
	end_child(partner);
	munmap(turns, sizeof(*turns));
	return meter.best;
}

struct cost added_to_switch(void)
{
	return minus(round_trip(), plain_switch);
}

static struct cost bracket(const struct sampler *sampler, unsigned long loops)
{
	struct meter meter;

	read_tallies(&meter);
	sampler->start();
	spin(loops);
	sampler->stop();
	return minus(since(&meter), (struct cost){ 2 * loops });
}

/* What sampling adds to a loop, work left for the stop included */
struct cost per_sample(const struct sampler *sampler, unsigned int period, unsigned int samples)
{
	struct cost empty = { INFINITY }, best = { INFINITY };

	for (int i = 0; i < SAMPLING_ROUNDS; i++) {
		uint64_t taken;
		struct cost cost;

		keep_best(&empty, bracket(sampler, 1));
		taken = sampler->samples();
		cost = bracket(sampler, period * samples / 2);
		taken = sampler->samples() - taken;

		/* PEBS spends one more event on each record. */
		require(taken >= samples * period / (period + 1) && taken <= samples + 1);
		if (i < SAMPLING_ROUNDS / 4)
			continue;	/* @empty has not settled yet */
		cost = minus(cost, empty);
		keep_best(&best, (struct cost){ cost.insns / taken, cost.accesses / taken });
	}
	return best;
}

/* The cheapest interruption of this loop that touches the PMU */
struct cost per_pmu_interrupt(void)
{
	struct cost best = { INFINITY }, loop = { INFINITY };
	struct meter meter;

	for (int seen = 0; seen < SET_SWITCHES;) {
		struct cost gap;

		read_tallies(&meter);
		spin(10000);
		gap = since(&meter);
		seen += gap.accesses > 0;
		keep_best(gap.accesses ? &best : &loop, gap);
	}
	return minus(best, loop);
}

/* Call this first, while nothing is monitored. */
void calibrate(void)
{
	struct sched_param priority = { .sched_priority = 1 };
	struct meter meter = {};
	cpu_set_t cpus;

	if (!pmu_profile(PMU_PROFILE_PAUSE))
		errx(1, "this processor has no tallies; use 'make bench'");

	/* Tallies are per CPU, and a yield must go to the partner. */
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "cannot have a CPU to itself");

	while (next_round(&meter))
		;
	meter_overhead = meter.best;
	plain_switch = round_trip();
}
