/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reloading counters after an overflow. Inline, as every sample does it.
 */
#ifndef _PERFMON_RESET_H
#define _PERFMON_RESET_H

#include <linux/perfmon_pmu.h>

#include "debug.h"

bool pfm_is_hasty(const struct pfm_set *set, unsigned int overflowed);
u64 pfm_random_events(struct pfm_pmd *pmd);
void pfm_reset_companions(struct pfm_set *set, u64 pmds, bool use_long);
void pfm_reset_pmds(struct pfm_set *set, u64 overflowed, bool use_long);

static __always_inline u64 pfm_next_reset(struct pfm_pmd *pmd, bool use_long)
{
	u64 value = use_long ? pmd->long_reset : pmd->short_reset;

	if (unlikely(pmd->random))
		value -= pfm_random_events(pmd);
	pmd->last_reset = value;
	return value;
}

/**
 * __pfm_reset_pmds - reload counters that overflowed, and their companions
 * @set: not counting.
 * @overflowed: the counters. The value of each is its overshoot, which the new
 *	period keeps. If that uses up the period, the counter is pending again.
 * @use_long: take the long reset values.
 */
static __always_inline void __pfm_reset_pmds(struct pfm_set *set, u64 overflowed, bool use_long)
{
	u64 companions = 0;
	unsigned long num;

	pfm_for_each_reg(num, overflowed) {
		struct pfm_pmd *pmd = &set->pmds[num];
		u64 reset;

		companions |= pmd->reset_pmds;
		reset = pfm_next_reset(pmd, use_long);
		pmd->bias += reset;
		pmd->value += reset;
		if (unlikely(pmd->value < reset))
			set->pending |= BIT_ULL(num);
	}
	set->unreset &= ~overflowed;
	pfm_stat_inc(reset_pmds_count);

	if (unlikely(companions))
		pfm_reset_companions(set, companions & ~(overflowed | set->pending), use_long);
}

#endif /* _PERFMON_RESET_H */
