// SPDX-License-Identifier: GPL-2.0
/* A processor on which no counter may be set within 32 events of its overflow. */
#include "helpers.h"
#include "harness.h"

#define LEAST		32
#define PREC_DIST	0x4101c0

FIXTURE(haswell) {};

FIXTURE_SETUP(haswell)
{
	if (!strstr(read_text("/proc/cpuinfo"), "family\t: 6\nmodel\t\t: 60\n"))
		SKIP(return, "needs scripts/vm --pmu=icelake --cpuid=model=60");
}

FIXTURE_TEARDOWN(haswell) {}

TEST_F(haswell, short_period_is_refused)
{
	struct pfarg_pmd pmd = period_of(BRANCHES, LEAST - 1, 0);
	int fd = counting(0, ALL_COUNTERS);

	write_pmd(fd, pmd);
	load_self(fd);
	EXPECT_REFUSED(pfm_start(fd, NULL), EINVAL, "pmd1: a period of 31 is inexact");

	write_pmd(fd, period_of(BRANCHES, LEAST, 0));
	ASSERT_EQ(0, pfm_start(fd, NULL));
	EXPECT_REFUSED(pfm_write_pmds(fd, &pmd, 1), EINVAL, "needs at least 32");
	EXPECT_REFUSED(try_pmc(fd, 1, PREC_DIST), EINVAL, "needs at least 128");
}

TEST_F(haswell, short_pebs_period_is_refused)
{
	struct pfm_pebs_smpl_arg arg = { PAGE_BYTES, { 1ULL - LEAST } };

	EXPECT_REFUSED(pfm_create_context(&(struct pfarg_ctx){}, "pebs", &arg, sizeof(arg)),
		       EINVAL, "at least 32 events");
}

/* Each stop leaves another distance to go. */
TEST_F(haswell, counter_keeps_its_distance_and_its_count)
{
	struct pfarg_pmd pmd = period_of(INSNS, 100, 0);
	const struct pfm_dfl_smpl_hdr *hdr;
	uint64_t events = 0, seen;
	int fd;

	pmd.reg_smpl_pmds[0] = BIT(pmd_of(INSNS2));
	fd = sampling(0, 4 * PAGE_BYTES, pmd);
	hdr = map_buffer(fd, 4 * PAGE_BYTES);
	for (int round = 0; round < 100; round++) {
		uint64_t to_go = 100 - events % 100;
		uint32_t low, high;

		load_self(fd);
		must(pfm_self_bind(fd));
		asm volatile("rdpmc" : "=a" (low), "=d" (high) : "c" (pmd_of(INSNS)));
		ASSERT_EQ(to_go < LEAST ? LEAST : to_go, -low);
		must(pfm_self_read(pmd_of(INSNS), &seen));
		ASSERT_EQ(-to_go, seen);

		count_loop(fd, 10);
		events += LOOP_INSNS(10);
		ASSERT_EQ(events, count_of(fd, INSNS2));
		ASSERT_EQ(events % 100 - 100, count_of(fd, INSNS));
		ASSERT_EQ(events / 100, hdr->hdr_count);
		must(pfm_unload_context(fd));
	}
}

TEST_F(haswell, pebs_counter_keeps_its_distance)
{
	int fd = pebs_sampling(0, PAGE_BYTES, LOOP_INSNS(100) + 5);

	load_self(fd);
	count_loop(fd, 100);
	EXPECT_EQ(-5ULL, count_of(fd, INSNS));
	count_loop(fd, 1);
	EXPECT_EQ(LOOP_INSNS(1) - LEAST, count_of(fd, INSNS));
}

/* Each round ends before the counter has come back to where it stood. */
TEST_F(haswell, records_that_are_put_off_for_good_are_lost)
{
	const int period = 2 * LEAST, rounds = 640;
	int fd = pebs_sampling(0, PAGE_BYTES, period);

	load_self(fd);
	for (int round = 0; round < rounds; round++)
		count_loop(fd, 1);
	/* A record takes one more event than the period, for arming. */
	EXPECT_EQ((rounds * LOOP_INSNS(1) - LEAST) / (period + 1), status_of(fd).gaps.lost_samples);
}

TEST_HARNESS_MAIN
