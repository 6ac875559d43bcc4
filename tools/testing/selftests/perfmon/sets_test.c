// SPDX-License-Identifier: GPL-2.0
/* Event sets: creating them, and their turns. */
#include "helpers.h"
#include "harness.h"

#include <cpuid.h>

#define BY_TIME		PFM_SETFL_TIME_SWITCH
#define BY_OVERFLOW	PFM_SETFL_OVFL_SWITCH
#define TALLIES_LEAF	0x4fffff00

static const uint16_t ids[] = { 0, 7, 65535 };

static int try_delete(int fd, uint16_t id)
{
	return pfm_delete_evtsets(fd, &(struct pfarg_setdesc){ .set_id = id }, 1);
}

static int try_info(int fd, uint16_t id)
{
	return pfm_getinfo_evtsets(fd, &(struct pfarg_setinfo){ .set_id = id }, 1);
}

static int start_in(int fd, uint16_t id)
{
	return pfm_start(fd, &(struct pfarg_start){ .start_set = id });
}

/* They are created out of order. */
static int three_sets(int fd, uint32_t flags, uint64_t timeout)
{
	for (int i = ARRAY_SIZE(ids); i--;) {
		must(try_set(fd, ids[i], flags, timeout));
		must(try_program(fd, ids[i], ALL_COUNTERS, USER));
	}
	return fd;
}

static void switch_after(int fd, uint16_t id, uint64_t period, uint64_t overflows, uint32_t flags)
{
	struct pfarg_pmd pmd = period_of(INSNS, period, flags);

	pmd.reg_set = id;
	pmd.reg_ovfl_switch_cnt = overflows;
	write_pmd(fd, pmd);
}

static uint64_t insns_in(int fd, uint16_t id)
{
	return read_pmd(fd, id, INSNS2).reg_value;
}

static uint64_t total(int fd, enum counter counter)
{
	uint64_t sum = 0;

	for (int i = 0; i < ARRAY_SIZE(ids); i++)
		sum += read_pmd(fd, ids[i], counter).reg_value;
	return sum;
}

TEST(set_zero_exists_from_creation)
{
	struct pfarg_setinfo info = {}, expected = {
		.set_avail_pmcs = { pmu()->pmcs },
		.set_avail_pmds = { pmu()->pmds },
		.set_all_pmcs = pmu()->pmcs,
		.set_all_pmds = pmu()->pmds,
	};

	memset(&info.set_flags, 0xff, offsetof(typeof(info), set_reserved3) - 4);
	ASSERT_EQ(0, pfm_getinfo_evtsets(must(try_context(0)), &info, 1));
	EXPECT_EQ(0, memcmp(&expected, &info, sizeof(info)));
}

TEST(creating_again_starts_afresh)
{
	int fd = counting(0, BIT(INSNS));

	load_self(fd);
	count_loop(fd, 100);
	must(pfm_unload_context(fd));
	EXPECT_EQ(1, info_of(fd, 0).set_runs);
	EXPECT_LT(0, info_of(fd, 0).set_act_duration);

	ASSERT_EQ(0, try_set(fd, 0, BY_TIME, 5000 * MS));
	EXPECT_EQ(BY_TIME, info_of(fd, 0).set_flags);
	EXPECT_EQ(5000 * MS, info_of(fd, 0).set_timeout);
	EXPECT_EQ(0, info_of(fd, 0).set_runs);
	EXPECT_EQ(0, info_of(fd, 0).set_act_duration);
	EXPECT_REFUSED(pfm_read_pmds(fd, &(struct pfarg_pmd){ .reg_num = pmd_of(INSNS) }, 1),
		       EINVAL, "not in use");

	/* Its PMC is back at the default, which counts nothing. */
	must(try_program(fd, 0, BIT(INSNS2), USER));
	set_count(fd, INSNS, 0);
	load_self(fd);
	count_loop(fd, 100);
	EXPECT_EQ(0, count_of(fd, INSNS));
	EXPECT_EQ(LOOP_INSNS(100), count_of(fd, INSNS2));
}

TEST(any_set_can_be_deleted)
{
	int fd = three_sets(must(try_context(0)), 0, 0);

	EXPECT_STREQ("3", fdinfo(fd, "sets"));
	ASSERT_EQ(0, try_delete(fd, 0));
	EXPECT_REFUSED(try_delete(fd, 0), EINVAL, "set 0");
	EXPECT_REFUSED(try_info(fd, 0), EINVAL, "set 0");
	EXPECT_REFUSED(try_load(fd, gettid()), EINVAL, "set 0");

	ASSERT_EQ(0, pfm_load_context(fd, &(struct pfarg_load){ gettid(), .load_set = 7 }));
	count_loop(fd, 100);
	must(pfm_unload_context(fd));
	EXPECT_EQ(LOOP_INSNS(100), insns_in(fd, 7));

	ASSERT_EQ(0, try_delete(fd, 7));
	ASSERT_EQ(0, try_delete(fd, 65535));
	EXPECT_STREQ("0", fdinfo(fd, "sets"));
	EXPECT_EQ(PFM_CTX_UNLOADED, status_of(fd).state);
	EXPECT_EQ(0, try_set(fd, 3, 0, 0));
}

