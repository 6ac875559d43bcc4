// SPDX-License-Identifier: GPL-2.0
/*
 * "pfmon stat": perf's options in front of the engine.
 */
#include "cli/option_table.h"
#include "cli/result_options.h"
#include "cli/target.h"
#include "cli/verbs.h"
#include "counters/context.h"
#include "stat/summary.h"
#include "util/parse.h"

/* As the words of --per */
enum split { PER_THREAD, PER_PROCESS, PER_CPU, PER_CORE_TYPE, WHOLE };

static struct wishes wishes;
static enum split split = WHOLE;
static bool no_regions;

static void parse_events(const struct option_row *row, const char *list)
{
	*array_add(wishes.event_lists, wishes.nr_event_lists) = list;
}

static void parse_metrics(const struct option_row *row, const char *list)
{
	*array_add(wishes.metric_lists, wishes.nr_metric_lists) = list;
}

static void parse_split(const struct option_row *row, const char *argument)
{
	refuse_if(split != WHOLE, "--per is given twice");
	split = argument ? parser_choice(row, argument) : row->value;
}

static const struct option_row rows[] = {
	{ "event", 'e', "EVENT,...", "count these; {A,B} are counted together",
	  .parse = parse_events },
	{ "metrics", 'M', "METRIC,...", "work out these metrics, or groups of them",
	  .parse = parse_metrics },
	{ "topdown", 0, NULL, "where the pipeline's slots went", .flag = &wishes.topdown },
	{ "user-level", 'u', NULL, "count user mode (the default)",
	  PARSE(option_level, PFM_LEVEL_USER) },
	{ "kernel-level", 'k', NULL, "count kernel mode", PARSE(option_level, PFM_LEVEL_KERNEL) },
	{ "exact", 0, NULL, "if the events do not fit, make several runs",
	  .flag = &opt.counters.set_per_run },
	TARGET_OPTIONS,
	{ "repeat", 'r', "N", "give the mean and spread of N runs",
	  NUMBER(opt.tasks.repeat, 1, UINT32_MAX) },
	{ "interval-print", 'I', "MS", "give a row for each interval",
	  NUMBER(opt.tasks.interval_ms, 1, MAX_SECONDS) },
	{ "per", 0, "thread|process|cpu|core-type", "give a row for each", .parse = parse_split },
	{ "no-regions", 0, NULL, "leave the program's named regions off", .flag = &no_regions },
	RESULT_OPTIONS,
	HELP_OPTION,

	/* Other spellings, of perf's and of pfmon without a verb */
	{ "per-thread", PARSE(parse_split, PER_THREAD) },
	{ "per-process", PARSE(parse_split, PER_PROCESS) },
	{ "per-cpu", PARSE(parse_split, PER_CPU) },
	{ "no-aggr", 'A', PARSE(parse_split, PER_CPU) },
	{ "split-core-types", PARSE(parse_split, PER_CORE_TYPE) },
	{ "all-user", PARSE(option_level, PFM_LEVEL_USER) },
	{ "all-kernel", PARSE(option_level, PFM_LEVEL_KERNEL) },
	{ "events", 0, "EVENT,...", .parse = parse_events },
	{ "outfile", 0, "FILE", .text = &opt.output.outfile },
	{ "verbose", 'v', .flag = &opt.verbose },
	{ .letter = 't', .refusal = "-p takes a thread's id too, and --duration sets the time" },
	{ "timeout", 0, "[MS]", .refusal = "--duration sets the time, in seconds" },
	{ "no-inherit", .refusal = "--per=thread gives each task a row of its own" },
	{ .letter = 'd', .refusal = "name the cache events with -e; see pfmon list cache" },
};

static const struct syntax syntax = {
	.usage = "Usage: pfmon stat [OPTION...] [--] COMMAND [ARGUMENT...]\n"
		 "       pfmon stat [OPTION...] -p PID,...|-a|-C CPUS|-G CGROUP [COMMAND...]\n",
	.examples = "  pfmon stat make -j2\n"
		    "  pfmon stat -r 5 -e instructions,cache-misses gzip -kf big\n"
		    "  pfmon stat --per=thread -p 1234 sleep 0.5\n"
		    "  pfmon stat -a -uk -I 1000 --topdown",
	.rows = rows,
	.nr_rows = ARRAY_SIZE(rows),
	.takes_command = true,
};

static void check_target(void)
{
	target_check();
	refuse_if(opt.run.cgroup && split == PER_CPU,
		  "-G counts on all CPUs as one, so it cannot be used with --per=cpu");
	refuse_if(split == PER_CPU && !opt.counters.system_wide, "--per=cpu needs -a or -C");
	refuse_if(split <= PER_PROCESS && opt.counters.system_wide,
		  "--per=thread and --per=process need a command or -p, without -a, -C or -G");
	refuse_if(split <= PER_CPU && (opt.tasks.repeat || opt.counters.set_per_run),
		  "-r and --exact give one sum, so they take no --per but core-type");
	refuse_if(opt.counters.set_per_run &&
		  (!opt.tasks.command || opt.tasks.nr_pids || opt.tasks.interval_ms),
		  "--exact needs a command to run again, and cannot be used with -p or -I");
	refuse_if(opt.tasks.repeat && opt.tasks.interval_ms, "-r cannot be used with -I");
}

static void make_sets(struct plan *plan)
{
	wishes.scene = (struct metric_scene){
		.levels = opt.counters.levels ?: PFM_LEVEL_USER,
		.on_cpus = opt.counters.system_wide,
		.on_all_cpus = opt.counters.system_wide && !opt.run.cpu_list,
	};
	/* Rows that share the elapsed time do not repeat it. It is the last usage. */
	wishes.default_usages = split == PER_CORE_TYPE ? 0 :
				split == WHOLE ? NR_USAGES : USAGE_ELAPSED;
	events_begin_naming();
	plan_make(plan, &wishes);
	events_end_naming();
	for (unsigned int i = 0; split == PER_CORE_TYPE && i < plan->nr_lines; i++)
		refuse_if(plan->lines[i].source.is_usage,
			  "times, faults and switches are not known by type of core");
	if (plan->nr_sets > PFM_MAX_FOLLOWED_SETS && !opt.counters.set_per_run)
		die_usage("these events need %u sets, and only %d can take turns; try --exact",
			  plan->nr_sets, PFM_MAX_FOLLOWED_SETS);
	for (unsigned int id = 0; id < plan->nr_sets; id++)
		array_add(opt.counters.sets, opt.counters.nr_sets)->events =
		join_words(plan->sets[id].names, ",");
}

int verb_stat(int argc, char **argv)
{
	static struct summary_options summary;
	static struct plan plan;
	char **operands = parser_run(&syntax, argc, argv);

	if (!operands)
		return parser_help(&syntax);
	opt.tasks.command = *operands ? operands : NULL;
	opt.output.summary = true;
	opt.counters.with_usage = true;
	opt.output.aggregate = split >= PER_CORE_TYPE;
	opt.tasks.per_process = split == PER_PROCESS;
	opt.counters.split_types = split == PER_CORE_TYPE;
	check_target();
	options_check();
	context_probe(opt.counters.system_wide);
	make_sets(&plan);
	measure_set_up();

	summary = (struct summary_options){
		.plan = &plan,
		.title = target_describe(),
		.as_table = split != WHOLE || opt.tasks.interval_ms,
		.with_regions = !no_regions && !opt.counters.system_wide && !opt.tasks.nr_pids,
	};
	return measure(summary_writer(&summary));
}
