// SPDX-License-Identifier: GPL-2.0
/* The cost of perfmon beside that of perf. See Documentation/perfmon/performance.rst. */
#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "pmu.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))

/* A target of 0 is none. */
static const struct row {
	const char *name;
	int counters;
	struct cost (*perfmon)(int counters);
	struct cost (*perf)(int counters);
	double max_ratio, max_access_ratio, max_insns;
} rows[] = {
	{ "start-stop/1", 1, perfmon_start_stop, perf_start_stop, 0.25, 0.5 },
	{ "start-stop/4", 4, perfmon_start_stop, perf_start_stop, 0.15, 0.5 },
	{ "read/1", 1, perfmon_read, perf_read, 0.5 },
	{ "read/4", 4, perfmon_read, perf_read, 0.5 },
	{ "user-read/1", 1, perfmon_user_read, perf_user_read, .max_insns = 10 },
	{ "user-read/4", 4, perfmon_user_read, perf_user_read, .max_insns = 40 },
	{ "session/1", 1, perfmon_session, perf_session, 0.5 },
	{ "session/4", 4, perfmon_session, perf_session, 0.2 },
	{ "switch/1", 1, perfmon_switch, perf_switch, 0.15, 0.5 },
	{ "switch/4", 4, perfmon_switch, perf_switch, 0.1, 0.5 },
	{ "sample", 1, perfmon_sample, perf_sample, 0.4 },
	{ "pebs", 1, perfmon_pebs, perf_pebs, 0.15 },
	{ "set-switch/1", 1, perfmon_set_switch, perf_set_switch },
	{ "set-switch/4", 4, perfmon_set_switch, perf_set_switch },
};

static const struct idle_row {
	const char *name;
	void (*measure)(struct idle_cost *cost);
} idle_rows[] = {
	{ "idle/switch", idle_switch },
	{ "idle/fork-exit", idle_fork },
	{ "idle/fork-exec-exit", idle_exec },
};

static const struct command_row {
	const char *name;
	struct command_cost (*measure)(void);
	double max_ratio;
} command_rows[] = {
	{ "command/true", command_true, 0.5 },
	{ "command/gcc", command_gcc, 0.5 },
	{ "command/processes", command_processes, 0.5 },
	{ "command/call", command_call },
};

/* "read" stands for "read/1" and "read/4" too. */
static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_LEADING_DIR | FNM_CASEFOLD);
}

static bool is_wanted(char **patterns, const char *name)
{
	for (char **pattern = patterns; *pattern; pattern++)
		if (matches(*pattern, name))
			return true;
	return !*patterns;
}

static const char *row_name(size_t i)
{
	if (i < ARRAY_SIZE(rows))
		return rows[i].name;
	i -= ARRAY_SIZE(rows);
	return i < ARRAY_SIZE(idle_rows) ? idle_rows[i].name :
					   command_rows[i - ARRAY_SIZE(idle_rows)].name;
}

static void check_pattern(const char *pattern)
{
	size_t count = ARRAY_SIZE(rows) + ARRAY_SIZE(idle_rows) + ARRAY_SIZE(command_rows);
	bool help = !strcmp(pattern, "--help");

	for (size_t i = 0; i < count; i++)
		if (matches(pattern, row_name(i)))
			return;
	if (!help)
		errx(2, "there is no row '%s'; try --help", pattern);

	puts("Usage: perfmon-bench [ROW]...\n\nRows, with their number of counters:");
	for (size_t i = 0; i < count; i++)
		printf("  %s\n", row_name(i));
	exit(0);
}

static void print_target(double value, double limit, int digits)
{
	if (limit)
		printf(" %6.*f %-4s", digits, limit, value <= limit ? "ok" : "MISS");
	else
		printf("%12s", "");
}

static bool can_run(const struct row *row)
{
	return row->perfmon != perfmon_pebs || pmu()->pebs_pmc;
}

/* One side at a time, so that neither pays for the other's hooks. */
static void measure_side(char **patterns, bool perf, struct cost *costs)
{
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (is_wanted(patterns, rows[i].name) && can_run(&rows[i]))
			costs[i] = (perf ? rows[i].perf : rows[i].perfmon)(rows[i].counters);
}

