// SPDX-License-Identifier: GPL-2.0
/*
 * What an overflow leads to: a sample, a reset, masking, a notification.
 *
 * Up to pfm_detain() this runs in an NMI or under a runqueue lock, with the
 * counters stopped. It takes no lock and allocates nothing.
 */
#include <linux/pid.h>
#include <linux/ptrace.h>
#include <linux/sched/clock.h>

#include "context.h"
#include "debug.h"
#include "monitor.h"
#include "reset.h"

#define PFM_THROTTLE_WINDOW	(100 * NSEC_PER_MSEC)
#define PFM_THROTTLE_MIN	(10 * NSEC_PER_MSEC)
#define PFM_MAX_HASTY		256	/* samples in a window */
#define PFM_MAX_INTERRUPT_DEBT	(5 * NSEC_PER_MSEC)
#define PFM_TIMING_STRIDE	17	/* interrupts; prime, so as to keep no step with them */
#define PFM_TIMINGS		4	/* for each reckoning of the debt */
#define PFM_MAX_ROUNDS		1024	/* periods in one overshoot */

static noinline void pfm_mask(struct pfm_monitor *mon, u8 why)
{
	if (mon->live && mon->started)
		pfm_account(mon);
	WRITE_ONCE(mon->masked, mon->masked | why);
}

static noinline void pfm_throttle(struct pfm_monitor *mon, u64 now)
{
	pfm_mask(mon, PFM_MASK_THROTTLED);
	mon->throttled_until = max(mon->hasty_since + PFM_THROTTLE_WINDOW,
				   now + PFM_THROTTLE_MIN);
	mon->gaps.throttles++;
	mon->interrupt_debt = 0;
	mon->debt_since = mon->throttled_until;
}

/**
 * pfm_account_interrupt - note the time that an overflow interrupt took
 * @mon: the monitor, for which pfm_times_interrupt() was true.
 * @began: by local_clock(), before the counters were stopped.
 *
 * No counter sees that time, and in a virtual machine it can be most of all. The
 * shortest of a few stands for all, because a host can take the CPU away in any.
 */
void pfm_account_interrupt(struct pfm_monitor *mon, u64 began)
{
	u64 now = local_clock_noinstr(), elapsed = now - mon->debt_since, busy;

	mon->shortest_interrupt = min_not_zero(mon->shortest_interrupt, now - began);
	mon->untimed = PFM_TIMING_STRIDE - 1;
	if (mon->timed++ % PFM_TIMINGS)
		return;

	busy = min(mon->shortest_interrupt * PFM_TIMINGS * PFM_TIMING_STRIDE, elapsed);
	mon->interrupt_debt += busy;
	mon->interrupt_debt -= min(mon->interrupt_debt, elapsed - busy);
	mon->shortest_interrupt = 0;
	mon->debt_since = now;
}

/*
 * For a counter that can count while its overflow is handled. A thread that counts
 * only its own user mode harms nobody: it can be preempted between any two samples.
 */
static noinline void pfm_check_pace(struct pfm_monitor *mon, const struct pfm_sample *sample)
{
	if (mon->interrupt_debt > PFM_MAX_INTERRUPT_DEBT && !mon->masked)
		pfm_throttle(mon, sample->time);
	if (!pfm_is_hasty(sample->set, sample->pmd))
		return;

	if (sample->time - mon->hasty_since > PFM_THROTTLE_WINDOW) {
		mon->hasty_since = sample->time;
		mon->hasty = 0;
	}
	if (++mon->hasty >= PFM_MAX_HASTY && !mon->masked)
		pfm_throttle(mon, sample->time);
}

static __always_inline u64 pfm_sample_ip(const struct pfm_sample *sample)
{
	struct pt_regs *regs = sample->regs;

	if (likely(regs && (user_mode(regs) || sample->kernel)))
		return instruction_pointer(regs);
	if (sample->kernel)
		return _RET_IP_;
	return pfm_pmu->arch->user_ip(sample->task, regs);
}