TEST(start_names_the_set)
{
	int fd = three_sets(must(try_context(0)), 0, 0);
	struct worker *worker = new_worker();

	start_on(fd, worker->pid);
	worker_run(worker, 100);
	ASSERT_EQ(0, start_in(fd, 65535));
	worker_run(worker, 200);
	must(pfm_stop(fd));
	must(pfm_start(fd, NULL));
	worker_run(worker, 200);

	EXPECT_EQ(65535, status_of(fd).active_set);
	EXPECT_STREQ("65535", fdinfo(fd, "active_set"));
	EXPECT_EQ(WORKER_INSNS(100), insns_in(fd, 0));
	EXPECT_EQ(0, insns_in(fd, 7));
	EXPECT_EQ(2 * WORKER_INSNS(200), insns_in(fd, 65535));
	EXPECT_EQ(1, info_of(fd, 0).set_runs);
	EXPECT_EQ(0, info_of(fd, 7).set_runs);
	EXPECT_EQ(0, info_of(fd, 7).set_act_duration);
	EXPECT_EQ(1, info_of(fd, 65535).set_runs);
	end_worker(worker);
}

/* The next set must not inherit a selector, or a counter, from the last. */
TEST(sets_have_their_own_registers)
{
	int fd = counting(0, ALL_COUNTERS);

	must(try_set(fd, 1, 0, 0));
	must(try_program(fd, 1, BIT(BRANCHES), USER));
	write_pmd(fd, (struct pfarg_pmd){ .reg_num = pmd_of(INSNS2), .reg_set = 1 });
	load_self(fd);
	count_loop(fd, 100);
	must(start_in(fd, 1));
	must(pfm_stop(fd));
	EXPECT_LT(0, read_pmd(fd, 1, BRANCHES).reg_value);
	EXPECT_EQ(0, insns_in(fd, 1));
	EXPECT_EQ(LOOP_INSNS(100), insns_in(fd, 0));
}

TEST(no_event_falls_between_timed_sets)
{
	int fd = three_sets(must(try_context(0)), BY_TIME, PFM_MIN_TIMEOUT * 5);
	struct worker *worker = new_worker();
	uint64_t loops, first_runs;

	start_on(fd, worker->pid);
	worker_spin(worker);
	while (info_of(fd, 65535).set_runs < 20 || !insns_in(fd, 7) || !insns_in(fd, 65535))
		worker_bounce(worker, 2);
	loops = worker_finish(worker);
	must(pfm_stop(fd));

	EXPECT_EQ(WORKER_INSNS(loops), total(fd, INSNS));
	EXPECT_EQ(WORKER_INSNS(loops), total(fd, INSNS2));
	EXPECT_EQ(WORKER_BRANCHES(loops), total(fd, BRANCHES));
	first_runs = info_of(fd, 0).set_runs;
	for (int i = 0; i < ARRAY_SIZE(ids); i++) {
		struct pfarg_setinfo info = info_of(fd, ids[i]);

		EXPECT_EQ(first_runs - (ids[i] > status_of(fd).active_set), info.set_runs);
		EXPECT_LE((info.set_runs - 1) * PFM_MIN_TIMEOUT * 5, info.set_act_duration);
	}
	end_worker(worker);
}

TEST(command_adds_up_across_sets)
{
	for (int by_time = 0; by_time <= 1; by_time++) {
		int fd = three_sets(must(try_context(PFM_FL_START_ON_EXEC)),
				    by_time ? BY_TIME : BY_OVERFLOW, by_time * PFM_MIN_TIMEOUT);

		for (int i = 0; !by_time && i < ARRAY_SIZE(ids); i++)
			switch_after(fd, ids[i], 1000, 1, 0);
		ASSERT_EQ(0, wait_for(run_counted(fd, "./exact_prog")));
		EXPECT_EQ(EXACT_PROG_INSNS, total(fd, INSNS2));
		close(fd);
	}
}

