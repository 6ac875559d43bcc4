// SPDX-License-Identifier: GPL-2.0
/* What takes too long for the other tests. */
#include "helpers.h"
#include "harness.h"

#include <err.h>
#include <sys/resource.h>
#include <time.h>

#define TIMEOUT		500
#define CONTEXTS	10000
#define THREADS		3000
#define PAIRS		8
#define SECONDS		60
#define PERIOD		50021
#define BUFFER_BYTES	(256 * PAGE_BYTES)
#define HOTPLUGS	100
#define ROUND_LOOPS	(10 * PERIOD / 4)

FIXTURE(scale) {};

FIXTURE_SETUP(scale) {}

FIXTURE_TEARDOWN_PARENT(scale)
{
	restore_settings();
	EXPECT_EQ(0, task_sessions());
	EXPECT_EQ(0, number_in(SYSFS "sys_sessions_count"));
	EXPECT_EQ(0, buffer_bytes());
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

static int contexts[CONTEXTS];
static pthread_barrier_t barrier;

static void *count_among_many(void *context)
{
	int *fd = context;

	*fd = counting(0, BIT(INSNS));
	load_self(*fd);
	pthread_barrier_wait(&barrier);
	count_loop(*fd, fd - contexts + 1);
	pthread_barrier_wait(&barrier);
	return NULL;
}

TEST_F_TIMEOUT(scale, many_contexts_loaded_at_once, TIMEOUT)
{
	const size_t stack_size = 32 << 10;
	char *stacks = malloc(CONTEXTS * stack_size);
	static pthread_t threads[CONTEXTS];
	pthread_attr_t attr;

	change_setting("/proc/sys/kernel/threads-max", "20000");
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * CONTEXTS, 2 * CONTEXTS }));
	pthread_barrier_init(&barrier, NULL, CONTEXTS + 1);
	pthread_attr_init(&attr);
	pmu();
	for (int i = 0; i < CONTEXTS; i++) {
		check(!pthread_attr_setstack(&attr, stacks + i * stack_size, stack_size));
		check(!pthread_create(&threads[i], &attr, count_among_many, &contexts[i]));
	}
	pthread_barrier_wait(&barrier);
	EXPECT_EQ(CONTEXTS, task_sessions());
	pthread_barrier_wait(&barrier);

	for (int i = 0; i < CONTEXTS; i++) {
		check(!pthread_join(threads[i], NULL));
		ASSERT_EQ(PFM_MSG_END, next_message(contexts[i]).msg_type);
		ASSERT_EQ(LOOP_INSNS(i + 1), count_of(contexts[i], INSNS));
	}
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

/* What a CPU's buffer has given so far */
struct profile {
	int fd, cpu;
	bool stacks;
	const struct pfm_dfl_smpl_hdr *hdr;
	uint64_t samples, in_kernel, time;
	uint64_t of_player[2 * PAIRS];
};

static pid_t players[2 * PAIRS];

static struct profile start_profile(int cpu, int levels, bool stacks)
{
	const char *format = stacks ? PFM_CALLSTACK_SMPL_NAME : PFM_DFL_SMPL_NAME;
	struct pfarg_pmd pmd = period_of(INSNS, PERIOD, PFM_REGFL_OVFL_NOTIFY);
	int fd = must(try_buffer(PFM_FL_SYSTEM_WIDE, format, BUFFER_BYTES));

	pmd.reg_smpl_pmds[0] = BIT(pmd_of(INSNS2));
	must(try_program(fd, 0, ALL_COUNTERS, levels));
	write_pmd(fd, pmd);
	start_on(fd, cpu);
	return (struct profile){ fd, cpu, stacks, map_buffer(fd, BUFFER_BYTES) };
}

/* A second counter shows that each sample lies in a period of its own. */
static void take_samples(struct profile *profile)
{
	const struct pfm_dfl_smpl_entry *entry = entry_at(profile->hdr, 0, 0);

	for (int i = 0; i < profile->hdr->hdr_count; i++) {
		const uint64_t *words = values_of(entry);

		if (words[0] / PERIOD != ++profile->samples)
			errx(1, "CPU %d: sample %llu came after %llu events, at %#llx",
			     profile->cpu, (unsigned long long)profile->samples,
			     (unsigned long long)words[0], (unsigned long long)entry->ip);
		check(entry->cpu == profile->cpu && entry->tstamp >= profile->time);
		check(!profile->stacks || words[2] == entry->ip);
		profile->time = entry->tstamp;
		profile->in_kernel += is_kernel_address(entry->ip);
		for (int player = 0; player < 2 * PAIRS; player++)
			profile->of_player[player] += entry->pid == players[player];
		entry = (const void *)(words + 1 + (profile->stacks ? 1 + words[1] : 0));
	}
	check((const void *)entry == (const void *)profile->hdr + profile->hdr->hdr_cur_offs);
}

