// SPDX-License-Identifier: GPL-2.0
/*
 * Measuring a command or a running process.
 */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "counters/context.h"
#include "profile/sampling.h"
#include "run/session.h"
#include "tasks/attach.h"
#include "tasks/follow.h"
#include "tasks/launch.h"
#include "tasks/results.h"
#include "tasks/stream.h"
#include "util/loop.h"

/* Tasks that outlive the command by less than this are not worth a message. */
#define QUIET_WAIT_NS NSEC_PER_SEC

static const struct run_options *options;
static int context;
static bool outlived;		/* by tasks of the command or the process */

/* The child loads the context on itself, so no ptrace is needed. */
static void prepare_child(void)
{
	if (context_load(context, getpid()))
		die_refused("cannot load the context");
	if (options->tasks->dont_start) {
		fcntl(context, F_SETFD, 0);
		setenv("PFMON_FD", text_number(context, NUMBER_PLAIN).text, true);
	}
}

static char yes_no(bool yes)
{
	return yes ? 'y' : 'n';
}

static void begin(const struct run_options *wanted)
{
	options = wanted;
	outlived = false;
	follow_begin(options->tasks);
	verbose("exec-pattern=%s", options->tasks->exec_pattern ?: "*");
	verbose("follow_exec=%c follow_vfork=%c follow_fork=%c follow_pthread=%c",
		yes_no(options->tasks->follow_exec),
		yes_no(options->tasks->follow & PFM_FL_FOLLOW_VFORK),
		yes_no(options->tasks->follow & PFM_FL_FOLLOW_FORK),
		yes_no(options->tasks->follow & PFM_FL_FOLLOW_THREAD));
	if (options->counters->sampling)
		sampling_request_buffers(1, true);
	if (options->tasks->nr_pids) {
		attach_targets(options->tasks);
		if (options->tasks->command)
			launch(options->tasks, NULL);
		return;
	}
	context = context_create(PFM_FL_RECORDS | follow_flags() | sampling_flags() |
				 (options->tasks->dont_start ? 0 : PFM_FL_START_ON_EXEC));
	if (options->tasks->tracer)
		options->tasks->tracer->prepare(context);
	launch(options->tasks, prepare_child);
	stream_open(options->tasks, context, follow_record);
	if (verbose_file)
		stream_drain();
}

static size_t read_tasks(void)
{
	stream_report();
	return tasks_live();
}

static void add_result(struct task *task)
{
	task_read_name(task, options->output);
	if (task->has_result)
		results_add(&task->subject);
	task->has_result = task->measured;
}

static void add_results(void)
{
	tasks_for_each(add_result);
}

static void tell_of_tasks_left(const char *opening, const char *closing)
{
	const struct task *task = task_any();
	size_t count = tasks_live();

	if (task)
		warning("%s %zu task%s that the %s left running (%s%s, pid %d); %s", opening, count,
			plural(count), options->tasks->command ? "command" : "process",
			count > 1 ? "one is " : "", task->program, task->subject.pid, closing);
}

static void tell_of_waiting(void)
{
	tell_of_tasks_left("waiting for", "Ctrl-C ends the session");
}

/* The session asks only once a command has ended. */
static bool is_over(void)
{
	if (options->tasks->command && options->tasks->nr_pids)
		return true;
	/* The last records may have come during a nap. Samples would keep coming. */
	if (options->tasks->command && options->tasks->whole)
		stream_settle();
	else if (options->tasks->command && !options->counters->sampling)
		stream_drain();
	if (!stream_is_open())
		return true;
	if (outlived || (!options->tasks->command && follow_process_lives()))
		return false;

	outlived = true;
	follow_cut_short();
	if (options->tasks->whole)
		tell_of_tasks_left("no longer measuring", options->output->summary ?
				   "a verb ends with its command" : "--follow-all would wait");
	else
		loop_at(now_ns() + QUIET_WAIT_NS, tell_of_waiting);
	return options->tasks->whole;
}

static void kill_task(struct task *task)
{
	tgkill(task->subject.pid, task->subject.tid, SIGKILL);
}

/* Tasks can be killed only while they are followed, and once their exits have been read. */
static void end(bool kill_tasks)
{
	for (bool settled = false; kill_tasks && !options->tasks->nr_pids && !settled;) {
		settled = stream_settle();
		tasks_for_each(kill_task);
	}
	stream_end();
	threads_end();
	follow_summarize();
}

const struct mode per_task_mode = {
	.begin = begin,
	.read = read_tasks,
	.add_results = add_results,
	.is_over = is_over,
	.halt = stream_halt,
	.end = end,
};
