/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starting, stopping and reading a pinned monitor. These are inline, because programs
 * do them in their loops.
 */
#ifndef _PERFMON_COUNTERS_START_H
#define _PERFMON_COUNTERS_START_H

#include <linux/sched/clock.h>

#include "run.h"
#include "usage.h"

static __always_inline void pfm_start_monitor(struct pfm_monitor *mon, void *unused)
{
	if (unlikely(mon->started))
		return;

	mon->started = true;
	if (unlikely(mon->counts_usage))
		pfm_mark_usage(mon);
	if (likely(mon->live))
		pfm_resume(this_cpu_ptr(&pfm_cpu), mon, sched_clock_noinstr());
}

static __always_inline void pfm_stop_monitor(struct pfm_monitor *mon, void *unused)
{
	struct pfm_cpu *cpu = this_cpu_ptr(&pfm_cpu);

	if (likely(mon->live))
		pfm_pause(cpu, mon, sched_clock_noinstr());
	if (unlikely(mon->counts_usage))
		pfm_settle_usage(mon);
	mon->started = false;

	/* Its view has to show that. */
	if (unlikely(mon->has_read) && mon->live)
		pfm_resume_fully(cpu, mon, mon->since);
}

/* What a running monitor's PMD has counted beyond its value, as of pfm_read_counters() */
static inline s64 pfm_running_offset(const struct pfm_monitor *mon, unsigned int num)
{
	return this_cpu_read(pfm_cpu.offsets[mon->plan->counter_of[num]]);
}

#endif /* _PERFMON_COUNTERS_START_H */
