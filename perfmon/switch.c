// SPDX-License-Identifier: GPL-2.0
/*
 * Moving monitors and their sets on and off a CPU's hardware: at a task switch,
 * around a change, and when a time slice ends. Everything here runs with
 * interrupts off.
 */
#include <linux/perfmon.h>
#include <linux/sched/clock.h>

#include "context.h"
#include "debug.h"
#include "monitor.h"
#include "reset.h"

DEFINE_PER_CPU(struct pfm_monitor *, pfm_live_monitor);
DEFINE_PER_CPU(struct pfm_monitor *, pfm_running_monitor);

/* A thread that is held before it reaches user mode misses no user event. */
static bool pfm_mask_is_harmless(const struct pfm_monitor *mon)
{
	return pfm_holds_tasks(mon->ctx) && mon->masked & PFM_MASK_NOTIFIED &&
	       !mon->runs_masked && !mon->set->kernel_pmds;
}

/* Book the time since the last call. @mon is live and started. */
static __always_inline void __pfm_account(struct pfm_monitor *mon)
{
	struct pfm_set *set = mon->set;
	u64 now = sched_clock_noinstr();
	u64 elapsed = now - mon->since;

	mon->since = now;
	if (likely(!mon->masked)) {
		set->duration += elapsed;
		set->time_left -= min(elapsed, set->time_left);
	} else if (mon->masked & PFM_MASK_THROTTLED) {
		mon->gaps.throttled_ns += elapsed;
	} else if (!pfm_mask_is_harmless(mon)) {
		mon->gaps.masked_ns += elapsed;
	}
}

void pfm_account(struct pfm_monitor *mon)
{
	__pfm_account(mon);
}

void pfm_begin_turn(struct pfm_monitor *mon, struct pfm_set *set)
{
	unsigned int num;

	WRITE_ONCE(mon->set, set);
	set->runs++;
	set->time_left = set->timeout;
	set->switch_due = false;

	if (set->flags & PFM_SETFL_OVFL_SWITCH) {
		pfm_for_each_reg(num, set->used_pmds)
			set->pmds[num].switch_left = set->pmds[num].switch_count;
	}
	if (set->unreset && !(mon->masked & PFM_MASK_RESTART))
		pfm_reset_pmds(set, set->unreset, true);
}

static void pfm_next_set(struct pfm_monitor *mon)
{
	u64 start = pfm_stat_clock();

	pfm_begin_turn(mon, pfm_to_set(rb_next(&mon->set->node) ?: rb_first(&mon->sets)));
	pfm_stat_inc(set_switch_count);
	pfm_stat_time(set_switch_ns, start);
}

/* Do what has come due for a paused monitor, and time what comes next. */
static noinline void pfm_catch_up(struct pfm_monitor *mon)
{
	struct pfm_set *set = mon->set;

	if (mon->masked & PFM_MASK_THROTTLED &&
	    (s64)(local_clock() - mon->throttled_until) >= 0)
		WRITE_ONCE(mon->masked, mon->masked & ~PFM_MASK_THROTTLED);

	if (set->pending && !mon->masked)
		pfm_overflow(mon);

	if (!mon->masked && set->flags & PFM_SETFL_TIME_SWITCH &&
	    !set->time_left) {
		pfm_stat_inc(set_switch_exp);
		set->switch_due = true;
	}
	if (!mon->masked && set->switch_due)
		pfm_next_set(mon);

	if (!mon->started)
		return;
	if (mon->masked & PFM_MASK_THROTTLED)
		pfm_arm_timer(mon->since,
			      max_t(s64, mon->throttled_until - local_clock(), 0));
	else if (!mon->masked && mon->set->flags & PFM_SETFL_TIME_SWITCH)
		pfm_arm_timer(mon->since, mon->set->time_left);
}

static __always_inline void pfm_start_if_due(struct pfm_monitor *mon)
{
	if (mon->started && !mon->masked) {
		/* Before the first event, so that no interrupt is missed */
		barrier();
		this_cpu_write(pfm_running_monitor, mon);
		static_call_cond(pfm_arch_start)(mon);
	}
}

static __always_inline bool pfm_may_be_behind(const struct pfm_monitor *mon)
{
	return unlikely(mon->masked | mon->set->flags | mon->set->pending);
}

