// SPDX-License-Identifier: GPL-2.0
/*
 * Reloading counters after an overflow.
 */
#include <kunit/visibility.h>
#include <linux/export.h>

#include "debug.h"
#include "monitor.h"

#define PFM_RANDOM_MODULUS	0x7fffffffU

/* Park and Miller's generator, which perfmon 2.0 programs can rely on */
static u32 pfm_draw(struct pfm_pmd *pmd)
{
	u32 drawn = pmd->seed;
	u64 product = mul_u32_u32(drawn, 16807);
	u32 next = (product & PFM_RANDOM_MODULUS) + (product >> 31);

	if (next >= PFM_RANDOM_MODULUS)
		next -= PFM_RANDOM_MODULUS;

	/* A multiple of the modulus would give zeros for ever. */
	pmd->seed = next ?: 1;
	return drawn;
}

static noinline u64 pfm_random_events(struct pfm_pmd *pmd)
{
	u64 random = pfm_draw(pmd);

	if (upper_32_bits(pmd->random_mask))
		random |= (u64)pfm_draw(pmd) << 32;
	return random & pmd->random_mask;
}

static __always_inline u64 pfm_next_reset(struct pfm_pmd *pmd, bool use_long)
{
	u64 value = use_long ? pmd->long_reset : pmd->short_reset;

	if (unlikely(pmd->random))
		value -= pfm_random_events(pmd);
	pmd->last_reset = value;
	return value;
}

/**
 * pfm_reset_pmds - reload counters that overflowed, and their companions
 * @set: not counting.
 * @overflowed: the counters. The value of each is its overshoot, which the new
 *	period keeps. If that uses up the period, the counter is pending again.
 * @use_long: take the long reset values.
 */
void pfm_reset_pmds(struct pfm_set *set, u64 overflowed, bool use_long)
{
	u64 companions = 0;
	unsigned int num;

	pfm_for_each_reg(num, overflowed) {
		struct pfm_pmd *pmd = &set->pmds[num];
		u64 reset = pfm_next_reset(pmd, use_long);

		pmd->bias += reset;
		pmd->value += reset;
		if (unlikely(pmd->value < reset))
			set->pending |= BIT_ULL(num);
		companions |= pmd->reset_pmds;
	}

	pfm_for_each_reg(num, companions & ~(overflowed | set->pending)) {
		struct pfm_pmd *pmd = &set->pmds[num];

		pfm_move_counter(pmd, pfm_next_reset(pmd, use_long));
	}

	set->unreset &= ~overflowed;
	pfm_stat_inc(reset_pmds_count);
}
EXPORT_SYMBOL_IF_KUNIT(pfm_reset_pmds);
