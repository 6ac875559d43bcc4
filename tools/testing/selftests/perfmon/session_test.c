// SPDX-License-Identifier: GPL-2.0
/* Who gets the PMU: sessions among themselves, perf, the watchdog and CPU hotplug. */
#include "helpers.h"
#include "../kselftest_harness.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>

#define WATCHDOG	"/proc/sys/kernel/nmi_watchdog"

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

FIXTURE_TEARDOWN_PARENT(session)
{
	restore_settings();
}

TEST_F(session, threads_and_cpus_exclude_each_other)
{
	int cpu = counting(PFM_FL_SYSTEM_WIDE, 1);

	load_self(self->fd);
	EXPECT_REFUSED(try_load(cpu, nr_cpus() - 1), EBUSY, "per-thread");
	must(pfm_unload_context(self->fd));
	ASSERT_EQ(0, try_load(cpu, nr_cpus() - 1));
	EXPECT_REFUSED(try_load(self->fd, gettid()), EBUSY, "system-wide");
	close(cpu);
	EXPECT_EQ(0, try_load(self->fd, gettid()));
}

TEST_F(session, one_for_each_cpu)
{
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		on_cpu(cpu);
		EXPECT_REFUSED(try_load(counting(PFM_FL_SYSTEM_WIDE, 1), cpu),
			       EBUSY, "already has");
		EXPECT_EQ(cpu + 1, number_in(SYSFS "sys_sessions_count"));
	}
	EXPECT_EQ(0, task_sessions());
}

TEST_F(session, one_for_each_thread)
{
	struct worker *worker = new_worker();
	int second = counting(0, 1);

	load_self(self->fd);
	EXPECT_REFUSED(try_load(second, gettid()), EEXIST, "already has");
	EXPECT_EQ(1, task_sessions());
	EXPECT_EQ(0, try_load(second, worker->pid));
	EXPECT_EQ(2, task_sessions());
	EXPECT_EQ(0, number_in(SYSFS "sys_sessions_count"));
	end_worker(worker);
}

static int try_perf(uint32_t type, uint64_t config, pid_t pid, uint64_t period, int precise)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.sample_period = period,
		.sample_type = PERF_SAMPLE_IP,
		.precise_ip = precise,
		.exclude_kernel = 1,
	};

	return syscall(SYS_perf_event_open, &attr, pid, -1, -1, 0);
}

static int try_perf_count(pid_t pid, uint64_t config)
{
	return try_perf(PERF_TYPE_HARDWARE, config, pid, 0, 0);
}

static uint64_t perf_value(int fd)
{
	uint64_t value;

	check(read(fd, &value, sizeof(value)) == sizeof(value));
	return value;
}

TEST_F(session, perf_first)
{
	struct worker *worker = new_worker();
	int perf = must(try_perf_count(worker->pid, PERF_COUNT_HW_INSTRUCTIONS));

	worker_run(worker, 1000);
	EXPECT_REFUSED(try_load(self->fd, gettid()), EBUSY, "perf");
	EXPECT_REFUSED(try_load(counting(PFM_FL_SYSTEM_WIDE, 1), 0), EBUSY, "perf");
	worker_run(worker, 1000);
	EXPECT_EQ(2 * WORKER_INSNS(1000), perf_value(perf));

	close(perf);
	load_self(self->fd);
	count_loop(self->fd, 1000);
	EXPECT_EQ(LOOP_INSNS(1000), count_of(self->fd, INSNS));
	EXPECT_EQ(LOOP_INSNS(1000), count_of(self->fd, INSNS2));
	end_worker(worker);
}

TEST_F(session, perfmon_first)
{
	int software;

	load_self(self->fd);
	EXPECT_ERRNO(try_perf_count(0, PERF_COUNT_HW_INSTRUCTIONS), EBUSY);
	software = must(try_perf(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 0, 0, 0));
	count_loop(self->fd, 1000);
	EXPECT_EQ(LOOP_INSNS(1000), count_of(self->fd, INSNS));
	EXPECT_LT(0, perf_value(software));

	/* A context that is not loaded holds nothing. */
	must(pfm_unload_context(self->fd));
	EXPECT_LE(0, try_perf_count(0, PERF_COUNT_HW_INSTRUCTIONS));
}

