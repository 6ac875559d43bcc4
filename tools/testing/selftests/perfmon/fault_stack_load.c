// SPDX-License-Identifier: GPL-2.0
/* With no memory for a STACK record, the stack is left out and its sample is not. */
#include "fault_fixture.h"
#include "stack_loops.h"

#define LONG_PERIOD	100000
/* Four instructions each, for one sample */
#define SPINS		(LONG_PERIOD * 3 / 8)
/* So small that vmalloc() does not stand in */
#define STACK_BYTES	512

struct seen {
	unsigned int samples, stacks;
	uint64_t stack_bytes;
};

static int stack_stream(uint32_t flags)
{
	return sampling(flags | PFM_FL_RECORDS | PFM_FL_STACKS, PAGE_BYTES,
			period_of(INSNS, LONG_PERIOD, PFM_REGFL_OVFL_NOTIFY));
}

static struct seen read_all(int fd, pid_t tid)
{
	const union record *record;
	struct seen seen = {};

	must(pfm_unload_context(fd));
	while ((record = next_record(fd))->head.type != PFM_MSG_END) {
		const struct pfm_dfl_smpl_hdr *hdr = (const void *)record->samples.buffer;
		const struct pfm_user_stack *copy = (const void *)record->stack.words;

		if (record->head.type == PFM_REC_SAMPLES)
			seen.samples += hdr->hdr_count;
		if (record->head.type == PFM_REC_STACK && record->head.tid == tid) {
			seen.stacks++;
			seen.stack_bytes += copy->stack_size;
		}
	}
	check(!status_of(fd).gaps.lost_samples);
	close(fd);
	return seen;
}

/* Near the end of a page that joins no other area */
static void *small_stack(int protection)
{
	char *area = mmap(NULL, PAGE_BYTES, protection, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	check(area != MAP_FAILED);
	if (protection)
		area[0] = 1;
	return area + PAGE_BYTES - STACK_BYTES;
}

/* Returns how many steps cost the stack. */
static unsigned int fail_each_step(const void *stack, size_t readable)
{
	enum fault fault = FAILED_ALLOCATION;
	unsigned int dropped = 0;

	/* A new slab, or kmemleak, would shift the steps from one round to the next. */
	spare_pages();
	spare_kmemleak();

	/* Step 0 fails nothing, and fills this CPU's caches. */
	move_to(0, 0);
	for (unsigned int step = 0; fault || step == 1; step++) {
		int fd = stack_stream(0);
		struct seen seen;

		load_self(fd);
		arm_fault(step);
		must(pfm_start(fd, NULL));
		spin(stack, SPINS);
		must(pfm_stop(fd));
		fault = disarm_fault();

		seen = read_all(fd, gettid());
		check(seen.samples == 1 && seen.stacks <= 1);
		check(seen.stack_bytes == seen.stacks * readable);
		check(seen.stacks || (step && fault == FAILED_ALLOCATION));
		dropped += !seen.stacks;
	}
	return dropped;
}

TEST_F(fault, record_of_a_stack)
{
	EXPECT_EQ(1, fail_each_step(small_stack(PROT_READ | PROT_WRITE), STACK_BYTES));
}

/* The record is made again, at the size of what could be read. */
TEST_F(fault, record_of_a_stack_that_cannot_be_read)
{
	EXPECT_EQ(2, fail_each_step(small_stack(PROT_NONE), 0));
}

/* A cgroup's interrupt has to allocate for a thread that perfmon has not met before. */
TEST_F(fault, state_of_a_sampled_thread)
{
	void *stack = small_stack(PROT_READ | PROT_WRITE);
	int cgroup;
	pid_t pid;

	if (!has_cgroups())
		SKIP(return, "needs cgroup v2 at /sys/fs/cgroup");
	cgroup = new_cgroup("stacks");
	pid = fork_child();
	while (!pid) {
		raise(SIGSTOP);
		spin(stack, SPINS);
	}
	wait_for(pid);
	move_to(pid, 0);
	enter_cgroup("stacks", pid);

	for (unsigned int stacks = 0; stacks <= 1; stacks++) {
		int fd = stack_stream(PFM_FL_CGROUP);
		struct seen seen;

		start_on(fd, cgroup);
		fail_atomic_allocations(!stacks);
		must(kill(pid, SIGCONT));
		wait_for(pid);
		fail_atomic_allocations(false);

		seen = read_all(fd, pid);
		EXPECT_EQ(1, seen.samples);
		EXPECT_EQ(stacks, seen.stacks);
	}
}

TEST_HARNESS_MAIN
