// SPDX-License-Identifier: GPL-2.0
/*
 * The options. Any unambiguous prefix of a name works, and people rely on
 * that: a new name must not make a short form of an old one ambiguous.
 */
#include "cli/info.h"
#include "cli/option_table.h"
#include "profile/sampling.h"
#include "self_test/self_test.h"
#include "util/parse.h"

#define SET_LIST(field)		PARSE(parse_set_list, offsetof(struct set_options, field))
#define INFORM(function)	.parse = parse_informer, .inform = (function)

struct options opt;

static const struct option_row *informer;

static void parse_informer(const struct option_row *row, const char *argument)
{
	informer = row;
	opt.inform = row->inform;
	opt.inform_argument = argument;
}

static void parse_set_list(const struct option_row *row, const char *list)
{
	parser_store(row, (void *)&opt.counters.sets[opt.counters.nr_sets - 1] + row->value, list);
}

static bool add_pid(const char *text)
{
	uint64_t pid;

	if (!parse_number(text, 10, &pid) || !pid || pid > INT32_MAX)
		return false;
	for (size_t i = 0; i < opt.tasks.nr_pids; i++)
		if (opt.tasks.pids[i] == (pid_t)pid)
			return true;
	*array_add(opt.tasks.pids, opt.tasks.nr_pids) = pid;
	return true;
}

void option_pids(const struct option_row *row, const char *list)
{
	if (opt.tasks.nr_pids)
		die_usage("--%s is given twice", row->name);
	for (char *rest = strdupa(list); rest;) {
		char *item = strsep(&rest, ",");

		/* pidof and pgrep put white space between ids. */
		do {
			item = parse_trim(item);
			if (!add_pid(strsep(&item, " \t\n")))
				die_usage("--%s needs process ids, such as 12 or 12,34, not '%s'",
					  row->name, list);
		} while (item);
	}
}

static void parse_events(const struct option_row *row, const char *list)
{
	if (opt.counters.sets[opt.counters.nr_sets - 1].events)
		array_add(opt.counters.sets, opt.counters.nr_sets);
	opt.counters.sets[opt.counters.nr_sets - 1].events = list;
}

void option_level(const struct option_row *row, const char *unused)
{
	opt.counters.levels |= row->value;
}

static void parse_style(const struct option_row *row, const char *unused)
{
	opt.output.number_style = row->value;
}

void option_format(const struct option_row *row, const char *argument)
{
	opt.output.format = parser_choice(row, argument);
}

static void parse_follow(const struct option_row *row, const char *unused)
{
	opt.tasks.follow |= row->value;
	opt.tasks.follow_exec |= row->value == PFM_FL_FOLLOW_ALL;
}

static void parse_follow_exec(const struct option_row *row, const char *pattern)
{
	opt.tasks.follow_exec = true;
	if (!pattern)
		return;
	if (opt.tasks.exec_pattern)
		die_usage("only one exec pattern can be given");
	opt.tasks.exec_pattern = pattern;
	opt.tasks.exec_exclude = row->value;
	parse_regex(&opt.tasks.exec_regex, pattern);
}

/* For options whose effect is now always there */
static bool ignored;

#define NO_SUCH_LEVEL	"x86 counts at user level (-u) and kernel level (-k) only"