/* Use every register, and end without stopping. */
static void use_the_whole_pmu(struct worker *worker)
{
	struct pfm_pebs_smpl_arg arg = { 16 * PAGE_BYTES, { -50000 } };
	int fd = pmu()->pebs_pmc ?
		 must(pfm_create_context(&(struct pfarg_ctx){}, "pebs", &arg, sizeof(arg))) :
		 must(try_context(0));
	struct pfarg_pmc pmc;

	must(try_program(fd, 0, ALL_COUNTERS & ~BIT(INSNS), USER | KERNEL));
	must(pfm_write_pmcs(fd, &pmc, pmcs_for(&pmc, 0, BIT(INSNS), USER)));
	if (pmu()->pebs_pmc)
		must(try_pmc(fd, pmu()->pebs_pmc, 1));
	write_pmd(fd, period_of(INSNS, 50000, 0));
	write_pmd(fd, period_of(INSNS2, 50000, 0));
	start_on(fd, worker->pid);
	worker_spin(worker);
	check(count_of(fd, BRANCHES));
	close(fd);
	worker_finish(worker);
}

static uint64_t perf_samples(struct worker *worker, int precise)
{
	int fd = must(try_perf(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, worker->pid,
			       100000, precise));
	struct perf_event_mmap_page *ring;
	uint64_t bytes;

	ring = mmap(NULL, 2 * PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0);
	check(ring != MAP_FAILED);
	worker_run(worker, 260000);
	must(ioctl(fd, PERF_EVENT_IOC_DISABLE));
	bytes = ring->data_head;
	munmap(ring, 2 * PAGE_BYTES);
	close(fd);
	return bytes / (sizeof(struct perf_event_header) + sizeof(uint64_t));
}

/* The second round finds what perf remembers of the first. */
TEST_F(session, perf_is_exact_afterwards)
{
	struct worker *worker = new_worker();

	move_to(worker->pid, 1);
	for (int round = 0; round < 2; round++) {
		int insns, branches;

		use_the_whole_pmu(worker);
		insns = must(try_perf_count(worker->pid, PERF_COUNT_HW_INSTRUCTIONS));
		branches = must(try_perf_count(worker->pid, PERF_COUNT_HW_BRANCH_INSTRUCTIONS));
		worker_run(worker, 1000);
		EXPECT_EQ(WORKER_INSNS(1000), perf_value(insns));
		EXPECT_EQ(WORKER_BRANCHES(1000), perf_value(branches));
		close(insns);
		close(branches);

		for (int precise = 0; precise <= !!pmu()->pebs_pmc; precise++) {
			use_the_whole_pmu(worker);
			EXPECT_EQ(10, perf_samples(worker, precise));
		}
	}
	end_worker(worker);
}

TEST_F(session, racing_with_perf_corrupts_neither)
{
	pid_t rival = fork_child();
	int wins = 0, status;

	if (!rival) {
		struct worker *worker = new_worker();

		move_to(0, 1);
		while (wins < 30) {
			int fd = try_perf_count(worker->pid, PERF_COUNT_HW_INSTRUCTIONS);

			check(fd >= 0 || errno == EBUSY);
			if (fd < 0)
				continue;
			worker_run(worker, 100);
			check(perf_value(fd) == WORKER_INSNS(100));
			close(fd);
			wins++;
			usleep(500);
		}
		end_worker(worker);
		_exit(0);
	}
	while (!must(waitpid(rival, &status, WNOHANG))) {
		if (try_load(self->fd, gettid())) {
			ASSERT_EQ(EBUSY, errno);
		} else {
			count_loop(self->fd, 100);
			must(pfm_unload_context(self->fd));
			wins++;
		}
		usleep(100);
	}
	EXPECT_EQ(0, status);
	EXPECT_EQ(wins * LOOP_INSNS(100), count_of(self->fd, INSNS2));
}

TEST_F(session, watchdog_holds_the_pmu)
{
	change_setting(WATCHDOG, "1");
	EXPECT_REFUSED(try_load(self->fd, gettid()), EBUSY, "watchdog");
	change_setting(WATCHDOG, "0");
	load_self(self->fd);
	count_loop(self->fd, 1000);
	EXPECT_EQ(LOOP_INSNS(1000), count_of(self->fd, INSNS2));
	close(self->fd);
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
