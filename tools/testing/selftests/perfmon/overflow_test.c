// SPDX-License-Identifier: GPL-2.0
/*
 * Periods, resets, masking and blocking. INSNS2 runs free beside the counter
 * that overflows, so every expectation also holds with skid.
 */
#include "helpers.h"
#include "harness.h"

#define NOTIFY	PFM_REGFL_OVFL_NOTIFY

static int on_self(struct pfarg_pmd pmd)
{
	int fd = counting(0, ALL_COUNTERS);

	write_pmd(fd, pmd);
	load_self(fd);
	return fd;
}

TEST(short_reset_without_notification)
{
	struct pfarg_pmd pmd = period_of(INSNS, 1000, 0);
	int fd;

	pmd.reg_short_reset = -300;
	fd = on_self(pmd);
	count_loop(fd, 5000);

	pmd = read_pmd(fd, 0, INSNS);
	EXPECT_EQ((LOOP_INSNS(5000) - 1000) % 300 - 300, pmd.reg_value);
	EXPECT_EQ(-300ULL, pmd.reg_last_reset_val);
	EXPECT_EQ(LOOP_INSNS(5000), count_of(fd, INSNS2));
	EXPECT_EQ(PFM_CTX_LOADED, status_of(fd).state);
	EXPECT_FALSE(readable_within(fd, 0));
}

TEST(notification_masks_until_restart)
{
	struct pfarg_pmd pmd = period_of(INSNS, 1000, NOTIFY);
	uint64_t masked_at;
	int fd;

	pmd.reg_long_reset = -50000;
	fd = on_self(pmd);
	count_loop(fd, 5000);

	masked_at = count_of(fd, INSNS2);
	EXPECT_EQ(masked_at - 1000, count_of(fd, INSNS));
	EXPECT_GT(1000, masked_at - 1000);
	EXPECT_EQ(PFM_CTX_MASKED, status_of(fd).state);
	EXPECT_EQ(PFM_MASK_NOTIFIED, status_of(fd).masked);
	EXPECT_STREQ("overflow, waiting for restart", fdinfo(fd, "masked"));
	EXPECT_EQ(BIT(pmd_of(INSNS)), info_of(fd, 0).set_ovfl_pmds[0]);
	EXPECT_LT(0, status_of(fd).gaps.masked_ns);

	count_loop(fd, 5000);
	EXPECT_EQ(masked_at, count_of(fd, INSNS2));

	ASSERT_EQ(0, pfm_restart(fd));
	EXPECT_EQ(PFM_CTX_LOADED, status_of(fd).state);
	EXPECT_EQ(-50000ULL, read_pmd(fd, 0, INSNS).reg_last_reset_val);
	count_loop(fd, 5000);
	EXPECT_EQ(masked_at + LOOP_INSNS(5000), count_of(fd, INSNS2));
	EXPECT_EQ(masked_at - 1000 + LOOP_INSNS(5000) - 50000, count_of(fd, INSNS));
}

/* The overflow comes in the middle of a branch's three cycles, so one period is over at once. */
TEST(load_keeps_the_message_that_it_causes)
{
	struct pfarg_pmd pmd = period_of(CYCLES, 2, NOTIFY);
	int fd;

	pmd.reg_long_reset = -1;
	fd = on_self(pmd);
	count_loop(fd, 1000);
	must(pfm_unload_context(fd));

	load_self(fd);
	EXPECT_EQ(PFM_CTX_MASKED, status_of(fd).state);
	ASSERT_TRUE(readable_within(fd, 1000));
	EXPECT_EQ(BIT(pmd_of(CYCLES)), next_message(fd).msg_ovfl_pmds[0]);
	EXPECT_FALSE(readable_within(fd, 0));
}

TEST(refused_load_keeps_the_old_message)
{
	int fd = on_self(period_of(INSNS, 100, NOTIFY));

	count_loop(fd, 1000);
	must(pfm_unload_context(fd));
	for (int i = 0; i < PFM_MAX_CONTEXTS; i++)
		load_self(must(try_context(0)));
	EXPECT_REFUSED(try_load(fd, gettid()), ENOSPC, "already has");
	EXPECT_TRUE(readable_within(fd, 0));
}

