// SPDX-License-Identifier: GPL-2.0
/*
 * Who has the debug registers: a session, as range registers, or a debugger.
 *
 * The first to ask keeps them: a session until it ends, and a debugger until its
 * thread execs or exits. A system-wide session competes with every debugger.
 */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/wait.h>

#include "glue.h"

struct pfm_range_claim {
	struct list_head		node;
	const struct pfm_monitor	*mon;
	struct task_struct		*task;	/* NULL if system-wide */
};

/* Guards the list, and the giving of registers to debuggers. */
DEFINE_MUTEX(pfm_ia64_ranges_mutex);
static LIST_HEAD(pfm_range_claims);

bool pfm_ia64_needs_ranges(const u64 *pmcs)
{
	const struct pfm_ia64_model *model = pfm_ia64_model();

	return model->ranges_on &&
	       (model->ranges_on(pmcs) ||
		memchr_inv(pmcs + PFM_IA64_FIRST_IBR, 0, hweight64(PFM_IA64_RANGES) * sizeof(u64)));
}

static struct pfm_range_claim *pfm_ia64_find_claim(const struct pfm_monitor *mon)
{
	struct pfm_range_claim *claim;

	list_for_each_entry(claim, &pfm_range_claims, node) {
		if (claim->mon == mon)
			return claim;
	}
	return NULL;
}

/* Whether a session that was loaded on @task, or on a CPU if that is NULL, begins with @thread */
static bool pfm_ia64_covers(const struct pfm_monitor *mon, struct task_struct *task,
			    struct task_struct *thread)
{
	return !task || thread == task ||
	       (pfm_takes_all_threads(mon) && same_thread_group(thread, task));
}

static unsigned int pfm_ia64_count_debugged(const struct pfm_monitor *mon, struct task_struct *task)
{
	struct task_struct *process, *thread;
	unsigned int count = 0;

	guard(rcu)();
	if (task) {
		for_each_thread(task, thread)
			count += pfm_ia64_covers(mon, task, thread) && pfm_hw_is_debugged(thread);
		return count;
	}
	for_each_process_thread(process, thread)
		count += !thread->exit_state && pfm_hw_is_debugged(thread);
	return count;
}

/* @task is NULL for a system-wide session. */
int pfm_ia64_claim_ranges(const struct pfm_monitor *mon, struct task_struct *task)
{
	struct pfm_range_claim *claim;

	guard(mutex)(&pfm_ia64_ranges_mutex);

	if (pfm_ia64_find_claim(mon))
		return 0;
	if (pfm_ia64_count_debugged(mon, task))
		return pfm_refuse(-EBUSY, "a debugger is using the range registers");

	claim = kmalloc(sizeof(*claim), GFP_KERNEL_ACCOUNT);
	if (!claim)
		return pfm_refuse(-ENOMEM, "out of memory");

	claim->mon = mon;
	claim->task = task ? get_task_struct(task) : NULL;
	list_add(&claim->node, &pfm_range_claims);
	return 0;
}

/* The counters need no claim, so this is all that a session can be refused. */
int pfm_ia64_claim(const struct pfm_monitor *mon, int cpu, u64 *resources,
		   struct task_struct *task)
{
	struct pfm_set *set;

	pfm_for_each_set(set, mon) {
		if (set->arch_config)
			return pfm_ia64_claim_ranges(mon, task);
	}
	return 0;
}

void pfm_ia64_release(const struct pfm_monitor *mon, int cpu)
{
	struct pfm_range_claim *claim;

	guard(mutex)(&pfm_ia64_ranges_mutex);

	claim = pfm_ia64_find_claim(mon);
	if (!claim)
		return;

	list_del(&claim->node);
	if (claim->task)
		put_task_struct(claim->task);
	kfree(claim);
}

/* A claim names only the first task of those that a context follows. */
static int pfm_ia64_follows_with_ranges(struct task_struct *task, void *unused)
{
	struct pfm_range_claim *claim;

	list_for_each_entry(claim, &pfm_range_claims, node) {
		if (task->pfm_monitor && task->pfm_monitor->ctx == claim->mon->ctx)
			return true;
	}
	return false;
}

/* @task is stopped, and the caller holds the mutex. */
bool pfm_ia64_ranges_claimed(struct task_struct *task)
{
	struct pfm_range_claim *claim;

	list_for_each_entry(claim, &pfm_range_claims, node) {
		if (pfm_ia64_covers(claim->mon, claim->task, task))
			return true;
	}
	return task_call_func(task, pfm_ia64_follows_with_ranges, NULL);
}

void pfm_ia64_count_range_users(unsigned int *sessions, unsigned int *debugged)
{
	struct pfm_range_claim *claim;
	unsigned int count = 0;

	guard(mutex)(&pfm_ia64_ranges_mutex);

	list_for_each_entry(claim, &pfm_range_claims, node)
		count += !claim->task;
	*sessions = count;
	*debugged = pfm_ia64_count_debugged(NULL, NULL);
}
