// SPDX-License-Identifier: GPL-2.0
/*
 * The counts and the metrics of one result.
 */
#include <math.h>

#include "stat/values.h"

struct item source_item(const struct result *result, const struct source *source)
{
	if (!source->is_usage)
		return event_item(result, source_event(source));
	return (struct item){
		usage_names[source->index], "all", -1,
		{ .raw = result->subject->usage[source->index] },
		result->spreads ? &result->usage_spreads[source->index] : NULL,
	};
}

long double item_value(const struct item *item)
{
	if (count_estimate(&item->count).quality == COUNT_MISSING)
		return NAN;
	return item->spread ? item->spread->mean : count_estimate(&item->count).value;
}

struct metric_value metric_value(const struct result *result, const struct planned_metric *planned)
{
	const struct metric *metric = &planned->metric;
	struct metric_value outcome = { .partial = result->subject->partial, .applies = true };
	double inputs[metric->nr_inputs + 1];

	for (unsigned int i = 0; i < metric->nr_inputs; i++) {
		struct item item = source_item(result, &planned->sources[i]);
		uint64_t uncovered = item.count.uncovered_ns;

		inputs[i] = item_value(&item) / (planned->sources[i].is_usage ? NSEC_PER_SEC : 1);
		outcome.quality = MAX(outcome.quality, count_estimate(&item.count).quality);
		/* A metric of one type of core is whole without the time on the others. */
		if (!metric->core_type)
			outcome.partial |= !!uncovered;
		else if (uncovered && uncovered == item.count.watched_ns)
			outcome.applies = false;
	}
	outcome.value = outcome.applies ?
			metric->scale * formula_value(metric->formula, metric->words, inputs) : NAN;
	if (!isfinite(outcome.value))
		outcome = (struct metric_value){ NAN, COUNT_MISSING, false, outcome.applies };
	return outcome;
}
