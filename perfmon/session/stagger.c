// SPDX-License-Identifier: GPL-2.0
/*
 * Letting each followed task begin at another point in its periods and turns.
 *
 * If every task began afresh, one shorter than a period would never be sampled,
 * nor one shorter than a turn counted by the other sets. Steps of the golden ratio
 * spread any run of tasks evenly, and also every second or third of them.
 */
#include <linux/hash.h>
#include <linux/math64.h>

#include "../counters/claim.h"
#include "../counters/reset.h"
#include "../counters/run.h"
#include "stagger.h"

/* Let each sampling PMD begin with the part @phase of its period to go. */
static void pfm_stagger_periods(const struct pfm_set *set, struct pfm_tally *tally, u32 phase)
{
	unsigned int num;

	pfm_for_each_reg(num, set->periodic_pmds & set->regs.pmu->counter_mask) {
		const struct pfm_pmd *pmd = &set->regs.pmds[num];
		bool precise = set->regs.precise_pmds & BIT_ULL(num);
		s64 reset = precise ? pmd->long_reset : pmd->short_reset;
		u64 period = -(u64)reset + (pmd->random ? pmd->random_mask / 2 : 0);

		if (reset < 0 && (s64)tally->counts[num].value < 0)
			pfm_move_count(&tally->counts[num], ~mul_u64_u32_shr(period, phase, 32));
	}
}

/* Let sets that switch by time begin at the point @phase of their round. */
static void pfm_stagger_turns(struct pfm_monitor *mon, u32 phase)
{
	const struct pfm_set *set;
	u64 point = 0;

	pfm_for_each_set(set, mon->setup) {
		if (!(set->flags & PFM_SETFL_TIME_SWITCH) ||
		    check_add_overflow(point, set->timeout, &point))
			return;
	}

	point = mul_u64_u32_shr(point, phase, 32);
	pfm_for_each_set(set, mon->setup) {
		if (point < set->timeout)
			break;
		point -= set->timeout;
	}
	mon->tally->runs = 0;
	pfm_begin_turn(mon, set);
	mon->tally->turn_end -= point;
}

static void pfm_stagger_monitor(struct pfm_monitor *mon, void *phase)
{
	const struct pfm_set *set;

	pfm_stagger_turns(mon, *(u32 *)phase);
	if (!mon->buffer)
		return;
	pfm_for_each_set(set, mon->setup)
		pfm_stagger_periods(set, pfm_tally_of(mon, set), *(u32 *)phase);
}

/* @mon has not counted yet. @phase is that of its context's latest monitor. */
void pfm_stagger(struct pfm_monitor *mon, u32 *phase)
{
	/* The first task begins as written. */
	if (mon->claim->nr_monitors == 1) {
		*phase = 0;
	} else if (mon->setup->nr_sets > 1 || mon->buffer) {
		*phase += GOLDEN_RATIO_32;
		pfm_edit(mon, pfm_stagger_monitor, phase);
	}
}
