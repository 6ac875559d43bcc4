// SPDX-License-Identifier: GPL-2.0
/* How many sessions run together, and what CPU hotplug does to them. */
#include "helpers.h"
#include "harness.h"

static int on_cpu(int cpu)
{
	int fd = counting(PFM_FL_SYSTEM_WIDE, ALL_COUNTERS);

	must(try_load(fd, cpu));
	return fd;
}

FIXTURE(session) {
	int fd;
};

FIXTURE_SETUP(session)
{
	move_to(0, 0);
	self->fd = counting(0, ALL_COUNTERS);
}

FIXTURE_TEARDOWN(session) {}

TEST_F(session, threads_and_cpus_count_together)
{
	int cpu = on_cpu(0);

	hog_cpu(0);
	load_self(self->fd);
	count_loop(cpu, 300);
	count_loop(self->fd, 1000);
	count_loop(cpu, 200);
	EXPECT_EQ(LOOP_INSNS(1000), count_of(self->fd, INSNS));
	EXPECT_EQ(LOOP_INSNS(300) + LOOP_INSNS(200), count_of(cpu, INSNS));

	must(pfm_start(cpu, NULL));
	count_loop(self->fd, 1000);
	EXPECT_EQ(2 * LOOP_BRANCHES(1000), count_of(self->fd, BRANCHES));
	EXPECT_EQ(1, task_sessions());
	EXPECT_EQ(1, number_in(SYSFS "sys_sessions_count"));
}

TEST_F(session, a_cpu_has_a_limit)
{
	int fds[PFM_MAX_CONTEXTS], extra = counting(PFM_FL_SYSTEM_WIDE, ALL_COUNTERS);

	hog_cpu(0);
	for (int i = 0; i < PFM_MAX_CONTEXTS; i++)
		fds[i] = on_cpu(0);
	EXPECT_REFUSED(try_load(extra, 0), ENOSPC, "the CPU already has 32 contexts");
	EXPECT_EQ(PFM_MAX_CONTEXTS, number_in(SYSFS "sys_sessions_count"));
	EXPECT_EQ(0, task_sessions());

	for (int i = 0; i < PFM_MAX_CONTEXTS; i++)
		count_loop(fds[i], i + 1);
	for (int i = 0; i < PFM_MAX_CONTEXTS; i++)
		EXPECT_EQ(LOOP_INSNS(i + 1), count_of(fds[i], INSNS));
	close(fds[7]);
	EXPECT_EQ(0, try_load(extra, 0));
}

/* Each session begins one round later than the one before. */
TEST_F(session, a_thread_has_a_limit)
{
	struct worker *worker = new_worker();
	int fds[PFM_MAX_CONTEXTS];

	for (int i = 0; i < PFM_MAX_CONTEXTS; i++) {
		fds[i] = counting(0, ALL_COUNTERS);
		start_on(fds[i], worker->pid);
		move_to(worker->pid, i);
		worker_run(worker, 1000);
	}
	EXPECT_REFUSED(try_load(self->fd, worker->pid), ENOSPC,
		       "the thread already has 32 contexts");
	EXPECT_EQ(PFM_MAX_CONTEXTS, task_sessions());
	EXPECT_EQ(0, number_in(SYSFS "sys_sessions_count"));
	for (int i = 0; i < PFM_MAX_CONTEXTS; i++) {
		EXPECT_EQ((PFM_MAX_CONTEXTS - i) * WORKER_INSNS(1000), count_of(fds[i], INSNS2));
		EXPECT_EQ((PFM_MAX_CONTEXTS - i) * WORKER_BRANCHES(1000),
			  count_of(fds[i], BRANCHES));
	}
	close(fds[7]);
	EXPECT_EQ(0, try_load(self->fd, worker->pid));
	end_worker(worker);
}

FIXTURE(hotplug) {};

FIXTURE_SETUP(hotplug)
{
	if (nr_cpus() < 2)
		SKIP(return, "needs two CPUs");
	move_to(0, 0);
}

FIXTURE_TEARDOWN_PARENT(hotplug)
{
	restore_settings();
}

