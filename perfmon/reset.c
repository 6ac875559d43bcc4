// SPDX-License-Identifier: GPL-2.0
/*
 * Random periods, and resets that are in no hurry.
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
