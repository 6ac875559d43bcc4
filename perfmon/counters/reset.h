/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_RESET_H
#define _PERFMON_COUNTERS_RESET_H

#include "setup.h"

/* Change a PMD's value without counting the difference as events. */
static inline void pfm_move_count(struct pfm_count *count, u64 value)
{
	count->bias += value - count->value;
	count->value = value;
}

bool pfm_period_too_short(const struct pfm_set *set, const struct pfm_tally *tally,
			  unsigned int overflowed);
void pfm_reset_pmds(const struct pfm_set *set, struct pfm_tally *tally, u64 overflowed,
		    bool use_long);

#endif /* _PERFMON_COUNTERS_RESET_H */
