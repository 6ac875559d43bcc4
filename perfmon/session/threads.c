// SPDX-License-Identifier: GPL-2.0
/*
 * Loading a context on threads that exist: one, or all those of a process.
 *
 * The process runs on meanwhile. But a thread that has its monitor cannot get
 * through a fork, an exec or its exit while the context's mutex is held, and a
 * new thread joins the end of the list. So one pass along that list finds them all.
 */
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "../host/reason.h"
#include "monitors.h"
#include "permission.h"
#include "threads.h"

static int pfm_attach_thread(struct pfm_context *ctx, struct task_struct *task,
			     const struct pfm_set *set)
{
	struct pfm_target target = { .task = task, .set = set, .explain = true };

	return PTR_ERR_OR_ZERO(pfm_add_monitor(ctx, &target, NULL));
}

/* The live thread after the last one that has its monitor, with a reference; or NULL */
static struct task_struct *pfm_get_next_thread(struct pfm_claim *claim, struct list_head *threads)
{
	struct pfm_monitor *last = list_last_entry(&claim->monitors, struct pfm_monitor, node);
	struct list_head *node = claim->nr_monitors ? &last->task->thread_node : threads;
	struct task_struct *thread;

	guard(rcu)();
	thread = list_entry_rcu(node->next, struct task_struct, thread_node);
	list_for_each_entry_from_rcu(thread, threads, thread_node) {
		if (!(READ_ONCE(thread->flags) & PF_EXITING))
			return get_task_struct(thread);
	}
	return NULL;
}

/* Each thread has credentials of its own. One that is exiting is left out. */
static int pfm_attach_sibling(struct pfm_context *ctx, struct task_struct *thread,
			      const struct pfm_set *set)
{
	int err;

	if (fatal_signal_pending(current))
		return pfm_refuse(-EINTR, "killed during the load");
	err = pfm_permit(ctx, 0, thread) ?: pfm_attach_thread(ctx, thread, set);
	return err == -ESRCH ? 0 : err;
}

static int pfm_attach_process(struct pfm_context *ctx, struct task_struct *task,
			      const struct pfm_set *set)
{
	struct task_struct *thread;
	int err = 0;

	while (!err && (thread = pfm_get_next_thread(&ctx->claim, &task->signal->thread_head))) {
		err = pfm_attach_sibling(ctx, thread, set);
		put_task_struct(thread);
		cond_resched();
	}
	if (!err && !ctx->claim.nr_monitors)
		return pfm_refuse(-ESRCH, "thread %d is exiting", task_pid_vnr(task));
	return err;
}

/* The monitors that were attached stay so, even after a refusal. */
int pfm_attach_threads(struct pfm_context *ctx, struct task_struct *task, const struct pfm_set *set)
{
	if (ctx->setup.flags & PFM_FL_ALL_THREADS)
		return pfm_attach_process(ctx, task, set);
	return pfm_attach_thread(ctx, task, set);
}
