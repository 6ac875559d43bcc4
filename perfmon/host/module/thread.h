/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_HOST_MODULE_THREAD_H
#define _PERFMON_HOST_MODULE_THREAD_H

#include <linux/hashtable.h>

#include "../hooks.h"
#include "../thread.h"
#include "host.h"

#define PFM_THREAD_HASH_BITS	13

struct pfm_fork;

/* What a probe has put off. Only the task itself touches this, or its creator before it runs. */
struct pfm_pending {
	struct pfm_fork		*birth;
	struct list_head	children;
	struct list_head	moves;
	unsigned int		lost_children;
	u64			lost_flags;
	struct pfm_exec		exec;
	unsigned long		map_start;
	unsigned long		map_length;
	bool			many_maps;
	bool			exiting;
};

/**
 * struct pfm_entry - a thread's record, where the task has no room for a pointer to it
 * @node: in the table, under RCU.
 * @task: with a reference. The entry goes when that is the last.
 * @lock: keeps the thread from being switched in.
 * @work_lock: makes queueing its work one step.
 * @turn: one more than the task's count of switches, when it was last switched in.
 * @seen: every switch from now on will find this entry.
 * @thread: what the core sees.
 * @pending: see above.
 * @rcu: for freeing it.
 */
struct pfm_entry {
	struct hlist_node	node;
	struct task_struct	*task;
	arch_spinlock_t		lock;
	raw_spinlock_t		work_lock;
	unsigned long		turn;
	bool			seen;
	struct pfm_thread	thread;
	struct pfm_pending	pending;
	struct rcu_head		rcu;
};

extern DECLARE_HASHTABLE(pfm_entries, PFM_THREAD_HASH_BITS);

/* Preemption is off. */
static __always_inline struct pfm_entry *pfm_find_entry(const struct task_struct *task)
{
	struct hlist_head *bucket = &pfm_entries[hash_ptr(task, PFM_THREAD_HASH_BITS)];
	struct pfm_entry *entry;

	hlist_for_each_entry_rcu(entry, bucket, node, true) {
		if (likely(entry->task == task))
			break;
	}
	return entry;
}

static inline unsigned long pfm_turn_of(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw) + 1;
}

/* The scheduler has chosen the task, and has yet to mark it as on the CPU. */
static __always_inline void pfm_switch_in(struct pfm_entry *entry)
{
	arch_spin_lock(&entry->lock);
	entry->turn = pfm_turn_of(entry->task);
	arch_spin_unlock(&entry->lock);
}

struct pfm_entry *pfm_make_entry(struct task_struct *task, gfp_t gfp);

#endif /* _PERFMON_HOST_MODULE_THREAD_H */
