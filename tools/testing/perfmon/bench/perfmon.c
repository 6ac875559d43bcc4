// SPDX-License-Identifier: GPL-2.0
/* Each operation through libperfmon. */
#include <err.h>
#include <sys/mman.h>
#include <unistd.h>
#include <perfmon/perfmon.h>
#include <linux/perfmon_formats.h>
#include <linux/perfmon_pebs.h>

#include "bench.h"
#include "pmu.h"

struct setup {
	struct pfarg_pmc pmcs[NR_COUNTERS];
	struct pfarg_pmd pmds[NR_COUNTERS];
	int nr_pmcs, nr_pmds;
};

static const struct pfarg_ctx per_thread;
static int sampling_fd;
static const void *buffer;

static int checked(int result)
{
	if (result < 0)
		err(1, "perfmon: %s", pfm_reason());
	return result;
}

static struct setup setup_for(int counters, uint16_t set)
{
	struct setup setup;

	setup.nr_pmcs = pmcs_for(setup.pmcs, set, BIT(counters) - 1, USER);
	setup.nr_pmds = pmds_for(setup.pmds, set, BIT(counters) - 1);
	return setup;
}

static void program(int fd, const struct setup *setup)
{
	checked(pfm_write_pmcs(fd, setup->pmcs, setup->nr_pmcs));
	checked(pfm_write_pmds(fd, setup->pmds, setup->nr_pmds));
}

static void load(int fd, pid_t tid)
{
	checked(pfm_load_context(fd, &(struct pfarg_load){ .load_pid = tid }));
}

static int open_on(pid_t tid, int counters)
{
	int fd = checked(pfm_create_context(&per_thread, NULL, NULL, 0));
	struct setup setup = setup_for(counters, 0);

	program(fd, &setup);
	load(fd, tid);
	return fd;
}

static int start_counting(int counters)
{
	int fd = open_on(gettid(), counters);

	checked(pfm_start(fd, NULL));
	return fd;
}

static void require_counts(const struct setup *setup, uint64_t least)
{
	for (int i = 0; i < setup->nr_pmds; i++)
		require(setup->pmds[i].reg_value >= least);
}

/* Every counter must have seen every round. */
static void finish(int fd, int counters)
{
	struct setup setup = setup_for(counters, 0);

	checked(pfm_read_pmds(fd, setup.pmds, counters));
	require_counts(&setup, ROUNDS);
	close(fd);
}

struct cost perfmon_start_stop(int counters)
{
	int fd = open_on(gettid(), counters), failed = 0;
	struct meter meter = {};

	while (next_round(&meter)) {
		failed |= pfm_start(fd, NULL);
		failed |= pfm_stop(fd);
	}
	checked(failed);
	finish(fd, counters);
	return meter.best;
}

struct cost perfmon_read(int counters)
{
	struct setup setup = setup_for(counters, 0);
	int fd = start_counting(counters), failed = 0;
	struct meter meter = {};

	while (next_round(&meter))
		failed |= pfm_read_pmds(fd, setup.pmds, counters);
	checked(failed);
	require_counts(&setup, ROUNDS);
	close(fd);
	return meter.best;
}

/* A program knows its registers, so their numbers are constants here too. */
static __always_inline void read_own(unsigned int pmd, uint64_t *value)
{
	if (pfm_self_read(pmd, value))
		checked(-1);
}

static __always_inline void time_reads(struct meter *meter, int counters, int first, int third,
				       int fourth, uint64_t *values)
{
	if (counters == 1) {
		while (next_round(meter))
			read_own(first, &values[INSNS]);
		return;
	}
	while (next_round(meter)) {
		read_own(first, &values[INSNS]);
		read_own(1, &values[BRANCHES]);
		read_own(third, &values[INSNS2]);
		read_own(fourth, &values[CYCLES]);
	}
}

struct cost perfmon_user_read(int counters)
{
	struct setup setup = setup_for(counters, 0);
	uint64_t values[NR_COUNTERS] = {};
	int fd = start_counting(counters);
	struct meter meter = {};

	checked(pfm_self_bind(fd));
	if (pmd_of(CYCLES) == 17)
		time_reads(&meter, counters, 0, 16, 17, values);
	else if (pmd_of(CYCLES) == 18)
		time_reads(&meter, counters, 0, 16, 18, values);
	else if (pmd_of(INSNS) == 0)
		time_reads(&meter, counters, 0, 2, 3, values);
	else
		time_reads(&meter, counters, 4, 2, 3, values);
	pfm_self_unbind();

	checked(pfm_read_pmds(fd, setup.pmds, counters));
	for (int i = 0; i < counters; i++)
		require(values[i] >= ROUNDS && values[i] < setup.pmds[i].reg_value);
	close(fd);
	return meter.best;
}