TEST(masked_time_stands_still_while_stopped)
{
	int fd = on_self(period_of(INSNS, 100, NOTIFY));
	uint64_t masked_ns;

	count_loop(fd, 5000);
	masked_ns = status_of(fd).gaps.masked_ns;
	usleep(1000);
	EXPECT_EQ(masked_ns, status_of(fd).gaps.masked_ns);
	count_loop(fd, 5000);
	EXPECT_LT(masked_ns, status_of(fd).gaps.masked_ns);
}

/* A hardware wrap on the way is no overflow, and the last instruction is one. */
TEST(periods_of_any_size)
{
	static const uint64_t periods[] = {
		204, BIT(31) - 1, BIT(31), BIT(31) + 1, BIT(31) + 100, BIT(32), BIT(32) + 100,
		BIT(40) + 100, BIT(48) + 100, BIT(63), BIT(63) + 100, -1,
	};
	int fd = on_self(period_of(INSNS, 1, 0));

	for (int i = 0; i < ARRAY_SIZE(periods); i++) {
		struct pfarg_pmd pmd = period_of(INSNS, periods[i], NOTIFY);

		pmd.reg_value = -LOOP_INSNS(100);
		write_pmd(fd, pmd);
		count_loop(fd, 100);
		ASSERT_EQ(PFM_CTX_MASKED, status_of(fd).state);
		ASSERT_EQ(0, pfm_restart(fd));

		count_loop(fd, 100);
		EXPECT_EQ(PFM_CTX_LOADED, status_of(fd).state);
		EXPECT_EQ(LOOP_INSNS(100) - periods[i], count_of(fd, INSNS));
	}
}

TEST(other_pmds_take_their_own_resets)
{
	struct pfarg_pmd pmd = period_of(INSNS, LOOP_INSNS(100), 0);
	struct pfarg_pmd other = {
		.reg_num = pmd_of(BRANCHES),
		.reg_short_reset = 1000,
		.reg_long_reset = 2000,
	};
	int fd;

	pmd.reg_reset_pmds[0] = BIT(pmd_of(BRANCHES));
	fd = on_self(pmd);
	write_pmd(fd, other);
	count_loop(fd, 100);
	EXPECT_EQ(1000, count_of(fd, BRANCHES));

	pmd.reg_flags = NOTIFY;
	write_pmd(fd, pmd);
	count_loop(fd, 100);
	EXPECT_EQ(1000 + LOOP_BRANCHES(100), count_of(fd, BRANCHES));
	must(pfm_restart(fd));
	EXPECT_EQ(2000, count_of(fd, BRANCHES));
	EXPECT_EQ(2000, read_pmd(fd, 0, BRANCHES).reg_last_reset_val);
	EXPECT_EQ(2 * LOOP_INSNS(100), count_of(fd, INSNS2));
}

TEST(write_cancels_only_its_own_pending_reset)
{
	int fd = on_self(period_of(INSNS, LOOP_INSNS(100), NOTIFY));

	write_pmd(fd, period_of(BRANCHES, LOOP_BRANCHES(100), NOTIFY));
	count_loop(fd, 100);
	EXPECT_EQ(BIT(pmd_of(INSNS)) | BIT(pmd_of(BRANCHES)), next_message(fd).msg_ovfl_pmds[0]);

	set_count(fd, BRANCHES, 77);
	must(pfm_restart(fd));
	EXPECT_EQ(77, count_of(fd, BRANCHES));
	EXPECT_EQ(-LOOP_INSNS(100), count_of(fd, INSNS));
}

TEST(load_after_masked_unload_counts_again)
{
	int fd = on_self(period_of(INSNS, LOOP_INSNS(100), NOTIFY));

	count_loop(fd, 100);
	ASSERT_TRUE(readable_within(fd, 5000));
	must(pfm_unload_context(fd));
	load_self(fd);
	EXPECT_FALSE(readable_within(fd, 0));
	EXPECT_EQ(PFM_CTX_LOADED, status_of(fd).state);
	count_loop(fd, 10);
	EXPECT_EQ(LOOP_INSNS(10) - LOOP_INSNS(100), count_of(fd, INSNS));
}

