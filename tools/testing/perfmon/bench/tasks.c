// SPDX-License-Identifier: GPL-2.0
/* The other tasks of a scene: sleeping bystanders, and a thread that spins on the other CPU. */
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

#include "bench.h"

#define SLEEPER_STACK	256
#define SPARE_FILES	1024
#define SETTLING_LAPS	100

static struct {
	atomic_int tid;
	atomic_ulong laps;
	atomic_ulong loops;			/* that it is asked to spin */
	atomic_long insns, accesses, writes;	/* that interrupts have taken from it */
} spinner;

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

static int sleep_for_good(void *unused)
{
	for (;;)
		raw_call(SYS_pause, 0, 0, 0);
	return 0;
}

/* A bare thread, as there may be thousands. Its stack never holds a signal's frame. */
static pid_t start_sleeper(void)
{
	char *stack = malloc(SLEEPER_STACK);
	pid_t tid;

	require(stack);
	tid = clone(sleep_for_good, stack + SLEEPER_STACK,
		    CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD, NULL);
	require(tid > 0);
	sched_yield();
	return tid;
}

static double open_bystanders(const struct interface *api, struct setup setup, int count)
{
	rlim_t files = count * setup.counters + SPARE_FILES;
	int *whom = calloc(count, sizeof(*whom));
	double before;

	require(whom && !setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files, files }));
	for (int i = 0; i < count; i++) {
		if (is_system_wide(&setup))
			whom[i] = is_remote(&setup) ? machine.own_cpu : machine.other_cpu;
		else
			whom[i] = start_sleeper();
	}

	api->prepare(&setup);
	before = kernel_memory();
	for (int i = 0; i < count; i++) {
		api->open(whom[i]);
		require(is_system_wide(&setup) || !api->start());
	}
	return (kernel_memory() - before) / count;
}

/*
 * Start a process that holds @count sessions, on sleeping threads or on the CPU
 * that @setup leaves free. @bytes, if given, gets the kernel's memory for each.
 */
pid_t start_bystanders(const struct interface *api, struct setup setup, int count, double *bytes)
{
	double each;
	int ready[2];
	pid_t pid;

	require(!pipe(ready));
	pid = start_child();
	if (!pid) {
		each = open_bystanders(api, setup, count);
		require(write(ready[1], &each, sizeof(each)) == sizeof(each));
		sleep_for_good(NULL);
	}
	close(ready[1]);
	require(read(ready[0], bytes ?: &each, sizeof(each)) == sizeof(each));
	close(ready[0]);
	return pid;
}

/* All laps have the same instructions, so a longer one was interrupted. */
static void *run_laps(void *unused)
{
	long shortest = LONG_MAX;
	struct cost last = {};

	require(!pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){}));
	move_to(machine.other_cpu);
	spinner.tid = gettid();

	for (;; spinner.laps++) {
		struct cost time = now();
		long lap = time.value - last.value;

		shortest = lap < shortest ? lap : shortest;
		spinner.insns += lap - shortest;
		spinner.accesses += (long)(time.accesses - last.accesses);
		spinner.writes += (long)(time.writes - last.writes);
		last = time;
		if (spinner.loops) {
			spin(spinner.loops);
			spinner.loops = 0;
		}
		_mm_pause();
	}
	return NULL;
}

static void wait_for_laps(unsigned long laps)
{
	laps += spinner.laps;
	while (spinner.laps < laps)
		_mm_pause();
}

pid_t start_spinner(void)
{
	double least = INFINITY;
	pthread_t thread;

	require(!pthread_create(&thread, NULL, run_laps, NULL));
	while (!spinner.tid)
		usleep(1000);
	wait_for_laps(SETTLING_LAPS);

	/* Left alone, it must report nothing. */
	for (int i = 0; i < SETTLING_LAPS; i++)
		least = fmin(least, fabs(taken_from_spinner().value));
	require(!least);
	return spinner.tid;
}

/*
 * What interrupts have taken on the other CPU since the last call. Cycles are
 * not added up in this way: the caller's include its wait for that CPU.
 */
struct cost taken_from_spinner(void)
{
	if (!spinner.tid || !machine.emulated)
		return (struct cost){};

	wait_for_laps(2);
	return (struct cost){
		atomic_exchange(&spinner.insns, 0), atomic_exchange(&spinner.accesses, 0),
		atomic_exchange(&spinner.writes, 0),
	};
}

/* Returns how many laps it has run so far. */
unsigned long spin_on_spinner(unsigned long loops)
{
	spinner.loops = loops;
	while (spinner.loops)
		_mm_pause();
	return spinner.laps;
}
