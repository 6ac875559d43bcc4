// SPDX-License-Identifier: GPL-2.0
/* With no memory, a session moves to other counters later, and a task still changes cgroup. */
#include "fault_fixture.h"

#include <time.h>

#define N		1000
#define RETRY_MS	100

static uint64_t now_ms(void)
{
	struct timespec now;

	must(clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000ULL + now.tv_nsec / MS;
}

/* A change of the effective user takes the capabilities away, and gives them back. */
static int plain_session(void)
{
	int fd;

	must(seteuid(NOBODY));
	fd = counting(0, BIT(INSNS));
	load_self(fd);
	count_loop(fd, N);
	must(seteuid(0));
	return fd;
}

/* It takes the counter that plain_session() is on. */
static int rival_on_cpu_0(void)
{
	const struct pmu_counter *branches = &pmu()->counters[BRANCHES];
	int fd = must(try_context(PFM_FL_SYSTEM_WIDE));

	write_pmd(fd, only_on(0));
	must(try_pmc(fd, 0, branches->event | branches->user));
	start_on(fd, 0);
	return fd;
}

/* It counts nothing and says so, until its next try. */
TEST_F_TIMEOUT(fault, displaced_session_is_placed_anew, TIMEOUT)
{
	enum fault fault = FAILED_ALLOCATION;
	unsigned int step = 1, displaced = 0;

	change_setting(PARANOID, "2");
	move_to(0, 0);
	while (fault) {
		int fd = plain_session(), rival = rival_on_cpu_0();
		uint64_t began = now_ms(), gap, count;

		arm_fault(step);
		count_loop(fd, N);
		fault = disarm_fault();

		/* A guest that was held up may have had that try within the loop. */
		if (now_ms() - began < RETRY_MS / 2) {
			gap = status_of(fd).displaced_ns;
			count = count_of(fd, INSNS);
			EXPECT_EQ((gap ? 1 : 2) * LOOP_INSNS(N), count);
			EXPECT_TRUE(!gap || fault == FAILED_ALLOCATION);
			displaced += !!gap;

			usleep(2 * RETRY_MS * 1000);
			count_loop(fd, N);
			EXPECT_EQ(count + LOOP_INSNS(N), count_of(fd, INSNS));
			EXPECT_EQ(gap, status_of(fd).displaced_ns);
			EXPECT_LE(2 * LOOP_BRANCHES(N), value_in(rival, 0));
			step++;
		} else {
			fault = FAILED_ALLOCATION;
		}
		close(rival);
		close(fd);
	}
	EXPECT_EQ(1, displaced);
}

/* It moves @pid to the cgroup "to" when it is continued. A refusal makes it @known to perfmon. */
static pid_t new_mover(pid_t pid, bool known)
{
	pid_t mover = fork_child();

	if (!mover) {
		if (known)
			forget_reason();
		raise(SIGSTOP);
		enter_cgroup("to", pid);
		raise(SIGSTOP);
		_exit(0);
	}
	check(WIFSTOPPED(wait_for(mover)));
	return mover;
}

/* The module's probe allocates its state of the task that makes the move, and then a note. */
TEST_F(fault, running_task_changes_its_cgroup)
{
	int cgroups[2];

	if (!has_cgroups() || nr_cpus() < 2)
		SKIP(return, "needs two CPUs, and cgroup v2 at /sys/fs/cgroup");
	cgroups[0] = new_cgroup("from");
	cgroups[1] = new_cgroup("to");
	move_to(0, 0);

	for (int known = 0; known <= 1; known++) {
		int from = counting(PFM_FL_CGROUP, BIT(INSNS));
		int to = sampling(PFM_FL_CGROUP | PFM_FL_RECORDS, PAGE_BYTES,
				  period_of(INSNS, 1ULL << 40, PFM_REGFL_OVFL_NOTIFY));
		struct worker *worker = new_worker();
		pid_t mover = new_mover(worker->pid, known);
		uint64_t loops;

		move_to(worker->pid, 1);
		enter_cgroup("from", worker->pid);
		start_on(from, cgroups[0]);
		start_on(to, cgroups[1]);
		/* A task switch on its CPU would put the counting right by itself. */
		hog_cpu(worker->pid);
		worker_spin(worker);

		fail_atomic_allocations(true);
		must(kill(mover, SIGCONT));
		EXPECT_TRUE(WIFSTOPPED(wait_for(mover)));
		fail_atomic_allocations(false);

		EXPECT_TRUE(readable_within(to, 10000));
		usleep(100000);
		worker_advance(worker);
		loops = worker_finish(worker);
		if (has_record(to))
			expect_record(to, PFM_REC_TASK, worker->pid);
		EXPECT_FALSE(has_record(to));
		EXPECT_LE(WORKER_INSNS(N - 2), count_of(to, INSNS2));
		EXPECT_EQ(WORKER_INSNS(loops), count_of(from, INSNS) + count_of(to, INSNS2));

		close(from);
		close(to);
		end_worker(worker);
		must(kill(mover, SIGCONT));
		EXPECT_EQ(0, wait_for(mover));
	}
}

TEST_HARNESS_MAIN
