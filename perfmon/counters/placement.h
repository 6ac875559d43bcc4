/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A placement says which counter each PMD of a session is on. It is worked out at
 * load and never edited, so a task switch has nothing to choose.
 */
#ifndef _PERFMON_COUNTERS_PLACEMENT_H
#define _PERFMON_COUNTERS_PLACEMENT_H

#include "match.h"
#include "setup.h"

/* Where a PMD is that counts nothing. Its offset is always 0. */
#define PFM_NO_COUNTER	PFM_NR_REGS

/* A PMD on its counter. @count is the offset of its value in a tally. */
struct pfm_slot {
	u64	event;
	u16	min_period;
	u16	count;
	u8	pmd;
	u8	counter;
};

/**
 * struct pfm_plan - the placement of one event set
 * @serial: not 0. Plans with the same number have the same events on the same counters.
 * @counters: those that it uses.
 * @dedicated: those of them that it does not share.
 * @periodic_pmds: the PMDs whose overflow is an interrupt's to find.
 * @end: of @slots.
 * @counter_of: by PMD number.
 * @slots: one for each PMD that is on a counter.
 */
struct pfm_plan {
	u64			serial;
	u64			counters;
	u64			dedicated;
	u64			periodic_pmds;
	const struct pfm_slot	*end;
	u8			counter_of[PFM_NR_REGS];
	struct pfm_slot		slots[];
};

#define pfm_for_each_slot(slot, plan) \
	for (const struct pfm_slot *slot = (plan)->slots, *__end = (plan)->end; \
	     slot != __end; slot++)

static inline u64 *pfm_value_of(struct pfm_tally *tally, const struct pfm_slot *slot)
{
	return (void *)tally + slot->count;
}

/**
 * struct pfm_placement - the placement of a session
 * @occupancy: of all its sets together.
 * @yields: a CPU-wide user may take its counters.
 * @outranked: a session has done so. Set under the claim mutex, before that one is live.
 * @plans: by the index of the set.
 */
struct pfm_placement {
	struct pfm_occupancy	occupancy;
	bool			yields;
	bool			outranked;
	struct pfm_plan		*plans[];
};

/* Why there is no placement: @pmd of @set needed one of the counters @blocked. */
struct pfm_misfit {
	u64	blocked;
	u16	set;
	u8	pmd;
};

struct pfm_placement *pfm_place(const struct pfm_setup *setup, bool yields,
				const struct pfm_set *draft, const struct pfm_occupancy *firm,
				const struct pfm_occupancy *yielding, struct pfm_misfit *misfit);

#endif /* _PERFMON_COUNTERS_PLACEMENT_H */