static __always_inline void pfm_begin_sample(const struct pfm_monitor *mon, struct pfm_set *set,
					     struct pfm_sample *sample, struct pt_regs *regs)
{
	sample->set = set;
	sample->regs = regs;
	sample->time = local_clock_noinstr();

	if (likely(mon->task)) {
		sample->task = mon->task;
		sample->pid = mon->pid;
		sample->tid = mon->tid;
	} else {
		sample->task = current;
		sample->pid = task_tgid_nr_ns(current, mon->ctx->pid_ns);
		sample->tid = task_pid_nr_ns(current, mon->ctx->pid_ns);
	}
}

static void pfm_ask_for_flush(struct pfm_monitor *mon)
{
	if (!test_and_set_bit(PFM_TODO_FLUSH, &mon->todo))
		irq_work_queue(&mon->detain);
}

static noinline void pfm_notify(struct pfm_monitor *mon, const struct pfm_sample *sample,
				u64 pmds)
{
	if (mon->ctx->flags & PFM_FL_RECORDS) {
		pfm_ask_for_flush(mon);
		return;
	}

	if (mon->ctx->abi->notifying_only)
		pmds &= mon->set->notify_pmds;

	/* One slot is enough: the next overflow has to wait for a restart. */
	mon->message = (struct pfm_message){
		.type	= PFM_MSG_OVFL,
		.pmds	= pmds,
		.ip	= sample->ip,
		.pid	= task_tgid_nr(sample->task),
		.tid	= task_pid_nr(sample->task),
		.set	= mon->set->id,
		.cpu	= smp_processor_id(),
	};
	if (mon->ctx->flags & PFM_FL_NOTIFY_BLOCK)
		irq_work_queue(&mon->detain);
	irq_work_queue(&mon->deliver);
}

/* Return true if the buffer is now full. */
static __always_inline bool pfm_store_sample(struct pfm_monitor *mon,
					     const struct pfm_sample *sample)
{
	struct pfm_buffer *buf = &mon->buffer;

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

	/* Flush early, so that a task in the kernel has room until it returns. */
	if (unlikely(mon->flushes) && buf->used > buf->size / 2)
		pfm_ask_for_flush(mon);
	return false;
}

static void pfm_count_towards_switch(struct pfm_set *set, unsigned int num)
{
	if (set->pmds[num].switch_left && !--set->pmds[num].switch_left)
		set->switch_due = true;
}

/* Mask @mon, and leave the counters in @handled to be reset at its restart. */
static noinline void pfm_hold(struct pfm_monitor *mon, const struct pfm_sample *sample,
			      u64 handled, u8 why)
{
	struct pfm_set *set = mon->set;

	if (set->ovfl_pmds & set->notify_pmds || mon->flushes)
		why |= PFM_MASK_NOTIFIED;

	set->unreset |= handled;
	pfm_mask(mon, why);
	if (why & PFM_MASK_NOTIFIED)
		pfm_notify(mon, sample, set->ovfl_pmds);
}

/* Handle one overflow of each pending counter; there is at least one. */
static __always_inline void pfm_overflow_round(struct pfm_monitor *mon, struct pfm_set *set,
					       struct pfm_sample *sample)
{
	set->ovfl_pmds = set->pending;
	do {
		unsigned int num = __ffs64(set->pending);

		set->pending &= set->pending - 1;
		sample->pmd = num;
		sample->kernel = set->kernel_pmds >> num & 1;
		sample->ip = pfm_sample_ip(sample);

		if (unlikely(set->paced_pmds >> num & 1))
			pfm_check_pace(mon, sample);
		if (unlikely(set->flags & PFM_SETFL_OVFL_SWITCH))
			pfm_count_towards_switch(set, sample->pmd);

		/* The counters after this one get their sample at restart. */
		if (likely(mon->buffer.format) && pfm_store_sample(mon, sample))
			return pfm_hold(mon, sample, set->ovfl_pmds & ~set->pending, PFM_MASK_FULL);
	} while (unlikely(set->pending));

