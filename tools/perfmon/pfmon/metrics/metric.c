// SPDX-License-Identifier: GPL-2.0
/*
 * From the name of a metric to the events that it needs on this machine.
 */
#include <ctype.h>
#include <math.h>
#include <unistd.h>

#include "counters/context.h"
#include "counters/usage.h"
#include "metrics/metric.h"
#include "util/proc.h"
#include "util/table.h"

#define OWN_GROUP "pfmon"

const struct pfm_listed_metric own_metrics[NR_OWN_METRICS] = {
	[METRIC_IPC] = {
		"IPC", "Instructions per cycle", "", "instructions / cycles", OWN_GROUP, "", "",
	},
	[METRIC_BRANCH_MISS_RATE] = {
		"branch-miss-rate", "The share of branches that were mispredicted", "",
		"branch\\-misses / branches", OWN_GROUP, "100%", "",
	},
};

static struct pfm_listed_metric *known;
static size_t nr_known;

static int keep(const struct pfm_listed_metric *metric, void *unused)
{
	*array_add(known, nr_known) = (struct pfm_listed_metric){
		table_intern(metric->name), table_intern(metric->summary),
		table_intern(metric->description), table_intern(metric->formula),
		table_intern(metric->groups), table_intern(metric->unit), "", metric->types,
	};
	return 0;
}

const struct pfm_listed_metric *metrics_known(size_t *count)
{
	if (!nr_known) {
		for (size_t i = 0; i < NR_OWN_METRICS; i++)
			keep(&own_metrics[i], NULL);
		if (pfm_list_metrics(keep, NULL))
			die_usage("%s", pfm_reason());
	}
	*count = nr_known;
	return known;
}

bool metric_answers_to(const struct pfm_listed_metric *listed, const char *name)
{
	for (char *rest = strdupa(listed->groups); rest && *name;)
		if (!strcasecmp(strsep(&rest, ";"), name))
			return true;
	return !strcasecmp(listed->name, name);
}

/* What the words of formulas mean in one scene, on some types of core */
struct dialect {
	struct vocabulary words;
	struct metric_scene scene;
	const char *core_type;		/* as in struct metric */
	struct table definitions;	/* the text of each metric, by name_key() */
	struct table inputs;		/* a struct input, by the address of its word */
};

struct input {
	char *name;
	bool available;
};

/* The same in either case */
static uint64_t name_key(const char *name)
{
	char *lower = strdupa(name);

	for (char *c = lower; *c; c++)
		*c = tolower((unsigned char)*c);
	return (uintptr_t)table_intern(lower);
}

static const char *find_definition(const char *name, void *data)
{
	const struct dialect *dialect = data;
	const char **text = table_find(&dialect->definitions, (uint64_t []){ name_key(name) }, 1);

	return text ? *text : NULL;
}

static bool smt_is_on(void)
{
	static int on = -1;

	if (on < 0) {
		char *text = read_text("/sys/devices/system/cpu/smt/active");

		on = text && *text == '1';
		free(text);
	}
	return on;
}

/* These mean what they do in perf. The others describe the uncore. */
static double find_constant(const char *name, void *data)
{
	const struct metric_scene *scene = &((const struct dialect *)data)->scene;

	if (!strcasecmp(name, "#smt_on"))
		return smt_is_on();
	if (!strcasecmp(name, "#core_wide"))
		return scene->on_all_cpus || (scene->on_cpus && !smt_is_on());
	if (!strcasecmp(name, "#num_cpus_online"))
		return sysconf(_SC_NPROCESSORS_ONLN);
	if (!strcasecmp(name, "#has_pmem"))
		return !access("/sys/firmware/acpi/tables/NFIT", F_OK);
	return NAN;
}

/* The input that is no event: the elapsed time, in seconds */
static bool is_duration(const char *word)
{
	return !strcmp(word, usage_names[USAGE_ELAPSED]);
}

/* A formula for one type of core leaves out the type where only that one has the event. */
static char *event_name(const struct dialect *dialect, const char *word)
{
	int length = strcspn(word, ":");

	if (!dialect->core_type || strchr(word, '/') || is_duration(word))
		return xstrdup(word);
	return xasprintf("%s/%.*s/%s", dialect->core_type, length, word,
			 word + length + !!word[length]);
}

static bool can_count(const struct dialect *dialect, const char *name)
{
	struct pfm_event_details details;
	struct pfm_event event;

	if (pfm_event_parse(name, dialect->scene.levels | PFM_PARSE_NO_HINTS, &event))
		return false;
	pfm_event_details(&event, &details);
	return !(details.flags & PFM_EVENT_PRECISE_ONLY);
}

/* @word is from table_intern(). */
static const struct input *find_input(struct dialect *dialect, const char *word)
{
	struct input *input = table_get(&dialect->inputs, (uint64_t []){ (uintptr_t)word }, 1,
					sizeof(*input));

	if (!input->name) {
		input->name = event_name(dialect, word);
		input->available = is_duration(word) || can_count(dialect, input->name);
	}
	return input;
}

static bool has_event(const char *word, void *dialect)
{
	return find_input(dialect, table_intern(word))->available;
}

static struct dialect *find_dialect(unsigned int types, const struct metric_scene *scene)
{
	static struct table dialects;
	uint64_t key[] = { types, scene->levels, scene->on_cpus, scene->on_all_cpus };
	struct dialect *dialect = table_get(&dialects, key, ARRAY_SIZE(key), sizeof(*dialect));

	if (dialect->words.data)
		return dialect;
	dialect->words = (struct vocabulary){ find_definition, find_constant, has_event, dialect };
	dialect->scene = *scene;
	if (processor.nr_types > 1 && __builtin_popcount(types) == 1)
		dialect->core_type = processor.types[__builtin_ctz(types)].name;
	/* Backwards, so that the first of one name stays. */
	for (size_t i = nr_known; i--;) {
		if (!(known[i].types & types))
			continue;
		*(const char **)table_get(&dialect->definitions,
					  (uint64_t []){ name_key(known[i].name) }, 1,
					  sizeof(char *)) = known[i].formula;
	}
	return dialect;
}

struct preparation {
	struct metric *metric;
	struct dialect *dialect;
	char *lack;
};

static bool add_input(const char *word, void *data)
{
	struct preparation *work = data;
	struct metric *metric = work->metric;
	unsigned int count = metric->nr_inputs;
	const struct input *input;

	for (unsigned int i = 0; i < count; i++)
		if (metric->words[i] == word)
			return true;
	input = find_input(work->dialect, word);
	*array_add(metric->words, count) = word;
	*array_add(metric->inputs, metric->nr_inputs) = input->name;
	if (!input->available)
		work->lack = xasprintf("needs %s, which perfmon cannot count here", word);
	return input->available;
}

char *metric_prepare(struct metric *metric, const struct pfm_listed_metric *listed,
		     const struct metric_scene *scene)
{
	struct preparation work = { metric, find_dialect(listed->types, scene) };
	char *unit;

	*metric = (struct metric){ .name = listed->name, .core_type = work.dialect->core_type };
	metric->scale = strtod(listed->unit, &unit) ?: 1;
	metric->unit = unit;

	metric->formula = formula_parse(listed->formula, &work.dialect->words);
	if (!metric->formula)
		return xstrdup("has a formula that pfmon cannot read");
	if (!formula_visit(metric->formula, add_input, &work))
		metric_release(metric);
	return work.lack;
}

void metric_release(struct metric *metric)
{
	free(metric->words);
	free(metric->inputs);
}
