// SPDX-License-Identifier: GPL-2.0
/* Every sample that is due is taken, and says the truth. */
#include "helpers.h"
#include "harness.h"

#define BIG	(4 << 20)

/* Each sample holds the instructions so far. */
static struct pfarg_pmd stamped(uint64_t period, uint32_t flags)
{
	struct pfarg_pmd pmd = period_of(INSNS, period, flags);

	pmd.reg_smpl_pmds[0] = BIT(pmd_of(INSNS2));
	return pmd;
}

static uint64_t stamp_at(const struct pfm_dfl_smpl_hdr *hdr, unsigned int i)
{
	return values_of(entry_at(hdr, i, 1))[0];
}

TEST(entries)
{
	struct pfarg_pmd pmd = stamped(1000, 0);
	struct worker *worker = new_worker();
	const struct pfm_dfl_smpl_hdr *hdr;
	uint64_t time = 0;
	int fd;

	pmd.reg_short_reset = -500;
	pmd.reg_smpl_pmds[0] |= BIT(pmd_of(BRANCHES));
	fd = sampling(0, PAGE_BYTES, pmd);
	hdr = map_buffer(fd, PAGE_BYTES);
	move_to(worker->pid, nr_cpus() - 1);
	start_on(fd, worker->pid);
	worker_run(worker, 2600);

	ASSERT_EQ(19, hdr->hdr_count);
	EXPECT_EQ((void *)entry_at(hdr, 19, 2) - (void *)hdr, hdr->hdr_cur_offs);
	for (int i = 0; i < 19; i++) {
		const struct pfm_dfl_smpl_entry *entry = entry_at(hdr, i, 2);
		const uint64_t *values = values_of(entry);

		EXPECT_EQ(worker->pid, entry->pid);
		EXPECT_EQ(worker->pid, entry->tgid);
		EXPECT_EQ(pmd_of(INSNS), entry->ovfl_pmd);
		EXPECT_EQ(0, entry->reserved);
		EXPECT_EQ(i ? -500ULL : -1000ULL, entry->last_reset_val);
		EXPECT_LE((uintptr_t)worker_start, entry->ip);
		EXPECT_GT((uintptr_t)worker_end, entry->ip);
		EXPECT_LE(time, entry->tstamp);
		EXPECT_EQ(nr_cpus() - 1, entry->cpu);
		EXPECT_EQ(0, entry->set);
		EXPECT_EQ((values[1] - 1) / 4, values[0]);
		EXPECT_EQ(i + 2, values[1] / 500);
		time = entry->tstamp;
	}
	EXPECT_LT(entry_at(hdr, 0, 2)->tstamp, time);
	end_worker(worker);
}

TEST(slow_reader_loses_nothing)
{
	int fd = sampling(PFM_FL_NOTIFY_BLOCK, room_for(16, 1),
			  stamped(1000, PFM_REGFL_OVFL_NOTIFY));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, PAGE_BYTES);
	struct worker *worker = new_worker();
	unsigned int samples = 0;

	start_on(fd, worker->pid);
	ASSERT_EQ(10000000, WORKER_INSNS(2499999));
	worker_begin(worker, 2499999);
	while (samples < 10000) {
		ASSERT_EQ(PFM_MSG_OVFL, next_message(fd).msg_type);
		if (samples % 800 == 0)
			usleep(5000);
		ASSERT_EQ(16, hdr->hdr_count);
		for (int i = 0; i < 16; i++)
			ASSERT_EQ(++samples, stamp_at(hdr, i) / 1000);
		must(pfm_restart(fd));
	}
	ASSERT_TRUE(WIFSTOPPED(wait_for(worker->pid)));
	EXPECT_EQ(0, hdr->hdr_count);
	EXPECT_EQ(625, hdr->hdr_overflows);
	EXPECT_EQ(10000000, count_of(fd, INSNS2));
	end_worker(worker);
}

TEST(no_gap_when_bounced_between_cpus)
{
	int fd = sampling(0, 4 * BIG, stamped(1000, 0));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, 4 * BIG);
	struct worker *worker = new_worker();
	unsigned int moves = 0, loops;

	start_on(fd, worker->pid);
	worker_spin(worker);
	worker_bounce(worker, 30);
	loops = worker_finish(worker);

	ASSERT_EQ(WORKER_INSNS(loops) / 1000, hdr->hdr_count);
	for (unsigned int i = 1; i < hdr->hdr_count; i++) {
		ASSERT_EQ(i + 1, stamp_at(hdr, i) / 1000);
		moves += entry_at(hdr, i, 1)->cpu != entry_at(hdr, i - 1, 1)->cpu;
	}
	EXPECT_LE(nr_cpus() > 1 ? 29 : 0, moves);
	end_worker(worker);
}

