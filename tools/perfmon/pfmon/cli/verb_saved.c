// SPDX-License-Identifier: GPL-2.0
/*
 * "pfmon compare" and "pfmon merge", which read saved results and need no perfmon.
 */
#include <sys/wait.h>

#include "cli/parser.h"
#include "cli/verbs.h"
#include "saved/compare.h"
#include "saved/merge.h"
#include "util/parse.h"

static struct compare_options comparing = { .tolerance = 1 };
static struct output output = { .separator = "," };

static void parse_format(const struct option_row *row, const char *argument)
{
	output.format = argument ? parser_choice(row, argument) : FORMAT_JSON;
}

static void parse_tolerance(const struct option_row *row, const char *argument)
{
	char *number = parse_trim(strdupa(argument)), *sign = strchrnul(number, '%');

	if (*sign && !sign[1])
		*sign = '\0';
	if (!parse_decimal(number, &comparing.tolerance))
		die_usage("--tolerance needs a percentage, such as 2 or 0.5, not '%s'", argument);
}

static const struct option_row rows[] = {
	{ "tolerance", 't', "PERCENT", "how far a count may rise (default: 1)",
	  .parse = parse_tolerance },
	{ "both-ways", 0, NULL, "also fail if it falls that far", .flag = &comparing.both_ways },
	{ "event", 'e', "EVENT,...", "judge only these; times count only if named",
	  .text = &comparing.events },
	/* "merge" has the rest. */
	{ "format", 0, "text|csv|json", "how to write the table", .parse = parse_format },
	{ "json", 'j', NULL, "the same as --format=json", .parse = parse_format },
	HELP_OPTION,
};

#define NR_COMPARE_ONLY 3

static const struct syntax compare_syntax = {
	.usage = "Usage: pfmon compare [OPTION...] OLD.json NEW.json\n\n"
		 "Set two results side by side: for the whole, each region and each function.\n"
		 "The status is 1 if a count rose by more than the tolerance and the noise, and\n"
		 "2 if anything is partial, missing or damaged.\n",
	.examples = "  pfmon stat -j -o old.json -e instructions ./old/bench\n"
		    "  pfmon stat -j -o new.json -e instructions ./new/bench\n"
		    "  pfmon compare --tolerance=0.5 old.json new.json",
	.rows = rows,
	.nr_rows = ARRAY_SIZE(rows),
};

static const struct syntax merge_syntax = {
	.usage = "Usage: pfmon merge [OPTION...] FILE.json...\n\n"
		 "Give the total, minimum, mean and maximum over the files, and name the one that\n"
		 "is farthest from the mean. The status is 2 if a total is partial, or a file is\n"
		 "damaged.\n",
	.examples = "  mpirun pfmon stat -j -o 'rank%q{PMI_RANK}.json' ./solver\n"
		    "  pfmon merge rank*.json\n"
		    "  pfmon merge -j rank*.json >job.json",
	.rows = rows + NR_COMPARE_ONLY,
	.nr_rows = ARRAY_SIZE(rows) - NR_COMPARE_ONLY,
};

/* A script must not take a bad option for a count that has risen. */
static char **read_options(const struct syntax *syntax, int argc, char **argv)
{
	usage_status = EXIT_TROUBLE;
	return parser_run(syntax, argc, argv);
}

static int finish(int status)
{
	free(output.columns);
	return W_EXITCODE(status, 0);
}

int verb_compare(int argc, char **argv)
{
	char **files = read_options(&compare_syntax, argc, argv);

	if (!files)
		return parser_help(&compare_syntax);
	if (argv + argc - files != 2)
		die_usage("compare needs two files: OLD.json NEW.json");
	output.file = stdout;
	return finish(compare_files(files[0], files[1], &comparing, &output));
}

int verb_merge(int argc, char **argv)
{
	char **files = read_options(&merge_syntax, argc, argv);

	if (!files)
		return parser_help(&merge_syntax);
	if (!*files)
		die_usage("merge needs the files to sum up");
	output.file = stdout;
	return finish(merge_files(files, &output));
}
