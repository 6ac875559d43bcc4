// SPDX-License-Identifier: GPL-2.0
/*
 * The named regions of the programs that a command runs.
 *
 * Each appends its rows to a file in pfmon's memory, which it opens through /proc. So no
 * descriptor is inherited, and nothing is left behind however pfmon ends.
 */
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include <perfmon/regions.h>

#include "counters/context.h"
#include "output/grid.h"
#include "output/row.h"
#include "saved/figures.h"
#include "stat/regions.h"
#include "util/parse.h"

/* One event in one region, over all runs */
struct tally {
	struct topic topic;
	enum grade grade;
	struct spread totals;
	uint64_t calls, min, max;
};

static struct by_topic tallies;
static uint64_t runs_of_first_set;
static bool lost;
static int mailbox = -1;
static const char *mailbox_path;

/* The library's default is user level, so other levels must be in the name. */
static char *spell(const char *name, const struct pfm_event *event)
{
	struct pfm_event plain;

	if (pfm_event_parse(name, PFM_LEVEL_USER, &plain) || plain.levels == event->levels)
		return xstrdup(name);
	return xasprintf("%s%s%sk", name, name[strlen(name) - 1] == '/' ? "" : ":",
			 event->levels & PFM_LEVEL_USER ? "u" : "");
}

static void offer_events(const struct planned_set *set)
{
	char *names[PFM_MAX_REGION_EVENTS + 1] = {}, *list;

	for (unsigned int i = 0; i < MIN(set->count, PFM_MAX_REGION_EVENTS); i++)
		names[i] = spell(set->names[i], &set->events[i]->hw);
	list = join_words(names, ",");
	setenv(PFM_REGIONS_VARIABLE, list, true);
	free(list);
	for (char **name = names; *name; name++)
		free(*name);
}

void regions_offer(const struct plan *plan)
{
	static bool users_choice;
	char path[64];

	if (mailbox < 0) {
		users_choice = getenv(PFM_REGIONS_VARIABLE);
		mailbox = memfd_create(PFM_REGIONS_MEMFD, MFD_CLOEXEC);
		if (mailbox < 0)
			die_errno("cannot make a file for regions");
		sprintf(path, "/proc/%d/fd/%d", getpid(), mailbox);
		mailbox_path = table_intern(path);
		setenv(PFM_REGIONS_FILE_VARIABLE, path, true);
	}
	if (!users_choice)
		offer_events(&plan->sets[live_sets.first]);
}

/* Take off the levels that spell() has added. */
static void restore_label(struct topic *topic)
{
	const char *added = !strcmp(topic->levels, "kernel") ? "K" : "UK";

	for_each_event(event) {
		const char *label = event->details.label, *rest = topic->event;

		if (strncmp(rest, label, strlen(label)))
			continue;
		rest += strlen(label);
		if (!strcmp(rest + (*rest == ':'), added) &&
		    !strcmp(topic->levels, levels_name(event->hw.levels))) {
			topic->event = table_intern(label);
			return;
		}
	}
}

static void add_figure(struct figure *figure)
{
	struct tally *tally;

	restore_label(&figure->topic);
	tally = topic_get(&tallies, &figure->topic, sizeof(*tally));
	tally->grade = MAX(tally->grade, figure->grade);
	spread_add(&tally->totals, figure->value);
	if (figure->calls)
		tally->min = MIN(tally->calls ? tally->min : UINT64_MAX, figure->min);
	tally->max = MAX(tally->max, figure->max);
	tally->calls += figure->calls;
}

void regions_collect(void)
{
	struct by_topic figures = {};

	runs_of_first_set += !live_sets.first;
	if (!lseek(mailbox, 0, SEEK_END))
		return;
	lost |= figures_read(&figures, mailbox_path);
	for (size_t i = 0; i < figures.count; i++)
		add_figure(figures.values[i]);
	topics_clear(&figures);
	if (ftruncate(mailbox, 0))
		die_errno("cannot empty the file for regions");
}

static void write_row(struct output *output, const struct tally *tally)
{
	const struct spread *totals = &tally->totals;
	struct row row;

	row_begin(&row, "region", &(struct subject){ .scope = SCOPE_TOTAL });
	row_text(&row, "region", tally->topic.region);
	row_text(&row, "event", tally->topic.event);
	row_text(&row, "levels", tally->topic.levels);
	row_text(&row, "quality", grade_names[tally->grade]);
	row_number(&row, "calls", roundl((long double)tally->calls / totals->count), true);
	row_number(&row, "count", roundl(totals->mean), true);
	row_number(&row, "min", tally->min, tally->calls);
	row_number(&row, "max", tally->max, tally->calls);
	row_number(&row, "runs", totals->count, true);
	row_real(&row, "stddev", spread_deviation(totals), totals->count > 1);
	row_write(output, &row);
}

/* As the summary above calls it */
static const char *event_name(const struct plan *plan, const char *label)
{
	for (const struct line *line = plan->lines; line < plan->lines + plan->nr_lines; line++)
		if (!line->source.is_usage && !strcasestr(line->name, "name=") &&
		    !strcmp(events[source_event(&line->source)].details.label, label))
			return line->name;
	return label;
}

static void add_cells(struct grid *grid, const struct plan *plan, const struct tally *tally,
		      bool first)
{
	grid_add(grid, "%s", first ? tally->topic.region : "");
	grid_add(grid, "%s", grid_number((long double)tally->calls / tally->totals.count).text);
	grid_add(grid, "%s", event_name(plan, tally->topic.event));
	grid_add(grid, "%s", grid_number(tally->totals.mean).text);
	grid_add(grid, "%s", tally->calls ? grid_number(tally->min).text : "-");
	grid_add(grid, "%s", tally->calls ? grid_number(tally->max).text : "-");
	grid_add(grid, tally->grade == GRADE_EXACT ? "" : "# %s", grade_names[tally->grade]);
}

/* A run that never entered the region counted nothing in it. */
static void complete(struct tally *tally)
{
	while (tally->totals.count < runs_of_first_set)
		spread_add(&tally->totals, 0);
	if (lost)
		tally->grade = MAX(tally->grade, GRADE_PARTIAL);
}

/* In the file too, so that "compare" does not pass what has gone missing */
static void write_loss(struct output *output)
{
	struct row row;

	warning("a program did not report all of its regions%s",
		live_sets.count > 1 ? "; sets in turns leave it no counters, so try --exact" : "");
	if (output->format == FORMAT_TEXT)
		return;
	row_begin(&row, "regions", &(struct subject){ .scope = SCOPE_TOTAL });
	row_text(&row, "state", "lost");
	row_write(output, &row);
}

void regions_write(struct output *output, const struct plan *plan)
{
	static const char *const headings[] = {
		"region", "calls", "event", "total", "min", "max", "",
	};
	struct grid grid = { "lrlrrrl", true };
	const char *last = NULL;

	if (tallies.count && output->format == FORMAT_TEXT) {
		fputc('\n', output->file);
		for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
			grid_add(&grid, "%s", headings[i]);
	}
	for (size_t i = 0; i < tallies.count; i++) {
		struct tally *tally = tallies.values[i];

		complete(tally);
		if (output->format == FORMAT_TEXT)
			add_cells(&grid, plan, tally, tally->topic.region != last);
		else
			write_row(output, tally);
		last = tally->topic.region;
	}
	grid_write(&grid, output->file);
	fflush(output->file);
	if (lost)
		write_loss(output);
}
