// SPDX-License-Identifier: GPL-2.0
/*
 * An NMI lands on each instruction of a start, a stop, a change of set and a task
 * switch in turn. It comes from a counter of the context itself, or from a perf
 * event, which goes on counting while the context's counters are stopped.
 *
 * Three counters judge: INSNS and INSNS2 count both levels and must agree, and
 * CYCLES counts user level, which no interrupt may change.
 */
#include "helpers.h"
#include "harness.h"

#include <err.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#define SETS		2
#define FAR		BIT(40)		/* a period that is never reached */
#define LEAD_IN		2000		/* loops that keep perf's NMIs apart */
#define LIFETIME	100		/* steps; more short periods would be throttled */
#define BUFFER		(4 * PAGE_BYTES)
#define MAX_STEPS	8000		/* a debug kernel has far more */

FIXTURE(nmi) {};

FIXTURE_VARIANT(nmi) {
	bool from_perf;
	bool masks;	/* the overflow stops the context */
};

FIXTURE_VARIANT_ADD(nmi, sampling) {};
FIXTURE_VARIANT_ADD(nmi, masking) { .masks = true };
FIXTURE_VARIANT_ADD(nmi, from_perf) { .from_perf = true };

static FIXTURE_VARIANT(nmi) kind;
static pid_t listener;

/* Each notification wakes it on our CPU. To do so in the NMI would deadlock the scheduler. */
static pid_t start_listener(void)
{
	sigset_t signals;
	pid_t pid;

	sigemptyset(&signals);
	sigaddset(&signals, SIGIO);
	must(sigprocmask(SIG_BLOCK, &signals, NULL));
	pid = fork_child();
	while (!pid)
		sigwaitinfo(&signals, NULL);
	hog_cpu(pid);
	return pid;
}

FIXTURE_SETUP(nmi)
{
	change_setting("/proc/sys/kernel/perf_event_max_sample_rate", "1000000");
	change_setting("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
	move_to(0, 0);
	kind = *variant;
	if (kind.masks)
		listener = start_listener();
}

FIXTURE_TEARDOWN_PARENT(nmi)
{
	restore_settings();
}

struct session {
	int fd;
	const struct pfm_dfl_smpl_hdr *hdr;	/* unless it masks */
	uint64_t samples;			/* at the last tally */
};

static struct session set_up(void)
{
	struct session s = {
		must(kind.masks ? try_context(0) : try_buffer(0, PFM_DFL_SMPL_NAME, BUFFER))
	};

	for (int set = 0; set < SETS; set++) {
		struct pfarg_pmc pmcs[NR_COUNTERS];
		int count = pmcs_for(pmcs, set, BIT(INSNS) | BIT(INSNS2) | BIT(CYCLES), USER);

		for (int i = 0; i < count; i++) {
			for (enum counter c = INSNS; c <= INSNS2; c += INSNS2 - INSNS)
				if (pmcs[i].reg_num == pmu()->counters[c].pmc)
					pmcs[i].reg_value |= pmu()->counters[c].kernel;
		}
		must(try_set(s.fd, set, 0, 0));
		must(pfm_write_pmcs(s.fd, pmcs, count));
	}
	if (kind.masks) {
		must(fcntl(s.fd, F_SETOWN, listener));
		must(fcntl(s.fd, F_SETFL, O_ASYNC));
	} else {
		s.hdr = map_buffer(s.fd, PAGE_BYTES);
	}
	return s;
}

static void renew(struct session *s)
{
	if (s->hdr)
		must(munmap((void *)s->hdr, PAGE_BYTES));
	close(s->fd);
	*s = set_up();
}

/* Load it afresh, with INSNS to overflow once in each set, after @period. */
static void load_with(struct session *s, uint64_t period, pid_t tid)
{
	for (int set = 0; set < SETS; set++) {
		struct pfarg_pmd pmds[NR_COUNTERS];
		int count = pmds_for(pmds, set, BIT(INSNS) | BIT(INSNS2) | BIT(CYCLES));

		pmds[0] = period_of(INSNS, FAR, kind.masks ? PFM_REGFL_OVFL_NOTIFY : 0);
		pmds[0].reg_set = set;
		pmds[0].reg_value = -period;
		must(pfm_write_pmds(s->fd, pmds, count));
	}
	must(try_load(s->fd, tid));
}

struct tally {
	uint64_t user_cycles;
	unsigned int overflows;
};

/* Check an unloaded context: each overflow was handled once, and no event was lost. */
static struct tally take_tally(struct session *s, uint64_t period)
{
	struct tally tally = {};
	unsigned int told = 0;

	for (int set = 0; set < SETS; set++) {
		struct pfarg_pmd pmd = read_pmd(s->fd, set, INSNS);
		bool was_reset = pmd.reg_last_reset_val != -period;
		uint64_t insns = pmd.reg_value + period + (was_reset ? FAR : 0);
		uint64_t witness = read_pmd(s->fd, set, INSNS2).reg_value;

		/* Each start and stop of staggered counters parts them a little. */
		if (!pmu()->staggered && insns != witness)
			errx(1, "period %lu, set %d: counted %ld, beside %lu",
			     period, set, insns, witness);
		check(was_reset == (!kind.masks && insns >= period));
		tally.overflows += insns >= period;
		tally.user_cycles += read_pmd(s->fd, set, CYCLES).reg_value;
	}
	for (; readable_within(s->fd, 0); told++)
		check(next_message(s->fd).msg_ovfl_pmds[0] == BIT(pmd_of(INSNS)));
	if (!kind.masks) {
		told += s->hdr->hdr_count - s->samples;
		s->samples = s->hdr->hdr_count;
	}
	check(told == tally.overflows);
	return tally;
}

/* @perf is to overflow @step instructions into the operation, give or take a constant. */
static struct tally run(struct session *s, void (*operation)(int fd), uint64_t period, int perf,
			uint64_t step)
{
	unsigned int loops = LEAD_IN;

	load_with(s, period, gettid());
	if (perf >= 0) {
		must(ioctl(perf, PERF_EVENT_IOC_PERIOD, &(uint64_t){ 2 * LEAD_IN + step }));
		must(ioctl(perf, PERF_EVENT_IOC_ENABLE));
		asm volatile("1: dec %0; jnz 1b" : "+r" (loops));
	}
	operation(s->fd);
	if (perf >= 0)
		must(ioctl(perf, PERF_EVENT_IOC_DISABLE));
	must(pfm_unload_context(s->fd));
	return take_tally(s, period);
}

/* It is only enabled during a session, and so takes a counter that is left over. */
static int perf_on_cpu_0(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = FAR,
		.disabled = 1,
	};

	return must(syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0));
}

