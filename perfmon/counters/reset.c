// SPDX-License-Identifier: GPL-2.0
/*
 * Periods: reloading PMDs after an overflow, at random too, and telling when a
 * period is too short.
 */
#include <kunit/visibility.h>
#include <linux/export.h>

#include "reset.h"

#define PFM_RANDOM_MODULUS	0x7fffffffU

/* Park and Miller's generator, which perfmon 2.0 programs can rely on */
static u32 pfm_draw(struct pfm_count *count)
{
	u32 drawn = count->seed;
	u64 product = mul_u32_u32(drawn, 16807);
	u32 next = (product & PFM_RANDOM_MODULUS) + (product >> 31);

	if (next >= PFM_RANDOM_MODULUS)
		next -= PFM_RANDOM_MODULUS;

	/* A multiple of the modulus would give zeros for ever. */
	count->seed = next ?: 1;
	return drawn;
}

u64 pfm_random_events(const struct pfm_pmd *pmd, struct pfm_count *count)
{
	u64 random = pfm_draw(count);

	if (upper_32_bits(pmd->random_mask))
		random |= (u64)pfm_draw(count) << 32;
	return random & pmd->random_mask;
}

void pfm_reset_companions(const struct pfm_set *set, struct pfm_tally *tally, u64 pmds,
			  bool use_long)
{
	unsigned int num;

	pfm_for_each_reg(num, pmds) {
		struct pfm_count *count = &tally->counts[num];

		pfm_move_count(count, pfm_next_reset(&set->regs.pmds[num], count, use_long));
	}
}

/**
 * pfm_reset_pmds - reload PMDs that overflowed, and their companions
 * @set: their set.
 * @tally: their counts, which are not running.
 * @overflowed: the PMDs. The value of each is its overshoot, which the new period
 *	keeps. If that uses up the period, the PMD is pending again.
 * @use_long: take the long reset values.
 */
void pfm_reset_pmds(const struct pfm_set *set, struct pfm_tally *tally, u64 overflowed,
		    bool use_long)
{
	__pfm_reset_pmds(set, tally, overflowed, use_long);
}
EXPORT_SYMBOL_IF_KUNIT(pfm_reset_pmds);

/*
 * The overshoot is what entering the interrupt adds to the counter, and leaving
 * it adds about as much. If a period is not well above their sum, the CPU does
 * little else. Measured in events, this holds however slow the machine is.
 */
bool pfm_period_too_short(const struct pfm_set *set, const struct pfm_tally *tally,
			  unsigned int overflowed)
{
	u64 period = -tally->counts[overflowed].last_reset;
	unsigned int num, alike = 0;

	/* Counters with like periods can take turns to interrupt. A period of 0 is 2^64. */
	pfm_for_each_reg(num, set->regs.used_pmds & set->throttled_pmds)
		alike += (-tally->counts[num].last_reset - 1) / 16 < period;

	return pfm_too_short_for(&tally->counts[overflowed], alike);
}
EXPORT_SYMBOL_IF_KUNIT(pfm_period_too_short);
