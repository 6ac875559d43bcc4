// SPDX-License-Identifier: GPL-2.0
/*
 * perfmon's part of a thread, in a table by task.
 *
 * Nothing tells a module that a task is freed, so an entry holds its task, and a sweep
 * lets go of those that nobody else holds.
 */
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "../pinned_call.h"
#include "thread.h"

#define PFM_SWEEP_INTERVAL	(5 * HZ)
#define PFM_SWEEP_BATCH		1024	/* new entries, at least, that bring the next one on */

DEFINE_HASHTABLE(pfm_entries, PFM_THREAD_HASH_BITS);

static DEFINE_RAW_SPINLOCK(pfm_entries_lock);	/* guards changes, and the two below */
static unsigned int pfm_nr_entries, pfm_next_sweep = PFM_SWEEP_BATCH;

struct pfm_thread *pfm_thread_of(const struct task_struct *task)
{
	struct pfm_entry *entry;

	guard(preempt)();
	entry = pfm_find_entry(task);
	return entry ? &entry->thread : NULL;
}

/* The lock is not held: the task is gone, or the module is going. */
static void pfm_remove_entry(struct pfm_entry *entry)
{
	scoped_guard(raw_spinlock_irq, &pfm_entries_lock) {
		hash_del_rcu(&entry->node);
		pfm_nr_entries--;
	}
	put_task_struct(entry->task);
	kfree_rcu(entry, rcu);
}

static void pfm_remove_entries(bool all)
{
	struct pfm_entry *entry;

	for (unsigned int i = 0; i < HASH_SIZE(pfm_entries); i++) {
		rcu_read_lock();
		hlist_for_each_entry_rcu(entry, &pfm_entries[i], node) {
			if (all || refcount_read(&entry->task->usage) == 1)
				pfm_remove_entry(entry);
		}
		rcu_read_unlock();
	}
}

static void pfm_sweep(struct work_struct *work)
{
	pfm_remove_entries(false);

	raw_spin_lock_irq(&pfm_entries_lock);
	pfm_next_sweep = 2 * pfm_nr_entries + PFM_SWEEP_BATCH;
	if (pfm_nr_entries)
		schedule_delayed_work(to_delayed_work(work), PFM_SWEEP_INTERVAL);
	raw_spin_unlock_irq(&pfm_entries_lock);
}

static DECLARE_DEFERRABLE_WORK(pfm_sweep_work, pfm_sweep);

/* The lock is held. */
static struct pfm_entry *pfm_insert_entry(struct pfm_entry *fresh)
{
	struct pfm_entry *entry = pfm_find_entry(fresh->task);

	if (entry)
		return entry;

	get_task_struct(fresh->task);
	hlist_add_head_rcu(&fresh->node, &pfm_entries[hash_ptr(fresh->task, PFM_THREAD_HASH_BITS)]);
	if (++pfm_nr_entries == pfm_next_sweep)
		mod_delayed_work(system_percpu_wq, &pfm_sweep_work, 0);
	else if (pfm_nr_entries == 1)
		schedule_delayed_work(&pfm_sweep_work, PFM_SWEEP_INTERVAL);
	return fresh;
}

/* Not under a runqueue lock. Returns NULL if @task has none yet, and there is no memory. */
struct pfm_entry *pfm_make_entry(struct task_struct *task, gfp_t gfp)
{
	struct pfm_thread *thread = pfm_thread_of(task);
	struct pfm_entry *entry, *fresh;

	if (likely(thread))
		return container_of(thread, struct pfm_entry, thread);

	fresh = kzalloc(sizeof(*fresh), gfp);
	if (!fresh)
		return NULL;
	fresh->task = task;
	fresh->seen = task == current;
	raw_spin_lock_init(&fresh->work_lock);
	INIT_LIST_HEAD(&fresh->pending.children);
	INIT_LIST_HEAD(&fresh->pending.moves);

	scoped_guard(raw_spinlock_irqsave, &pfm_entries_lock)
		entry = pfm_insert_entry(fresh);
	if (entry != fresh)
		kfree(fresh);
	return entry;
}

struct pfm_thread *pfm_make_thread(struct task_struct *task, gfp_t gfp)
{
	struct pfm_entry *entry = pfm_make_entry(task, gfp);

	return entry ? &entry->thread : NULL;
}

/* The count of switches changes while the task is still marked as on the CPU. */
static void pfm_call_if_off_cpu(struct pfm_entry *entry, struct pfm_pinned_call *call)
{
	guard(irq)();

	arch_spin_lock(&entry->lock);
	call->done = entry->turn != pfm_turn_of(call->task);
	smp_rmb();	/* so that order is seen here */
	/* Pairs with the release in the scheduler's finish_task(). */
	call->done = call->done && !smp_load_acquire(&call->task->on_cpu);
	if (call->done)
		call->fn(call->arg);
	arch_spin_unlock(&entry->lock);
}

/* As in a patched kernel, with the entry's lock in place of the scheduler's */
void pfm_pin_thread(struct task_struct *task, void (*fn)(void *arg), void *arg)
{
	struct pfm_entry *entry = container_of(pfm_thread_of(task), struct pfm_entry, thread);
	struct pfm_pinned_call call = { task, fn, arg };

	/* A switch that has missed a new entry is over by the time that its CPU answers. */
	if (unlikely(!READ_ONCE(entry->seen))) {
		smp_mb();	/* or it may be on another CPU than this finds */
		pfm_call_on_its_cpu(&call);
		WRITE_ONCE(entry->seen, true);
	}

	while (!call.done) {
		pfm_call_if_off_cpu(entry, &call);
		if (!call.done)
			pfm_call_on_its_cpu(&call);
		cond_resched();
	}
}

/* No probe is left, and no work is queued. */
void pfm_exit_threads(void)
{
	cancel_delayed_work_sync(&pfm_sweep_work);
	pfm_remove_entries(true);
}
