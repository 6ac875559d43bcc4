/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Pausing and resuming a live monitor, with its CPU locked.
 *
 * Resuming takes the offset of each counter from the value of its PMD, and pausing
 * adds the offset that the counter has by then. For a monitor with a token that is
 * all, so it is inline for the task switch.
 */
#ifndef _PERFMON_COUNTERS_RUN_H
#define _PERFMON_COUNTERS_RUN_H

#include "hardware.h"

void pfm_pause_fully(struct pfm_cpu *cpu, struct pfm_monitor *mon, u64 now);
void pfm_resume_fully(struct pfm_cpu *cpu, struct pfm_monitor *mon, u64 now);
void pfm_serve_interrupt(struct pfm_cpu *cpu, struct pfm_monitor *mon, struct pt_regs *regs);
void pfm_displace_live(struct pfm_cpu *cpu, struct pfm_monitor *mon, u64 now);
void pfm_begin_turn(struct pfm_monitor *mon, const struct pfm_set *set);

/* Its counters have been read. */
static __always_inline void __pfm_set_running(struct pfm_cpu *cpu, struct pfm_monitor *mon,
					      bool running)
{
	struct pfm_tally *tally = mon->tally;

	pfm_for_each_slot(slot, mon->plan) {
		if (running)
			*pfm_value_of(tally, slot) -= cpu->offsets[slot->counter];
		else
			*pfm_value_of(tally, slot) += cpu->offsets[slot->counter];
	}
	mon->running = running;
}

static __always_inline void pfm_set_running(struct pfm_cpu *cpu, struct pfm_monitor *mon,
					    bool running)
{
	pfm_read_counters(cpu, mon->plan->counters);
	__pfm_set_running(cpu, mon, running);
}

/* Stop counting, and bring @mon up to date in memory. */
static __always_inline void pfm_pause(struct pfm_cpu *cpu, struct pfm_monitor *mon, u64 now)
{
	if (unlikely(!mon->token)) {
		pfm_pause_fully(cpu, mon, now);
	} else if (likely(mon->running)) {
		pfm_set_running(cpu, mon, false);
		mon->tally->duration += now - mon->since;
	}
}

/* Give the hardware whatever it lacks, and count if @mon should. */
static __always_inline void pfm_resume(struct pfm_cpu *cpu, struct pfm_monitor *mon, u64 now)
{
	if (likely(mon->started && mon->token == cpu->installed)) {
		mon->since = now;
		pfm_set_running(cpu, mon, true);
	} else if (mon->started || !mon->token) {
		pfm_resume_fully(cpu, mon, now);
	}
}

#endif /* _PERFMON_COUNTERS_RUN_H */