static void print_row(const struct row *row, struct cost ours, struct cost theirs)
{
	double ratio;

	if (!can_run(row)) {
		printf("%-20s this PMU has no PEBS\n", row->name);
		return;
	}

	ratio = ours.insns / theirs.insns;
	printf("%-20s %8.0f %8.0f %6.3f", row->name, ours.insns, theirs.insns, ratio);
	if (row->max_insns)
		print_target(ours.insns, row->max_insns, 0);
	else
		print_target(ratio, row->max_ratio, 2);

	ratio = ours.accesses / theirs.accesses;
	printf(" %8.3g %6.3g %6.2f", ours.accesses, theirs.accesses, ratio);
	if (row->max_access_ratio)
		print_target(ratio, row->max_access_ratio, 2);
	putchar('\n');
}

static void run_idle_rows(char **patterns)
{
	bool first = true;

	for (size_t i = 0; i < ARRAY_SIZE(idle_rows); i++) {
		struct idle_cost cost = {};

		if (!is_wanted(patterns, idle_rows[i].name))
			continue;
		if (first) {
			printf("\n%-20s %8s %8s %8s %6s\n", "Nothing monitored",
			       "perfmon", "perf", "of", "target");
			idle_prepare();
			first = false;
		}
		idle_rows[i].measure(&cost);
		printf("%-20s %8.0f %8.0f %8.0f %6d %s\n", idle_rows[i].name, cost.perfmon,
		       cost.perf, cost.total, 0, cost.perfmon ? "MISS" : "ok");
	}
}

static void run_command_rows(char **patterns)
{
	bool first = true;

	for (size_t i = 0; i < ARRAY_SIZE(command_rows); i++) {
		const struct command_row *row = &command_rows[i];
		struct command_cost cost;

		if (!is_wanted(patterns, row->name))
			continue;
		if (first) {
			printf("\n%-20s %11s %11s %11s %6s %6s\n", "Added to a command", "alone",
			       "pfmon", "perf stat", "ratio", "target");
			commands_prepare();
			first = false;
		}
		cost = row->measure();
		printf("%-20s %11.0f %11.0f", row->name, cost.bare, cost.pfmon);
		if (row->max_ratio) {
			printf(" %11.0f %6.3f", cost.perf, cost.pfmon / cost.perf);
			print_target(cost.pfmon / cost.perf, row->max_ratio, 2);
		}
		putchar('\n');
	}
}

static bool watchdog_is_on(void)
{
	FILE *file = fopen("/proc/sys/kernel/nmi_watchdog", "re");
	bool on = file && fgetc(file) == '1';

	if (file)
		fclose(file);
	return on;
}

int main(int argc, char **argv)
{
	struct cost ours[ARRAY_SIZE(rows)], theirs[ARRAY_SIZE(rows)];
	bool watchdog = watchdog_is_on();

	for (int i = 1; i < argc; i++)
		check_pattern(argv[i]);
	setlinebuf(stdout);
	if (watchdog)
		pmu_avoid_watchdog();
	wait_for_hooks_to_go();
	calibrate();
	measure_side(argv + 1, false, ours);
	wait_for_hooks_to_go();
	perf_prepare();
	measure_side(argv + 1, true, theirs);

	printf("%s, NMI watchdog %s. The floor, an empty system call, is %.0f instructions.\n\n",
	       pmu()->model, watchdog ? "on" : "off", empty_call().insns);
	printf("%-21s %-36s %s\n", "", "Instructions", "PMU accesses");
	printf("%-20s %8s %8s %6s %6s %13s %6s %6s %6s\n", "", "perfmon", "perf", "ratio",
	       "target", "perfmon", "perf", "ratio", "target");
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (is_wanted(argv + 1, rows[i].name))
			print_row(&rows[i], ours[i], theirs[i]);
	run_idle_rows(argv + 1);
	run_command_rows(argv + 1);
	return 0;
}