TEST(time_stopped_or_off_the_cpu_does_not_count)
{
	int fd = three_sets(must(try_context(0)), BY_TIME, 20000 * MS);
	struct worker *worker = new_worker();
	struct pfarg_setinfo before;

	start_on(fd, worker->pid);
	worker_run(worker, 1000);
	must(pfm_stop(fd));
	before = info_of(fd, 0);
	EXPECT_EQ(20000 * MS, before.set_timeout + before.set_act_duration);

	worker_run(worker, 1000);
	usleep(5000);
	must(pfm_stop(fd));
	EXPECT_EQ(before.set_timeout, info_of(fd, 0).set_timeout);

	wait_until_off_cpu(worker->pid);
	must(pfm_start(fd, NULL));
	usleep(5000);
	EXPECT_EQ(before.set_timeout, info_of(fd, 0).set_timeout);
	EXPECT_EQ(before.set_act_duration, info_of(fd, 0).set_act_duration);
	end_worker(worker);
}

TEST(short_measurements_reach_every_set)
{
	int fd = three_sets(must(try_context(0)), BY_TIME, 5 * MS);
	uint64_t brackets = 0;

	load_self(fd);
	while (info_of(fd, 0).set_runs < 3) {
		count_loop(fd, 1000);
		brackets++;
	}
	EXPECT_EQ(brackets * LOOP_INSNS(1000), total(fd, INSNS));
	EXPECT_LE(2 * 5 * MS, info_of(fd, 65535).set_act_duration);
}

TEST(sets_rotate_on_an_idle_cpu)
{
	int fd = three_sets(must(try_context(PFM_FL_SYSTEM_WIDE)), BY_TIME, MS);

	/* Five looks wake the CPU five times, which cannot explain sixty switches. */
	move_to(0, 0);
	start_on(fd, nr_cpus() - 1);
	for (int pause = 100; pause <= 1600; pause *= 2) {
		usleep(pause * 1000);
		if (info_of(fd, 65535).set_runs >= 20)
			break;
	}
	EXPECT_LE(20, info_of(fd, 65535).set_runs);
}

/* Historical programs ask for the resolution of the clock. */
TEST(short_time_slice_is_raised)
{
	int fd = three_sets(must(try_context(0)), BY_TIME, 1);

	EXPECT_EQ(PFM_MIN_TIMEOUT, info_of(fd, 7).set_timeout);
	start_on(fd, gettid());
	while (info_of(fd, 65535).set_runs < 3)
		;
	must(pfm_stop(fd));
	EXPECT_LE(3 * PFM_MIN_TIMEOUT, info_of(fd, 7).set_act_duration);
}

TEST(set_without_a_flag_stays_active)
{
	int fd = three_sets(must(try_context(0)), BY_TIME, PFM_MIN_TIMEOUT);

	must(try_set(fd, 7, 0, 0));
	start_on(fd, gettid());
	while (info_of(fd, 7).set_act_duration < 10 * MS)
		;
	EXPECT_EQ(1, info_of(fd, 0).set_runs);
	EXPECT_EQ(1, info_of(fd, 7).set_runs);
	EXPECT_EQ(0, info_of(fd, 65535).set_runs);
}

TEST(switch_by_overflow_with_samples)
{
	int fd = three_sets(must(try_buffer(0, PFM_DFL_SMPL_NAME, PAGE_BYTES)), BY_OVERFLOW, 0);
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, PAGE_BYTES);
	static const int turns[] = { 0, 1, 1, 2, 2, 2 };

	for (int i = 0; i < ARRAY_SIZE(ids); i++)
		switch_after(fd, ids[i], 1000, i + 1, 0);
	load_self(fd);
	count_loop(fd, 16250);

	EXPECT_EQ(LOOP_INSNS(16250), total(fd, INSNS2));
	ASSERT_EQ(32, hdr->hdr_count);
	for (int i = 0; i < 32; i++)
		EXPECT_EQ(ids[turns[i % 6]], entry_at(hdr, i, 0)->set);
	EXPECT_EQ(7, status_of(fd).active_set);
	EXPECT_EQ(6, info_of(fd, 0).set_runs);
	EXPECT_EQ(6, info_of(fd, 7).set_runs);
	EXPECT_EQ(5, info_of(fd, 65535).set_runs);
	EXPECT_EQ(1, read_pmd(fd, 7, INSNS).reg_ovfl_switch_cnt);
	EXPECT_EQ(15, insns_in(fd, 65535) / 1000);
}

TEST(lone_set_switches_into_itself)
{
	int fd = must(try_context(0));

	must(try_set(fd, 0, BY_OVERFLOW, 0));
	must(try_program(fd, 0, ALL_COUNTERS, USER));
	load_self(fd);
	EXPECT_REFUSED(pfm_start(fd, NULL), EINVAL, "reg_ovfl_switch_cnt");
	switch_after(fd, 0, 100, 2, 0);
	count_loop(fd, 1000);
	EXPECT_EQ(1 + 10, info_of(fd, 0).set_runs);
	EXPECT_EQ(LOOP_INSNS(1000), count_of(fd, INSNS2));
}

