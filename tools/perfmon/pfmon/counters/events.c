// SPDX-License-Identifier: GPL-2.0
/*
 * From the options' lists to events.
 */
#include "arch/itanium.h"
#include "arch/x86.h"
#include "counters/events.h"
#include "counters/usage.h"
#include "util/parse.h"

struct event *events;
unsigned int nr_events;
struct event_set *event_sets;
unsigned int nr_event_sets;

/* A positional list, being taken apart one event at a time */
struct list {
	const char *option;
	char *rest;
};

enum { NAMES, LEVELS, THRESHOLDS, INVERTS, EDGES, GUESTS, HOSTS, LONGS, SHORTS, RANDOMS, NR_LISTS };

/* Returns NULL for a missing or empty item. */
static char *next_item(struct list *list)
{
	char *item = list->rest ? parse_trim(pfm_next_name(&list->rest)) : "";

	return *item ? item : NULL;
}

static __noreturn void bad_item(const struct list *list, const char *item, const char *wanted)
{
	die_usage("--%s: '%s' is not %s", list->option, item, wanted);
}

static unsigned int next_levels(struct list *list, unsigned int otherwise)
{
	const char *item = next_item(list);
	unsigned int levels = 0;

	if (!item)
		return otherwise;
	for (const char *c = item; *c; c++) {
		if (!strchr("uU3kK0", *c))
			bad_item(list, item, "made of u and k, the levels of x86");
		levels |= strchr("uU3", *c) ? PFM_LEVEL_USER : PFM_LEVEL_KERNEL;
	}
	return levels;
}

static bool next_switch(struct list *list)
{
	const char *item = next_item(list) ?: "n";

	if (item[1] || !strchr("yY1nN0", *item))
		bad_item(list, item, "y or n");
	return strchr("yY1", *item);
}

static uint64_t next_number(struct list *list, int base, uint64_t max, const char *wanted)
{
	const char *item = next_item(list) ?: "0";
	uint64_t value;

	if (!parse_number(item, base, &value) || value > max)
		bad_item(list, item, wanted);
	return value;
}

static void next_random(struct list *list, struct event *event)
{
	char *seed = next_item(list), *mask = strsep(&seed, ":");
	uint64_t value = 0;

	if (!mask)
		return;
	if (!strcmp(parse_trim(mask), "-1"))
		event->random_mask = UINT64_MAX;
	else if (!parse_number(mask, 0, &event->random_mask) || !event->random_mask)
		bad_item(list, mask, "a mask other than 0");
	if (seed && (!parse_number(seed, 0, &value) || value > UINT32_MAX))
		bad_item(list, seed, "a seed of 32 bits");
	event->random_seed = value;
	if (!event->long_period)
		die_usage("--%s: %s has no period", list->option, event->hw.name);
}

int events_encode(const char *name, unsigned int levels, bool on_cpus, struct pfm_event *event)
{
	if (pfm_event_parse(name, levels, event))
		return -1;
	if (on_cpus && itanium_counters())
		event->select |= PFM_IA64_SYSTEM_WIDE;
	return 0;
}

void events_refuse(const char *name)
{
	const char *stem = strndupa(name, strcspn(name, ":"));

	if (usage_find(stem) != NR_USAGES)
		die_usage("%s is no hardware event: only pfmon stat counts it, with no modifier",
			  stem);
	die_usage("%s", pfm_reason());
}

static void parse_event(const struct counter_options *options, struct list *lists,
			struct event *event)
{
	const char *name = next_item(&lists[NAMES]) ?: "";
	uint64_t long_period, short_period;
	struct x86_filters filters;

	if (events_encode(name, next_levels(&lists[LEVELS], options->levels ?: PFM_LEVEL_USER),
			  options->system_wide, &event->hw))
		events_refuse(name);

	filters.threshold = next_number(&lists[THRESHOLDS], 10, 255, "a number from 0 to 255");
	filters.invert = next_switch(&lists[INVERTS]);
	filters.edge = next_switch(&lists[EDGES]);
	filters.guest_only = next_switch(&lists[GUESTS]);
	filters.host_only = next_switch(&lists[HOSTS]);
	x86_add_filters(&event->hw, &filters, &event->details);

