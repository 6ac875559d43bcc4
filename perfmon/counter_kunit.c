// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of the counter arithmetic: widening to 64 bits, resets, random periods.
 */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "reset.h"

#define LOW_BITS	GENMASK_ULL(30, 0)

static struct pfm_set *new_set(struct kunit *test)
{
	struct pfm_set *set = kunit_kzalloc(test, struct_size(set, pmds, 2), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, set);
	return set;
}

/* What the hardware does between a restore and a save */
static void count(struct pfm_set *set, unsigned int num, u32 events)
{
	s64 offset = pfm_counter_offset(set->pmds[num].value, LOW_BITS);

	pfm_fold_counter(set, num, offset + events, LOW_BITS);
}

static void set_period(struct pfm_pmd *pmd, u64 period)
{
	pmd->value = -period;
	pmd->bias = -period;
	pmd->short_reset = -period;
}

static void hardware_wrap_is_no_overflow(struct kunit *test)
{
	struct pfm_set *set = new_set(test);

	set->pmds[0].value = BIT_ULL(40) - 3;
	count(set, 0, 2);
	KUNIT_EXPECT_EQ(test, set->wrapped, 0);
	count(set, 0, 5);
	KUNIT_EXPECT_EQ(test, set->wrapped, 1);
	KUNIT_EXPECT_EQ(test, set->pending, 0);
	KUNIT_EXPECT_EQ(test, set->pmds[0].value, BIT_ULL(40) + 4);
}

static void quiet_counter_does_not_overflow(struct kunit *test)
{
	struct pfm_set *set = new_set(test);

	set->quiet_pmds = BIT(0);
	set_period(&set->pmds[0], 10);
	set_period(&set->pmds[1], 10);
	count(set, 0, 10);
	count(set, 1, 10);
	KUNIT_EXPECT_EQ(test, set->pending, BIT(1));
}

static void reset_carries_overshoot_but_not_for_companions(struct kunit *test)
{
	struct pfm_set *set = new_set(test);

	set_period(&set->pmds[0], 100);
	set->pmds[0].long_reset = -1000;
	set->pmds[0].reset_pmds = BIT(1);
	set->pmds[1].long_reset = 42;
	count(set, 0, 107);
	count(set, 1, 55);

	set->pending = 0;
	pfm_reset_pmds(set, BIT(0), true);
	KUNIT_EXPECT_EQ(test, set->pmds[0].value, -993ULL);
	KUNIT_EXPECT_EQ(test, set->pmds[0].last_reset, -1000ULL);
	KUNIT_EXPECT_EQ(test, set->pmds[1].value, 42);
	KUNIT_EXPECT_EQ(test, set->pmds[1].value - set->pmds[1].bias, 55);
	KUNIT_EXPECT_EQ(test, set->pending, 0);
}

/* Park and Miller give the 10,000th number from seed 1 as the check. */
static void random_periods_follow_park_and_miller(struct kunit *test)
{
	struct pfm_set *set = new_set(test);
	struct pfm_pmd *pmd = &set->pmds[0];

	pmd->random = true;
	pmd->random_mask = 0xff;
	pmd->seed = 1;
	for (int i = 0; i < 10000; i++) {
		u64 expected = -1000ULL - (pmd->seed & 0xff);

		set_period(pmd, 1000);
		pmd->value = 0;
		pfm_reset_pmds(set, BIT(0), false);
		KUNIT_ASSERT_EQ(test, pmd->value, expected);
	}
	KUNIT_EXPECT_EQ(test, pmd->seed, 1043618065);
}

/* However events arrive, each period gives one overflow and the total is exact. */
static void no_overflow_or_event_is_lost(struct kunit *test)
{
	struct rnd_state rng;

	prandom_seed_state(&rng, 2007);
	for (int trial = 0; trial < 200; trial++) {
		u64 period = 1 + (((u64)prandom_u32_state(&rng) << 4) >> trial % 36);
		u32 longest = min_t(u64, 8 * period, LOW_BITS);
		struct pfm_set *set = new_set(test);
		u64 events = 0, overflows = 0;

		set_period(&set->pmds[0], period);
		for (int step = 0; step < 100; step++) {
			u32 burst = prandom_u32_state(&rng) % longest;

			count(set, 0, burst);
			events += burst;
			for (; set->pending; overflows++) {
				set->pending = 0;
				pfm_reset_pmds(set, BIT(0), false);
			}
		}
		KUNIT_ASSERT_EQ(test, overflows, div64_u64(events, period));
		KUNIT_ASSERT_EQ(test, set->pmds[0].value - set->pmds[0].bias, events);
	}
}

static void like_periods_share_the_budget(struct kunit *test)
{
	struct pfm_set *set = new_set(test);

	set->used_pmds = 0x3;
	set->paced_pmds = 0x3;
	set->pmds[0].value = 100;
	set->pmds[0].last_reset = -416;
	KUNIT_EXPECT_TRUE(test, pfm_is_hasty(set, 0));
	set->pmds[0].last_reset = -417;
	KUNIT_EXPECT_FALSE(test, pfm_is_hasty(set, 0));

	set->pmds[0].last_reset = -816;
	set->pmds[1].last_reset = -16 * 816;
	KUNIT_EXPECT_TRUE(test, pfm_is_hasty(set, 0));
	set->pmds[1].last_reset--;
	KUNIT_EXPECT_FALSE(test, pfm_is_hasty(set, 0));

	set->pmds[1].last_reset = -1;
	set->paced_pmds = 0x1;
	KUNIT_EXPECT_FALSE(test, pfm_is_hasty(set, 0));
}

static struct kunit_case pfm_counter_cases[] = {
	KUNIT_CASE(hardware_wrap_is_no_overflow),
	KUNIT_CASE(quiet_counter_does_not_overflow),
	KUNIT_CASE(reset_carries_overshoot_but_not_for_companions),
	KUNIT_CASE(random_periods_follow_park_and_miller),
	KUNIT_CASE(no_overflow_or_event_is_lost),
	KUNIT_CASE(like_periods_share_the_budget),
	{}
};

static struct kunit_suite pfm_counter_suite = {
	.name		= "perfmon_counter",
	.test_cases	= pfm_counter_cases,
};
kunit_test_suite(pfm_counter_suite);

MODULE_IMPORT_NS(EXPORTED_FOR_KUNIT_TESTING);
MODULE_DESCRIPTION("KUnit tests for perfmon's counter arithmetic");
MODULE_LICENSE("GPL");
