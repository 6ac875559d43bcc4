// SPDX-License-Identifier: GPL-2.0
/* System-wide sessions outlive a suspend to RAM, and own up to the outage. */
#include "helpers.h"
#include "harness.h"

#define N	100000

FIXTURE(suspend) {};

FIXTURE_SETUP(suspend)
{
	if (!can_suspend())
		SKIP(return, "needs a fresh guest of scripts/vm --coverage");
	change_setting(WATCHDOG, "1");
}

FIXTURE_TEARDOWN_PARENT(suspend)
{
	restore_settings();
}

TEST_F_TIMEOUT(suspend, cpus_resume_beside_the_watchdog, 300)
{
	int fds[2], cpus = nr_cpus() > 1 ? 2 : 1;

	for (int cpu = 0; cpu < cpus; cpu++) {
		/* The timer of a time slice is armed again on waking, which needs the clock. */
		fds[cpu] = must(try_context(PFM_FL_SYSTEM_WIDE));
		must(try_set(fds[cpu], 0, PFM_SETFL_TIME_SWITCH, 1000 * MS));
		must(try_program(fds[cpu], 0, BIT(BRANCHES) | BIT(INSNS2), USER));
		start_on(fds[cpu], cpu);
	}

	suspend();

	hog_cpu(0);
	for (int cpu = 0; cpu < cpus; cpu++) {
		uint64_t before = count_of(fds[cpu], INSNS2);

		EXPECT_EQ(1, status_of(fds[cpu]).outages);

		/* It is still started, so it counts more than the first loop. */
		move_to(0, cpu);
		count_loop(fds[cpu], N);
		EXPECT_LT(before + LOOP_INSNS(N), count_of(fds[cpu], INSNS2));

		before = count_of(fds[cpu], INSNS2);
		count_loop(fds[cpu], N);
		EXPECT_EQ(before + LOOP_INSNS(N), count_of(fds[cpu], INSNS2));
	}
}

TEST_HARNESS_MAIN