TEST(overflow_that_masks_switches_at_restart)
{
	int fd = three_sets(must(try_context(0)), BY_OVERFLOW, 0);

	for (int i = 0; i < ARRAY_SIZE(ids); i++)
		switch_after(fd, ids[i], 1000, 1, PFM_REGFL_OVFL_NOTIFY);
	load_self(fd);
	for (int i = 0; i < 5; i++) {
		count_loop(fd, 1000);
		EXPECT_EQ(ids[i % 3], next_message(fd).msg_active_set);
		EXPECT_EQ(ids[i % 3], status_of(fd).active_set);
		must(pfm_restart(fd));
		EXPECT_EQ(ids[(i + 1) % 3], status_of(fd).active_set);
	}
}

TEST(timer_pauses_while_masked)
{
	int fd = three_sets(must(try_context(0)), BY_TIME, 20000 * MS);
	struct pfarg_setinfo before;

	switch_after(fd, 0, 10, 0, PFM_REGFL_OVFL_NOTIFY);
	start_on(fd, gettid());
	next_message(fd);
	before = info_of(fd, 0);
	make_calls(100);
	EXPECT_EQ(before.set_timeout, info_of(fd, 0).set_timeout);
	EXPECT_EQ(before.set_act_duration, info_of(fd, 0).set_act_duration);
}

static int create_many(int fd, int count)
{
	static struct pfarg_setdesc sets[PFM_MAX_SETS];

	for (int i = 0; i < count; i++)
		sets[i] = (struct pfarg_setdesc){ .set_id = (count - 1 - i) * 61 };
	return pfm_create_evtsets(fd, sets, count);
}

TEST(caps)
{
	int fd = must(try_context(0)), followed = must(try_context(PFM_FL_FOLLOW_FORK));

	ASSERT_EQ(0, create_many(fd, PFM_MAX_SETS));
	EXPECT_REFUSED(try_set(fd, 1, 0, 0), ENOSPC, "1024");
	EXPECT_EQ(0, try_set(fd, 61, 0, 0));

	ASSERT_EQ(0, create_many(followed, PFM_MAX_FOLLOWED_SETS));
	EXPECT_REFUSED(try_set(followed, 1, 0, 0), ENOSPC, "32");
}

static uint64_t insns_so_far(void)
{
	uint32_t low, high, unused;

	__cpuid_count(TALLIES_LEAF, 0, low, unused, unused, high);
	return (uint64_t)high << 32 | low;
}

/* Instructions for the whole life of so many sets; the least of a few leaves out the ticks. */
static uint64_t cost_of_sets(int count)
{
	uint64_t least = -1;

	for (int tries = 0; tries < 3; tries++) {
		uint64_t start = insns_so_far(), cost;
		int fd = must(try_context(0));

		must(create_many(fd, count));
		for (int i = 0; i < count; i++)
			must(try_program(fd, i * 61, BIT(INSNS), USER));
		load_self(fd);
		for (int i = 0; i < count; i++) {
			must(start_in(fd, i * 61));
			info_of(fd, i * 61);
		}
		must(pfm_unload_context(fd));
		for (int i = 0; i < count; i++)
			must(try_delete(fd, i * 61));
		close(fd);
		cost = insns_so_far() - start;
		least = cost < least ? cost : least;
	}
	return least;
}

TEST(work_grows_linearly_to_the_cap)
{
	move_to(0, 0);
	if (insns_so_far() == insns_so_far())
		SKIP(return, "needs the emulator's tallies");
	EXPECT_GT(cost_of_sets(PFM_MAX_SETS / 16) * 16 * 3 / 2, cost_of_sets(PFM_MAX_SETS));
}

static long free_kib(void)
{
	must(write_text("/proc/sys/vm/stat_refresh", "1"));
	return atol(strstr(read_text("/proc/meminfo"), "MemFree:") + strlen("MemFree:"));
}

/* A set is charged as a page; twice that leaves room for a debug kernel's red zones. */
TEST(memory_grows_linearly_to_the_cap)
{
	long before = free_kib();

	for (int i = 0; i < 4; i++)
		ASSERT_EQ(0, create_many(must(try_context(0)), PFM_MAX_SETS));
	EXPECT_GT(4 * PFM_MAX_SETS * 2 * PAGE_BYTES / 1024, before - free_kib());
}

TEST_HARNESS_MAIN