TEST(no_emul64_ignores_overflows)
{
	int fd = sampling(0, PAGE_BYTES, period_of(INSNS, 100, 0));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, PAGE_BYTES);
	struct pfarg_pmc pmc;

	pmcs_for(&pmc, 0, BIT(INSNS), USER);
	pmc.reg_flags = PFM_REGFL_NO_EMUL64;
	must(pfm_write_pmcs(fd, &pmc, 1));
	load_self(fd);
	count_loop(fd, 1000);
	EXPECT_EQ(0, hdr->hdr_count);
	EXPECT_EQ(LOOP_INSNS(1000) - 100, count_of(fd, INSNS));
}

TEST(started_context_cannot_be_made_deaf)
{
	struct pfarg_pmd pmd = period_of(INSNS, BIT(40), NOTIFY);
	int fd = counting(0, BIT(INSNS));
	struct pfarg_pmc pmc;

	pmcs_for(&pmc, 0, BIT(INSNS), USER);
	pmc.reg_flags = PFM_REGFL_NO_EMUL64;
	write_pmd(fd, pmd);
	start_on(fd, gettid());
	EXPECT_REFUSED(pfm_write_pmcs(fd, &pmc, 1), EINVAL, "is to notify");

	set_count(fd, INSNS, 0);
	must(pfm_write_pmcs(fd, &pmc, 1));
	EXPECT_REFUSED(pfm_write_pmds(fd, &pmd, 1), EINVAL, "is to notify");
}

/* The values that @count restarts load. The context is stopped, and a period is never reached. */
static void draw_resets(uint32_t seed, uint64_t mask, uint64_t *resets, int count)
{
	struct pfarg_pmd pmd = period_of(INSNS2, BIT(20), PFM_REGFL_RANDOM);
	struct pfarg_pmd trigger = period_of(INSNS, LOOP_INSNS(1), NOTIFY);
	int fd;

	pmd.reg_random_seed = seed;
	pmd.reg_random_mask = mask;
	trigger.reg_reset_pmds[0] = BIT(pmd.reg_num);
	fd = on_self(trigger);
	write_pmd(fd, pmd);
	check(count_of(fd, INSNS2) == -BIT(20));

	for (int i = 0; i < count; i++) {
		count_loop(fd, 1);
		must(pfm_restart(fd));
		resets[i] = -BIT(20) - read_pmd(fd, 0, INSNS2).reg_last_reset_val;
	}
	close(fd);
}

TEST(random_periods_follow_the_seed)
{
	uint64_t seed = 12345, drawn[20];

	draw_resets(seed, 0xfff0, drawn, ARRAY_SIZE(drawn));
	for (int i = 0; i < ARRAY_SIZE(drawn); i++) {
		EXPECT_EQ(seed & 0xfff0, drawn[i]);
		seed = seed * 16807 % (BIT(31) - 1);
	}
}

TEST(random_periods_with_a_wide_mask)
{
	uint64_t first[40], second[40], seen = 0;

	draw_resets(7, 0xf0000000f, first, ARRAY_SIZE(first));
	draw_resets(7, 0xf0000000f, second, ARRAY_SIZE(second));
	EXPECT_EQ(0, memcmp(first, second, sizeof(first)));
	for (int i = 0; i < ARRAY_SIZE(first); i++)
		seen |= first[i];
	EXPECT_EQ(0xf0000000f, seen);
}

TEST(random_periods_without_a_seed_differ)
{
	uint64_t first[4], second[4];

	draw_resets(0, 0x3fffffff, first, ARRAY_SIZE(first));
	draw_resets(0, 0x3fffffff, second, ARRAY_SIZE(second));
	EXPECT_NE(0, memcmp(first, second, sizeof(first)));
}

FIXTURE(blocked) {
	struct worker *worker;
	unsigned int loops;
	int fd;
};

FIXTURE_SETUP(blocked)
{
	struct pfarg_pmd pmd = period_of(INSNS, 4000, NOTIFY);

	pmd.reg_long_reset = -BIT(40);
	self->worker = new_worker();
	self->fd = counting(PFM_FL_NOTIFY_BLOCK, ALL_COUNTERS);
	write_pmd(self->fd, pmd);
	start_on(self->fd, self->worker->pid);
	worker_begin(self->worker, 100000);
	ASSERT_EQ(PFM_MSG_OVFL, next_message(self->fd).msg_type);
	wait_until_asleep(self->worker->pid);
	self->loops = self->worker->loops;
	ASSERT_GT(2000, self->loops);
}

