/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_RESET_H
#define _PERFMON_COUNTERS_RESET_H

#include "../host/debug.h"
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
void pfm_reset_companions(const struct pfm_set *set, struct pfm_tally *tally, u64 pmds,
			  bool use_long);
u64 pfm_random_events(const struct pfm_pmd *pmd, struct pfm_count *count);

static inline u64 pfm_next_reset(const struct pfm_pmd *pmd, struct pfm_count *count, bool use_long)
{
	u64 value = use_long ? pmd->long_reset : pmd->short_reset;

	if (unlikely(pmd->random))
		value -= pfm_random_events(pmd, count);
	count->last_reset = value;
	return value;
}

/* pfm_reset_pmds(), inline for the interrupt */
static __always_inline void __pfm_reset_pmds(const struct pfm_set *set, struct pfm_tally *tally,
					     u64 overflowed, bool use_long)
{
	u64 companions = 0;
	unsigned long num;

	pfm_for_each_reg(num, overflowed) {
		const struct pfm_pmd *pmd = &set->regs.pmds[num];
		struct pfm_count *count = &tally->counts[num];
		u64 reset = pfm_next_reset(pmd, count, use_long);

		companions |= pmd->reset_pmds;
		count->bias += reset;
		count->value += reset;
		if (unlikely(count->value < reset))
			tally->pending |= BIT_ULL(num);
	}
	tally->unreset &= ~overflowed;
	pfm_stat_inc(reset_pmds_count);

	if (unlikely(companions))
		pfm_reset_companions(set, tally, companions & ~(overflowed | tally->pending),
				     use_long);
}

/* Whether a period that has just ended would be too short, if @alike counters had one like it */
static inline bool pfm_too_short_for(const struct pfm_count *count, unsigned int alike)
{
	return -count->last_reset - 1 < 4 * alike * count->value + 16;
}

#endif /* _PERFMON_COUNTERS_RESET_H */
