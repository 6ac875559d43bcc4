/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_METRIC_H
#define PFMON_METRIC_H

#include <perfmon/events.h>

#include "metrics/formula.h"

/* How the events will be counted, which some formulas ask */
struct metric_scene {
	unsigned int levels;
	bool on_cpus, on_all_cpus;
};

/* A metric that is ready to be counted and worked out */
struct metric {
	const char *name;
	const char *core_type;		/* NULL unless it is for one type of a hybrid processor */
	double scale;
	const char *unit;
	const struct formula *formula;
	const char **words;		/* the formula's names for the inputs */
	char **inputs;			/* the events' names */
	unsigned int nr_inputs;
};

/* pfmon's own, then the vendor's. A name comes once for each type of core. */
const struct pfm_listed_metric *metrics_known(size_t *count);
/* Is @name the metric's own, or that of one of its groups? */
bool metric_answers_to(const struct pfm_listed_metric *listed, const char *name);

/* Returns NULL, or in words that the caller frees, what it needs and this machine lacks. */
char *metric_prepare(struct metric *metric, const struct pfm_listed_metric *listed,
		     const struct metric_scene *scene);
void metric_release(struct metric *metric);

/* Those that any processor has. Using them does not read the vendor's table. */
enum { METRIC_IPC, METRIC_BRANCH_MISS_RATE, NR_OWN_METRICS };
extern const struct pfm_listed_metric own_metrics[NR_OWN_METRICS];

#endif /* PFMON_METRIC_H */
