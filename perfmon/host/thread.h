/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perfmon keeps for a thread, and how it reaches one.
 */
#ifndef _PERFMON_HOST_THREAD_H
#define _PERFMON_HOST_THREAD_H

#include <linux/perfmon.h>
#include <linux/task_work.h>

/**
 * struct pfm_thread - exists from a thread's first monitor or refusal until it is freed
 * @monitors: changes under the claim mutex, with the thread pinned.
 * @work: for its way back to user mode. The function is NULL unless it is queued.
 * @has_new_program: it has begun an exec, whose mappings that work is to report.
 * @reason: why its last call was refused. Only the thread itself uses these two.
 */
struct pfm_thread {
	struct hlist_head	monitors;
	struct callback_head	work;
	bool			has_new_program;
	char			reason[PFM_MAX_REASON];
};

static inline struct pfm_thread *pfm_thread_of(const struct task_struct *task)
{
	return READ_ONCE(task->pfm_thread);
}

struct pfm_thread *pfm_make_thread(struct task_struct *task, gfp_t gfp);
void pfm_pin_thread(struct task_struct *task, void (*fn)(void *arg), void *arg);
void pfm_queue_thread_work(struct task_struct *task, task_work_func_t fn);
void pfm_begin_thread_work(struct callback_head *work);
void pfm_set_hooks(bool on);

#endif /* _PERFMON_HOST_THREAD_H */
