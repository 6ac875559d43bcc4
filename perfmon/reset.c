// SPDX-License-Identifier: GPL-2.0
/*
 * Periods: random ones, those that are too short, and the less common resets.
 */
#include <kunit/visibility.h>
#include <linux/export.h>

#include "reset.h"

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

u64 pfm_random_events(struct pfm_pmd *pmd)
{
	u64 random = pfm_draw(pmd);

	if (upper_32_bits(pmd->random_mask))
		random |= (u64)pfm_draw(pmd) << 32;
	return random & pmd->random_mask;
}

/*
 * The overshoot is what entering the interrupt adds to the counter, and leaving
 * it adds about as much. If a period is not well above their sum, the CPU does
 * little else. Measured in events, this holds however slow the machine is.
 */
bool pfm_is_hasty(const struct pfm_set *set, unsigned int overflowed)
{
	u64 period = -set->pmds[overflowed].last_reset;
	unsigned int num, alike = 0;

	/* Counters with like periods can take turns to interrupt. A period of 0 is 2^64. */
	pfm_for_each_reg(num, set->used_pmds & set->paced_pmds)
		alike += (-set->pmds[num].last_reset - 1) / 16 < period;

	return period - 1 < 4 * alike * set->pmds[overflowed].value + 16;
}
EXPORT_SYMBOL_IF_KUNIT(pfm_is_hasty);

void pfm_reset_companions(struct pfm_set *set, u64 pmds, bool use_long)
{
	unsigned int num;

	pfm_for_each_reg(num, pmds)
		pfm_move_counter(&set->pmds[num], pfm_next_reset(&set->pmds[num], use_long));
}

void pfm_reset_pmds(struct pfm_set *set, u64 overflowed, bool use_long)
{
	__pfm_reset_pmds(set, overflowed, use_long);
}
EXPORT_SYMBOL_IF_KUNIT(pfm_reset_pmds);
