// SPDX-License-Identifier: GPL-2.0
/* Per-thread sessions outlive a suspend to RAM. */
#include "helpers.h"
#include "harness.h"

#define N	100000

static const struct pfm_pebs_smpl_hdr *start_pebs(const struct worker *worker)
{
	int fd = pebs_sampling(0, 16 * PAGE_BYTES, 9999);

	start_on(fd, worker->pid);
	return map_buffer(fd, PAGE_BYTES);
}

/* That makes 52 PEBS records. */
static void run_on_two_cpus(struct worker *worker)
{
	for (int cpu = 0; cpu < 2; cpu++) {
		move_to(worker->pid, cpu);
		worker_run(worker, 65100);
		wait_until_off_cpu(worker->pid);
	}
}

FIXTURE(suspend) {};

FIXTURE_SETUP(suspend)
{
	if (!can_suspend())
		SKIP(return, "needs a fresh guest of scripts/vm --coverage");
}

FIXTURE_TEARDOWN(suspend) {}

TEST_F_TIMEOUT(suspend, threads_stay_exact, 300)
{
	int own = counting(0, ALL_COUNTERS), other = counting(0, ALL_COUNTERS);
	struct worker *spinner = new_worker(), *sampled = new_worker();
	const struct pfm_pebs_smpl_hdr *hdr = NULL;
	uint64_t loops;

	if (pmu()->pebs_pmc)
		hdr = start_pebs(sampled);
	run_on_two_cpus(sampled);
	write_pmd(own, period_of(INSNS, 30000, 0));
	load_self(own);
	count_loop(own, N);
	move_to(spinner->pid, 1);
	start_on(other, spinner->pid);
	worker_spin(spinner);

	suspend();

	count_loop(own, N);
	EXPECT_EQ(2 * LOOP_INSNS(N) % 30000 - 30000, count_of(own, INSNS));
	EXPECT_EQ(2 * LOOP_INSNS(N), count_of(own, INSNS2));
	EXPECT_EQ(2 * LOOP_BRANCHES(N), count_of(own, BRANCHES));

	worker_advance(spinner);
	loops = worker_finish(spinner);
	EXPECT_EQ(WORKER_INSNS(loops), count_of(other, INSNS));
	EXPECT_EQ(WORKER_INSNS(loops), count_of(other, INSNS2));

	run_on_two_cpus(sampled);
	if (hdr)
		EXPECT_EQ(2 * 52, hdr->count);
}

TEST_HARNESS_MAIN
