// SPDX-License-Identifier: GPL-2.0
/*
 * "pfmon list": finding events and metrics by their names and descriptions.
 */
#include <fnmatch.h>

#include "cli/info.h"
#include "cli/parser.h"
#include "cli/verbs.h"
#include "counters/context.h"
#include "stat/plan.h"
#include "util/parse.h"
#include "util/signals.h"

#define LINE_WIDTH	80
#define INDENT		"      "

static bool in_full, names_only;

struct search {
	char **words;
	const char *heading;		/* to print before the next find */
	size_t found;
};

static const struct option_row rows[] = {
	{ "long", 'l', NULL, "add the longer descriptions, and the formulas", .flag = &in_full },
	{ "names", 0, NULL, "print only the names", .flag = &names_only },
	HELP_OPTION,
	{ "verbose", 'v', .flag = &in_full },
};

static const struct syntax syntax = {
	.usage = "Usage: pfmon list [OPTION...] [events|metrics] [WORD...]\n\n"
		 "List what this processor can count. Each WORD must be in the name, the\n"
		 "description or the group. With * or ? it must match the whole name.\n",
	.examples = "  pfmon list cache miss\n"
		    "  pfmon list 'br_*'\n"
		    "  pfmon list -l metrics topdownl1",
	.rows = rows,
	.nr_rows = ARRAY_SIZE(rows),
};

static bool matches(const struct search *search, const char *name, const char *summary,
		    const char *group)
{
	for (char **word = search->words; *word; word++)
		if (fnmatch(*word, name, FNM_CASEFOLD) && !strcasestr(name, *word) &&
		    !strcasestr(summary, *word) && !strcasestr(group, *word))
			return false;
	return true;
}

static void write_line(char *line, size_t length)
{
	line[length] = '\0';
	fputs(INDENT, stdout);
	text_print(stdout, line);
	putchar('\n');
}

/* Each line is gathered at the front of the copy, over words that have been read. */
static void write_wrapped(const char *label, const char *text)
{
	char *line = xasprintf("%s%s", label, text), *rest = line, *word;
	size_t used = 0;

	while (*text && (word = strsep(&rest, " \t\n"))) {
		size_t length = strlen(word);

		if (!length)
			continue;
		if (used && strlen(INDENT) + used + 1 + length > LINE_WIDTH) {
			write_line(line, used);
			used = 0;
		}
		if (used)
			line[used++] = ' ';
		memmove(line + used, word, length);
		used += length;
	}
	if (used)
		write_line(line, used);
	free(line);
}

/* Returns whether to go on with the description. */
static bool write_name(struct search *search, const char *name, const char *group,
		       unsigned int types)
{
	if (search->heading && !names_only)
		printf("%s%s:\n", search->found ? "\n" : "", search->heading);
	search->heading = NULL;
	search->found++;
	fputs(names_only ? "" : "  ", stdout);
	text_print(stdout, name);
	if (!names_only && *group) {
		fputs("  [", stdout);
		text_print(stdout, group);
		putchar(']');
	}
	if (!names_only && processor.nr_types > 1 && __builtin_popcount(types) == 1)
		printf("  on %s", processor.types[__builtin_ctz(types)].name);
	putchar('\n');
	return !names_only;
}

static void describe(const char *summary, const char *description)
{
	write_wrapped("", summary);
	if (in_full && strcmp(description, summary))
		write_wrapped("", description);
}

static int show_event(const struct pfm_listed_event *event, void *search)
{
	const char *topic = event->topic ?: "";

	if (matches(search, event->name, event->summary, topic) &&
	    write_name(search, event->name, topic, event->types))
		describe(event->summary, event->description ?: "");
	return 0;
}

/* The names that perf's users know, which the library lists under the processor's own */
static void show_common_events(struct search *search)
{
	static const char *const summaries[NR_USAGES] = {
		[USAGE_CPU] = "Time on a CPU, in ns",
		[USAGE_FAULTS] = "Page faults",
		[USAGE_SWITCHES] = "Context switches",
		[USAGE_MIGRATIONS] = "Moves to another CPU",
		[USAGE_ELAPSED] = "Elapsed time, in ns",
	};
	static const struct pfm_listed_event portable[] = {
		{ "instructions", "Instructions that completed", .topic = "generic" },
		{ "cycles", "Cycles in which the core was not halted", .topic = "generic" },
		{ "branches", "Branches that completed", .topic = "generic" },
	};

	for (size_t i = 0; i < NR_USAGES; i++)
		show_event(&(struct pfm_listed_event){
			usage_names[i], summaries[i], .topic = "software, for pfmon stat",
		}, search);
	for (size_t i = 0; i < ARRAY_SIZE(portable); i++)
		show_event(&portable[i], search);
}

static void show_metric(struct search *search, const struct pfm_listed_metric *listed)
{
	struct metric metric;
	char *lack;

	if (!matches(search, listed->name, listed->summary, listed->groups) ||
	    !write_name(search, listed->name, listed->groups, listed->types))
		return;
	describe(listed->summary, listed->description);
	if (in_full)
		write_wrapped("Formula: ", listed->formula);
	lack = metric_prepare(&metric, listed, &(struct metric_scene){ PFM_LEVEL_USER });
	if (lack)
		write_wrapped("Not available: it ", lack);
	else
		metric_release(&metric);
	free(lack);
}

/* Is the first word @kind, with or without its "s"? */
static bool take_kind(struct search *search, const char *kind)
{
	const char *word = *search->words;

	if (!word || strlen(word) + 1 < strlen(kind) || strncasecmp(word, kind, strlen(word)))
		return false;
	search->words++;
	return true;
}

int verb_list(int argc, char **argv)
{
	struct search search = { parser_run(&syntax, argc, argv) };
	const struct pfm_listed_metric *metrics = NULL;
	bool only_events, only_metrics;
	size_t count = 0;

	if (!search.words)
		return parser_help(&syntax);
	/* No result can be lost here, so "pfmon list | head" may end quietly by SIGPIPE. */
	signals_restore();
	for (char **word = search.words; *word; word++)
		*word = parse_trim(*word);
	only_events = take_kind(&search, "events");
	only_metrics = !only_events && take_kind(&search, "metrics");
	/* The list is also given on a kernel without perfmon, where this fails. */
	pfm_get_pmu(&processor);
	events_begin_naming();

	search.heading = "Events, for -e";
	if (!only_metrics) {
		show_common_events(&search);
		info_each_event(show_event, &search);
	}
	search.heading = "Metrics, for pfmon stat -M";
	if (!only_events)
		metrics = metrics_known(&count);
	for (size_t i = 0; i < count; i++)
		show_metric(&search, &metrics[i]);
	if (!search.found)
		die_usage("no event or metric matches");
	return 0;
}
