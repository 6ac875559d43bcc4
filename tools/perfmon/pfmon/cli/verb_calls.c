// SPDX-License-Identifier: GPL-2.0
/*
 * "pfmon calls": the engine's triggers, on several functions at once.
 */
#include "calls/trigger.h"
#include "cli/result_options.h"
#include "cli/target.h"
#include "cli/verbs.h"
#include "counters/context.h"

static struct set_options set;

static void parse_function(const struct option_row *row, const char *name)
{
	*array_add(opt.trigger.functions, opt.trigger.nr_functions) = name;
}

static void parse_events(const struct option_row *row, const char *list)
{
	set.events = set.events ? xasprintf("%s,%s", set.events, list) : list;
}

#define NEEDS_PROCESS "calls are followed in a command or with -p, and not on CPUs or in a cgroup"

static const struct option_row rows[] = {
	{ "function", 'f', "NAME", "measure this function, or all that fit a pattern",
	  .parse = parse_function },
	{ "event", 'e', "EVENT,...", "count these (default: instructions)", .parse = parse_events },
	{ "user-level", 'u', NULL, "count user mode (the default)",
	  PARSE(option_level, PFM_LEVEL_USER) },
	{ "kernel-level", 'k', NULL, "count kernel mode", PARSE(option_level, PFM_LEVEL_KERNEL) },
	PROCESS_OPTIONS,
	{ "per-call", 0, NULL, "also write each call", .flag = &opt.trigger.list_calls },
	{ "symbol-file", 0, "FILE", "take the program's symbols from this file",
	  .text = &opt.symbols.symbol_file },
	RESULT_OPTIONS,
	HELP_OPTION,

	/* Other spellings, of perf's and of pfmon without a verb */
	{ "all-user", PARSE(option_level, PFM_LEVEL_USER) },
	{ "all-kernel", PARSE(option_level, PFM_LEVEL_KERNEL) },
	{ "events", 0, "EVENT,...", .parse = parse_events },
	{ "outfile", 0, "FILE", .text = &opt.output.outfile },
	{ "verbose", 'v', .flag = &opt.verbose },
	{ "all-cpus", 'a', .refusal = NEEDS_PROCESS },
	{ "cpu", 'C', "[CPUS]", .refusal = NEEDS_PROCESS },
	{ "cgroup", 'G', "[NAME]", .refusal = NEEDS_PROCESS },
};

static const struct syntax syntax = {
	.usage = "Usage: pfmon calls -f NAME [-f NAME...] [OPTION...] [--] COMMAND [ARGUMENT...]\n"
		 "       pfmon calls -f NAME [-f NAME...] [OPTION...] -p PID,... [COMMAND...]\n",
	.examples = "  pfmon calls -f malloc -f free ls -l\n"
		    "  pfmon calls -f 'sqlite3_*' -e instructions,branches sqlite3 big.db .dump\n"
		    "  pfmon calls -f 'app::total<int>' -p 1234 sleep 10",
	.rows = rows,
	.nr_rows = ARRAY_SIZE(rows),
	.takes_command = true,
};

int verb_calls(int argc, char **argv)
{
	char **operands = parser_run(&syntax, argc, argv);

	if (!operands)
		return parser_help(&syntax);
	refuse_if(!opt.trigger.nr_functions, "name a function with -f");
	refuse_if(!*operands && !opt.tasks.nr_pids, "nothing to measure: give a command or -p");
	opt.tasks.command = *operands ? operands : NULL;
	opt.output.summary = true;
	opt.output.aggregate = true;
	set.events = set.events ?: "instructions";
	opt.counters.sets = &set;
	opt.counters.nr_sets = 1;
	opt.counters.one_set = true;
	target_check();
	options_check();
	context_probe(false);
	measure_set_up();
	return measure(functions_writer(target_describe()));
}
