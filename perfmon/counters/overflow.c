// SPDX-License-Identifier: GPL-2.0
/*
 * What an overflow leads to: a sample, a reset, masking, a notification.
 *
 * This runs in an NMI or under a runqueue lock, for a monitor that is not running.
 * It takes no lock and allocates nothing.
 */
#include <linux/pid_namespace.h>
#include <linux/ptrace.h>
#include <linux/sched/clock.h>

#include "../host/debug.h"
#include "../host/thread.h"
#include "hardware.h"
#include "overflow.h"
#include "reset.h"
#include "throttle.h"

#define PFM_MAX_ROUNDS	1024	/* periods in one overshoot */

static u64 pfm_sample_ip(const struct pfm_sample *sample)
{
	struct pt_regs *regs = sample->regs;

	if (likely(regs && (user_mode(regs) || sample->kernel)))
		return instruction_pointer(regs);
	if (sample->kernel)
		return _RET_IP_;
	return sample->set->pmu->ops->user_ip(sample->task, regs);
}

static void pfm_name_task(const struct pfm_monitor *mon, struct pfm_sample *sample)
{
	struct pid_namespace *ns = mon->setup->pid_ns;

	if (likely(mon->task)) {
		sample->task = mon->task;
		sample->pid = mon->pid;
		sample->tid = mon->tid;
		return;
	}

	sample->task = pfm_counted_task(mon);
	if (likely(ns == &init_pid_ns)) {
		sample->pid = task_tgid_nr(sample->task);
		sample->tid = task_pid_nr(sample->task);
	} else {
		sample->pid = task_tgid_nr_ns(sample->task, ns);
		sample->tid = task_pid_nr_ns(sample->task, ns);
	}
}

/* Asking once until it is sent keeps a sample of that work from causing more of it. */
static noinline void pfm_ask_for_stack(struct pfm_monitor *mon, const struct pfm_sample *sample)
{
	struct pfm_thread *thread = pfm_thread_of(sample->task);

	if (sample->task->flags & (PF_KTHREAD | PF_EXITING | PF_IO_WORKER | PF_USER_WORKER))
		return;

	if (mon->task)
		set_bit(PFM_TODO_STACK, &mon->todo);
	else if (thread)
		WRITE_ONCE(thread->sampled_by_cpu, true);
	if (thread && READ_ONCE(thread->sampled_at))
		return;

	if (mon->task) {
		WRITE_ONCE(thread->sampled_at, sample->time);
		pfm_kick(mon);
	} else if (!smp_load_acquire(&mon->sampled)) {	/* see pfm_ask_sampled_thread() */
		mon->sampled_at = sample->time;
		smp_store_release(&mon->sampled, task_pid_nr(sample->task));	/* likewise */
		irq_work_queue(&mon->deliver);
	}
}

static void pfm_notify(struct pfm_monitor *mon, const struct pfm_sample *sample)
{
	if (mon->setup->flags & PFM_FL_RECORDS) {
		pfm_ask_for(mon, PFM_TODO_FLUSH);
		return;
	}

	/* One slot is enough: the next overflow has to wait for a restart. */
	mon->message = (struct pfm_message){
		.type		= PFM_MSG_OVFL,
		.pmds		= mon->tally->ovfl_pmds,
		.notifying_pmds	= mon->tally->ovfl_pmds & mon->set->notify_pmds,
		.ip		= sample->ip,
		.pid		= task_tgid_nr(sample->task),
		.tid		= task_pid_nr(sample->task),
		.set		= mon->set->regs.id,
		.cpu		= smp_processor_id(),
	};
	if (mon->setup->flags & PFM_FL_NOTIFY_BLOCK)
		pfm_kick(mon);
	irq_work_queue(&mon->deliver);
}

/* Mask @mon, and leave the PMDs in @handled to be reset at its restart. */
static noinline void pfm_hold(struct pfm_monitor *mon, const struct pfm_sample *sample,
			      u64 handled, u8 why)
{
	if (mon->tally->ovfl_pmds & mon->set->notify_pmds || mon->flushes)
		why |= PFM_MASK_NOTIFIED;

	mon->tally->unreset |= handled;
	pfm_mask(mon, why);
	if (why & PFM_MASK_NOTIFIED)
		pfm_notify(mon, sample);
}

