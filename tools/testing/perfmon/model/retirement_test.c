// SPDX-License-Identifier: GPL-2.0
/* What counts as an instruction, a branch and a cycle, as perf_event sees it. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "machine.h"
#include "workloads.h"

#define EXIT_INSNS	3
#define CATCH_INSNS	6
#define HANDLER_INSNS	4

/* A child that runs the workload once "go" is closed. */
struct child {
	pid_t pid;
	int go;
};

FIXTURE(workload) {
	struct child child;
};

/* The totals leave out the closing system call. */
FIXTURE_VARIANT(workload) {
	const char *path;
	uint64_t insns, branches;
};

FIXTURE_VARIANT_ADD(workload, loop) {
	.path = "workloads/loop",
	.insns = 1 + 2 * LOOPS,
	.branches = LOOPS,
};

FIXTURE_VARIANT_ADD(workload, syscalls) {
	.path = "workloads/syscalls",
	.insns = 1 + 4 * CALLS,
	.branches = 2 * CALLS,
};

FIXTURE_VARIANT_ADD(workload, page_faults) {
	.path = "workloads/page_faults",
	.insns = 2 + 3 * PAGES,
	.branches = PAGES,
};

FIXTURE_VARIANT_ADD(workload, strings) {
	.path = "workloads/strings",
	.insns = 11,
	.branches = 0,
};

FIXTURE_VARIANT_ADD(workload, faults) {
	.path = "workloads/faults",
	.insns = 3 * CATCH_INSNS + 2 + 5 * HANDLER_INSNS,
	.branches = 3 + 5 * 2,
};

FIXTURE_VARIANT_ADD(workload, traps) {
	.path = "workloads/traps",
	.insns = CATCH_INSNS + 8 + 3 * HANDLER_INSNS,
	.branches = 1 + 1 + 3 * 2,
};

FIXTURE_VARIANT_ADD(workload, transfers) {
	.path = "workloads/transfers",
	.insns = 25,
	.branches = 10,
};

FIXTURE_VARIANT_ADD(workload, restarts) {
	.path = "workloads/restarts",
	.insns = 1 + 6 * CALLS,
	.branches = CALLS,
};

FIXTURE_VARIANT_ADD(workload, int80) {
	.path = "workloads/int80",
	.insns = 2 + 4 * CALLS,
	.branches = 1 + 2 * CALLS,
};

FIXTURE_VARIANT_ADD(workload, fast_calls) {
	.path = "workloads/fast_calls",
	.insns = 2 + 11 * CALLS,
	.branches = 1 + 3 * CALLS,
};

FIXTURE_SETUP(workload)
{
	int go[2];
	char byte;

	ASSERT_EQ(0, pipe(go));
	self->child.pid = fork();
	ASSERT_LE(0, self->child.pid);
	if (!self->child.pid) {
		close(go[1]);
		if (!read(go[0], &byte, 1))
			execl(variant->path, variant->path, NULL);
		err(1, "%s", variant->path);
	}
	self->child.go = go[1];
}

FIXTURE_TEARDOWN(workload)
{
}

static int open_event(pid_t pid, uint64_t event, uint64_t period)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = event,
		.sample_period = period,
		.disabled = 1,
		.enable_on_exec = 1,
		.exclude_kernel = 1,
		.pinned = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, pid, -1, -1, 0);

	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static uint64_t read_event(int fd)
{
	uint64_t count;

	if (read(fd, &count, sizeof(count)) != sizeof(count))
		errx(1, "the event lost its counter");
	return count;
}

static void finish(struct __test_metadata *_metadata, const struct child *child,
		   uint64_t insns, uint64_t branches)
{
	int insns_fd = open_event(child->pid, PERF_COUNT_HW_INSTRUCTIONS, 0);
	int branches_fd = open_event(child->pid, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0);
	int cycles_fd = open_event(child->pid, PERF_COUNT_HW_CPU_CYCLES, 0);
	int status, reference_fd = -1;

	if (is_intel())
		reference_fd = open_event(child->pid, PERF_COUNT_HW_REF_CPU_CYCLES, 0);

	insns += EXIT_INSNS;
	branches++;

	close(child->go);
	ASSERT_EQ(child->pid, waitpid(child->pid, &status, 0));
	ASSERT_EQ(0, status);

	EXPECT_EQ(insns, read_event(insns_fd));
	EXPECT_EQ(branches, read_event(branches_fd));
	EXPECT_EQ(insns + 2 * branches, read_event(cycles_fd));
	if (is_intel())
		EXPECT_EQ(2 * (insns + 2 * branches), read_event(reference_fd));
}

TEST_F(workload, undisturbed)
{
	finish(_metadata, &self->child, variant->insns, variant->branches);
}

/* Another counter overflows all the time, and so cuts the blocks up. */
TEST_F(workload, interrupted)
{
	open_event(self->child.pid, PERF_COUNT_HW_INSTRUCTIONS, variant->insns / 100 + 2);
	finish(_metadata, &self->child, variant->insns, variant->branches);
}

TEST_HARNESS_MAIN