static uint64_t nmis_on_cpu_0(void)
{
	return strtoull(strstr(read_text("/proc/interrupts"), "NMI:") + 4, NULL, 10);
}

/* Every instruction of the operation, also those that the context does not count */
static uint64_t length_of(struct session *s, void (*operation)(int fd), int perf)
{
	uint64_t least = -1, count;

	for (int i = 0; i < 10; i++) {
		must(ioctl(perf, PERF_EVENT_IOC_RESET));
		run(s, operation, FAR, perf, FAR);
		check(read(perf, &count, sizeof(count)) == sizeof(count));
		least = count < least ? count : least;
	}
	return least - 2 * LEAD_IN;
}

static void sweep(void (*operation)(int fd))
{
	struct session s = set_up();
	int perf = perf_on_cpu_0();
	uint64_t length = length_of(&s, operation, perf), nmis = nmis_on_cpu_0();
	struct tally calm = run(&s, operation, FAR, -1, 0);
	unsigned int steps = 0, overflows = 0;

	/* While it has any event, perf claims every NMI, and would hide an unknown one. */
	if (!kind.from_perf)
		close(perf);
	for (uint64_t step = 1; step <= length; step += 1 + length / MAX_STEPS) {
		struct tally tally = kind.from_perf ? run(&s, operation, FAR, perf, step) :
						      run(&s, operation, step, -1, 0);

		if (kind.masks && tally.overflows ? tally.user_cycles > calm.user_cycles :
						    tally.user_cycles != calm.user_cycles)
			errx(1, "step %lu: %lu user cycles, and %lu with no NMI",
			     step, tally.user_cycles, calm.user_cycles);
		overflows += tally.overflows;
		if (++steps % LIFETIME == 0)
			renew(&s);
	}
	nmis = nmis_on_cpu_0() - nmis;
	fprintf(stderr, "# %u steps of %lu instructions, %u overflows, %lu NMIs\n",
		steps, length, overflows, nmis);
	check(kind.from_perf ? nmis >= steps : overflows && nmis);
}

static void start_and_stop(int fd)
{
	must(pfm_start(fd, NULL));
	must(pfm_stop(fd));
}

TEST_F(nmi, start_and_stop)
{
	sweep(start_and_stop);
}

static void change_set(int fd)
{
	must(pfm_start(fd, NULL));
	must(pfm_start(fd, &(struct pfarg_start){ .start_set = 1 }));
	must(pfm_stop(fd));
}

TEST_F(nmi, change_of_set)
{
	sweep(change_set);
}

static void pause_and_unload(int fd)
{
	must(pfm_start(fd, NULL));
	status_of(fd);
	must(pfm_unload_context(fd));
}

TEST_F(nmi, pause_and_unload)
{
	sweep(pause_and_unload);
}

static void switch_task(int fd)
{
	must(pfm_start(fd, NULL));
	sched_yield();
	must(pfm_stop(fd));
}

/* The other task is monitored too, and must get none of the overflows. */
TEST_F(nmi, task_switch)
{
	struct session other = set_up();
	pid_t pid = fork_child();

	while (!pid)
		sched_yield();
	hog_cpu(0);
	hog_cpu(pid);
	load_with(&other, FAR, pid);
	must(pfm_start(other.fd, NULL));
	sweep(switch_task);

	must(pfm_unload_context(other.fd));
	EXPECT_LT(0, read_pmd(other.fd, 0, CYCLES).reg_value);
	EXPECT_EQ(0, take_tally(&other, FAR).overflows);
	must(kill(pid, SIGKILL));
	EXPECT_EQ(SIGKILL, wait_for(pid));
}

TEST_HARNESS_MAIN
