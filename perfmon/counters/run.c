// SPDX-License-Identifier: GPL-2.0
/*
 * Pausing and resuming a monitor that needs more than differences: it samples, has
 * sets that take turns, is read in user mode, or finds another event on a counter.
 */
#include <linux/jiffies.h>
#include <linux/sched/clock.h>

#include "../host/debug.h"
#include "extras.h"
#include "overflow.h"
#include "precise.h"
#include "reset.h"
#include "run.h"
#include "timer.h"

/* How often a displaced monitor looks whether its counters are free again */
#define PFM_DISPLACED_POLL	(10 * NSEC_PER_MSEC)

/* How long a computed counter runs at most, far from the limits of its hardware */
#define PFM_PAUSE_INTERVAL	NSEC_PER_SEC

/* @mon is pinned, and not running. */
void pfm_begin_turn(struct pfm_monitor *mon, const struct pfm_set *set)
{
	struct pfm_tally *tally = pfm_tally_of(mon, set);
	unsigned int num;

	mon->set = set;
	mon->tally = tally;
	mon->token = 0;
	pfm_choose_plan(mon);

	tally->runs++;
	tally->turn_end = tally->duration + min(set->timeout, ~tally->duration);
	tally->switch_due = false;
	if (set->flags & PFM_SETFL_OVFL_SWITCH) {
		pfm_for_each_reg(num, set->regs.used_pmds)
			tally->counts[num].switch_left = set->regs.pmds[num].switch_count;
	}
	if (tally->unreset && !(mon->masked & PFM_MASK_RESTART))
		pfm_reset_pmds(set, tally, tally->unreset, true);
}

static void pfm_next_set(struct pfm_monitor *mon)
{
	u64 start = pfm_stat_clock();

	pfm_begin_turn(mon, pfm_set_after(mon->setup, mon->set) ?: mon->setup->first);
	pfm_stat_inc(set_switch_count);
	pfm_stat_time(set_switch_ns, start);
}

static void pfm_time_next_change(struct pfm_monitor *mon)
{
	if (mon->masked & PFM_MASK_DISPLACED)
		pfm_arm_timer(mon->since, PFM_DISPLACED_POLL);
	else if (mon->masked & PFM_MASK_THROTTLED)
		pfm_arm_timer(mon->since, max_t(s64, mon->throttled_until - local_clock(), 0));
	else if (!mon->masked && mon->set->flags & PFM_SETFL_TIME_SWITCH)
		pfm_arm_timer(mon->since, pfm_time_left(mon->tally));

	if (!mon->masked && mon->plan->chores & PFM_CHORE_PAUSE)
		pfm_arm_timer(mon->since, PFM_PAUSE_INTERVAL);
}

/* Do what has come due for a paused monitor, and time what comes next. */
static noinline void pfm_catch_up(struct pfm_monitor *mon)
{
	struct pfm_tally *tally = mon->tally;

	if (mon->masked & PFM_MASK_THROTTLED && (s64)(local_clock() - mon->throttled_until) >= 0)
		WRITE_ONCE(mon->masked, mon->masked & ~PFM_MASK_THROTTLED);

	if (tally->pending && !mon->masked)
		pfm_overflow(mon, NULL);

	if (!mon->masked && mon->set->flags & PFM_SETFL_TIME_SWITCH && !pfm_time_left(tally)) {
		pfm_stat_inc(set_switch_exp);
		tally->switch_due = true;
	}
	if (!mon->masked && tally->switch_due)
		pfm_next_set(mon);
	if (mon->started)
		pfm_time_next_change(mon);
}

/* A reader's counters are private, but others may be counting on them too. */
static u64 pfm_shared_now(const struct pfm_cpu *cpu, const struct pfm_monitor *mon)
{
	return unlikely(mon->has_read) ? pfm_running_counters(cpu, mon) : 0;
}

/*
 * The counters that stop and start with the private ones of @mon. Those that count
 * kernel mode do, so as to agree with them, unless another monitor would lose by it.
 */
static u64 pfm_in_step(const struct pfm_cpu *cpu, const struct pfm_monitor *mon)
{
	u64 counters = mon->plan->counters & ~mon->private & cpu->moving;

	return unlikely(counters) ? counters & ~pfm_running_counters(cpu, mon) : 0;
}