/* Short rounds put overflows next to the switches. */
TEST(neighbours_get_only_their_own_samples)
{
	const struct pfm_dfl_smpl_hdr *hdrs[2];
	struct worker *workers[2];

	move_to(0, 0);
	for (int i = 0; i < 2; i++) {
		int fd = sampling(0, BIG, period_of(INSNS, 37 + 4 * i, 0));

		workers[i] = new_worker();
		hdrs[i] = map_buffer(fd, BIG);
		start_on(fd, workers[i]->pid);
	}
	for (int round = 0; round < 200; round++)
		worker_run(workers[round % 2], 10);

	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(100 * WORKER_INSNS(10) / (37 + 4 * i), hdrs[i]->hdr_count);
		for (int j = 0; j < hdrs[i]->hdr_count; j++)
			ASSERT_EQ(workers[i]->pid, entry_at(hdrs[i], j, 0)->pid);
		end_worker(workers[i]);
	}
}

TEST(shortest_periods_in_user_mode)
{
	for (int period = 1; period <= 5; period++) {
		int fd = sampling(0, BIG, period_of(INSNS, period, 0));
		const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, BIG);

		load_self(fd);
		count_loop(fd, 1000);
		EXPECT_EQ(LOOP_INSNS(1000) / period, hdr->hdr_count);
		EXPECT_EQ(LOOP_INSNS(1000), count_of(fd, INSNS2));
		EXPECT_EQ(0, status_of(fd).gaps.throttles);
		close(fd);
	}
}

TEST(counters_that_overflow_together)
{
	int fd = sampling(0, BIG, period_of(INSNS, 100, 0));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, BIG);

	write_pmd(fd, period_of(INSNS2, 100, 0));
	load_self(fd);
	count_loop(fd, 5000);
	ASSERT_EQ(200, hdr->hdr_count);
	for (int i = 0; i < 200; i++)
		EXPECT_EQ(pmd_of(i % 2 ? INSNS2 : INSNS), entry_at(hdr, i, 0)->ovfl_pmd);
}

/* Which of the long loop's ten instructions is next: eight NOPs, DEC, JNZ */
static unsigned int place_of(const struct pfm_dfl_smpl_entry *entry)
{
	uint64_t offset = entry->ip - (uintptr_t)long_loop_start;

	check(offset < 16);
	return offset <= 8 ? offset : 9;
}

TEST(fixed_period_locks_on_to_one_address)
{
	int fd = sampling(0, BIG, stamped(1000, 0));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, BIG);

	load_self(fd);
	count_long_loop(fd, 100050);
	ASSERT_EQ(1000, hdr->hdr_count);
	for (int i = 0; i < 1000; i++) {
		uint64_t skid = stamp_at(hdr, i) - 1000 * (i + 1);

		ASSERT_EQ(skid % 10, place_of(entry_at(hdr, i, 1)));
	}
}

TEST(random_period_spreads_evenly)
{
	struct pfarg_pmd pmd = stamped(1000, PFM_REGFL_RANDOM);
	const struct pfm_dfl_smpl_hdr *hdr;
	unsigned int hits[10] = {};
	uint64_t due = 0;
	int fd;

	pmd.reg_random_mask = 0xff;
	pmd.reg_random_seed = 5;
	fd = sampling(0, BIG, pmd);
	hdr = map_buffer(fd, BIG);
	load_self(fd);
	count_long_loop(fd, 400000);

	ASSERT_LT(3000, hdr->hdr_count);
	for (int i = 0; i < 3000; i++) {
		due -= entry_at(hdr, i, 1)->last_reset_val;
		ASSERT_GT(1000, stamp_at(hdr, i) - due);
		hits[place_of(entry_at(hdr, i, 1))]++;
	}
	/* Six standard deviations */
	for (int i = 0; i < 10; i++)
		EXPECT_GE(100, abs((int)hits[i] - 300));
}

static const struct pfm_dfl_smpl_hdr *sample_calls(const char *format, int levels, uint64_t period)
{
	int fd = must(try_buffer(0, format, BIG));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, BIG);

	must(try_program(fd, 0, BIT(INSNS) | BIT(INSNS2), levels));
	write_pmd(fd, period_of(INSNS, period, 0));
	start_on(fd, gettid());
	while (count_of(fd, INSNS2) < 500 * period)
		make_calls(100);
	must(pfm_stop(fd));
	if (levels & KERNEL && pmu()->staggered)
		check(hdr->hdr_count > 450);
	else
		check(hdr->hdr_count == count_of(fd, INSNS2) / period);
	close(fd);
	return hdr;
}

