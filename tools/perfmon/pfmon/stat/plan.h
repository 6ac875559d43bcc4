/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_PLAN_H
#define PFMON_PLAN_H

#include "counters/subject.h"
#include "metrics/metric.h"

/* What the user has asked for. Each list has commas between its names. */
struct wishes {
	const char **event_lists, **metric_lists;
	size_t nr_event_lists, nr_metric_lists;
	bool topdown;
	unsigned int default_usages;	/* how many to show if nothing is asked for */
	struct metric_scene scene;
};

/* Where a count comes from */
struct source {
	bool is_usage;
	unsigned int set, index;	/* its place in the set, or its enum usage */
};

/* An event, under whatever names it is asked for */
struct planned_event {
	struct pfm_event hw;
	unsigned int *sets, nr_sets;	/* that have it */
	uint64_t needs;			/* equal if they compete for the same registers */
	bool has_line;
};

/* What a summary shows, and the event sets that give it */
struct plan {
	struct line {
		const char *name;
		struct source source;
	} *lines;
	struct planned_metric {
		struct metric metric;
		struct source *sources;		/* one for each input */
		bool asked;			/* or else its events happen to be there */
		bool apart;			/* they did not fit in one set */
	} *metrics;
	struct planned_set {
		struct planned_event *events[PFM_MAX_EVENTS];
		char *names[PFM_MAX_EVENTS + 1];
		unsigned int count;
	} *sets;
	unsigned int nr_lines, nr_metrics, nr_sets;
	unsigned int levels;			/* of events that name none */
	bool on_cpus;
	struct table events;			/* a struct planned_event, by what it counts */
	struct table by_name;			/* a pointer to one of those */
	struct table first_tries;		/* see first_try() */
	bool usage_has_line[NR_USAGES];
	const char *left_out;			/* a default event that found no counter */
};

/* After context_probe(). A wish that cannot be met is fatal. */
void plan_make(struct plan *plan, const struct wishes *wishes);

/* Its index in events[], once those have been made from the plan's sets */
static inline unsigned int source_event(const struct source *source)
{
	return event_sets[source->set].events - events + source->index;
}

#endif /* PFMON_PLAN_H */
