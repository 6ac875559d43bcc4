// SPDX-License-Identifier: GPL-2.0
/* A whole session by one call. */
#include "leftovers.h"
#include "harness.h"

#define N	1000

#define REFUSED(change, error, text) do {		\
	struct pfarg_open req = good;			\
							\
	(change);					\
	EXPECT_REFUSED(pfm_open(&req), error, text);	\
} while (0)

static struct pfarg_pmc pmcs[NR_COUNTERS];
static struct pfarg_pmd pmds[NR_COUNTERS];

static struct pfarg_open request(uint16_t set, uint32_t target, uint32_t flags)
{
	return (struct pfarg_open){
		.load = { .load_pid = target, .load_set = set },
		.pmcs = (uintptr_t)pmcs, .nr_pmcs = pmcs_for(pmcs, set, ALL_COUNTERS, USER),
		.pmds = (uintptr_t)pmds, .nr_pmds = pmds_for(pmds, set, ALL_COUNTERS),
		.flags = flags,
	};
}

TEST(loads_on_the_caller_and_waits_for_a_start)
{
	struct pfarg_open req = request(0, -1, PFM_OPEN_SELF);
	int fd = must(pfm_open(&req));

	EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	EXPECT_EQ(0, status_of(fd).started);
	count_loop(fd, N);
	EXPECT_EQ(LOOP_INSNS(N), count_of(fd, INSNS2));
	EXPECT_EQ(LOOP_BRANCHES(N), count_of(fd, BRANCHES));
}

TEST(starts_another_thread_in_a_new_set_with_a_buffer)
{
	struct worker *worker = new_worker();
	struct pfarg_open req = request(5, worker->pid, PFM_OPEN_START);
	struct pfm_dfl_smpl_arg arg = { .buf_size = PAGE_BYTES };
	struct pfarg_setdesc set = { .set_id = 5 };
	const struct pfm_dfl_smpl_hdr *hdr;
	int fd;

	memcpy(req.create.smpl_name, PFM_DFL_SMPL_NAME, sizeof(PFM_DFL_SMPL_NAME));
	req.create.smpl_size = sizeof(arg);
	req.smpl_arg = (uintptr_t)&arg;
	req.sets = (uintptr_t)&set;
	req.nr_sets = 1;
	pmds[0] = period_of(INSNS, N, 0);
	pmds[0].reg_set = 5;

	fd = must(pfm_open(&req));
	hdr = map_buffer(fd, PAGE_BYTES);
	worker_run(worker, 10 * N);
	EXPECT_EQ(WORKER_INSNS(10 * N), read_pmd(fd, 5, INSNS2).reg_value);
	EXPECT_EQ(WORKER_INSNS(10 * N) / N, hdr->hdr_count);
	end_worker(worker);
}

TEST(opens_a_cpu)
{
	struct pfarg_open req = request(0, 0, 0);
	int fd;

	req.create.ctx.ctx_flags = PFM_FL_SYSTEM_WIDE;
	fd = must(pfm_open(&req));
	move_to(0, 0);
	hog_cpu(0);
	count_loop(fd, N);
	EXPECT_EQ(LOOP_INSNS(N), count_of(fd, INSNS));
}

TEST(a_refusal_at_any_step_leaves_nothing)
{
	const struct pfarg_open good = request(0, 0, PFM_OPEN_SELF | PFM_OPEN_START);
	int next_fd = must(dup(0));

	close(next_fd);
	REFUSED(req.flags = 4, EINVAL, "unknown open flags 0x4");
	REFUSED(req.create.ctx.ctx_flags = PFM_FL_SYSTEM_WIDE, EINVAL, "needs a per-thread");
	REFUSED(req.create.ctx.ctx_flags = BIT(30), EINVAL, "unknown context flags");
	REFUSED(req.nr_sets = 1, EFAULT, "address");
	REFUSED(req.nr_pmcs = -1, E2BIG, "exceed the limit");
	REFUSED(req.pmds = 8, EFAULT, "address");
	REFUSED(req.load.load_set = 1, EINVAL, "set 1: no such set");
	REFUSED(req.flags = PFM_OPEN_START, ESRCH, "no thread has the id 0");
	REFUSED(pmds[1].reg_num = 63, EINVAL, "element 1: pmd63");
	EXPECT_TRUE(nothing_is_left());
	EXPECT_EQ(next_fd, dup(0));
}

TEST_HARNESS_MAIN