static void take_full_buffer(struct profile *profile, int ms)
{
	if (!readable_within(profile->fd, ms))
		return;
	check(next_message(profile->fd).msg_type == PFM_MSG_OVFL);
	take_samples(profile);
	must(pfm_restart(profile->fd));
}

static void end_profile(struct profile *profile)
{
	must(pfm_stop(profile->fd));
	take_samples(profile);
	check(profile->samples == count_of(profile->fd, INSNS2) / PERIOD);
	check(!status_of(profile->fd).gaps.throttles);
}

TEST_F_TIMEOUT(scale, kernel_sampled_under_pipe_traffic, TIMEOUT)
{
	const int cpus = nr_cpus();
	struct profile profiles[cpus];

	if (pmu()->staggered)
		SKIP(return, "needs counters that start together");
	/* Linux prints this complaint inside the NMI, where the next sample has to wait for it. */
	change_setting(NMI_LONGEST, "1000000000000");
	for (int i = 0; i < PAIRS; i++) {
		int ping[2], pong[2];

		must(pipe(ping) | pipe(pong));
		players[2 * i] = echo(ping[0], pong[1]);
		players[2 * i + 1] = echo(pong[0], ping[1]);
		must(write(ping[1], "x", 1));
	}
	for (int cpu = 0; cpu < cpus; cpu++)
		profiles[cpu] = start_profile(cpu, USER | KERNEL, cpu % 2);
	for (time_t end = time(NULL) + SECONDS; time(NULL) <= end;)
		for (int cpu = 0; cpu < cpus; cpu++)
			take_full_buffer(&profiles[cpu], 20);

	for (int cpu = 0; cpu < cpus; cpu++) {
		end_profile(&profiles[cpu]);
		EXPECT_LT(profiles[cpu].samples / 2, profiles[cpu].in_kernel);
		TH_LOG("CPU %d: %llu samples", cpu, (unsigned long long)profiles[cpu].samples);
	}
	for (int i = 0; i < 2 * PAIRS; i++) {
		uint64_t samples = 0;

		for (int cpu = 0; cpu < cpus; cpu++)
			samples += profiles[cpu].of_player[i];
		EXPECT_LT(0, samples);
		must(kill(players[i], SIGKILL));
		EXPECT_EQ(SIGKILL, wait_for(players[i]));
	}
}

/* The lowest PMD from @num on, or -1 */
static int next_pmd(int num)
{
	return __builtin_ffsll(pmu()->pmds & -BIT(num)) - 1;
}

/* The general counters count instructions, and the fixed ones what they must. */
static int on_every_counter(uint32_t flags, int levels, uint64_t period, size_t size)
{
	int fd = must(try_buffer(flags, PFM_DFL_SMPL_NAME, size));
	struct pfarg_pmd pmd = period_of(INSNS, period, 0);
	struct pfarg_pmc insns;

	pmcs_for(&insns, 0, BIT(INSNS), levels);
	for (int i = 0; i < __builtin_popcountll(pmu()->pmcs); i++) {
		const struct pmu_pmc *pmc = &pmu()->pmc_table[i];

		if (GENERAL_PMDS & BIT(pmc->num))
			must(try_pmc(fd, pmc->num, insns.reg_value));
		else if (pmc->kernel)
			must(try_pmc(fd, pmc->num, (levels & KERNEL ? pmc->kernel : 0) |
						   pmc->kernel << 1));
	}
	for (int num = next_pmd(0); num >= 0; num = next_pmd(num + 1)) {
		pmd.reg_num = num;
		write_pmd(fd, pmd);
	}
	return fd;
}

static uint64_t value_of(int fd, int num)
{
	struct pfarg_pmd pmd = { .reg_num = num };

	must(pfm_read_pmds(fd, &pmd, 1));
	return pmd.reg_value;
}

static uint64_t samples_of(const struct pfm_dfl_smpl_hdr *hdr, int num)
{
	uint64_t samples = 0;

	for (int i = 0; i < hdr->hdr_count; i++)
		samples += entry_at(hdr, i, 0)->ovfl_pmd == num;
	return samples;
}

