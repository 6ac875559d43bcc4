// SPDX-License-Identifier: GPL-2.0
/*
 * perfmon's part of a thread, in a kernel that has a pointer and hooks for it.
 */
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/wait.h>

#include "thread.h"

DEFINE_STATIC_KEY_FALSE(pfm_hooks_key);

/* The caller serialises this. */
void pfm_set_hooks(bool on)
{
	if (on)
		static_branch_enable(&pfm_hooks_key);
	else
		static_branch_disable(&pfm_hooks_key);
}

/* Returns NULL if @task has none yet, and there is no memory. */
struct pfm_thread *pfm_make_thread(struct task_struct *task, gfp_t gfp)
{
	struct pfm_thread *thread = pfm_thread_of(task);

	if (likely(thread))
		return thread;

	thread = kzalloc(sizeof(*thread), gfp);
	if (thread && cmpxchg(&task->pfm_thread, NULL, thread))
		kfree(thread);
	return pfm_thread_of(task);
}

void __pfm_task_free(struct task_struct *task)
{
	kfree(task->pfm_thread);
}

struct pfm_pinned_call {
	struct task_struct	*task;
	void			(*fn)(void *arg);
	void			*arg;
	bool			done;
};

static void pfm_run_if_current(void *data)
{
	struct pfm_pinned_call *call = data;

	call->done = call->task == current;
	if (call->done)
		call->fn(call->arg);
}

static int pfm_run_if_off_cpu(struct task_struct *task, void *data)
{
	struct pfm_pinned_call *call = data;

	call->done = !task_curr(task);
	if (call->done)
		call->fn(call->arg);
	return 0;
}

/**
 * pfm_pin_thread - run a function while a thread cannot be switched in or out
 * @task: a thread other than the caller.
 * @fn: runs with interrupts off: as @task, or else under the scheduler's locks
 *	while @task is off the CPU.
 * @arg: for @fn.
 */
void pfm_pin_thread(struct task_struct *task, void (*fn)(void *arg), void *arg)
{
	struct pfm_pinned_call call = { task, fn, arg };

	for (;;) {
		if (task_curr(task))
			smp_call_function_single(task_cpu(task), pfm_run_if_current, &call, 1);
		else
			task_call_func(task, pfm_run_if_off_cpu, &call);
		if (call.done)
			return;
		cond_resched();
	}
}

/*
 * The work lives as long as @task and serves whichever monitors that has by then,
 * so it holds no reference and never has to be cancelled.
 */
void pfm_queue_thread_work(struct task_struct *task, task_work_func_t fn)
{
	struct callback_head *work = &pfm_thread_of(task)->work;

	if (!cmpxchg(&work->func, NULL, fn))
		task_work_add(task, work, TWA_RESUME);
}

/* Whatever is asked for after this queues the work again. */
void pfm_begin_thread_work(struct callback_head *work)
{
	xchg(&work->func, NULL);
}