/* Even without skid, an overflow on the system call itself arrives in the kernel. */
TEST(user_profile_holds_no_kernel_address)
{
	const struct pfm_dfl_smpl_hdr *hdr = sample_calls(PFM_DFL_SMPL_NAME, USER, 37);

	for (int i = 0; i < hdr->hdr_count; i++) {
		ASSERT_FALSE(is_kernel_address(entry_at(hdr, i, 0)->ip));
		ASSERT_NE(0, entry_at(hdr, i, 0)->ip);
	}
}

TEST(kernel_profile_holds_kernel_addresses)
{
	const struct pfm_dfl_smpl_hdr *hdr = sample_calls(PFM_DFL_SMPL_NAME, KERNEL, 20011);
	unsigned int in_kernel = 0;

	for (int i = 0; i < hdr->hdr_count; i++)
		in_kernel += is_kernel_address(entry_at(hdr, i, 0)->ip);
	EXPECT_LT(hdr->hdr_count / 2, in_kernel);
}

TEST(whole_cpu)
{
	int fd = sampling(PFM_FL_SYSTEM_WIDE, BIG, period_of(INSNS, 1000, 0));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, BIG);
	struct worker *worker = new_worker();
	unsigned int in_worker = 0;

	move_to(0, 0);
	move_to(worker->pid, nr_cpus() - 1);
	hog_cpu(worker->pid);
	start_on(fd, nr_cpus() - 1);
	worker_run(worker, 249999);
	must(pfm_stop(fd));

	EXPECT_EQ(count_of(fd, INSNS2) / 1000, hdr->hdr_count);
	for (int i = 0; i < hdr->hdr_count; i++) {
		EXPECT_EQ(nr_cpus() - 1, entry_at(hdr, i, 0)->cpu);
		in_worker += entry_at(hdr, i, 0)->pid == worker->pid;
	}
	/* Skid can move one sample in, and one out. */
	EXPECT_GE(1, abs((int)in_worker - 1000));
	end_worker(worker);
}

/* A call stack follows its entry as a count and that many addresses. */
static const struct pfm_dfl_smpl_entry *after_stack(const struct pfm_dfl_smpl_entry *entry)
{
	return (const void *)&values_of(entry)[1 + values_of(entry)[0]];
}

static uintptr_t callers[PFM_CALLSTACK_MAX_DEPTH + 20];

__attribute__((noipa)) static void descend(int fd, int depth)
{
	callers[depth] = (uintptr_t)__builtin_return_address(0);
	if (depth)
		descend(fd, depth - 1);
	else
		count_loop(fd, 1000);
	asm volatile("" : : : "memory");	/* no tail call */
}

static const struct pfm_dfl_smpl_entry *sample_at_depth(int depth)
{
	int fd = must(try_buffer(0, PFM_CALLSTACK_SMPL_NAME, BIG));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, BIG);

	must(try_program(fd, 0, BIT(INSNS), USER));
	write_pmd(fd, period_of(INSNS, 1500, 0));
	load_self(fd);
	descend(fd, depth);
	close(fd);
	check(hdr->hdr_count == 1);
	check((void *)after_stack(entry_at(hdr, 0, 0)) == (void *)hdr + hdr->hdr_cur_offs);
	return entry_at(hdr, 0, 0);
}

TEST(call_stack_names_the_callers)
{
	const struct pfm_dfl_smpl_entry *entry = sample_at_depth(5);
	const uint64_t *stack = values_of(entry) + 1;

	ASSERT_LE(8, stack[-1]);
	EXPECT_EQ(entry->ip, stack[0]);
	for (int i = 0; i <= 5; i++)
		EXPECT_EQ(callers[i], stack[2 + i]);
}

TEST(deep_call_stack_is_cut)
{
	EXPECT_EQ(PFM_CALLSTACK_MAX_DEPTH, values_of(sample_at_depth(ARRAY_SIZE(callers) - 1))[0]);
}

static unsigned int kernel_frames(const struct pfm_dfl_smpl_hdr *hdr)
{
	const struct pfm_dfl_smpl_entry *entry = entry_at(hdr, 0, 0);
	unsigned int frames = 0;

	for (int i = 0; i < hdr->hdr_count; i++, entry = after_stack(entry)) {
		const uint64_t *stack = values_of(entry) + 1;

		check(stack[-1] && stack[0] == entry->ip);
		for (int j = 0; j < stack[-1]; j++)
			frames += is_kernel_address(stack[j]);
	}
	return frames;
}

TEST(kernel_frames_only_when_the_kernel_is_counted)
{
	EXPECT_EQ(0, kernel_frames(sample_calls(PFM_CALLSTACK_SMPL_NAME, USER, 37)));
	EXPECT_LT(500, kernel_frames(sample_calls(PFM_CALLSTACK_SMPL_NAME, KERNEL, 50021)));
}

TEST_HARNESS_MAIN