static const struct option_row rows[] = {
	{ .help = "Information" },
	HELP_OPTION,
	{ "version", 'V', NULL, "print the version", INFORM(info_version) },
	{ "info", 'I', NULL, "describe this machine", INFORM(info_machine) },
	{ "self-test", 0, NULL, "check that perfmon works here, and show its costs",
	  INFORM(self_test) },
	{ "show-events", 'l', "[REGEX]", "list events", INFORM(info_list_events) },
	{ "long-show-events", 'L', "[REGEX]", "the same, with libpfm4's unit masks",
	  INFORM(info_list_umasks) },
	{ "event-info", 'i', "REGEX|CODE", "describe events", INFORM(info_events) },
	{ "smpl-module-info", 'S', "MODULE", "describe a sampling module",
	  INFORM(sampling_module_info) },

	{ .help = "Events (a LIST has one item for each event of the latest -e)" },
	{ "events", 'e', "EVENT,...", "count these, as one set (default: cycles)",
	  .parse = parse_events },
	{ "user-level", 'u', NULL, "count user mode (the default)",
	  PARSE(option_level, PFM_LEVEL_USER) },
	{ "kernel-level", 'k', NULL, "count kernel mode", PARSE(option_level, PFM_LEVEL_KERNEL) },
	{ "priv-levels", 0, "LIST", "u, k or uk for each event", SET_LIST(levels) },
	{ "counter-mask", 0, "LIST", "count cycles with at least so many events",
	  SET_LIST(thresholds) },
	{ "inv-mask", 0, "LIST", "y or n: invert that comparison", SET_LIST(inverts) },
	{ "edge-mask", 0, "LIST", "y or n: count onsets, not cycles", SET_LIST(edges) },
	{ "guest-mask", 0, "LIST", "y or n: count guests only (AMD)", SET_LIST(guests) },
	{ "host-mask", 0, "LIST", "y or n: count the host only (AMD)", SET_LIST(hosts) },
	{ "switch-timeout", 0, "MS", "each set's turn (default: 2)",
	  NUMBER(opt.counters.switch_timeout_ms, 1, MAX_SECONDS) },
	{ "check-events-only", 0, NULL, "only try whether the events fit",
	  .flag = &opt.check_events_only },
	{ .letter = '3', PARSE(option_level, PFM_LEVEL_USER) },
	{ .letter = '0', PARSE(option_level, PFM_LEVEL_KERNEL) },
	{ .letter = '1', .refusal = NO_SUCH_LEVEL },
	{ .letter = '2', .refusal = NO_SUCH_LEVEL },
	{ "opc-match8", 0, "UNITS:MATCH:MASK", "count only these opcodes (Itanium 2)",
	  SET_LIST(matchers[0]) },
	{ "opc-match9", 0, "UNITS:MATCH:MASK", "the second matcher", SET_LIST(matchers[1]) },
	{ "opc-match32", 0, "UNITS:MATCH:MASK", "count only these opcodes (Montecito)",
	  SET_LIST(matchers[2]) },
	{ "opc-match34", 0, "UNITS:MATCH:MASK", "the second matcher", SET_LIST(matchers[3]) },

	{ .help = "Tasks" },
	{ "attach-task", 'p', "PID,...", "measure running processes, or threads",
	  .parse = option_pids },
	{ "session-timeout", 't', "SECONDS", "end after this long, and kill the command",
	  .ns = &opt.run.timeout_ns, .min = 1 },
	{ "no-follow", 0, NULL, "leave out new threads, children and execs",
	  .flag = &opt.no_follow },
	{ "follow-fork", 0, NULL, "a result for each forked process",
	  PARSE(parse_follow, PFM_FL_FOLLOW_FORK) },
	{ "follow-vfork", 0, NULL, "a result for each vforked process",
	  PARSE(parse_follow, PFM_FL_FOLLOW_VFORK) },
	{ "follow-pthread", 0, NULL, "a result for each new thread",
	  PARSE(parse_follow, PFM_FL_FOLLOW_THREAD) },
	{ "follow-exec", 0, "[REGEX]", "go on after an exec of a program that matches",
	  PARSE(parse_follow_exec, false) },
	{ "follow-exec-exclude", 0, "REGEX", "the same, if it does not match",
	  PARSE(parse_follow_exec, true) },
	{ "follow-all", 0, NULL, "follow all of these", PARSE(parse_follow, PFM_FL_FOLLOW_ALL) },
	{ "exec-split-results", 0, NULL, "one result for each program of a task",
	  .flag = &opt.output.exec_split },
	{ "dont-start", 0, NULL, "let the command call pfm_start() on $PFMON_FD",
	  .flag = &opt.tasks.dont_start },
	{ "no-cmd-output", 0, NULL, "discard the command's output", .flag =
	  &opt.tasks.no_cmd_output },
	{ "n", .flag = &opt.tasks.no_cmd_output },
	{ "no", .flag = &opt.tasks.no_cmd_output },
	{ "no-", .flag = &opt.tasks.no_cmd_output },
	{ "repeat", 0, "N", "run N times, and give the mean and spread",
	  NUMBER(opt.tasks.repeat, 1, UINT32_MAX) },

	{ .help = "Triggers (a PLACE is [MODULE:]SYMBOL[@VERSION] or [MODULE:]ADDRESS)" },
	{ "function", 0, "PLACE", "count only its calls, in every followed task",
	  .text = &opt.trigger.function },
	{ "per-call", 0, NULL, "print the counts of each call, and their spread",
	  .flag = &opt.output.per_call },
	{ "trigger-code-start-addresses", 0, "PLACE", "start before this instruction",
	  .text = &opt.trigger.code_start },
	{ "trigger-code-stop-addresses", 0, "PLACE", "stop there; if the same, on its return",
	  .text = &opt.trigger.code_stop },
	{ "trigger-data-start-addresses", 0, "PLACE", "start after an access to this variable",
	  .text = &opt.trigger.data_start },
	{ "trigger-data-stop-addresses", 0, "PLACE", "stop after one",
	  .text = &opt.trigger.data_stop },
	{ "trigger-code-repeat", 0, NULL, "start again after each stop",
	  .flag = &opt.trigger.repeat },
	{ "trigger-data-repeat", 0, NULL, "the same", .flag = &opt.trigger.repeat },
	{ "trigger-code-follow", 0, NULL, "give followed tasks the triggers too",
	  .flag = &opt.trigger.follow },
	{ "trigger-data-follow", 0, NULL, "the same", .flag = &opt.trigger.follow },
	{ "trigger-data-wo", 0, NULL, "only stores are accesses",
	  .flag = &opt.trigger.stores_only },
	{ "trigger-data-ro", .refusal = "x86 cannot watch loads without stores" },

	{ .help = "CPUs" },
	{ "system-wide", 0, NULL, "measure CPUs, not tasks", .flag = &opt.counters.system_wide },
	{ "cpu-list", 0, "0,2-5", "which ones (default: all)",
	  .text = &opt.run.cpu_list },
	{ "cpu-set-relative", 0, NULL, "only those in pfmon's affinity, numbered from 0",
	  .flag = &opt.run.cpu_set_relative },
	{ "pin-command", 0, NULL, "keep the command on them", .flag = &opt.run.pin_command },
	{ "trigger-start-delay", 0, "SECONDS", "wait before starting",
	  .ns = &opt.run.start_delay_ns },
	{ "cpu-mask", 0, "[MASK]", .refusal = "use --cpu-list" },
	{ "trigger-address", 0, "[ADDRESS]", .refusal = "use --trigger-code-start-addresses" },

	{ .help = "Sampling" },
	{ "long-smpl-periods", 0, "LIST", "sample; the period at first, and after a full buffer",
	  SET_LIST(long_periods) },
	{ "short-smpl-periods", 0, "LIST", "sample; the period at other times",
	  SET_LIST(short_periods) },
	{ "smpl-periods-random", 0, "LIST", "MASK[:SEED]: add random bits to each period",
	  SET_LIST(random) },
	{ "smpl-module", 0, "MODULE", "inst-hist, detailed, compact, raw, pebs or folded",
	  .text = &opt.profile.smpl_module },
	{ "smpl-compact", 0, NULL, "one line for each sample", .flag = &opt.profile.smpl_compact },
	{ "smpl-raw", 0, NULL, "the same as --smpl-module=raw", .flag = &opt.profile.smpl_raw },
	{ "smpl-outfile", 0, "FILE", "where to write samples", .text = &opt.output.smpl_outfile },
	{ "smpl-entries", 0, "N", "samples in a buffer (default: up to 2048)",
	  NUMBER(opt.profile.smpl_entries, 1, UINT32_MAX) },
	{ "smpl-print-counts", 0, NULL, "print the counts too", .flag =
	  &opt.profile.smpl_print_counts },
	{ "extra-smpl-pmds", 0, "1,16-18", "also store these registers in each sample",
	  SET_LIST(extra_pmds) },
	{ "reset-non-smpl-periods", 0, NULL, "zero the other counters at each sample",
	  .flag = &opt.counters.reset_non_smpl },
	{ "overflow-block", 0, NULL, "for old scripts; a command always waits for pfmon",
	  .flag = &opt.overflow_block },
	{ "saturate-smpl-buffer", 0, NULL, "keep only the first bufferful", .flag =
	  &opt.counters.saturate },
	{ "restart-wait", 0, NULL, "wait for Enter at each bufferful", .flag =
	  &opt.profile.restart_wait },
	{ "smpl-per-function", 0, NULL, "one row for each function", .flag =
	  &opt.profile.per_function },
	{ "smpl-show-top", 0, "N", "at most N rows", NUMBER(opt.profile.show_top, 1, UINT32_MAX) },
	{ "smpl-cum-threshold", 0, "PERCENT", "only the rows within this share",
	  NUMBER(opt.profile.cum_threshold, 1, 100) },
	{ "smpl-ignore-pids", 0, NULL, "system-wide, do not tell tasks apart",
	  .flag = &opt.profile.ignore_pids },
	{ "resolve-addresses", 0, NULL, "show symbols", .flag = &opt.profile.resolve },
	{ "symbol-file", 0, "FILE", "symbols of the program, or system-wide of the kernel",
	  .text = &opt.symbols.symbol_file },
	{ "sysmap-file", 0, "FILE", "the kernel's symbols, as in System.map",
	  .text = &opt.symbols.sysmap_file },
	{ "print-syms", 0, NULL, "print each symbol table that is read", .flag = &opt.print_syms },
	{ "smpl-show-function", .flag = &opt.profile.per_function },
	{ "smpl-eager-save", .flag = &ignored },

	{ .help = "Output (a FILE may hold %h, %p and %q{VARIABLE})" },
	{ "format", 0, "text|csv|json", "how to write results", .parse = option_format },
	{ "outfile", 0, "FILE", "where to write results", .text = &opt.output.outfile },
	{ "append", 0, NULL, "add to that file", .flag = &opt.output.append },
	{ "aggregate-results", 0, NULL, "one sum over all tasks or CPUs", .flag =
	  &opt.output.aggregate },
	{ "split-core-types", 0, NULL, "a result for each type of core", .flag =
	  &opt.counters.split_types },
	{ "print-interval", 0, "MS", "print each interval's counts",
	  NUMBER(opt.tasks.interval_ms, 1, MAX_SECONDS) },
	{ "with-header", 0, NULL, "describe the machine and the set-up first",
	  .flag = &opt.output.with_header },
	{ "us-counter-format", 0, NULL, "1,234,567", PARSE(parse_style, NUMBER_US) },
	{ "eu-counter-format", 0, NULL, "1.234.567", PARSE(parse_style, NUMBER_EU) },
	{ "hex-counter-format", 0, NULL, "0x000000000012d687", PARSE(parse_style, NUMBER_HEX) },
	{ "show-time", 0, NULL, "add the command's real, user and system time",
	  .flag = &opt.tasks.show_time },
	{ "verbose", 'v', NULL, "say what happens", .flag = &opt.verbose },
	{ "debug", 0, NULL, "trace the kernel's records on stderr", .flag = &opt.tasks.debug },
	{ "demangle-cpp", .flag = &ignored },
	{ "demangle-java", .flag = &ignored },
};