	long_period = next_number(&lists[LONGS], 0, UINT64_MAX, "a period");
	short_period = next_number(&lists[SHORTS], 0, UINT64_MAX, "a period");
	event->long_period = long_period ?: short_period;
	event->short_period = short_period ?: long_period;
	next_random(&lists[RANDOMS], event);
	if (event->details.flags & PFM_EVENT_PRECISE_ONLY && !event->long_period)
		die_usage("%s cannot be counted, only sampled by PEBS: give --long-smpl-periods",
			  event->hw.name);
}

static uint64_t parse_extra_pmds(const struct counter_options *options, const char *list)
{
	bool members[PFM_MAX_EVENTS] = {};
	uint64_t pmds = 0;

	if (list && !options->sampling)
		die_usage("--extra-smpl-pmds needs a period: give --long-smpl-periods");
	if (list && !parse_members(list, members, ARRAY_SIZE(members)))
		die_usage("--extra-smpl-pmds: '%s' is not a list of PMDs such as 1,16-18", list);
	for (size_t pmd = 0; pmd < ARRAY_SIZE(members); pmd++)
		pmds |= members[pmd] ? BIT_ULL(pmd) : 0;
	return pmds;
}

static void parse_set(const struct counter_options *options, unsigned int id)
{
	const struct set_options *given = &options->sets[id];
	const char *texts[NR_LISTS][2] = {
		[NAMES] = { "events", given->events ?: "cycles" },
		[LEVELS] = { "priv-levels", given->levels },
		[THRESHOLDS] = { "counter-mask", given->thresholds },
		[INVERTS] = { "inv-mask", given->inverts },
		[EDGES] = { "edge-mask", given->edges },
		[GUESTS] = { "guest-mask", given->guests },
		[HOSTS] = { "host-mask", given->hosts },
		[LONGS] = { "long-smpl-periods", given->long_periods },
		[SHORTS] = { "short-smpl-periods", given->short_periods },
		[RANDOMS] = { "smpl-periods-random", given->random },
	};
	struct event_set *set = &event_sets[id];
	struct list lists[NR_LISTS];
	char *copies[NR_LISTS];

	for (int i = 0; i < NR_LISTS; i++) {
		copies[i] = texts[i][1] ? xstrdup(texts[i][1]) : NULL;
		lists[i] = (struct list){ texts[i][0], copies[i] };
	}
	while (lists[NAMES].rest) {
		struct event *event = array_add(events, nr_events);

		if (++set->nr_events > PFM_MAX_EVENTS)
			die_usage("too many events: more than %d in one set", PFM_MAX_EVENTS);
		event->set = id;
		parse_event(options, lists, event);
	}
	for (int i = 0; i < NR_LISTS; i++) {
		if (lists[i].rest)
			die_usage("--%s has more items than there are events", lists[i].option);
		free(copies[i]);
	}
	set->extra_pmds = parse_extra_pmds(options, given->extra_pmds);
}

#define LIBPFM_SETTING "LIBPFM_DISABLED_PMUS"

static bool setting_is_ours;

/* Otherwise libpfm4 reads the name of every tracepoint, for perf's sake. */
void events_begin_naming(void)
{
	setting_is_ours |= !getenv(LIBPFM_SETTING);
	setenv(LIBPFM_SETTING, "perf", false);
}

void events_end_naming(void)
{
	if (setting_is_ours)
		unsetenv(LIBPFM_SETTING);
}

void events_parse(const struct counter_options *options)
{
	bool has_period = false;
	struct event *next;

	events_begin_naming();
	nr_event_sets = options->nr_sets;
	event_sets = xcalloc(nr_event_sets, sizeof(*event_sets));
	for (unsigned int id = 0; id < nr_event_sets; id++)
		parse_set(options, id);
	events_end_naming();

	next = events;
	for (unsigned int id = 0; id < nr_event_sets; next += event_sets[id++].nr_events)
		event_sets[id].events = next;

	for_each_event(event)
		has_period |= !!event->long_period;
	if (options->sampling && !has_period)
		die_usage("sampling needs a period other than 0");
}

const char *levels_name(unsigned int levels)
{
	return levels == PFM_LEVEL_USER ? "user" :
	       levels == PFM_LEVEL_KERNEL ? "kernel" : "user+kernel";
}

int events_name_width(void)
{
	size_t width = 0;

	for_each_event(event)
		width = MAX(width, strlen(event->details.label));
	return width;
}
