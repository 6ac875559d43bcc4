/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* What one operation takes */
struct cost {
	double insns;
	double accesses;	/* RDMSR, WRMSR and RDPMC */
};

/*
 * Keeps the cheapest of many rounds, which leaves out timer ticks and faults:
 *
 *	struct meter meter = {};
 *
 *	while (next_round(&meter))
 *		operation();
 */
struct meter {
	unsigned int rounds;
	uint64_t insns;
	uint32_t accesses;
	struct cost best;
};

#define ROUNDS			200

#define SAMPLE_PERIOD		1000
#define SAMPLES			64	/* in each round */
#define PEBS_PERIOD		100
#define PEBS_RECORDS		1400
#define SAMPLING_ROUNDS		20

#define SET_TIMEOUT_MS		1
#define SET_SWITCHES		100

/* Some way of sampling this thread's user-level instructions */
struct sampler {
	void (*start)(void);
	void (*stop)(void);
	uint64_t (*samples)(void);	/* so far */
};

#define require(condition)	require_at(condition, #condition, __FILE__, __LINE__)

static __always_inline void spin(unsigned long loops)
{
	asm volatile("1: dec %0; jnz 1b" : "+r" (loops));
}

static __always_inline long raw_call(long number, long a, long b, long c)
{
	asm volatile("syscall" : "+a" (number) : "D" (a), "S" (b), "d" (c)
		     : "rcx", "r11", "memory");
	return number;
}

/* meter.c */
void require_at(bool holds, const char *condition, const char *file, int line);
void calibrate(void);
double instructions_so_far(void);
bool next_round(struct meter *meter);
struct cost empty_call(void);
struct cost added_to_switch(void);
struct cost per_sample(const struct sampler *sampler, unsigned int period, unsigned int samples);
struct cost per_pmu_interrupt(void);
void wait_for_hooks_to_go(void);
pid_t start_child(void);
pid_t start_sleeper(void);
void end_child(pid_t pid);

/* perfmon.c and perf.c: each takes the number of counters. */
struct cost perfmon_start_stop(int counters);
struct cost perfmon_read(int counters);
struct cost perfmon_user_read(int counters);
struct cost perfmon_session(int counters);
struct cost perfmon_switch(int counters);
struct cost perfmon_sample(int counters);
struct cost perfmon_pebs(int counters);
struct cost perfmon_set_switch(int counters);

void perf_prepare(void);
struct cost perf_start_stop(int counters);
struct cost perf_read(int counters);
struct cost perf_user_read(int counters);
struct cost perf_session(int counters);
struct cost perf_switch(int counters);
struct cost perf_sample(int counters);
struct cost perf_pebs(int counters);
struct cost perf_set_switch(int counters);

/* commands.c: the instructions of a command alone, and what each tool adds */
struct command_cost {
	double bare, pfmon, perf;
};

void commands_prepare(void);
struct command_cost command_true(void);
struct command_cost command_gcc(void);
struct command_cost command_processes(void);
struct command_cost command_call(void);

/* idle.c: instructions in all, and in each subsystem's own functions */
struct idle_cost {
	double total, perfmon, perf;
};

void idle_prepare(void);
void idle_switch(struct idle_cost *cost);
void idle_fork(struct idle_cost *cost);
void idle_exec(struct idle_cost *cost);

#endif
