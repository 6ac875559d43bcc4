/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_COUNTERS_OPTIONS_H
#define PFMON_COUNTERS_OPTIONS_H

#include "arch/itanium.h"

/* What was given for one event set. Each list has one item for each event. */
struct set_options {
	const char *events;
	const char *levels;
	const char *thresholds, *inverts, *edges, *guests, *hosts;
	const char *long_periods, *short_periods, *random;
	const char *extra_pmds;
	const char *matchers[NR_MATCHERS];
};

/* What to count */
struct counter_options {
	struct set_options *sets;
	unsigned int nr_sets;
	unsigned int levels;		/* PFM_LEVEL_*, or 0 if none was given */
	uint64_t switch_timeout_ms;
	bool one_set;			/* a further -e adds to it */
	bool set_per_run;		/* the sets do not take turns; each has a run */
	bool with_usage, split_types, system_wide;
	bool sampling;			/* a period was given */
	bool saturate, reset_non_smpl;
};

#endif /* PFMON_COUNTERS_OPTIONS_H */
