// SPDX-License-Identifier: GPL-2.0
/*
 * What a task's life costs while nothing is monitored. One boot has no kernel
 * without perfmon to subtract, so the emulator's profile by address tells how
 * many instructions ran in each subsystem's functions.
 */
#include <cpuid.h>
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "profile.h"

#define REPEATS		10

enum owner { OTHER, PERFMON, PERF };

static struct symbol {
	uint64_t address;
	enum owner owner;
} *symbols;
static size_t nr_symbols;

static enum owner owner_of(const char *name)
{
	name += strspn(name, "_");
	if (!strncmp(name, "pfm_", 4))
		return PERFMON;
	return strncmp(name, "perf_", 5) ? OTHER : PERF;
}

/* Modules are left out: no hook leads to one without passing through the core. */
static void read_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	size_t room = 0, ours = 0;
	char line[512];

	if (!file)
		err(1, "/proc/kallsyms");
	while (fgets(line, sizeof(line), file) && !strchr(line, '[')) {
		struct symbol symbol;
		char *rest;

		symbol.address = strtoull(line, &rest, 16);
		symbol.owner = owner_of(rest + strlen(" T "));
		ours += symbol.owner == PERFMON && symbol.address;
		if (nr_symbols == room) {
			room = 2 * room + 1024;
			symbols = reallocarray(symbols, room, sizeof(*symbols));
			require(symbols);
		}
		symbols[nr_symbols++] = symbol;
	}
	fclose(file);
	require(ours);
}

static int compare_with_range(const void *address, const void *element)
{
	const struct symbol *symbol = element;

	if (*(const uint64_t *)address < symbol[0].address)
		return -1;
	return *(const uint64_t *)address >= symbol[1].address;
}

static void add_profile(struct idle_cost *cost)
{
	for (uint32_t i = 0;; i++) {
		uint32_t eax, ebx, ecx, edx;
		const struct symbol *symbol;
		uint64_t address;
		double share;

		__cpuid_count(PMU_PROFILE_FETCH, i, eax, ebx, ecx, edx);
		address = (uint64_t)edx << 32 | eax;
		share = (double)((uint64_t)ecx << 32 | ebx) / REPEATS;
		if (!share)
			return;

		symbol = bsearch(&address, symbols, nr_symbols - 1, sizeof(*symbols),
				 compare_with_range);
		cost->total += share;
		if (symbol && symbol->owner == PERFMON)
			cost->perfmon += share;
		if (symbol && symbol->owner == PERF)
			cost->perf += share;
	}
}

static void profile(void (*operation)(void), struct idle_cost *cost)
{
	operation();

	pmu_profile(PMU_PROFILE_OPEN);
	pmu_profile(PMU_PROFILE_RESUME);
	for (int i = 0; i < REPEATS; i++)
		operation();
	pmu_profile(PMU_PROFILE_CLOSE);

	add_profile(cost);
	require(cost->total);
}

void idle_prepare(void)
{
	read_symbols();
	wait_for_hooks_to_go();
}

static void yield(void)
{
	sched_yield();
}

static void run_child(const char *program)
{
	pid_t pid = fork();
	int status;

	if (!pid)
		_exit(program ? execl(program, program, NULL) : 0);
	require(waitpid(pid, &status, 0) == pid && !status);
}

static void fork_and_exit(void)
{
	run_child(NULL);
}

static void fork_exec_and_exit(void)
{
	run_child("/bin/true");
}

void idle_switch(struct idle_cost *cost)
{
	pid_t partner = start_child();

	while (!partner)
		sched_yield();
	profile(yield, cost);
	end_child(partner);
}

void idle_fork(struct idle_cost *cost)
{
	profile(fork_and_exit, cost);
}

void idle_exec(struct idle_cost *cost)
{
	profile(fork_exec_and_exit, cost);
}