struct cost perfmon_session(int counters)
{
	struct setup setup = setup_for(counters, 0), result = setup;
	struct pfarg_load self = { .load_pid = gettid() };
	pid_t sleeper = start_sleeper();
	int other = open_on(sleeper, 1), failed = 0;
	struct meter meter = {};

	while (next_round(&meter)) {
		int fd = pfm_create_context(&per_thread, NULL, NULL, 0);

		failed |= pfm_write_pmcs(fd, setup.pmcs, setup.nr_pmcs);
		failed |= pfm_write_pmds(fd, setup.pmds, counters);
		failed |= pfm_load_context(fd, &self);
		failed |= pfm_start(fd, NULL);
		failed |= pfm_stop(fd);
		failed |= pfm_read_pmds(fd, result.pmds, counters);
		failed |= close(fd);
	}
	checked(failed);
	require_counts(&result, 1);
	close(other);
	end_child(sleeper);
	return meter.best;
}

struct cost perfmon_switch(int counters)
{
	int fd = start_counting(counters);
	struct cost cost = added_to_switch();

	finish(fd, counters);
	return cost;
}

static void start_sampling(void)
{
	checked(pfm_start(sampling_fd, NULL));
}

static void stop_sampling(void)
{
	checked(pfm_stop(sampling_fd));
}

static uint64_t default_samples(void)
{
	return ((const struct pfm_dfl_smpl_hdr *)buffer)->hdr_count;
}

static uint64_t pebs_samples(void)
{
	return ((const struct pfm_pebs_smpl_hdr *)buffer)->count;
}

static struct cost sample_into(size_t size, uint64_t (*count)(void), unsigned int period,
			       unsigned int samples)
{
	struct sampler sampler = { start_sampling, stop_sampling, count };
	struct setup setup = setup_for(1, 0);
	struct cost cost;

	setup.pmds[0].reg_value = -(uint64_t)period;
	setup.pmds[0].reg_long_reset = -(uint64_t)period;
	setup.pmds[0].reg_short_reset = -(uint64_t)period;
	program(sampling_fd, &setup);
	load(sampling_fd, gettid());
	buffer = mmap(NULL, size, PROT_READ, MAP_PRIVATE, sampling_fd, 0);
	require(buffer != MAP_FAILED);

	cost = per_sample(&sampler, period, samples);
	munmap((void *)buffer, size);
	close(sampling_fd);
	return cost;
}

struct cost perfmon_sample(int counters)
{
	struct pfm_dfl_smpl_arg arg = {
		.buf_size = 2 * SAMPLING_ROUNDS * SAMPLES * sizeof(struct pfm_dfl_smpl_entry),
	};

	sampling_fd = checked(pfm_create_context(&per_thread, PFM_DFL_SMPL_NAME,
						 &arg, sizeof(arg)));
	return sample_into(arg.buf_size, default_samples, SAMPLE_PERIOD, SAMPLES);
}

struct cost perfmon_pebs(int counters)
{
	struct pfarg_pmc enable = { .reg_num = pmu()->pebs_pmc, .reg_value = 1 };
	struct pfm_pebs_smpl_arg arg = {
		.buf_size = SAMPLING_ROUNDS * PEBS_RECORDS * 256,
		.cnt_reset = { -PEBS_PERIOD },
	};

	sampling_fd = checked(pfm_create_context(&per_thread, PFM_PEBS_SMPL_NAME,
						 &arg, sizeof(arg)));
	checked(pfm_write_pmcs(sampling_fd, &enable, 1));
	return sample_into(arg.buf_size, pebs_samples, PEBS_PERIOD, PEBS_RECORDS);
}

struct cost perfmon_set_switch(int counters)
{
	int fd = checked(pfm_create_context(&per_thread, NULL, NULL, 0));
	struct setup setups[] = { setup_for(counters, 0), setup_for(counters, 1) };
	struct cost cost;

	for (int id = 0; id < 2; id++) {
		struct pfarg_setdesc set = {
			.set_id = id,
			.set_flags = PFM_SETFL_TIME_SWITCH,
			.set_timeout = SET_TIMEOUT_MS * 1000000,
		};

		checked(pfm_create_evtsets(fd, &set, 1));
		program(fd, &setups[id]);
	}
	load(fd, gettid());
	checked(pfm_start(fd, NULL));
	cost = per_pmu_interrupt();
	checked(pfm_stop(fd));

	for (int id = 0; id < 2; id++) {
		struct pfarg_setinfo info = { .set_id = id };

		checked(pfm_getinfo_evtsets(fd, &info, 1));
		require(info.set_runs >= SET_SWITCHES / 2);
		checked(pfm_read_pmds(fd, setups[id].pmds, counters));
		require_counts(&setups[id], SET_SWITCHES);
	}
	close(fd);
	return cost;
}