static __always_inline void pfm_load_hardware(struct pfm_monitor *mon)
{
	if (mon->started)
		mon->since = sched_clock_noinstr();
	if (pfm_may_be_behind(mon))
		pfm_catch_up(mon);
	static_call_cond(pfm_arch_restore)(mon);
}

/* Returns false if the hardware still holds just what @mon does. */
static __always_inline bool __pfm_pause(struct pfm_monitor *mon)
{
	/* From here on an interrupt leaves @mon alone. */
	bool running = this_cpu_xchg(pfm_running_monitor, NULL);

	barrier();
	if (running)
		static_call_cond(pfm_arch_save)(mon);
	if (mon->started)
		__pfm_account(mon);
	if (likely(!mon->set->wrapped))
		return mon->set->restore_after_save;

	pfm_stat_inc(ovfl_intr_replay_count);
	pfm_overflow(mon);
	return true;
}

/* Stop counting, and bring @mon up to date. It is pinned and live. */
void pfm_pause(struct pfm_monitor *mon)
{
	__pfm_pause(mon);
}

/* Give the hardware whatever has changed, and count if @mon should. */
void pfm_resume(struct pfm_monitor *mon)
{
	pfm_load_hardware(mon);
	pfm_start_if_due(mon);
}

/* An interrupt has saved @mon, and has masked it or ended its set's turn. */
void pfm_redirect(struct pfm_monitor *mon)
{
	pfm_account(mon);
	pfm_catch_up(mon);
	static_call_cond(pfm_arch_restore)(mon);
	if (mon->masked)
		this_cpu_write(pfm_running_monitor, NULL);
}

/* The architecture is about to stop the counters for as long as a virtual machine runs. */
void pfm_count_guest_entry(void)
{
	struct pfm_monitor *mon = pfm_running();

	if (mon)
		mon->guest_entries++;
}

static noinline void pfm_start_for_thread(struct pfm_monitor *mon)
{
	pfm_pause(mon);
	mon->started = true;
	pfm_resume(mon);
}

/* Start a pinned monitor. If it is live, its registers are in place already. */
void pfm_start_monitor(struct pfm_monitor *mon, void *unused)
{
	if (unlikely(mon->started)) {
		if (mon->started == PFM_STARTED_BY_THREAD)
			pfm_start_for_thread(mon);
		return;
	}

	mon->started = true;
	if (!mon->live)
		return;

	if (pfm_may_be_behind(mon))
		pfm_load_hardware(mon);
	else
		mon->since = sched_clock_noinstr();
	pfm_start_if_due(mon);
}

void pfm_stop_monitor(struct pfm_monitor *mon, void *unused)
{
	bool changed = mon->live && __pfm_pause(mon);

	mon->started = false;
	if (unlikely(changed))
		pfm_resume(mon);
}

static __always_inline void __pfm_enter(struct pfm_monitor *mon)
{
	mon->live = true;
	this_cpu_write(pfm_live_monitor, mon);
	pfm_load_hardware(mon);
	static_call(pfm_arch_enter)(mon);
	pfm_start_if_due(mon);
}

static __always_inline void __pfm_leave(struct pfm_monitor *mon)
{
	__pfm_pause(mon);
	static_call(pfm_arch_leave)(mon);
	this_cpu_write(pfm_live_monitor, NULL);
	mon->live = false;

	/* Threads still pass through a CPU that is going down, to be pushed off it. */
	if (unlikely(this_cpu_read(pfm_cpu_going_down)))
		pfm_clean_cpu();
}

void pfm_enter(struct pfm_monitor *mon)
{
	__pfm_enter(mon);
}

void pfm_leave(struct pfm_monitor *mon)
{
	__pfm_leave(mon);
}

void __pfm_task_switch(struct task_struct *prev)
{
	struct pfm_monitor *mon = prev->pfm_monitor;
	u64 start;

	if (mon) {
		start = pfm_stat_clock();
		__pfm_leave(mon);
		pfm_stat_inc(ctxswout_count);
		pfm_stat_time(ctxswout_ns, start);
	}

	mon = current->pfm_monitor;
	if (mon) {
		start = pfm_stat_clock();
		__pfm_enter(mon);
		pfm_stat_inc(ctxswin_count);
		pfm_stat_time(ctxswin_ns, start);
	}
}
