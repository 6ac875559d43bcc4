// SPDX-License-Identifier: GPL-2.0
/*
 * Wide sessions: those of CPUs and of cgroups.
 *
 * If one samples into records it is a listener, and is told what every task forks,
 * execs and maps, on whichever CPU. That record is queued before the task runs on, so
 * it comes before the samples that it explains. No task ever waits for a listener.
 */
#include <linux/rwsem.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "../host/cgroup.h"
#include "../host/hooks.h"
#include "monitors.h"
#include "wide.h"

/* How often a flush takes in every CPU, so that the reader can forget old tasks */
#define PFM_ROUND_INTERVAL	(HZ / 10)

static DECLARE_RWSEM(pfm_listeners_lock);
static LIST_HEAD(pfm_listeners);

static void pfm_flush_cpus(struct work_struct *work)
{
	struct pfm_context *ctx = container_of(work, struct pfm_context, flush);
	struct pfm_monitor *mon;
	u64 began;
	bool all;

	guard(mutex)(&ctx->mutex);

	/* Under the mutex, or this round could be older than one that is already sent. */
	began = local_clock();
	all = ctx->loaded && time_after_eq(jiffies, ctx->last_round + PFM_ROUND_INTERVAL);
	pfm_for_each_monitor(mon, &ctx->claim) {
		if (test_and_clear_bit(PFM_TODO_FLUSH, &mon->todo) || all)
			pfm_record_samples(&ctx->stream, mon);
	}
	if (all) {
		ctx->last_round = jiffies;
		pfm_record_round(&ctx->stream, began);
	}
}

/* The monitors that were attached stay so, even after a refusal. */
int pfm_attach_cpus(struct pfm_context *ctx, const struct pfm_set *set,
		    const struct cpumask *cpus)
{
	struct pfm_target target = { .set = set, .explain = true };
	int err = 0;

	if (!ctx->flush.func && pfm_wants_maps(&ctx->stream))
		INIT_WORK(&ctx->flush, pfm_flush_cpus);

	for_each_cpu(target.cpu, cpus) {
		err = PTR_ERR_OR_ZERO(pfm_add_monitor(ctx, &target, NULL));
		if (err)
			break;
	}
	return err;
}

void pfm_begin_listening(struct pfm_context *ctx)
{
	if (!pfm_wants_maps(&ctx->stream))
		return;

	ctx->last_round = jiffies;
	down_write(&pfm_listeners_lock);
	list_add(&ctx->listener, &pfm_listeners);
	up_write(&pfm_listeners_lock);
}

void pfm_end_listening(struct pfm_context *ctx)
{
	if (!pfm_wants_maps(&ctx->stream))
		return;

	down_write(&pfm_listeners_lock);
	list_del(&ctx->listener);
	up_write(&pfm_listeners_lock);
}

bool pfm_has_listeners(void)
{
	/* To miss a listener that is just coming is to have been before it. */
	return !data_race(list_empty(&pfm_listeners));
}

static bool pfm_covers(const struct pfm_claim *claim, struct task_struct *task)
{
	guard(preempt)();
	return !claim->cgroup || pfm_cgroup_within(pfm_cgroup_of(task), claim->cgroup);
}

/* Tell those that have one of the context flags in @kinds. */
static void pfm_tell(u32 kinds, struct task_struct *task, pfm_tell_fn tell, const void *arg)
{
	struct pfm_context *ctx;

	down_read(&pfm_listeners_lock);
	list_for_each_entry(ctx, &pfm_listeners, listener) {
		struct pfm_ids ids = pfm_ids_of(&ctx->stream, task);

		if (!(ctx->setup.flags & kinds) || !ids.tid || !pfm_covers(&ctx->claim, task))
			continue;
		if (pfm_queue_is_full(&ctx->stream.queue))
			atomic_long_inc(&ctx->stream.lost_records);
		else
			tell(&ctx->stream, task, ids, arg);
	}
	up_read(&pfm_listeners_lock);
}

/* Have @tell make a record for each listener that can sample @task, and name it. */
void pfm_tell_listeners(struct task_struct *task, pfm_tell_fn tell, const void *arg)
{
	if (unlikely(pfm_has_listeners()))
		pfm_tell(PFM_FL_WIDE, task, tell, arg);
}

/* In place of hooks that the host had no memory to put off. It kept no note of their tasks. */
void pfm_lose_records(unsigned int count)
{
	struct pfm_context *ctx;

	down_read(&pfm_listeners_lock);
	list_for_each_entry(ctx, &pfm_listeners, listener)
		atomic_long_add(count, &ctx->stream.lost_records);
	up_read(&pfm_listeners_lock);
}

static void pfm_stack_for_listener(struct pfm_stream *stream, struct task_struct *task,
				   struct pfm_ids ids, const void *stack)
{
	pfm_record_stack(stream, ids, stack);
}

void pfm_send_stack_to_listeners(const struct pfm_stack *stack)
{
	if (pfm_has_listeners())
		pfm_tell(PFM_FL_STACKS, current, pfm_stack_for_listener, stack);
}

static void pfm_announce(struct pfm_stream *stream, struct task_struct *task, struct pfm_ids ids,
			 const void *unused)
{
	pfm_record_task(stream, task, ids, 0, 0, true);
}

/* Take references to at most @max threads that have no EXIT record yet; return how many. */
static unsigned int pfm_get_threads(struct task_struct *leader, struct task_struct **threads,
				    unsigned int max)
{
	struct task_struct *thread;
	unsigned int count = 0;

	guard(rcu)();
	for_each_thread(leader, thread) {
		if (count < max && !(READ_ONCE(thread->flags) & PF_EXITING))
			threads[count++] = get_task_struct(thread);
	}
	return count;
}

/* @task or its @process has moved, and the new cgroup's listeners do not know it. */
void pfm_announce_move(struct task_struct *task, bool process)
{
	struct task_struct **threads;
	unsigned int count;

	if (!pfm_has_listeners())
		return;
	if (!process)
		return pfm_tell(PFM_FL_CGROUP, task, pfm_announce, NULL);

	/* Telling sleeps, and the list of threads cannot be walked across that. */
	count = get_nr_threads(task);
	threads = kvmalloc_array(count, sizeof(*threads), GFP_KERNEL | __GFP_NOFAIL);
	count = pfm_get_threads(task, threads, count);
	for (unsigned int i = 0; i < count; i++) {
		pfm_tell(PFM_FL_CGROUP, threads[i], pfm_announce, NULL);
		put_task_struct(threads[i]);
		cond_resched();
	}
	kvfree(threads);
}
