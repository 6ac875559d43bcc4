// SPDX-License-Identifier: GPL-2.0
/* perfmon beside perf and the NMI watchdog: neither corrupts the other's counts. */
#include "perf.h"
#include "harness.h"

#include <sys/ioctl.h>

#define N		1000

FIXTURE(sharing) {
	struct worker *ours, *theirs;
};

/* Everything happens on one CPU, and perf must not throttle itself on a slow machine. */
FIXTURE_SETUP(sharing)
{
	SKIP_ON_MODULE(NO_SHARING);
	change_setting("/proc/sys/kernel/perf_event_max_sample_rate", "100000");
	change_setting("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
	move_to(0, 0);
	self->ours = new_worker();
	self->theirs = new_worker();
}

FIXTURE_TEARDOWN_PARENT(sharing)
{
	restore_settings();
}

TEST_F(sharing, different_tasks_in_either_order)
{
	for (int perf_first = 0; perf_first <= 1; perf_first++) {
		int fd = with_every_general_counter(0), insns, branches;

		if (!perf_first)
			start_on(fd, self->ours->pid);
		insns = perf_on(self->theirs, PERF_INSNS);
		branches = perf_on(self->theirs, PERF_BRANCHES);
		worker_run(self->theirs, N);
		if (perf_first)
			start_on(fd, self->ours->pid);

		for (int i = 0; i < 10; i++) {
			worker_run(self->ours, 3 * N);
			worker_run(self->theirs, N);
		}
		EXPECT_EQ(10 * WORKER_INSNS(3 * N), count_of(fd, INSNS));
		EXPECT_EQ(10 * WORKER_INSNS(3 * N), count_of(fd, INSNS2));
		close(fd);

		worker_run(self->theirs, N);
		EXPECT_EQ(12 * WORKER_INSNS(N), perf_count(insns));
		EXPECT_EQ(12 * WORKER_BRANCHES(N), perf_count(branches));
		close(insns);
		close(branches);
	}
}

TEST_F(sharing, perf_moves_aside_on_a_running_thread)
{
	int branches = perf_on(self->ours, PERF_BRANCHES), insns = perf_on(self->ours, PERF_INSNS);
	int fd = counting(0, BIT(INSNS));
	uint64_t loops;

	move_to(self->ours->pid, 1);
	worker_spin(self->ours);
	for (int i = 0; i < 5; i++) {
		start_on(fd, self->ours->pid);
		worker_advance(self->ours);
		must(pfm_unload_context(fd));
	}
	loops = worker_finish(self->ours);
	EXPECT_EQ(WORKER_BRANCHES(loops), perf_count(branches));
	EXPECT_EQ(WORKER_INSNS(loops), perf_count(insns));
	EXPECT_LE(5 * 4 * 999, count_of(fd, INSNS));
	EXPECT_GT(WORKER_INSNS(loops), count_of(fd, INSNS));
}

TEST_F(sharing, perf_shows_its_loss_when_no_counter_is_left)
{
	struct perf_event_attr pin = { .config = PERF_BRANCHES, .pinned = 1 };
	int branches = perf_on(self->ours, PERF_BRANCHES), fd = with_every_general_counter(0);
	int pinned = must(try_perf(pin, self->ours->pid, -1));
	struct perf_reading reading;

	wait_until_off_cpu(self->ours->pid);
	start_on(fd, self->ours->pid);
	worker_run(self->ours, 5 * N);
	EXPECT_EQ(WORKER_BRANCHES(5 * N), count_of(fd, BRANCHES));
	EXPECT_EQ(0, read(pinned, &reading, sizeof(reading)));
	close(fd);

	worker_run(self->ours, N);
	reading = perf_read(branches);
	EXPECT_EQ(WORKER_BRANCHES(N), reading.value);
	EXPECT_LT(reading.running, reading.enabled);
}

TEST_F(sharing, cpu_wide_event_that_came_first_keeps_its_counter)
{
	int perf = must(try_perf_on_cpu_0()), fd = counting(0, BIT(INSNS2));
	int kept = __builtin_ctzll(kept_by_perf()), needy = needing(0, BRANCHES, kept);
	int cpu = needing(PFM_FL_SYSTEM_WIDE, BRANCHES, kept);
	const struct pmu_counter *branches = &pmu()->counters[BRANCHES];
	char in_use[64];
	uint64_t before;

	ASSERT_EQ(BIT(kept), kept_by_perf());
	sprintf(in_use, "in use by a CPU-wide perf event of process %d", getpid());
	EXPECT_REFUSED(try_load(needy, gettid()), EBUSY, in_use);
	EXPECT_REFUSED(try_load(cpu, 0), EBUSY, in_use);
	if (nr_cpus() > 1)
		EXPECT_EQ(0, try_load(cpu, 1));
	close(cpu);

	start_on(fd, self->ours->pid);
	write_pmd(fd, only_on(kept));
	EXPECT_REFUSED(try_pmc(fd, kept, branches->event | branches->user), EBUSY, in_use);
	before = perf_count(perf);
	worker_run(self->ours, 1000 * N);
	EXPECT_EQ(WORKER_INSNS(1000 * N), count_of(fd, INSNS2));
	EXPECT_LE(WORKER_BRANCHES(1000 * N), perf_count(perf) - before);

	close(perf);
	EXPECT_EQ(0, kept_by_perf());
	EXPECT_EQ(0, try_load(needy, gettid()));
}

/* While any session is open, the kernel remembers what it last found on all CPUs. */
TEST_F(sharing, every_change_of_a_cpu_wide_event_is_noticed)
{
	int fd = counting(0, BIT(INSNS2)), perf;

	must(try_load(fd, self->ours->pid));
	EXPECT_EQ(0, kept_by_perf());
	perf = must(try_perf_on_cpu_0());
	EXPECT_EQ(1, __builtin_popcountll(kept_by_perf()));
	must(ioctl(perf, PERF_EVENT_IOC_DISABLE, 0));
	EXPECT_EQ(0, kept_by_perf());

	/* The hooks go off a second after the last session. */
	must(pfm_unload_context(fd));
	sleep(2);
	must(ioctl(perf, PERF_EVENT_IOC_ENABLE, 0));
	must(try_load(fd, self->ours->pid));
	EXPECT_EQ(1, __builtin_popcountll(kept_by_perf()));
	close(perf);
	EXPECT_EQ(0, kept_by_perf());
}

TEST_F(sharing, cpu_wide_event_that_comes_later_gets_what_is_left)
{
	int fd = with_every_general_counter(0), perf;

	must(try_load(fd, self->ours->pid));
	EXPECT_ERRNO(try_perf_on_cpu_0(), EBUSY);
	close(fd);

	fd = counting(0, BIT(INSNS));
	start_on(fd, self->ours->pid);
	perf = must(try_perf_on_cpu_0());
	worker_run(self->ours, 1000 * N);
	EXPECT_EQ(WORKER_INSNS(1000 * N), count_of(fd, INSNS));
	EXPECT_LE(WORKER_BRANCHES(1000 * N), perf_count(perf));
}

TEST_F(sharing, watchdog_keeps_one_counter)
{
	int fd = counting(0, BIT(BRANCHES) | BIT(INSNS2));
	int all = with_every_general_counter(0);

	change_setting(WATCHDOG, "1");
	EXPECT_EQ(1, __builtin_popcountll(kept_by_perf()));
	EXPECT_REFUSED(try_load(all, gettid()), EBUSY, "is in use by the NMI watchdog");

	write_pmd(fd, period_of(INSNS2, 300, 0));
	load_self(fd);
	count_loop(fd, N);
	change_setting(WATCHDOG, "0");
	count_loop(fd, N);
	change_setting(WATCHDOG, "1");
	count_loop(fd, N);
	EXPECT_EQ(3 * LOOP_BRANCHES(N), count_of(fd, BRANCHES));
	EXPECT_EQ(3 * LOOP_INSNS(N) % 300 - 300, count_of(fd, INSNS2));
	EXPECT_EQ(1, __builtin_popcountll(kept_by_perf()));
}

struct perf_sampler {
	int fd;
	struct perf_event_mmap_page *ring;
};

static struct perf_sampler perf_sampler_of(uint64_t field, const struct worker *worker, int precise)
{
	struct perf_event_attr attr = {
		.config = PERF_INSNS,
		.sample_period = 100000,
		.sample_type = field,
		.precise_ip = precise,
	};
	struct perf_sampler sampler = { must(try_perf(attr, worker->pid, -1)) };

	sampler.ring = mmap(NULL, 2 * PAGE_BYTES, PROT_READ, MAP_SHARED, sampler.fd, 0);
	check(sampler.ring != MAP_FAILED);
	return sampler;
}

static struct perf_sampler perf_sampler_on(const struct worker *worker, int precise)
{
	return perf_sampler_of(PERF_SAMPLE_IP, worker, precise);
}

/* Returns the number of samples. */
static uint64_t end_perf_sampler(struct perf_sampler sampler)
{
	uint64_t bytes;

	must(ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE));
	bytes = sampler.ring->data_head;
	munmap(sampler.ring, 2 * PAGE_BYTES);
	close(sampler.fd);
	return bytes / (sizeof(struct perf_event_header) + sizeof(uint64_t));
}

