// SPDX-License-Identifier: GPL-2.0
/*
 * "pfmon record": perf's options in front of the engine's sampling.
 */
#include "cli/target.h"
#include "cli/verbs.h"
#include "counters/context.h"
#include "util/file_name.h"
#include "util/parse.h"

/* Primes, for PEBS, whose periods cannot vary */
#define COMMON_EVENT_PERIOD	1000003
#define OTHER_EVENT_PERIOD	100003

/* The most that perf copies of a stack. Our copies can be larger, so SIZE is always met. */
#define PERF_MAX_STACK_SIZE	65528

static struct recording recording;
static struct set_options set;
static uint64_t period;

/* There is one unwinder, which uses the tables and then the frame pointers. */
static void parse_call_graph(const struct option_row *row, const char *argument)
{
	char *size = strdupa(argument), *method = parse_trim(strsep(&size, ","));
	uint64_t bytes;

	refuse_if(!strcasecmp(method, "lbr"),
		  "--call-graph=lbr: perfmon does not read branch records; use dwarf");
	if (strcasecmp(method, "dwarf") && (strcasecmp(method, "fp") || size))
		die_usage("--call-graph is dwarf, dwarf,SIZE or fp, not '%s'", argument);
	if (size && (!parse_number(size, 0, &bytes) || !bytes || bytes > PERF_MAX_STACK_SIZE))
		die_usage("--call-graph=dwarf,SIZE needs a number of bytes from 1 to %d, not '%s'",
			  PERF_MAX_STACK_SIZE, size);
	recording.with_stacks = true;
}

static const struct option_row rows[] = {
	{ "event", 'e', "EVENT", "sample this (default: cycles)", .text = &set.events },
	{ "count", 'c', "PERIOD", "take a sample every so many events",
	  NUMBER(period, 1, INT64_MAX) },
	{ "stacks", 'g', NULL, "record each sample's callers", .flag = &recording.with_stacks },
	{ "call-graph", 0, "dwarf|fp", "either is the same as -g", .parse = parse_call_graph },
	{ "output", 'o', "FILE", "write perf.data there, or FILE.svg or FILE.folded",
	  .text = &recording.path },
	{ "user-level", 'u', NULL, "sample user mode (the default)",
	  PARSE(option_level, PFM_LEVEL_USER) },
	{ "kernel-level", 'k', NULL, "sample kernel mode", PARSE(option_level, PFM_LEVEL_KERNEL) },
	TARGET_OPTIONS,
	HELP_OPTION,

	/* Other spellings, of perf's and of pfmon without a verb */
	{ "all-user", PARSE(option_level, PFM_LEVEL_USER) },
	{ "all-kernel", PARSE(option_level, PFM_LEVEL_KERNEL) },
	{ "verbose", 'v', .flag = &opt.verbose },
	{ "freq", 'F', "[HZ]", .refusal = "samples come every so many events; set that with -c" },
	{ .letter = 't', .refusal = "-p takes a thread's id too, and --duration sets the time" },
	{ .letter = 'd', .refusal = "an event with :p records data addresses if it has them" },
};

static const struct syntax syntax = {
	.usage = "Usage: pfmon record [OPTION...] [--] COMMAND [ARGUMENT...]\n"
		 "       pfmon record [OPTION...] -p PID,...|-a|-C CPUS|-G CGROUP [COMMAND...]\n",
	.examples = "  pfmon record make -j2\n"
		    "  pfmon record -g -o out.svg -- sqlite3 big.db .dump\n"
		    "  pfmon record -g -p 1234 sleep 10\n"
		    "  pfmon record -a -uk -e cache-misses --duration=5",
	.rows = rows,
	.nr_rows = ARRAY_SIZE(rows),
	.takes_command = true,
};

/* A few thousand samples a second for what happens in nearly every cycle */
static uint64_t usual_period(const char *event)
{
	static const char *const common[] = { "cycles", "clk", "inst", "ops", "slots" };

	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		if (strcasestr(event ?: "cycles", common[i]))
			return COMMON_EVENT_PERIOD;
	return OTHER_EVENT_PERIOD;
}

int verb_record(int argc, char **argv)
{
	static struct number_text period_text;
	char **operands = parser_run(&syntax, argc, argv);
	const char *suffix;

	if (!operands)
		return parser_help(&syntax);
	refuse_if(recording.path && (!*recording.path || !strcmp(recording.path, "-")),
		  "-o needs the name of a file");
	opt.tasks.command = *operands ? operands : NULL;
	opt.output.summary = true;
	opt.output.aggregate = true;
	opt.profile.recording = &recording;

	period_text = text_number(period ?: usual_period(set.events), NUMBER_PLAIN);
	set.long_periods = period_text.text;
	opt.counters.sets = &set;
	opt.counters.nr_sets = 1;
	target_check();
	options_check();

	recording.path = file_name_expand(recording.path ?: "perf.data");
	suffix = strrchr(recording.path, '.') ?: "";
	recording.kind = !strcasecmp(suffix, ".svg") ? PICTURE :
			 !strcasecmp(suffix, ".folded") ? FOLDED : PERF_DATA;
	opt.symbols.keep_copies = recording.kind == PERF_DATA;
	recording.title = target_describe();
	argv[0] = "record";
	recording.command_line = argv - 1;
	recording.randomizes = !period;
	context_probe(opt.counters.system_wide);
	measure_set_up();
	return measure(&text_writer);
}
