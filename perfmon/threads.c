// SPDX-License-Identifier: GPL-2.0
/*
 * Loading a pattern on threads that exist: one, or all those of a process.
 *
 * The process runs on meanwhile. But a thread that has its follower cannot get
 * through a fork, an exec or its exit while the context's mutex is held, and a
 * new thread joins the end of the list. So one pass along that list finds them all.
 */
#include <linux/rculist.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "context.h"
#include "records.h"

/* Leave the reason for an error of pfm_attach_thread() or pfm_follow(). */
int pfm_refuse_attach(int err, struct task_struct *task)
{
	if (err == -EEXIST)
		return pfm_refuse(err, "thread %d already has a context", task_pid_vnr(task));
	if (err == -ESRCH)
		return pfm_refuse(err, "thread %d is exiting", task_pid_vnr(task));
	if (err == -EDQUOT)
		return pfm_refuse(-ENOMEM,
				  "the task's buffer would exceed RLIMIT_MEMLOCK or /sys/kernel/perfmon/smpl_buffer_mem_max");
	return pfm_no_memory();
}

/* The caller holds the mutex. Another context's monitor could go away, so it is not read. */
bool pfm_is_followed(const struct pfm_context *ctx, struct task_struct *task)
{
	const struct pfm_monitor *theirs = READ_ONCE(task->pfm_monitor), *mon;

	if (!theirs)
		return false;
	list_for_each_entry_reverse(mon, &ctx->followers, node) {
		if (mon == theirs)
			return true;
	}
	return false;
}

/* The live thread after the last one that has its follower, with a reference; or NULL */
static struct task_struct *pfm_get_next_thread(struct pfm_context *ctx, struct list_head *threads)
{
	struct pfm_monitor *last = list_last_entry(&ctx->followers, struct pfm_monitor, node);
	struct list_head *node = ctx->nr_followers ? &last->task->thread_node : threads;
	struct task_struct *thread;

	guard(rcu)();
	thread = list_entry_rcu(node->next, struct task_struct, thread_node);
	list_for_each_entry_from_rcu(thread, threads, thread_node) {
		if (!(READ_ONCE(thread->flags) & PF_EXITING))
			return get_task_struct(thread);
	}
	return NULL;
}

static int pfm_follow_thread(struct pfm_context *ctx, struct task_struct *thread, u16 set_id)
{
	/* Each thread has credentials of its own. */
	int err = pfm_permit(ctx, 0, thread);

	if (err)
		return err;
	err = pfm_follow(ctx, thread, set_id, &ctx->monitor);
	return err && err != -ESRCH ? pfm_refuse_attach(err, thread) : 0;
}

static int pfm_follow_all_threads(struct pfm_context *ctx, struct task_struct *task, u16 set_id)
{
	struct pfm_monitor *mon, *next;
	struct task_struct *thread;
	int err = 0;

	while (!err && (thread = pfm_get_next_thread(ctx, &task->signal->thread_head))) {
		err = fatal_signal_pending(current) ? pfm_refuse(-EINTR, "killed during the load") :
						      pfm_follow_thread(ctx, thread, set_id);
		put_task_struct(thread);
		cond_resched();
	}
	if (!err)
		return ctx->nr_followers ? 0 : pfm_refuse_attach(-ESRCH, task);

	list_for_each_entry_safe(mon, next, &ctx->followers, node) {
		pfm_unfollow(mon);
		cond_resched();
	}
	return err;
}

/**
 * pfm_attach_followers - give a pattern its first followers, or none
 * @ctx: a pattern that has just got a session; its mutex is held.
 * @task: the thread that the load names.
 * @set_id: the set to begin with.
 *
 * Return: 0, or a refusal.
 */
int pfm_attach_followers(struct pfm_context *ctx, struct task_struct *task, u16 set_id)
{
	struct pfm_monitor *mon;
	int err;

	if (ctx->flags & PFM_FL_ALL_THREADS) {
		err = pfm_follow_all_threads(ctx, task, set_id);
	} else {
		err = pfm_follow(ctx, task, set_id, &ctx->monitor);
		err = err ? pfm_refuse_attach(err, task) : 0;
	}
	if (err)
		return err;

	pfm_clear_queue(&ctx->queue);
	ctx->monitor.set = pfm_find_set(&ctx->monitor, set_id);
	pfm_for_each_follower(mon, ctx) {
		pfm_record_task(ctx, mon->task, 0, 0, true);
		cond_resched();
	}
	return 0;
}
