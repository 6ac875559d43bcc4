// SPDX-License-Identifier: GPL-2.0
/* Counting writes no register while the counters hold its events. */
#include "helpers.h"
#include "harness.h"

#include <cpuid.h>

#define WRITES_LEAF	0x4fffff03
#define N		1000
#define ROUNDS		20

static uint32_t writes_so_far(void)
{
	uint32_t writes, unused;

	__cpuid(WRITES_LEAF, writes, unused, unused, unused);
	return writes;
}

FIXTURE(writes) {
	struct worker *workers[2];
};

/* A sampler shows that there is a tally. */
FIXTURE_SETUP(writes)
{
	int fd = counting(0, BIT(INSNS));
	uint32_t before;

	move_to(0, 0);
	before = writes_so_far();
	write_pmd(fd, period_of(INSNS, N, 0));
	load_self(fd);
	count_loop(fd, N);
	close(fd);
	if (writes_so_far() == before)
		SKIP(return, "needs the emulator's tallies");
	self->workers[0] = new_worker();
	self->workers[1] = new_worker();
}

FIXTURE_TEARDOWN_PARENT(writes)
{
	remove_cgroups();
}

/* After one round in which the counters get their events */
static uint32_t writes_of_rounds(struct worker **workers)
{
	uint32_t before = 0;

	for (int round = 0; round <= ROUNDS; round++) {
		worker_run(workers[0], N);
		worker_run(workers[1], N);
		before = round ? before : writes_so_far();
	}
	return writes_so_far() - before;
}

TEST_F(writes, none_for_start_stop_and_read)
{
	int fd = counting(0, ALL_COUNTERS);
	uint32_t before;

	load_self(fd);
	count_loop(fd, N);
	before = writes_so_far();
	for (int round = 2; round <= ROUNDS; round++) {
		count_loop(fd, N);
		ASSERT_EQ(round * LOOP_INSNS(N), count_of(fd, INSNS));
	}
	EXPECT_EQ(before, writes_so_far());
}

TEST_F(writes, none_between_sessions_of_the_same_events)
{
	int fds[] = { counting(0, ALL_COUNTERS), counting(0, BIT(BRANCHES)) };

	for (int i = 0; i < 2; i++)
		start_on(fds[i], self->workers[i]->pid);
	EXPECT_EQ(0, writes_of_rounds(self->workers));
	for (int i = 0; i < 2; i++)
		EXPECT_EQ((ROUNDS + 1) * WORKER_BRANCHES(N), count_of(fds[i], BRANCHES));
}

TEST_F(writes, none_between_cgroups)
{
	static const char * const names[] = { "a", "b" };
	int fds[2];

	if (!has_cgroups())
		SKIP(return, "needs cgroup v2 at /sys/fs/cgroup");
	for (int i = 0; i < 2; i++) {
		fds[i] = counting(PFM_FL_CGROUP, ALL_COUNTERS);
		start_on(fds[i], new_cgroup(names[i]));
		enter_cgroup(names[i], self->workers[i]->pid);
	}
	EXPECT_EQ(0, writes_of_rounds(self->workers));
	for (int i = 0; i < 2; i++)
		EXPECT_EQ((ROUNDS + 1) * WORKER_INSNS(N), count_of(fds[i], INSNS));
}

TEST_F(writes, one_when_a_counter_changes_its_event)
{
	int insns = needing(0, INSNS, 0), branches = needing(0, BRANCHES, 0);

	/* Neither may take the CPU from the other in the middle of a round. */
	hog_cpu(self->workers[0]->pid);
	hog_cpu(self->workers[1]->pid);
	start_on(insns, self->workers[0]->pid);
	start_on(branches, self->workers[1]->pid);
	EXPECT_EQ(2 * ROUNDS, writes_of_rounds(self->workers));
	EXPECT_EQ((ROUNDS + 1) * WORKER_INSNS(N), value_in(insns, 0));
	EXPECT_EQ((ROUNDS + 1) * WORKER_BRANCHES(N), value_in(branches, 0));
}

TEST_HARNESS_MAIN
