// SPDX-License-Identifier: GPL-2.0
/*
 * libperfmon's own refusals, and counting by event name.
 */
#include "helpers.h"

#include <perfmon/events.h>

#include "harness.h"

TEST(reason_is_the_latest_of_library_and_kernel)
{
	struct pfarg_ctx ctx = {};
	char argument[PFM_MAX_SMPL_ARG + 1] = {};

	ASSERT_EQ(-1, pfm_create_context(&ctx, "default", argument, sizeof(argument)));
	EXPECT_STREQ("a sampling format's argument has at most 256 bytes", pfm_reason());
	EXPECT_EQ(EINVAL, errno);

	ASSERT_EQ(-1, pfm_write_pmcs(pfm_create_context(&ctx, NULL, NULL, 0),
				     &(struct pfarg_pmc){ .reg_num = 300 }, 1));
	errno = EDOM;
	EXPECT_STREQ("element 0: pmc300: no such register", pfm_reason());
	EXPECT_EQ(EDOM, errno);

	ASSERT_EQ(-1, pfm_create_context(NULL, NULL, NULL, 0));
	EXPECT_STREQ("the context argument is NULL", pfm_reason());
	EXPECT_EQ(EFAULT, errno);
}

/* Event names need libpfm4, which distributions build for 64 bits only. */
#ifdef __x86_64__

static __attribute__((noipa)) int count_region(struct pfm_counters *counters, unsigned long loops,
					       uint64_t *values)
{
	int error = pfm_counters_start(counters);

	asm volatile("1: dec %0; jnz 1b" : "+r" (loops));
	return error | pfm_counters_stop(counters) | pfm_counters_read(counters, values);
}

TEST(regions_add_up_exactly)
{
	struct pfm_counters *counters = pfm_counters_open(" Branches,instructions ");
	uint64_t first[2], both[2];

	ASSERT_NE(NULL, counters);
	ASSERT_EQ(0, count_region(counters, 1000, first));
	ASSERT_EQ(0, count_region(counters, 6000, both));
	EXPECT_EQ(2 * first[0] + 5000, both[0]);
	EXPECT_EQ(2 * first[1] + 10000, both[1]);
	/* The library's own part of a region */
	EXPECT_GE(30, first[1] - 2000);
	pfm_counters_close(counters);
}

#define THREE_EVENTS	"branches,branches,branches"

TEST(a_failed_open_says_why_and_leaks_nothing)
{
	int next_fd = dup(0);

	close(next_fd);
	EXPECT_EQ(NULL, pfm_counters_open("instructions,qqqqqq"));
	EXPECT_EQ(ENOENT, errno);
	EXPECT_STREQ("unknown event 'QQQQQQ'", pfm_reason());

	EXPECT_EQ(NULL, pfm_counters_open(THREE_EVENTS "," THREE_EVENTS "," THREE_EVENTS));
	EXPECT_EQ(ENOSPC, errno);
	EXPECT_EQ(next_fd, dup(0));
}

TEST(an_extra_register_is_refused_by_name)
{
	if (strcmp(pmu()->model, "Intel architectural"))
		SKIP(return, "needs an Ice Lake");
	EXPECT_EQ(NULL, pfm_counters_open("cycles,frontend_retired:latency_ge_1"));
	EXPECT_EQ(EOPNOTSUPP, errno);
	EXPECT_STREQ("FRONTEND_RETIRED:LATENCY_GE_1 needs an extra register, which perfmon lacks",
		     pfm_reason());
}

FIXTURE(watchdog) {};

FIXTURE_SETUP(watchdog)
{
	change_setting(WATCHDOG, "1");
}

FIXTURE_TEARDOWN_PARENT(watchdog)
{
	restore_settings();
}

/* On the emulated PMUs, a branch takes three cycles and anything else one. */
TEST_F(watchdog, leaves_a_counter_for_cycles)
{
	struct pfm_counters *counters = pfm_counters_open("cycles");
	uint64_t first, both;

	ASSERT_NE(NULL, counters);
	ASSERT_EQ(0, count_region(counters, 1000, &first));
	ASSERT_EQ(0, count_region(counters, 6000, &both));
	EXPECT_EQ(2 * first + 4 * 5000, both);
	pfm_counters_close(counters);
}

static uint64_t count_both(struct pfm_counters *outer, struct pfm_counters *inner,
			   unsigned int calls, uint64_t *difference)
{
	uint64_t values[2];

	must(pfm_counters_start(outer));
	must(pfm_counters_start(inner));
	make_calls(calls);
	must(pfm_counters_stop(inner));
	must(pfm_counters_stop(outer));
	must(pfm_counters_read(outer, &values[0]));
	must(pfm_counters_read(inner, &values[1]));
	*difference = values[0] - values[1];
	return values[1];
}

TEST(two_libraries_in_one_thread_both_count)
{
	struct pfm_counters *outer = pfm_counters_open("instructions");
	struct pfm_counters *inner = pfm_counters_open("instructions");
	uint64_t counts[3], more[3];

	ASSERT_NE(NULL, outer);
	ASSERT_NE(NULL, inner);
	for (int i = 0; i < 3; i++)
		counts[i] = count_both(outer, inner, 100, &more[i]);
	EXPECT_LT(100, counts[2] - counts[1]);
	EXPECT_LT(0, more[2] - more[1]);
	EXPECT_GT(100, more[2] - more[1]);
}

static bool is_refused(int result)
{
	return result == -1 && errno == EINVAL &&
	       !strcmp(pfm_reason(), "these counters count another thread, which opened them");
}

/* Having counters of one's own gives no right to those of others. */
static void *try_as_stranger(void *counters)
{
	uint64_t value;

	for (int round = 0; round < 2; round++) {
		check(is_refused(pfm_counters_start(counters)));
		check(is_refused(pfm_counters_stop(counters)));
		check(is_refused(pfm_counters_read(counters, &value)));
		check(round || pfm_counters_open("instructions"));
	}
	return NULL;
}

TEST(counters_serve_only_their_opener)
{
	struct pfm_counters *counters = pfm_counters_open("branches");
	uint64_t value;
	pid_t child;

	ASSERT_NE(NULL, counters);
	in_thread(try_as_stranger, counters);
	child = fork_child();
	if (!child) {
		try_as_stranger(counters);
		pfm_counters_close(counters);
		_exit(0);
	}
	EXPECT_EQ(0, wait_for(child));
	EXPECT_EQ(0, pfm_counters_read(counters, &value));
	EXPECT_EQ(0, value);
}

#endif

TEST_HARNESS_MAIN
