/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_THROTTLE_H
#define _PERFMON_COUNTERS_THROTTLE_H

#include <linux/percpu.h>

#include "monitor.h"
#include "reset.h"

#define PFM_MAX_INTERRUPT_DEBT	(5 * NSEC_PER_MSEC)
#define PFM_TIMING_STRIDE	17	/* interrupts; prime, so as to keep no step with them */

/**
 * struct pfm_interrupt_load - the time that overflow interrupts take from one CPU
 * @untimed: how many are to come before one is timed, as the clock is dear.
 * @timed: how many have been.
 * @times_next: the next one is.
 * @began: when it began, by local_clock(); or 0.
 * @shortest: of those that were timed since @since, or 0.
 * @debt: by how many ns recent interrupts outlasted the work between them.
 * @since: when that was last worked out.
 */
struct pfm_interrupt_load {
	u8	untimed;
	u8	timed;
	bool	times_next;
	u64	began;
	u64	shortest;
	u64	debt;
	u64	since;
};

DECLARE_PER_CPU(struct pfm_interrupt_load, pfm_interrupt_load);

void pfm_mask(struct pfm_monitor *mon, u8 why);
void pfm_throttle(struct pfm_monitor *mon, u64 now);
void __pfm_check_rate(struct pfm_monitor *mon, const struct pfm_sample *sample);
void pfm_begin_timing(void);
void pfm_end_timing(void);

static inline void pfm_check_rate(struct pfm_monitor *mon, const struct pfm_sample *sample)
{
	struct pfm_interrupt_load *load = this_cpu_ptr(&pfm_interrupt_load);

	/* Once for each interrupt, however many PMDs it finds */
	if (sample->regs && !(mon->tally->pending & mon->set->throttled_pmds) && !load->untimed--) {
		load->untimed = PFM_TIMING_STRIDE - 1;
		load->times_next = true;
	}

	/* Most periods would be long enough even if every counter had one. */
	if (load->debt > PFM_MAX_INTERRUPT_DEBT ||
	    pfm_too_short_for(&sample->counts[sample->pmd], PFM_NR_REGS))
		__pfm_check_rate(mon, sample);
}

#endif /* _PERFMON_COUNTERS_THROTTLE_H */
