// SPDX-License-Identifier: GPL-2.0
/*
 * perf's names for what needs no counter.
 */
#include <strings.h>

#include "counters/usage.h"

const char *const usage_names[NR_USAGES] = {
	[USAGE_CPU] = "task-clock",
	[USAGE_FAULTS] = "page-faults",
	[USAGE_SWITCHES] = "context-switches",
	[USAGE_MIGRATIONS] = "cpu-migrations",
	[USAGE_ELAPSED] = "duration_time",
};

static const char *const aliases[NR_USAGES] = {
	"cpu-clock", "faults", "cs", "migrations", "elapsed",
};

enum usage usage_find(const char *name)
{
	enum usage usage = 0;

	while (usage < NR_USAGES && strcasecmp(name, usage_names[usage]) &&
	       strcasecmp(name, aliases[usage]))
		usage++;
	return usage;
}
