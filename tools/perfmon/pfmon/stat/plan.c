// SPDX-License-Identifier: GPL-2.0
/*
 * Packing events into as few sets as will hold them.
 *
 * A group, which is the events of one metric or those in braces, goes into the first set
 * that has room for all of it. Events that are there already take no more room.
 */
#include "counters/context.h"
#include "stat/plan.h"
#include "util/parse.h"

/* The first ones have the first claim on the counters. */
static const char *const default_events[] = {
	"instructions", "cycles", "branches", "branch-misses",
};

/* What Intel and AMD call the first level */
static const char *const topdown_groups[] = { "TopdownL1", "PipelineL1" };

static bool find_usage(const char *name, struct source *source)
{
	enum usage usage = usage_find(name);

	if (usage == NR_USAGES)
		return false;
	*source = (struct source){ .is_usage = true, .index = usage };
	return true;
}

/* Two names are one event if they count the same, unless name= tells them apart. */
static struct planned_event *identify(struct plan *plan, const struct pfm_event *hw)
{
	struct pfm_event_details details;
	uint64_t key[3 + howmany(sizeof(details.encodings), sizeof(uint64_t))] = {
		hw->select, hw->levels,
	};
	struct planned_event *event;

	pfm_event_details(hw, &details);
	key[2] = strcmp(details.label, hw->name) ? (uintptr_t)table_intern(details.label) : 0;
	memcpy(&key[3], details.encodings, sizeof(details.encodings));
	event = table_get(&plan->events, key, ARRAY_SIZE(key), sizeof(*event));
	if (*event->hw.name)
		return event;
	event->hw = *hw;
	event->needs = details.encodings[__builtin_ctz(details.types)].has_extra ? hw->select :
										   hw->pmds;
	return event;
}

/* An event is tried in one set after another, so it is encoded only the first time. */
static struct planned_event *find_event(struct plan *plan, const char *name)
{
	uint64_t key = (uintptr_t)table_intern(name);
	struct planned_event **event = table_get(&plan->by_name, &key, 1, sizeof(*event));
	struct pfm_event hw;

	if (*event)
		return *event;
	if (events_encode(name, plan->levels, plan->on_cpus, &hw))
		events_refuse(name);
	*event = identify(plan, &hw);
	return *event;
}

/* Returns @set->count if it is not there. */
static unsigned int place_in(const struct planned_set *set, const struct planned_event *event)
{
	unsigned int index = 0;

	while (index < set->count && set->events[index] != event)
		index++;
	return index;
}

static bool fits(const struct planned_set *set)
{
	struct pfarg_pmc pmcs[PFM_MAX_EVENT_PMCS];
	struct pfm_event hw[PFM_MAX_EVENTS];

	for (unsigned int i = 0; i < set->count; i++)
		hw[i] = set->events[i]->hw;
	return pfm_events_place(hw, set->count, &available, pmcs, ARRAY_SIZE(pmcs)) >= 0;
}

/* Put them all in set @id, which may be a new one, or else leave the plan as it is. */
static bool try_set(struct plan *plan, unsigned int id, char *const *names, unsigned int count,
		    struct source *sources, bool may_add)
{
	struct planned_set set = id < plan->nr_sets ? plan->sets[id] : (struct planned_set){};
	unsigned int had = set.count;
	struct planned_event *event;

	for (unsigned int i = 0; i < count; i++) {
		if (find_usage(names[i], &sources[i]))
			continue;
		event = find_event(plan, names[i]);
		sources[i] = (struct source){ .set = id, .index = place_in(&set, event) };
		if (sources[i].index < set.count)
			continue;
		if (!may_add || set.count == PFM_MAX_EVENTS)
			return false;
		set.names[set.count] = names[i];
		set.events[set.count++] = event;
	}
	if (set.count == had)
		return true;
	/* An event that does not fit alone is refused later, with the reason. */
	if (set.count > 1 && !fits(&set))
		return false;
	if (id == plan->nr_sets)
		array_add(plan->sets, plan->nr_sets);
	plan->sets[id] = set;
	for (unsigned int i = had; i < set.count; i++)
		*array_add(set.events[i]->sets, set.events[i]->nr_sets) = id;
	return true;
}

