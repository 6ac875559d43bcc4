// SPDX-License-Identifier: GPL-2.0
/* What is measured, and what it should come to. */
#include <err.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define MAX_ROWS	256

#define CALLS		"start-stop/1,4,all read/1,4,all session/1,4,all"
#define GROWTH		"switch/1 read/1 sample/1"
#define FUNCTIONS	"one-caller two-callers 16-functions"
#define OWN_EVENTS	"in-bracket between-reads"

/* The first two need a kernel in which nothing has been monitored lately. */
static const struct scene scenes[] = {
	{ "idle/", "yield fork-exit fork-exec-exit" },
	{ "", "memory/4" },
	{ "floor/", "call ipi nmi" },
	{ "", CALLS " user-read/1,4 region/1" },
	{ "", "one-call/1,4", { &perfmon_one_call } },
	{ "alone/", "one-call/1,4", { &perfmon_one_call }, .setup.alone = true },
	{ "alone/", "session/1,4", .setup.alone = true },
	{ "", "switch/1,4,all pair-switch/1,4,all followed-switch/1,4,all set-switch/1,4,all" },
	{ "", "cgroup-switch/1,4,all" },
	{ "", "sample/1,4,all pebs/1" },
	{ "thread/", CALLS, .setup.place = OTHER_THREAD },
	{ "cpu/", CALLS " sample/1", .setup.place = OWN_CPU },
	{ "other-cpu/", CALLS, .setup.place = OTHER_CPU },
	{ "v2.0/", CALLS, { &perfmon_v20 } },
	{ "by-name/", "start-stop/1,4 read/1,4 session/1,4", { &perfmon_by_name, &perf_by_name } },
	{ "adds/user/", OWN_EVENTS },
	{ "adds/kernel/", OWN_EVENTS, .setup.levels = KERNEL },
	{ "grow/100-sets/", GROWTH, .setup.idle_sets = 99 },
	{ "grow/1000-sets/", GROWTH, .setup.idle_sets = 999 },
	{ "grow/100-contexts/", GROWTH, .bystanders = 99 },
	{ "grow/100-contexts/", "one-call/1", { &perfmon_one_call }, .bystanders = 99 },
	{ "grow/10000-contexts/", GROWTH, .bystanders = 9999 },
	{ "grow/10000-contexts/", "one-call/1", { &perfmon_one_call }, .bystanders = 9999 },
	{ "calls/", FUNCTIONS },
	{ "calls/100-threads/", FUNCTIONS, .setup.threads = 99 },
	{ "command/", "empty gcc processes profile stacks stacks-file per-call" },
	{ "command/", "count-server profile-server count-build profile-build" },
};

/* The first that matches applies. scripts/bench judges growth, as that takes several boots. */
static const struct target targets[] = {
	{ "start-stop/1", 0.15, NO_WRITE },
	{ "start-stop/4", 0.1, NO_WRITE },
	{ "start-stop/all", 0.5, NO_WRITE },
	{ "user-read/1", .value = 10 },
	{ "user-read/4", .value = 40 },
	{ "region/1", .value = 60 },
	{ "*one-call/1", 0.3, FEWER_WRITES },
	{ "*one-call/4", 0.1, FEWER_WRITES },
	{ "alone/session/1", 0.6, NO_MORE_ACCESSES },
	{ "alone/session/4", 0.25, NO_MORE_ACCESSES },
	{ "switch/1", 0.1, NO_WRITE },
	{ "switch/4", 0.06, NO_WRITE },
	{ "switch/all", 0.5, NO_WRITE },
	{ "followed-switch/*", 0.2, NO_WRITE },
	{ "cgroup-switch/*", 0.1 },
	{ "sample/*", 0.4 },
	{ "pebs/1", 0.15 },
	{ "thread/*", 0.75 },
	{ "other-cpu/*", 0.75 },
	{ "idle/*", .nothing = true },
	{ "memory/*", .value = 4096 },
	{ "adds/kernel/in-bracket", 0.5, .constant = true },
	{ "adds/*", .constant = true },
	{ "floor/*" },
	{ "grow/*" },
	{ "command/stacks", 0.25 },
	{ "command/stacks-file", 0.1 },
	{ "calls/*16-functions", 0.7 },
	{ "calls/*", 0.4, .value = 2000 },
	{ "command/per-call" },
	{ "*", 0.5 },
};

/* As a module, on a distribution's kernel */
static const struct target module_targets[] = {
	{ "start-stop/*", 0.35, NO_WRITE },
	{ "read/*", 0.7 },
	{ "switch/*", 0.2, NO_WRITE },
	{ "sample/*", 0.45 },
	{ "calls/*", 0.7 },
	{ "idle/*", .nothing = true },
	{ "*" },
};

const struct interface *interface_of(const struct row *row, enum side side)
{
	return row->scene->apis[side] ?: side == PERFMON ? &perfmon_native : &perf_native;
}

static const struct operation *find_operation(const char *name)
{
	const struct operation *tables[] = {
		operations, profile_operations, call_operations, command_operations,
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct operation *entry = tables[i]; entry->name; entry++)
			if (!strcmp(entry->name, name))
				return entry;
	errx(1, "there is no operation '%s'", name);
}

/* @counters is a number, "all", or NULL if the name does not say. */
static struct row make_row(const struct scene *scene, const char *operation, const char *counters)
{
	struct row row = {
		.scene = scene,
		.operation = find_operation(operation),
		.target = is_module() ? module_targets : targets,
		.setup = scene->setup,
	};

	snprintf(row.name, sizeof(row.name), "%s%s%s%s", scene->prefix, operation,
		 counters ? "/" : "", counters ?: "");
	row.setup.counters = !counters ? 1 : strcmp(counters, "all") ? atoi(counters) : ALL;
	while (fnmatch(row.target->pattern, row.name, 0))
		row.target++;
	return row;
}

/* The rows are in shared memory, for the processes that measure them. */
struct row *list_rows(size_t *count)
{
	struct row *rows = shared_memory(MAX_ROWS * sizeof(*rows));

	*count = 0;
	for (const struct scene *scene = scenes; scene < scenes + ARRAY_SIZE(scenes); scene++) {
		for (char *words = strdupa(scene->rows); words;) {
			char *counters = strsep(&words, " "), *operation = strsep(&counters, "/");

			do {
				require(*count < MAX_ROWS);
				rows[(*count)++] = make_row(scene, operation,
							    strsep(&counters, ","));
			} while (counters);
		}
	}
	return rows;
}
