// SPDX-License-Identifier: GPL-2.0
/* What takes too long for the other tests. */
#include "helpers.h"
#include "harness.h"

#include <sys/resource.h>

#define TIMEOUT		500
#define CONTEXTS	10000
#define THREADS		3000
#define PAIRS		8

FIXTURE(scale) {};

FIXTURE_SETUP(scale) {}

FIXTURE_TEARDOWN_PARENT(scale)
{
	restore_settings();
	EXPECT_EQ(0, task_sessions());
}

/* Here hardware really counts through 2^31 and 2^32. */
TEST_F_TIMEOUT(scale, count_and_period_beyond_32_bits, TIMEOUT)
{
	const uint64_t period = BIT(32) + 12345, loops = BIT(31) + BIT(20);
	struct pfarg_pmd pmd = period_of(INSNS, period, 0);
	const struct pfm_dfl_smpl_hdr *hdr;
	int fd;

	pmd.reg_smpl_pmds[0] = BIT(pmd_of(INSNS2));
	fd = sampling(0, PAGE_BYTES, pmd);
	hdr = map_buffer(fd, PAGE_BYTES);
	load_self(fd);
	count_loop(fd, loops);

	EXPECT_EQ(LOOP_INSNS(loops), count_of(fd, INSNS2));
	EXPECT_EQ(LOOP_BRANCHES(loops), count_of(fd, BRANCHES));
	EXPECT_EQ(LOOP_INSNS(loops) - 2 * period, count_of(fd, INSNS));
	ASSERT_EQ(1, hdr->hdr_count);
	EXPECT_GT(1000, values_of(entry_at(hdr, 0, 1))[0] - period);
}

TEST_F_TIMEOUT(scale, many_contexts, TIMEOUT)
{
	static int fds[CONTEXTS];

	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * CONTEXTS, 2 * CONTEXTS }));
	for (int i = 0; i < CONTEXTS; i++) {
		fds[i] = counting(0, BIT(INSNS));
		load_self(fds[i]);
		count_loop(fds[i], i + 1);
		must(pfm_unload_context(fds[i]));
	}
	for (int i = 0; i < CONTEXTS; i++)
		ASSERT_EQ(LOOP_INSNS(i + 1), count_of(fds[i], INSNS));
}

static void *do_nothing(void *unused)
{
	return NULL;
}

TEST_F_TIMEOUT(scale, many_followed_threads, TIMEOUT)
{
	int fd = counting(PFM_FL_FOLLOW_ALL | PFM_FL_RECORDS, BIT(INSNS));
	static uint64_t buffer[PFM_MAX_RECORD / 8];
	uint64_t exits = 0, sum = 0;
	pid_t pid = fork_child();

	if (!pid) {
		start_on(fd, gettid());
		for (int i = 0; i < THREADS; i++)
			in_thread(do_nothing, NULL);
		_exit(0);
	}
	for (bool ended = false; !ended;) {
		void *next = buffer, *end = next + must(read(fd, buffer, sizeof(buffer)));

		for (; next < end; next += ((struct pfm_rec *)next)->size) {
			const struct pfm_rec_counts *record = next;

			sum += record->head.type == PFM_REC_COUNTS ? record->events[0] : 0;
			exits += record->head.type == PFM_REC_EXIT;
			ended = record->head.type == PFM_MSG_END;
		}
	}
	EXPECT_EQ(0, wait_for(pid));
	EXPECT_EQ(1 + THREADS, exits);
	EXPECT_EQ(sum, count_of(fd, INSNS));
}

static pid_t echo(int in, int out)
{
	pid_t pid = fork_child();
	char byte;

	while (!pid)
		check(read(in, &byte, 1) == 1 && write(out, &byte, 1) == 1);
	return pid;
}

TEST_F_TIMEOUT(scale, kernel_sampled_under_pipe_traffic, TIMEOUT)
{
	const uint64_t period = 50021, size = 16 << 20;
	int fds[nr_cpus()];
	pid_t pids[2 * PAIRS];

	for (int i = 0; i < PAIRS; i++) {
		int ping[2], pong[2];

		must(pipe(ping) | pipe(pong));
		pids[2 * i] = echo(ping[0], pong[1]);
		pids[2 * i + 1] = echo(pong[0], ping[1]);
		must(write(ping[1], "x", 1));
	}
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		fds[cpu] = must(try_buffer(PFM_FL_SYSTEM_WIDE, PFM_DFL_SMPL_NAME, size));
		must(try_program(fds[cpu], 0, ALL_COUNTERS, USER | KERNEL));
		write_pmd(fds[cpu], period_of(INSNS, period, 0));
		start_on(fds[cpu], cpu);
	}
	sleep(10);

	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fds[cpu], size);

		must(pfm_stop(fds[cpu]));
		EXPECT_LT(0, hdr->hdr_count);
		EXPECT_EQ(count_of(fds[cpu], INSNS2) / period, hdr->hdr_count);
		EXPECT_EQ(0, status_of(fds[cpu]).gaps.throttles);
		close(fds[cpu]);
	}
	for (int i = 0; i < 2 * PAIRS; i++) {
		must(kill(pids[i], SIGKILL));
		EXPECT_EQ(SIGKILL, wait_for(pids[i]));
	}
}

TEST_F_TIMEOUT(scale, hotplug_cycles, TIMEOUT)
{
	int fd = must(try_context(0));
	struct worker *worker;
	uint64_t insns = 0;

	if (nr_cpus() < 2)
		SKIP(return, "needs two CPUs");
	for (int id = 0; id < 2; id++) {
		struct pfarg_pmd pmd = period_of(INSNS, 100000, 0);

		pmd.reg_set = id;
		must(try_set(fd, id, PFM_SETFL_TIME_SWITCH, MS));
		must(try_program(fd, id, ALL_COUNTERS, USER));
		write_pmd(fd, pmd);
	}
	worker = new_worker();
	start_on(fd, worker->pid);
	for (int i = 0; i < 100; i++) {
		move_to(worker->pid, 1);
		worker_spin(worker);
		change_setting(CPU1_ONLINE, "0");
		restore_settings();
		insns += WORKER_INSNS(worker_finish(worker));
	}
	end_worker(worker);
	EXPECT_EQ(insns, read_pmd(fd, 0, INSNS2).reg_value + read_pmd(fd, 1, INSNS2).reg_value);
}

TEST_HARNESS_MAIN