/* Bring the values of a running monitor up to date. Its counters have been read. */
static __always_inline void pfm_collect(struct pfm_cpu *cpu, struct pfm_monitor *mon)
{
	struct pfm_tally *tally = mon->tally;
	unsigned int num;

	__pfm_set_running(cpu, mon, false);
	pfm_for_each_reg(num, mon->armed) {
		if ((s64)tally->counts[num].value >= 0)
			tally->pending |= BIT_ULL(num);
	}
	if (unlikely(mon->plan->precise))
		pfm_drain_precise(cpu, mon);
}

void pfm_pause_fully(struct pfm_cpu *cpu, struct pfm_monitor *mon, u64 now)
{
	if (mon->running) {
		if (mon->private)
			pfm_disable_counters(cpu, (mon->private & ~pfm_shared_now(cpu, mon)) |
						  pfm_in_step(cpu, mon));
		pfm_read_counters(cpu, mon->plan->counters);
		pfm_collect(cpu, mon);
	}
	if (mon->started)
		pfm_account(mon, now);
	if (unlikely(mon->tally->pending) && !mon->masked) {
		pfm_stat_inc(ovfl_intr_replay_count);
		pfm_overflow(mon, NULL);
	}
}

/* Some processors cannot be set near an overflow. The interrupt is then that much later. */
static s64 pfm_start_offset(const struct pfm_pmu *pmu, const struct pfm_slot *slot, u64 value)
{
	s64 offset = pfm_offset_for(pmu, slot->counter, value);

	return unlikely(slot->min_period) ? min_t(s64, offset, -slot->min_period) : offset;
}

/* Give @counters, which stand still, the values of their PMDs. */
static __always_inline void pfm_load_values(struct pfm_cpu *cpu, struct pfm_monitor *mon,
					    u64 counters)
{
	u64 negative = 0;

	/* Otherwise the counter keeps its last event, which must not become precise. */
	if (unlikely(mon->plan->precise) && mon->started && !mon->masked)
		pfm_arm_precise(cpu, mon);

	pfm_for_each_slot(slot, mon->plan) {
		u64 value = *pfm_value_of(mon->tally, slot);
		s64 offset;

		if (!(counters >> slot->counter & 1))
			continue;

		negative |= value >> 63 << slot->pmd;
		offset = pfm_start_offset(cpu->pmu, slot, value);
		if (unlikely(offset == cpu->offsets[slot->counter]) && !cpu->pmu->ops->load &&
		    !(slot->event & PFM_EVENT_COMPUTED))
			continue;
		if (unlikely(mon->has_read))
			pfm_move_shared_counter(cpu, slot->counter, offset);
		else
			pfm_write_counter(cpu, slot->counter, offset);
	}
	mon->armed = negative & mon->plan->periodic_pmds;
}

static void pfm_install_private(struct pfm_cpu *cpu, struct pfm_monitor *mon, bool will_run)
{
	u64 counters = mon->private & (will_run ? U64_MAX : ~pfm_shared_now(cpu, mon));

	pfm_disable_counters(cpu, counters | (will_run ? pfm_in_step(cpu, mon) : 0));
	pfm_load_values(cpu, mon, counters);
}

/* Make the counters hold the set of @mon, which has acquired them, and run it if due. */
static void pfm_install(struct pfm_cpu *cpu, struct pfm_monitor *mon)
{
	const struct pfm_pmu_ops *ops = cpu->pmu->ops;
	bool will_run = mon->started && !mon->masked;
	u64 idle;

	if (ops->load)
		ops->load(&mon->set->regs, mon->task, mon->user_reads);
	else if (will_run)
		pfm_select_events(cpu, mon->plan);
	else
		pfm_drop_computed(cpu);

	mon->armed = 0;
	mon->private = mon->has_read ? mon->plan->counters : mon->plan->dedicated;
	if (mon->private)
		pfm_install_private(cpu, mon, will_run);
	if (!will_run)
		return;

	idle = mon->plan->counters & ~(mon->private | cpu->wanted | cpu->enabled);
	if (idle)
		pfm_give_headroom(cpu, idle);
	pfm_set_running(cpu, mon, true);
	pfm_enable_counters(cpu, mon->plan->counters);
}

static bool pfm_is_outranked(const struct pfm_cpu *cpu, const struct pfm_monitor *mon)
{
	if (likely(!READ_ONCE(mon->placement->outranked)))
		return false;

	for (const struct pfm_monitor *other = mon->below; other; other = other->below) {
		if (pfm_conflicts(pfm_occupancy_on(cpu, mon), pfm_occupancy_on(cpu, other)))
			return true;
	}
	return false;
}