/* Return true if the buffer is now full. */
static bool pfm_store_sample(struct pfm_monitor *mon, const struct pfm_sample *sample)
{
	struct pfm_buffer *buf = mon->buffer;

	if (likely(buf->format->record)) {
		u64 start = pfm_stat_clock();

		buf->format->record(buf, sample);
		pfm_stat_inc(fmt_handler_calls);
		pfm_stat_time(fmt_handler_ns, start);
	}

	if (unlikely(pfm_buffer_full(buf))) {
		buf->overflows++;
		buf->format->publish(buf);
		return true;
	}

	/* Flush early, so that there is room until the flush comes. */
	if (unlikely(mon->flushes) && buf->used > buf->size / 2)
		pfm_ask_for(mon, PFM_TODO_FLUSH);
	return false;
}

static void pfm_count_towards_switch(struct pfm_tally *tally, unsigned int num)
{
	if (tally->counts[num].switch_left && !--tally->counts[num].switch_left)
		tally->switch_due = true;
}

/* Handle one overflow of each pending PMD; there is at least one. */
static void pfm_overflow_round(struct pfm_monitor *mon, struct pfm_sample *sample)
{
	struct pfm_tally *tally = mon->tally;
	const struct pfm_set *set = mon->set;

	tally->ovfl_pmds = tally->pending;
	do {
		unsigned int num = __ffs64(tally->pending);

		tally->pending &= tally->pending - 1;
		sample->pmd = num;
		sample->kernel = set->kernel_pmds >> num & 1;
		sample->ip = pfm_sample_ip(sample);

		if (unlikely(set->throttled_pmds >> num & 1))
			pfm_check_rate(mon, sample);
		if (unlikely(set->flags & PFM_SETFL_OVFL_SWITCH))
			pfm_count_towards_switch(tally, sample->pmd);

		/* The PMDs after this one get their sample at restart. */
		if (likely(mon->buffer) && pfm_store_sample(mon, sample))
			return pfm_hold(mon, sample, tally->ovfl_pmds & ~tally->pending,
					PFM_MASK_FULL);
	} while (unlikely(tally->pending));

	if (unlikely(!mon->buffer && tally->ovfl_pmds & set->notify_pmds))
		pfm_hold(mon, sample, tally->ovfl_pmds, 0);
	else
		__pfm_reset_pmds(set, tally, tally->ovfl_pmds, false);
}

/**
 * pfm_overflow - act on the pending PMDs of a monitor
 * @mon: live, not running and not masked, with at least one such PMD.
 * @regs: the interrupted registers, or NULL if no interrupt found the overflow.
 */
void pfm_overflow(struct pfm_monitor *mon, struct pt_regs *regs)
{
	struct pfm_sample sample __uninitialized;
	unsigned int rounds = PFM_MAX_ROUNDS;

	sample.regs = regs;
	sample.set = &mon->set->regs;
	sample.counts = mon->tally->counts;
	sample.time = local_clock_noinstr();
	pfm_name_task(mon, &sample);
	if (mon->task && pfm_is_off_limits(mon->task))
		return pfm_throttle(mon, sample.time);
	if (unlikely(mon->setup->flags & PFM_FL_STACKS))
		pfm_ask_for_stack(mon, &sample);

	/* An overshoot of a whole period leaves the PMD pending again. */
	do {
		if (unlikely(!rounds--))
			return pfm_throttle(mon, sample.time);
		pfm_overflow_round(mon, &sample);
	} while (unlikely(mon->tally->pending) && !mon->masked);
}

/* Empty the buffer, and let a paused or detached monitor count again. */
void pfm_unmask(struct pfm_monitor *mon)
{
	struct pfm_buffer *buf = mon->buffer;

	if (buf) {
		buf->used = buf->start;
		buf->count = 0;
		buf->format->publish(buf);
	}

	WRITE_ONCE(mon->masked, mon->masked & ~PFM_MASK_RESTART);
	mon->runs_masked = false;
	if (mon->set && mon->tally->unreset)
		pfm_reset_pmds(mon->set, mon->tally, mon->tally->unreset, true);
	pfm_stat_inc(pfm_restart_count);
}