TEST_F_TIMEOUT(scale, period_1_on_every_counter_samples_every_event, TIMEOUT)
{
	const size_t loops = 20000, size = 64 << 20;
	int counted = on_every_counter(0, USER, 0, PAGE_BYTES);
	int sampled = on_every_counter(0, USER, 1, size);
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(sampled, size);

	load_self(counted);
	count_loop(counted, loops);
	must(pfm_unload_context(counted));
	load_self(sampled);
	count_loop(sampled, loops);

	EXPECT_EQ(LOOP_INSNS(loops), samples_of(hdr, pmd_of(INSNS)));
	for (int num = next_pmd(0); num >= 0; num = next_pmd(num + 1)) {
		EXPECT_LE(LOOP_INSNS(loops), value_of(counted, num));
		EXPECT_EQ(value_of(counted, num), samples_of(hdr, num));
	}
	EXPECT_EQ(0, status_of(sampled).gaps.throttles);
}

/* Each sample causes many more. Work goes on, and what is not yet a sample is still owed. */
TEST_F_TIMEOUT(scale, period_1_on_every_counter_of_every_cpu_is_throttled, TIMEOUT)
{
	const size_t size = 16 << 20;
	struct worker *worker = new_worker();
	int fds[nr_cpus()];

	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		fds[cpu] = on_every_counter(PFM_FL_SYSTEM_WIDE, USER | KERNEL, 1, size);
		start_on(fds[cpu], cpu);
	}
	for (time_t end = time(NULL) + 5; time(NULL) <= end;) {
		worker_spin(worker);
		worker_bounce(worker, nr_cpus());
		worker_finish(worker);
	}
	end_worker(worker);

	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fds[cpu], size);
		struct pfarg_status status;
		uint64_t insns;

		must(pfm_unload_context(fds[cpu]));
		status = status_of(fds[cpu]);
		EXPECT_LT(1, status.gaps.throttles);
		EXPECT_LT(info_of(fds[cpu], 0).set_act_duration, status.gaps.throttled_ns);
		EXPECT_EQ(0, hdr->hdr_overflows);
		insns = samples_of(hdr, 0) + value_of(fds[cpu], 0);
		for (int num = next_pmd(0); num >= 0; num = next_pmd(num + 1)) {
			EXPECT_LT(0, samples_of(hdr, num));
			if (GENERAL_PMDS & BIT(num) && !pmu()->staggered)
				EXPECT_EQ(insns, samples_of(hdr, num) + value_of(fds[cpu], num));
		}
	}
}

static void cycle_cpu_1(void)
{
	change_setting(CPU1_ONLINE, "0");
	restore_settings();
}

TEST_F_TIMEOUT(scale, hotplug_under_cpu_sessions, TIMEOUT)
{
	struct profile profiles[2];
	struct worker *worker;

	if (nr_cpus() < 2)
		SKIP(return, "needs two CPUs");
	move_to(0, 0);
	worker = new_worker();
	players[0] = worker->pid;
	for (int cpu = 0; cpu < 2; cpu++)
		profiles[cpu] = start_profile(cpu, USER, false);

	/* A round is ten periods long, and so must leave ten samples. */
	for (int i = 0; i < HOTPLUGS; i++) {
		cycle_cpu_1();
		move_to(worker->pid, 1);
		worker_run(worker, ROUND_LOOPS);
	}
	end_worker(worker);

	for (int cpu = 0; cpu < 2; cpu++) {
		end_profile(&profiles[cpu]);
		EXPECT_EQ(cpu * HOTPLUGS, status_of(profiles[cpu].fd).outages);
	}
	EXPECT_EQ(0, profiles[0].of_player[0]);
	EXPECT_LE(10 * HOTPLUGS, profiles[1].of_player[0]);
	EXPECT_LE(HOTPLUGS * WORKER_INSNS(ROUND_LOOPS), count_of(profiles[1].fd, INSNS2));
}

TEST_F_TIMEOUT(scale, hotplug_under_a_thread, TIMEOUT)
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
	for (int i = 0; i < HOTPLUGS; i++) {
		move_to(worker->pid, 1);
		worker_spin(worker);
		cycle_cpu_1();
		insns += WORKER_INSNS(worker_finish(worker));
	}
	end_worker(worker);
	EXPECT_EQ(insns, read_pmd(fd, 0, INSNS2).reg_value + read_pmd(fd, 1, INSNS2).reg_value);
}

TEST_HARNESS_MAIN