const struct syntax plain_syntax = {
	.usage = "Usage: pfmon VERB [OPTION...] [ARGUMENT...]\n"
		 "       pfmon [OPTION...] [--] COMMAND [ARGUMENT...]\n"
		 "       pfmon [OPTION...] -p PID,...\n"
		 "       pfmon [OPTION...] --system-wide [COMMAND [ARGUMENT...]]\n"
		 "\nVerbs, each with a --help of its own:\n"
		 "  stat     summarize a command, processes, CPUs or a cgroup\n"
		 "  record   make a profile or a flame graph\n"
		 "  calls    count each call of some functions\n"
		 "  list     find events and metrics\n"
		 "  compare  set two saved results side by side, and fail if the new one is worse\n"
		 "  merge    sum up the saved results of many ranks or hosts",
	.examples = "  pfmon stat make -j2\n"
		    "  pfmon --follow-all -e instructions make\n"
		    "  pfmon --long-smpl-periods=100000 --smpl-per-function gzip -k big",
	.rows = rows,
	.nr_rows = ARRAY_SIZE(rows),
	.takes_command = true,
};

/* "-l REGEX", with a space, leaves its argument where a command would be. */
static void check_inform_operands(char **operands)
{
	if (informer->argument && *informer->argument == '[' && !opt.inform_argument)
		opt.inform_argument = *operands++;
	if (*operands)
		die_usage("--%s measures no command, so '%s' is not expected%s", informer->name,
			  *operands, informer->letter == 'I' ?
			  "; for perf's -I, use --print-interval" : "");
}

static void show_help(const char *unused)
{
	parser_help(&plain_syntax);
}

void options_parse(int argc, char **argv)
{
	char **operands;

	argv[0] = "pfmon";
	opt.output.command_line = join_words(argv, " ");
	array_add(opt.counters.sets, opt.counters.nr_sets);
	operands = parser_run(&plain_syntax, argc, argv);
	if (!operands)
		opt.inform = show_help;
	else if (*operands && opt.inform)
		check_inform_operands(operands);
	else if (*operands)
		opt.tasks.command = operands;
}
