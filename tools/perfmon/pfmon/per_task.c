// SPDX-License-Identifier: GPL-2.0
/*
 * Measuring a command or a running process.
 */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "attach.h"
#include "context.h"
#include "follow.h"
#include "launch.h"
#include "results.h"
#include "sampling.h"
#include "session.h"
#include "stream.h"
#include "trigger/trigger.h"

static int context;

/* The child loads the context on itself, so no ptrace is needed. */
static void prepare_child(void)
{
	if (context_load(context, getpid()))
		die_refused("cannot load the context");
	if (opt.dont_start) {
		fcntl(context, F_SETFD, 0);
		setenv("PFMON_FD", text_number(context, NUMBER_PLAIN).text, true);
	}
}

static char yes_no(bool yes)
{
	return yes ? 'y' : 'n';
}

static void begin(void)
{
	verbose("exec-pattern=%s", opt.exec_pattern ?: "*");
	verbose("follow_exec=%c follow_vfork=%c follow_fork=%c follow_pthread=%c",
		yes_no(opt.follow_exec), yes_no(opt.follow & PFM_FL_FOLLOW_VFORK),
		yes_no(opt.follow & PFM_FL_FOLLOW_FORK), yes_no(opt.follow & PFM_FL_FOLLOW_THREAD));
	if (opt.sampling)
		sampling_request_buffers(1);
	if (opt.attach_pid) {
		attach_target();
		if (opt.trigger.any)
			trace_attach(opt.attach_pid);
		return;
	}
	context = context_create(PFM_FL_RECORDS | opt.follow |
				 (opt.dont_start ? 0 : PFM_FL_START_ON_EXEC));
	launch(prepare_child);
	stream_add(context);
	if (opt.verbose)
		streams_drain();
}

static size_t read_tasks(void)
{
	streams_report();
	return tasks_live();
}

static void add_result(struct task *task)
{
	if (task->has_result)
		results_add(&task->subject);
	task->has_result = task->measured;
}

static void add_results(void)
{
	tasks_for_each(add_result);
}

static bool is_over(void)
{
	/* The last records may have come during a nap. */
	if (opt.command)
		streams_drain();
	return !streams_are_open();
}

static void kill_task(struct task *task)
{
	tgkill(task->subject.pid, task->subject.tid, SIGKILL);
}

static void end(bool kill_tasks)
{
	if (opt.trigger.any)
		trace_end();
	if (kill_tasks) {
		streams_drain();
		tasks_for_each(kill_task);
	}
	streams_end();
	follow_summarize();
}

const struct mode per_task_mode = {
	.begin = begin,
	.read = read_tasks,
	.add_results = add_results,
	.is_over = is_over,
	.end = end,
};