/* Every tenth of our overflows comes together with one of perf's. */
TEST_F(sharing, both_sample_one_thread)
{
	struct perf_sampler sampler = perf_sampler_on(self->ours, 0);
	int fd = must(try_buffer(0, PFM_DFL_SMPL_NAME, 4 * PAGE_BYTES));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, PAGE_BYTES);

	must(try_program(fd, 0, BIT(INSNS), USER));
	write_pmd(fd, period_of(INSNS, 10000, 0));
	start_on(fd, self->ours->pid);
	worker_run(self->ours, 260000);
	EXPECT_EQ(104, hdr->hdr_count);
	EXPECT_EQ(WORKER_INSNS(260000) % 10000 - 10000, count_of(fd, INSNS));
	EXPECT_EQ(10, end_perf_sampler(sampler));
}

TEST_F(sharing, pebs_goes_with_the_task)
{
	const struct pfm_pebs_smpl_hdr *hdr;
	struct perf_sampler sampler;
	int fd;

	if (!pmu()->pebs_pmc)
		SKIP(return, "this PMU has no PEBS");
	fd = pebs_sampling(0, 16 * PAGE_BYTES, 9999);
	hdr = map_buffer(fd, PAGE_BYTES);
	start_on(fd, self->ours->pid);

	sampler = perf_sampler_on(self->theirs, 1);
	for (int i = 0; i < 4; i++) {
		worker_run(self->ours, 65100);
		worker_run(self->theirs, 65100);
	}
	EXPECT_EQ(10, end_perf_sampler(sampler));
	close(fd);
	EXPECT_EQ(104, hdr->count);

	/* perf finds everything as it left it. */
	for (int precise = 0; precise <= 1; precise++) {
		sampler = perf_sampler_on(self->theirs, precise);
		worker_run(self->theirs, 260000);
		EXPECT_EQ(10, end_perf_sampler(sampler));
	}
}