FIXTURE_TEARDOWN(blocked)
{
	end_worker(self->worker);
}

TEST_F(blocked, restart_leaves_no_gap)
{
	must(pfm_restart(self->fd));
	ASSERT_TRUE(WIFSTOPPED(wait_for(self->worker->pid)));
	EXPECT_EQ(WORKER_INSNS(100000), count_of(self->fd, INSNS2));
	EXPECT_EQ(WORKER_INSNS(100000) - 4000 - BIT(40), count_of(self->fd, INSNS));
}

TEST_F(blocked, unload_releases_it)
{
	must(pfm_unload_context(self->fd));
	EXPECT_TRUE(WIFSTOPPED(wait_for(self->worker->pid)));
}

TEST_F(blocked, last_close_releases_it)
{
	close(self->fd);
	EXPECT_TRUE(WIFSTOPPED(wait_for(self->worker->pid)));
}

TEST_F(blocked, death_of_the_monitor_releases_it)
{
	pid_t monitor = fork_child();

	while (!monitor)
		pause();
	close(self->fd);
	usleep(5000);
	EXPECT_EQ(self->loops, self->worker->loops);
	must(kill(monitor, SIGKILL));
	wait_for(monitor);
	EXPECT_TRUE(WIFSTOPPED(wait_for(self->worker->pid)));
}

TEST_F(blocked, only_a_fatal_signal_ends_the_wait)
{
	must(kill(self->worker->pid, SIGWINCH));
	must(kill(self->worker->pid, SIGCONT));
	usleep(5000);
	EXPECT_EQ(self->loops, self->worker->loops);

	must(kill(self->worker->pid, SIGKILL));
	EXPECT_EQ(PFM_MSG_END, next_message(self->fd).msg_type);
	EXPECT_EQ(PFM_CTX_UNLOADED, status_of(self->fd).state);
}

TEST(short_period_in_kernel_mode_is_throttled)
{
	struct worker *worker = new_worker();
	int fd = must(try_context(0));
	struct pfarg_status status;

	must(try_program(fd, 0, ALL_COUNTERS, USER | KERNEL));
	for (int counter = 0; counter < NR_COUNTERS; counter++)
		write_pmd(fd, period_of(counter, 1, 0));
	start_on(fd, worker->pid);
	worker_spin(worker);

	/* A second time shows that the first one lifted. */
	do {
		worker_advance(worker);
		status = status_of(fd);
	} while (status.gaps.throttles < 2);
	EXPECT_LT(0, status.gaps.throttled_ns);
	EXPECT_EQ(PFM_CTX_LOADED, status.state);
	EXPECT_LE(2, atoi(fdinfo(fd, "throttles")));
	end_worker(worker);
}

TEST(short_period_on_a_cpu_is_throttled)
{
	int fd = must(try_context(PFM_FL_SYSTEM_WIDE));

	must(try_program(fd, 0, ALL_COUNTERS, USER | KERNEL));
	for (int counter = 0; counter < NR_COUNTERS; counter++)
		write_pmd(fd, period_of(counter, 1, 0));
	move_to(0, 0);
	start_on(fd, 0);
	while (status_of(fd).masked != PFM_MASK_THROTTLED)
		;
	EXPECT_LT(0, status_of(fd).gaps.throttles);
	EXPECT_EQ(0, pfm_unload_context(fd));
}

TEST(ordinary_period_in_kernel_mode_is_not_throttled)
{
	int fd = must(try_context(0));

	must(try_program(fd, 0, BIT(INSNS) | BIT(INSNS2), USER | KERNEL));
	write_pmd(fd, period_of(INSNS, 20000, 0));
	start_on(fd, gettid());
	while (count_of(fd, INSNS2) < 2000 * 20000)
		make_calls(1000);
	must(pfm_stop(fd));
	EXPECT_EQ(0, status_of(fd).gaps.throttles);
	if (!pmu()->staggered)
		EXPECT_EQ(count_of(fd, INSNS2) % 20000 - 20000, count_of(fd, INSNS));
}

TEST_HARNESS_MAIN
