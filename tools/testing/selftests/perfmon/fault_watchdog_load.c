// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation of the module's pause of the NMI watchdog fails in turn. The watchdog
 * ends up as the administrator wants it.
 */
#include "fault_fixture.h"

#define PAUSE_WATCHDOG	"/sys/module/perfmon/parameters/pause_watchdog"

/* A name, a file and a buffer to read the sysctl, and to write it; a group and a connector */
#define PAUSE_ALLOCATIONS	8

/* A running watchdog keeps perf's hold on the PMU. */
static bool watchdog_runs(void)
{
	int fd = counting(0, BIT(INSNS));
	bool busy;

	must(write_text(PAUSE_WATCHDOG, "0"));
	busy = was_refused(try_load(fd, gettid()), EBUSY, "pause_watchdog is off");
	must(write_text(PAUSE_WATCHDOG, "1"));
	close(fd);
	return busy;
}

/* End the last session, and wait until the module has dealt with the watchdog. */
static void end_pause(int fd)
{
	int log = open_log();

	close(fd);
	for (int tries = 0; !logged(log, "perfmon: .*NMI watchdog"); tries++) {
		check(tries < 3000);
		usleep(10000);
	}
	close(log);
}

TEST_F_TIMEOUT(fault, pausing_the_watchdog, TIMEOUT)
{
	unsigned int refused = 0;
	bool met = true;

	NEEDS_MODULE();
	change_setting(WATCHDOG, "1");
	spare_kmemleak();
	for (unsigned int step = 1; met; step++) {
		int fd = counting(0, BIT(INSNS)), result;

		arm_workers_fault(step);
		result = try_load(fd, gettid());
		met = disarm_workers_fault();
		if (result) {
			EXPECT_TRUE(was_refused(result, ENOMEM, "out of memory"));
			EXPECT_TRUE(met);
			EXPECT_EQ(0, task_sessions());
			EXPECT_TRUE(watchdog_runs());
			refused++;
			close(fd);
			continue;
		}
		count_loop(fd, PERIOD);
		EXPECT_EQ(LOOP_INSNS(PERIOD), count_of(fd, INSNS));

		/* Only a module that watches the sysctl can tell this from its own 0. */
		must(write_text(WATCHDOG, "0"));
		end_pause(fd);
		EXPECT_EQ(0, number_in(WATCHDOG));
		must(write_text(WATCHDOG, "1"));
	}
	EXPECT_EQ(PAUSE_ALLOCATIONS, refused);
}

/* If the sysctl was written meanwhile, it is read before the two writes. */
TEST_F_TIMEOUT(fault, restoring_the_watchdog, TIMEOUT)
{
	unsigned int step = 0;
	bool met = true;

	NEEDS_MODULE();
	change_setting(WATCHDOG, "1");
	spare_kmemleak();
	while (met) {
		int fd = counting(0, BIT(INSNS));

		load_self(fd);
		must(write_text(WATCHDOG, "1"));
		arm_workers_fault(++step);
		end_pause(fd);
		met = disarm_workers_fault();
		EXPECT_TRUE(watchdog_runs());

		must(write_text(WATCHDOG, "0"));
		must(write_text(WATCHDOG, "1"));
	}
	EXPECT_EQ(3, step - 1);
}

TEST_HARNESS_MAIN