/* Only a set that has the group's rarest event can have them all. */
static bool find_group(struct plan *plan, char *const *names, unsigned int count,
		       struct source *sources)
{
	const struct planned_event *rarest = NULL, *event;

	for (unsigned int i = 0; i < count; i++) {
		if (find_usage(names[i], &sources[i]))
			continue;
		event = find_event(plan, names[i]);
		if (!rarest || event->nr_sets < rarest->nr_sets)
			rarest = event;
	}
	for (unsigned int i = 0; rarest && i < rarest->nr_sets; i++)
		if (try_set(plan, rarest->sets[i], names, count, sources, false))
			return true;
	return !rarest;
}

/*
 * The set that took the latest group with the same needs. Sets only fill up, so those before
 * it are not worth trying again. An event that is in a set needs no room there, so it is
 * like no other.
 */
static unsigned int *first_try(struct plan *plan, char *const *names, unsigned int count)
{
	uint64_t key[count];
	struct source usage;

	for (unsigned int i = 0; i < count; i++) {
		const struct planned_event *event =
			find_usage(names[i], &usage) ? NULL : find_event(plan, names[i]);

		key[i] = event && !event->nr_sets ? event->needs : (uintptr_t)event;
	}
	return table_get(&plan->first_tries, key, count, sizeof(unsigned int));
}

static bool add_group(struct plan *plan, char *const *names, unsigned int count,
		      struct source *sources)
{
	unsigned int *first;

	if (find_group(plan, names, count, sources))
		return true;
	first = first_try(plan, names, count);
	/* Needs leave out rare constraints, which matter while the sets can still take turns. */
	for (unsigned int id = plan->nr_sets > PFM_MAX_FOLLOWED_SETS ? *first : 0;
	     id <= plan->nr_sets; id++) {
		if (try_set(plan, id, names, count, sources, true)) {
			*first = id;
			return true;
		}
	}
	return false;
}

/* An event has one line, even if it is in several sets. */
static void add_line(struct plan *plan, const char *name, const struct source *source)
{
	bool *has_line = source->is_usage ? &plan->usage_has_line[source->index] :
			 &plan->sets[source->set].events[source->index]->has_line;

	if (*has_line)
		return;
	*has_line = true;
	*array_add(plan->lines, plan->nr_lines) = (struct line){
		source->is_usage ? usage_names[source->index] : name, *source,
	};
}

static void add_events(struct plan *plan, char **names, unsigned int count)
{
	struct source sources[PFM_MAX_EVENTS];

	if (!add_group(plan, names, count, sources))
		die_usage("the events in braces must be counted together: %s", pfm_reason());
	for (unsigned int i = 0; i < count; i++)
		add_line(plan, names[i], &sources[i]);
}

/* "a,{b,c},d". The names last for good. */
static void add_event_list(struct plan *plan, const char *list)
{
	char *names[PFM_MAX_EVENTS];
	unsigned int count = 0;
	bool in_braces = false;

	for (char *rest = strdupa(list); rest;) {
		char *name = parse_trim(pfm_next_name(&rest)), *brace = strchr(name, '}');

		if (*name == '{' && !in_braces) {
			in_braces = true;
			name++;
		}
		if (brace && in_braces) {
			if (brace[1])
				die_usage("give '%s' to each event in the braces", brace + 1);
			in_braces = false;
			*brace = '\0';
		}
		if (count == PFM_MAX_EVENTS)
			die_usage("too many events: more than %d in braces", PFM_MAX_EVENTS);
		names[count++] = (char *)table_intern(parse_trim(name));
		if (!in_braces) {
			add_events(plan, names, count);
			count = 0;
		}
	}
	if (in_braces)
		die_usage("'%s' lacks a closing brace", list);
}

static void add_defaults(struct plan *plan, unsigned int usages)
{
	struct pfm_event event;
	struct source source;

	for (unsigned int i = 0; i < usages; i++)
		add_line(plan, NULL, &(struct source){ .is_usage = true, .index = i });
	for (size_t i = 0; i < ARRAY_SIZE(default_events); i++) {
		char *name = (char *)default_events[i];

		if (i > 1 && (itanium_counters() || pfm_event_parse(name, plan->levels, &event)))
			continue;
		if (try_set(plan, 0, &name, 1, &source, true))
			add_line(plan, name, &source);
		else
			plan->left_out = plan->left_out ?: name;
	}
}

