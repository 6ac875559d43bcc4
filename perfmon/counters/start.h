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

/* @mon is live, and @cpu is locked. */
static __always_inline void pfm_start_counting(struct pfm_cpu *cpu, struct pfm_monitor *mon)
{
	if (unlikely(mon->started))
		return;

	mon->started = true;
	if (unlikely(mon->counts_usage))
		pfm_mark_usage(mon);
	pfm_resume(cpu, mon, sched_clock_noinstr());
}

static __always_inline void pfm_stop_counting(struct pfm_cpu *cpu, struct pfm_monitor *mon)
{
	pfm_pause(cpu, mon, sched_clock_noinstr());
	if (unlikely(mon->counts_usage))
		pfm_settle_usage(mon);
	mon->started = false;

	/* Its view has to show that. */
	if (unlikely(mon->has_read))
		pfm_resume_fully(cpu, mon, mon->since);
}

static inline void pfm_start_monitor(struct pfm_monitor *mon, void *unused)
{
	if (mon->live)
		return pfm_start_counting(this_cpu_ptr(&pfm_cpu), mon);
	if (mon->started)
		return;
	mon->started = true;
	if (mon->counts_usage)
		pfm_mark_usage(mon);
}

static inline void pfm_stop_monitor(struct pfm_monitor *mon, void *unused)
{
	if (mon->live)
		return pfm_stop_counting(this_cpu_ptr(&pfm_cpu), mon);
	if (mon->counts_usage)
		pfm_settle_usage(mon);
	mon->started = false;
}

/* What a running monitor's PMD has counted beyond its value, as of pfm_read_counters() */
static inline s64 pfm_running_offset(const struct pfm_monitor *mon, unsigned int num)
{
	return this_cpu_read(pfm_cpu.offsets[mon->plan->counter_of[num]]);
}

#endif /* _PERFMON_COUNTERS_START_H */