static uint64_t precise_samples_of(uint64_t field, struct worker *worker)
{
	struct perf_sampler sampler = perf_sampler_of(field, worker, 1);

	worker_run(worker, 260000);
	return end_perf_sampler(sampler);
}

/* With data addresses, perf asks adaptive PEBS for the same groups as perfmon does. */
TEST_F(sharing, perf_knows_its_record_size_after_a_session)
{
	int fd;

	if (!pmu()->pebs_pmc)
		SKIP(return, "this PMU has no PEBS");
	fd = pebs_sampling(0, PAGE_BYTES, 9999);
	start_on(fd, self->ours->pid);

	EXPECT_EQ(10, precise_samples_of(PERF_SAMPLE_IP, self->theirs));
	worker_run(self->ours, 1);
	EXPECT_EQ(10, precise_samples_of(PERF_SAMPLE_ADDR, self->theirs));
}

TEST_F(sharing, perf_knows_its_record_size_after_hotplug)
{
	if (!pmu()->pebs_pmc || nr_cpus() < 2)
		SKIP(return, "needs PEBS and two CPUs");

	for (int i = 0; i < 2; i++) {
		move_to(self->theirs->pid, 1);
		EXPECT_EQ(10, precise_samples_of(PERF_SAMPLE_IP, self->theirs));
		change_setting(CPU1_ONLINE, "0");
		change_setting(CPU1_ONLINE, "1");
	}
}

TEST_F(sharing, opening_and_closing_at_once)
{
	int fd = counting(0, ALL_COUNTERS), status;
	pid_t rival = fork_child();
	uint64_t sessions = 0;

	if (!rival) {
		struct worker *worker = new_worker();

		move_to(0, 1);
		for (int i = 0; i < 50; i++) {
			int perf = perf_on(worker, i % 2 ? PERF_INSNS : PERF_BRANCHES);

			worker_run(worker, N);
			/* perf's two times tear if read while the worker leaves its CPU. */
			wait_until_off_cpu(worker->pid);
			check(perf_count(perf) == (i % 2 ? WORKER_INSNS(N) : WORKER_BRANCHES(N)));
			close(perf);
		}
		end_worker(worker);
		_exit(0);
	}
	for (; !must(waitpid(rival, &status, WNOHANG)); sessions++) {
		load_self(fd);
		count_loop(fd, N);
		sched_yield();
		must(pfm_unload_context(fd));
	}
	EXPECT_EQ(0, status);
	EXPECT_EQ(sessions * LOOP_INSNS(N), count_of(fd, INSNS));
	EXPECT_EQ(sessions * LOOP_INSNS(N), count_of(fd, INSNS2));
}

TEST_HARNESS_MAIN
