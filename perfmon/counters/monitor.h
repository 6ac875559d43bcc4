/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A monitor counts a set-up on one target: a thread, a CPU, or a cgroup on one CPU.
 *
 * It is "live" while its target is on a CPU, started or not, and "running" while it
 * also counts. It has no lock. Whoever changes it first pins it: see pfm_pin().
 */
#ifndef _PERFMON_COUNTERS_MONITOR_H
#define _PERFMON_COUNTERS_MONITOR_H

#include <linux/irq_work.h>

#include "placement.h"

struct cgroup;
struct pfm_claim;
struct pfm_cpu;
struct pfm_tracker;

/* The masks that only a restart lifts */
#define PFM_MASK_RESTART	(PFM_MASK_NOTIFIED | PFM_MASK_FULL)

/* Bits of pfm_monitor.todo: work that has to sleep */
enum {
	PFM_TODO_FLUSH,		/* turn the buffer into a record */
	PFM_TODO_STACK,		/* send its thread's stack */
	PFM_TODO_CALLS,		/* turn its tracker's summary into a record */
	PFM_TODO_EXEC,		/* the thread is about to enter a new program */
	PFM_TODO_HOLD,		/* and has to wait for its points */
	PFM_TODO_MOVE,		/* find other counters */
};

/* A message before it takes either interface's layout; global ids until it is read */
struct pfm_message {
	u64	pmds;
	u64	notifying_pmds;
	u64	ip;
	u32	pid;
	u32	tid;
	u16	set;
	u16	cpu;
	u32	type;
};

/**
 * struct pfm_monitor - the counts of one target, and their state
 * @target_node: among the monitors of its thread, its CPU, or its CPU's cgroups.
 * @below: while it is live, the next in the CPU's stack of live monitors.
 * @plan: the placement of @set on @type.
 * @tally: the counts of @set. While it runs, each value lacks its counter's offset.
 * @token: the serial of @plan if all its switch needs is to take differences; else 0.
 * @since: up to when time has been accounted, while live and started.
 * @handle: NULL, or the file by which it can be started, stopped and read with no lock.
 * @live: the CPU on which it is that, or NULL. Anybody may look, for a hint.
 * @running: see above.
 * @started: between a start and a stop.
 * @masked: PFM_MASK_*.
 * @counts_usage: it has %PFM_FL_USAGE.
 * @user_reads: the thread may read its counters in user mode.
 * @has_read: it has made use of that, so its switches pay for it.
 * @start_on_exec: its next exec starts it.
 * @flushes: its samples go into a record before its buffer is full.
 * @runs_masked: its thread should be waiting for a restart, and was let go.
 * @runs_displaced: its thread is displaced, and not about to be moved.
 * @has_kicked: @kick has been queued at some time.
 * @type: of the core on which it last had counters.
 * @locks_extras: it keeps its extra registers from the sibling threads.
 * @outside: it has triggers, and its thread is in no call or window.
 * @start_due: it would be started, were it not for that.
 * @set: the set whose turn it is.
 * @private: the counters that hold its own values, and stop when it does.
 * @armed: the PMDs that overflow if they turn positive while it runs.
 * @buffer: where samples go, or NULL.
 * @totals: the gaps and usage since it was attached.
 * @usage_mark: the target's own figures when @totals was last brought up to date.
 * @outages: how often its CPU has been down.
 * @dense_samples: samples with too short a period, since @dense_since.
 * @dense_since: start of the current throttling window.
 * @throttled_until: when %PFM_MASK_THROTTLED lifts.
 * @move_after: in jiffies, when it may next try to move.
 * @view: the page behind user-mode reads, or NULL.
 * @view_file: owns @view.
 * @view_id: tells its view from the others of its thread.
 * @pid: the thread's process, in the context's namespace.
 * @tid: the thread, likewise.
 * @exec_id: the thread's self_exec_id, when it was last found fit to be monitored.
 * @message: the latest notification; its type is 0 if there has been none.
 * @placement: its session's.
 * @sampled: without a thread of its own, the one whose stack @deliver is to ask for, by
 *	its global id; or 0. The next interrupt can come while @deliver reads this.
 * @sampled_at: the time of that sample.
 * @tracker: if it has triggers. This also changes only under the context's mutex.
 * @todo: atomic PFM_TODO_* bits.
 * @deliver: queues @message, which an NMI or the scheduler cannot; or sees to @sampled.
 * @kick: likewise asks for @todo to be done. Even on PREEMPT_RT that cannot wait.
 * @setup: its context's. This and the next two never change.
 * @claim: likewise.
 * @tallies: one for each set; NULL if it counts in the sets' own.
 * @task: the thread that it is attached to, with a reference; or NULL.
 * @cpu: the CPU that it is attached to, or -1.
 * @cgroup: on that CPU, the cgroup; or NULL.
 * @node: among the monitors of @claim.
 *
 * The fields before @todo change only while it is pinned. Those from @task on
 * change under both the context's mutex and the claim mutex.
 */
struct pfm_monitor {
	struct hlist_node		target_node;
	struct pfm_monitor		*below;
	const struct pfm_plan		*plan;
	struct pfm_tally		*tally;
	u64				token;
	u64				since;
	const struct file		*handle;
	struct pfm_cpu			*live;
	bool				running;
	bool				started;
	u8				masked;
	bool				counts_usage;
	bool				user_reads;
	bool				has_read;
	bool				start_on_exec;
	bool				flushes;
	bool				runs_masked;
	bool				runs_displaced;
	bool				has_kicked;
	u8				type;
	bool				locks_extras;
	bool				outside;
	bool				start_due;
	const struct pfm_set		*set;
	u64				private;
	u64				armed;
	struct pfm_buffer		*buffer;
	struct pfm_totals		totals;
	struct pfm_usage		usage_mark;
	unsigned int			outages;
	unsigned int			dense_samples;
	u64				dense_since;
	u64				throttled_until;
	unsigned long			move_after;
	struct pfm_view			*view;
	struct file			*view_file;
	u32				view_id;
	u32				pid;
	u32				tid;
	u64				exec_id;
	struct pfm_message		message;
	const struct pfm_placement	*placement;
	pid_t				sampled;
	u64				sampled_at;
	struct pfm_tracker		*tracker;

	unsigned long			todo;
	struct irq_work			deliver;
	struct irq_work			kick;
	const struct pfm_setup		*setup;
	struct pfm_claim		*claim;
	void				*tallies;

	struct task_struct		*task;
	int				cpu;
	struct cgroup			*cgroup;
	struct list_head		node;
};

static inline struct pfm_tally *pfm_tally_of(const struct pfm_monitor *mon,
					     const struct pfm_set *set)
{
	if (!mon->tallies)
		return set->tally;
	return mon->tallies + set->index * pfm_tally_size(set->regs.pmu);
}

static inline bool pfm_is_attached(const struct pfm_monitor *mon)
{
	return mon->task || mon->cpu >= 0;
}

void pfm_choose_plan(struct pfm_monitor *mon);
void pfm_kick(struct pfm_monitor *mon);
void pfm_ask_for(struct pfm_monitor *mon, unsigned int todo);
void pfm_account(struct pfm_monitor *mon, u64 now);
void pfm_add_totals(struct pfm_totals *sum, const struct pfm_totals *totals);
void pfm_get_totals(const struct pfm_monitor *mon, struct pfm_totals *totals);

#endif /* _PERFMON_COUNTERS_MONITOR_H */
