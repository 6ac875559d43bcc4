/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_THROTTLE_H
#define _PERFMON_COUNTERS_THROTTLE_H

#include <linux/percpu.h>

#include "monitor.h"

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
void pfm_check_rate(struct pfm_monitor *mon, const struct pfm_sample *sample);
void pfm_begin_timing(void);
void pfm_end_timing(void);

#endif /* _PERFMON_COUNTERS_THROTTLE_H */