/* The thread tries to move before it returns to user mode, but not too often. */
static noinline void pfm_displace(struct pfm_cpu *cpu, struct pfm_monitor *mon)
{
	if (mon->locks_extras)
		pfm_unlock_extras(cpu, mon);
	WRITE_ONCE(mon->masked, mon->masked | PFM_MASK_DISPLACED);
	mon->private = 0;
	if (mon->task && mon->placement->yields && time_after_eq(jiffies, mon->move_after))
		pfm_ask_for(mon, PFM_TODO_MOVE);
	else
		mon->runs_displaced = true;
}

/* Another driver is about to take a counter of @mon. */
void pfm_displace_live(struct pfm_cpu *cpu, struct pfm_monitor *mon, u64 now)
{
	pfm_pause(cpu, mon, now);
	mon->token = 0;
	mon->since = now;
	pfm_displace(cpu, mon);
	pfm_time_next_change(mon);
	WRITE_ONCE(cpu->unfinished, true);
}

/* Those of all its sets, because a set can change in an NMI, where this could not. */
static void pfm_get_counters(struct pfm_cpu *cpu, struct pfm_monitor *mon)
{
	u64 counters = pfm_occupancy_on(cpu, mon)->counters;

	/* First, so that a driver which makes room keeps off those that are held already. */
	if (unlikely(mon->masked & PFM_MASK_DISPLACED)) {
		WRITE_ONCE(mon->masked, mon->masked & ~PFM_MASK_DISPLACED);
		mon->runs_displaced = false;
	}
	if (unlikely(pfm_is_outranked(cpu, mon)) ||
	    !pfm_acquire_counters(cpu, counters, !mon->placement->yields) ||
	    (unlikely(mon->plan->chores & PFM_CHORE_LOCK) && !pfm_lock_extras(cpu, mon)))
		pfm_displace(cpu, mon);
}

static bool pfm_needs_only_differences(const struct pfm_monitor *mon)
{
	return !(mon->masked | mon->set->flags | mon->plan->dedicated | mon->has_read |
		 mon->plan->chores | mon->tally->pending | READ_ONCE(mon->placement->outranked));
}

void pfm_resume_fully(struct pfm_cpu *cpu, struct pfm_monitor *mon, u64 now)
{
	if (unlikely(mon->type != cpu->type)) {
		mon->type = cpu->type;
		pfm_choose_plan(mon);
	}

	mon->since = now;
	mon->token = pfm_needs_only_differences(mon) ? mon->plan->serial : 0;
	if (mon->token && !mon->started) {
		mon->private = 0;
		return;
	}

	if (unlikely(mon->has_read)) {
		cpu->exposed = true;
		WRITE_ONCE(cpu->unfinished, true);
	}
	pfm_get_counters(cpu, mon);
	if (unlikely(mon->masked | mon->set->flags | mon->plan->chores | mon->tally->pending)) {
		pfm_catch_up(mon);
		mon->token = 0;
	}
	if (unlikely(mon->masked & PFM_MASK_DISPLACED))
		return;

	pfm_install(cpu, mon);
	if (mon->token)
		cpu->installed = mon->token;
}

/* The interrupt has masked @mon, or ended its set's turn. */
static noinline void pfm_redirect(struct pfm_cpu *cpu, struct pfm_monitor *mon)
{
	/* They have been read, but may get events that do not stand still. */
	if (cpu->enabled) {
		cpu->enabled = 0;
		static_call(pfm_op_enable)(0);
	}
	cpu->wanted &= ~mon->private | pfm_shared_now(cpu, mon);
	pfm_account(mon, sched_clock_noinstr());
	pfm_catch_up(mon);
	pfm_install(cpu, mon);
}

/* @mon is running, and every counter stands still and has been read. */
void pfm_serve_interrupt(struct pfm_cpu *cpu, struct pfm_monitor *mon, struct pt_regs *regs)
{
	pfm_collect(cpu, mon);
	if (likely(mon->tally->pending))
		pfm_overflow(mon, regs);
	if (unlikely(mon->masked | mon->tally->switch_due))
		return pfm_redirect(cpu, mon);

	pfm_load_values(cpu, mon, mon->private);
	__pfm_set_running(cpu, mon, true);
}