	if (unlikely(!mon->buffer.format && set->ovfl_pmds & set->notify_pmds))
		pfm_hold(mon, sample, set->ovfl_pmds, 0);
	else
		__pfm_reset_pmds(set, set->ovfl_pmds, false);
}

/* An overshoot of a whole period leaves the counter pending again. */
static noinline void pfm_overflow_rounds(struct pfm_monitor *mon, struct pfm_sample *sample)
{
	for (unsigned int rounds = 0; mon->set->pending && !mon->masked; rounds++) {
		if (rounds == PFM_MAX_ROUNDS)
			pfm_throttle(mon, sample->time);
		else
			pfm_overflow_round(mon, mon->set, sample);
	}
}

/* Act on the counters of a paused monitor that have wrapped. */
void pfm_overflow(struct pfm_monitor *mon)
{
	struct pfm_sample sample;

	mon->set->wrapped = 0;
	pfm_begin_sample(mon, mon->set, &sample, NULL);
	pfm_overflow_rounds(mon, &sample);
	if (mon->view)
		pfm_update_view(mon);
}

/**
 * pfm_handle_interrupt - the architecture's entry for an overflow interrupt
 * @mon: pfm_running(), which the caller has just saved.
 * @regs: the interrupted registers.
 *
 * Return: true if the caller is to give the hardware the PMDs' new values and
 * start it. All else is in place by then. Otherwise it is to stay stopped.
 */
bool pfm_handle_interrupt(struct pfm_monitor *mon, struct pt_regs *regs)
{
	struct pfm_sample sample __uninitialized;
	struct pfm_set *set = mon->set;
	u64 start = pfm_stat_clock();

	WRITE_ONCE(mon->interrupts, mon->interrupts + 1);
	if (likely(set->wrapped))
		pfm_stat_inc(ovfl_intr_regular_count);
	set->wrapped = 0;

	if (likely(set->pending)) {
		pfm_begin_sample(mon, set, &sample, regs);
		pfm_overflow_round(mon, set, &sample);
		if (unlikely(set->pending))
			pfm_overflow_rounds(mon, &sample);
	}
	if (unlikely(mon->view))
		pfm_update_view(mon);

	if (unlikely(mon->masked | set->switch_due))
		pfm_redirect(mon);
	pfm_stat_time(ovfl_intr_ns, start);
	return !mon->masked;
}

/* For an interrupt that finds no monitor running */
void pfm_count_spurious_interrupt(void)
{
	pfm_stat_inc(ovfl_intr_spurious_count);
}

/* Empty the buffer, and let a paused or detached monitor count again. */
void pfm_unmask(struct pfm_monitor *mon)
{
	struct pfm_buffer *buf = &mon->buffer;

	if (buf->format) {
		buf->used = buf->start;
		buf->count = 0;
		buf->format->publish(buf);
	}

	WRITE_ONCE(mon->masked, mon->masked & ~PFM_MASK_RESTART);
	mon->runs_masked = false;
	if (mon->set->unreset)
		pfm_reset_pmds(mon->set, mon->set->unreset, true);
	if (mon->view)
		pfm_update_view(mon);
	pfm_stat_inc(pfm_restart_count);
}

/* pfm_detach() waits for these two, so the context and the thread are still there. */
void pfm_detain(struct irq_work *work)
{
	pfm_queue_task_work(container_of(work, struct pfm_monitor, detain)->task);
}

void pfm_deliver(struct irq_work *work)
{
	struct pfm_monitor *mon = container_of(work, struct pfm_monitor, deliver);
	struct pfm_context *ctx = mon->ctx;

	pfm_stat_inc(ovfl_notify_count);
	pfm_debug_ovfl("overflow tid=%u set=%u ovfl_pmds=%#llx",
		       mon->message.tid, mon->message.set, mon->message.pmds);
	if (!(ctx->flags & PFM_FL_OVFL_NO_MSG))
		pfm_queue_message(&ctx->queue, &mon->message);
	pfm_signal_reader(&ctx->queue);
}