static bool has_metric(const struct plan *plan, const struct metric *metric)
{
	for (unsigned int i = 0; i < plan->nr_metrics; i++)
		if (!strcmp(plan->metrics[i].metric.name, metric->name) &&
		    plan->metrics[i].metric.core_type == metric->core_type)
			return true;
	return false;
}

/* Unless it is @asked for, a metric is added only if its events are together already. */
static void add_metric(struct plan *plan, struct metric *metric, bool asked)
{
	struct source *sources = xcalloc(metric->nr_inputs, sizeof(*sources));
	bool apart;

	if (has_metric(plan, metric) ||
	    (!asked && !find_group(plan, metric->inputs, metric->nr_inputs, sources))) {
		metric_release(metric);
		free(sources);
		return;
	}
	apart = !add_group(plan, metric->inputs, metric->nr_inputs, sources);
	for (unsigned int i = 0; i < metric->nr_inputs; i++) {
		if (apart)
			add_group(plan, &metric->inputs[i], 1, &sources[i]);
		add_line(plan, metric->inputs[i], &sources[i]);
	}
	*array_add(plan->metrics, plan->nr_metrics) =
		(struct planned_metric){ *metric, sources, asked, apart };
}

/* Of a group, those that can be had. Returns false if nothing has that name. */
static bool add_metrics_named(struct plan *plan, const char *name, const struct metric_scene *scene)
{
	size_t count, found = 0, added = 0;
	const struct pfm_listed_metric *known = metrics_known(&count);
	struct metric metric;
	char *lack;

	for (const struct pfm_listed_metric *listed = known; listed < known + count; listed++) {
		if (!metric_answers_to(listed, name))
			continue;
		found++;
		lack = metric_prepare(&metric, listed, scene);
		if (lack)
			warning("the metric %s%s%s %s", listed->name, metric.core_type ? " of " :
				"",
				metric.core_type ?: "", lack);
		else
			add_metric(plan, &metric, true);
		added += !lack;
		free(lack);
	}
	if (found && !added)
		exit(EXIT_USAGE);
	return found;
}

static void add_metric_list(struct plan *plan, const char *list, const struct metric_scene *scene)
{
	for (char *rest = strdupa(list); rest;) {
		const char *name = parse_trim(strsep(&rest, ","));

		if (!add_metrics_named(plan, name, scene))
			die_usage("there is no metric or group '%s'; try pfmon list metrics",
				  name);
	}
}

static void add_topdown(struct plan *plan, const struct metric_scene *scene)
{
	for (size_t i = 0; i < ARRAY_SIZE(topdown_groups); i++)
		if (add_metrics_named(plan, topdown_groups[i], scene))
			return;
	die_usage("--topdown: the vendor gives no top-down metrics for this processor");
}

static void add_free_metrics(struct plan *plan, const struct metric_scene *scene)
{
	struct metric metric;

	for (size_t i = 0; i < NR_OWN_METRICS && plan->nr_lines > 1; i++) {
		char *lack = metric_prepare(&metric, &own_metrics[i], scene);

		if (!lack)
			add_metric(plan, &metric, false);
		free(lack);
	}
}

void plan_make(struct plan *plan, const struct wishes *wishes)
{
	struct source unseen;

	*plan = (struct plan){ .levels = wishes->scene.levels, .on_cpus = wishes->scene.on_cpus };
	if (!wishes->nr_event_lists && !wishes->nr_metric_lists && !wishes->topdown)
		add_defaults(plan, wishes->default_usages);
	for (size_t i = 0; i < wishes->nr_event_lists; i++)
		add_event_list(plan, wishes->event_lists[i]);
	for (size_t i = 0; i < wishes->nr_metric_lists; i++)
		add_metric_list(plan, wishes->metric_lists[i], &wishes->scene);
	if (wishes->topdown)
		add_topdown(plan, &wishes->scene);
	if (!itanium_counters())
		add_free_metrics(plan, &wishes->scene);
	/* A context needs some event, even if only its usage is wanted. */
	if (!plan->nr_sets)
		add_group(plan, (char *const *)default_events, 1, &unseen);
}