TEST_F(hotplug, cpu_session_waits_for_its_cpu)
{
	int fd = on_cpu(1);

	hog_cpu(0);
	for (int i = 1; i <= 2; i++) {
		write_pmd(fd, period_of(BRANCHES, 100, 0));
		move_to(0, 1);
		count_loop(fd, 1000);
		move_to(0, 0);
		change_setting(CPU1_ONLINE, "0");
		EXPECT_EQ(PFM_CTX_LOADED, status_of(fd).state);
		EXPECT_EQ(i, status_of(fd).outages);
		EXPECT_EQ(i * LOOP_INSNS(1000), count_of(fd, INSNS));
		EXPECT_EQ(LOOP_BRANCHES(1000) % 100 - 100, count_of(fd, BRANCHES));
		change_setting(CPU1_ONLINE, "1");
	}
}

TEST_F(hotplug, started_session_resumes)
{
	struct worker *worker = new_worker();
	int fd = on_cpu(1);
	uint64_t before;

	must(pfm_start(fd, NULL));
	change_setting(CPU1_ONLINE, "0");
	before = count_of(fd, INSNS);
	worker_run(worker, 100000);
	EXPECT_EQ(before, count_of(fd, INSNS));

	change_setting(CPU1_ONLINE, "1");
	move_to(worker->pid, 1);
	worker_run(worker, 100000);
	EXPECT_LE(before + WORKER_INSNS(100000), count_of(fd, INSNS));
	end_worker(worker);
}

TEST_F(hotplug, offline_cpu_can_be_left_but_not_loaded)
{
	int fd = on_cpu(1);

	must(pfm_start(fd, NULL));
	change_setting(CPU1_ONLINE, "0");
	ASSERT_EQ(0, pfm_unload_context(fd));
	EXPECT_EQ(0, number_in(SYSFS "sys_sessions_count"));
	EXPECT_REFUSED(try_load(fd, 1), EINVAL, "offline");
	change_setting(CPU1_ONLINE, "1");
	EXPECT_EQ(0, try_load(fd, 1));
}

TEST_F(hotplug, offline_cpu_can_be_awaited)
{
	int fd = counting(PFM_FL_SYSTEM_WIDE | PFM_FL_AWAIT_CPU, BIT(INSNS));

	EXPECT_REFUSED(try_context(PFM_FL_AWAIT_CPU), EINVAL, "needs PFM_FL_SYSTEM_WIDE");
	EXPECT_REFUSED(try_load(fd, 1000000), EINVAL, "does not exist");
	change_setting(CPU1_ONLINE, "0");
	ASSERT_EQ(0, try_load(fd, 1));
	EXPECT_EQ(1, status_of(fd).outages);

	change_setting(CPU1_ONLINE, "1");
	move_to(0, 1);
	hog_cpu(0);
	count_loop(fd, 1000);
	EXPECT_EQ(LOOP_INSNS(1000), count_of(fd, INSNS));
}

TEST_F(hotplug, thread_stays_exact)
{
	struct worker *worker = new_worker();
	int fd = counting(0, ALL_COUNTERS);
	uint64_t loops;

	write_pmd(fd, period_of(INSNS, 100000, 0));
	change_setting(CPU1_ONLINE, "0");
	start_on(fd, worker->pid);
	worker_spin(worker);
	for (int i = 0; i < 2; i++) {
		change_setting(CPU1_ONLINE, "1");
		move_to(worker->pid, 1);
		worker_advance(worker);
		change_setting(CPU1_ONLINE, "0");
	}
	loops = worker_finish(worker);
	EXPECT_EQ(WORKER_INSNS(loops), count_of(fd, INSNS2));
	EXPECT_EQ(WORKER_INSNS(loops) % 100000 - 100000, count_of(fd, INSNS));
	end_worker(worker);
}

TEST_F(hotplug, sets_still_take_turns)
{
	struct worker *worker = new_worker();
	int fd = must(try_context(0));

	for (int id = 0; id < 2; id++)
		must(try_set(fd, id, PFM_SETFL_TIME_SWITCH, 2 * MS));
	start_on(fd, worker->pid);
	worker_spin(worker);
	for (int i = 0; i < 4; i++) {
		uint64_t runs;

		move_to(worker->pid, 1);
		runs = info_of(fd, 0).set_runs;

		/* A look can cause one switch, so it must find several. */
		for (int pause = 20; info_of(fd, 0).set_runs < runs + 3; pause *= 2) {
			ASSERT_GT(5000, pause);
			runs = info_of(fd, 0).set_runs;
			usleep(pause * 1000);
		}
		change_setting(CPU1_ONLINE, "0");
		change_setting(CPU1_ONLINE, "1");
	}
	end_worker(worker);
}

TEST_HARNESS_MAIN
