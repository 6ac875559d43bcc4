// SPDX-License-Identifier: GPL-2.0
/* The interfaces of libperfmon. */
#include <err.h>
#include <sys/mman.h>
#include <unistd.h>
#include <perfmon/events.h>
#include <linux/perfmon_formats.h>
#include <linux/perfmon_pebs.h>

#include "bench.h"

static struct setup setup;
static int fd;

static struct pfarg_ctx context;
static struct pfarg_pmc pmcs[MAX_COUNTERS + 1];
static struct pfarg_pmd pmds[MAX_COUNTERS], results[MAX_COUNTERS];
static int nr_pmcs;
static const void *buffer;

static struct pfarg_reg v20_pmcs[MAX_COUNTERS], v20_pmds[MAX_COUNTERS], v20_results[MAX_COUNTERS];

static struct pfm_counters *named;
static char names[256];
static uint64_t named_counts[MAX_COUNTERS];

static int checked(int result)
{
	if (result < 0)
		err(1, "perfmon: %s", pfm_reason());
	return result;
}

static void add_pmc_bits(uint16_t num, uint64_t bits)
{
	int i = 0;

	while (i < nr_pmcs && pmcs[i].reg_num != num)
		i++;
	if (i == nr_pmcs)
		pmcs[nr_pmcs++] = (struct pfarg_pmc){ .reg_num = num };
	pmcs[i].reg_value |= bits;
}

/* The first counter samples, and each sample holds the others. */
static void prepare_sampling(void)
{
	pmds[0].reg_value = -(uint64_t)setup.period;
	pmds[0].reg_long_reset = pmds[0].reg_value;
	pmds[0].reg_short_reset = pmds[0].reg_value;
	for (int i = 1; i < setup.counters; i++)
		pmds[0].reg_smpl_pmds[0] |= BIT(pmds[i].reg_num);
	if (setup.pebs)
		add_pmc_bits(pmu()->pebs_pmc, 1);
}

static void prepare(const struct setup *wanted)
{
	setup = *wanted;
	context.ctx_flags = (is_system_wide(&setup) ? PFM_FL_SYSTEM_WIDE : 0) |
			    (setup.place == OWN_CGROUP ? PFM_FL_CGROUP : 0) |
			    (setup.follow ? PFM_FL_FOLLOW_FORK : 0);
	nr_pmcs = 0;
	for (int i = 0; i < setup.counters; i++) {
		const struct pmu_counter *counter = &machine.counters[i].registers;

		add_pmc_bits(counter->pmc, counter->event | counter->user |
			     (setup.levels & KERNEL ? counter->kernel : 0));
		pmds[i] = (struct pfarg_pmd){ .reg_num = counter->pmd };
		results[i] = pmds[i];
	}
	if (setup.period)
		prepare_sampling();
}

static int create_sampling(void)
{
	struct pfm_dfl_smpl_arg plain = { .buf_size = BUFFER_BYTES };
	struct pfm_pebs_smpl_arg pebs = {
		.buf_size = BUFFER_BYTES,
		.cnt_reset = { pmds[0].reg_value },
	};

	if (setup.pebs)
		return pfm_create_context(&context, PFM_PEBS_SMPL_NAME, &pebs, sizeof(pebs));
	return pfm_create_context(&context, PFM_DFL_SMPL_NAME, &plain, sizeof(plain));
}

static void program(void)
{
	checked(pfm_write_pmcs(fd, pmcs, nr_pmcs));
	checked(pfm_write_pmds(fd, pmds, setup.counters));
}

static void choose_set(uint16_t id)
{
	for (int i = 0; i < nr_pmcs; i++)
		pmcs[i].reg_set = id;
	for (int i = 0; i < setup.counters; i++) {
		pmds[i].reg_set = id;
		results[i].reg_set = id;
	}
}

/* Set 0 comes last, and stays the chosen one. */
static void program_sets(void)
{
	for (int id = setup.idle_sets + setup.rotate; id >= 0; id--) {
		struct pfarg_setdesc set = {
			.set_id = id,
			.set_flags = setup.rotate ? PFM_SETFL_TIME_SWITCH : 0,
			.set_timeout = setup.rotate ? SET_TIMEOUT_MS * 1000000 : 0,
		};

		checked(pfm_create_evtsets(fd, &set, 1));
		choose_set(id);
		program();
	}
}

static void open_native(int whom)
{
	fd = setup.period ? create_sampling() : pfm_create_context(&context, NULL, NULL, 0);
	checked(fd);
	if (setup.idle_sets || setup.rotate)
		program_sets();
	else
		program();
	checked(pfm_load_context(fd, &(struct pfarg_load){ .load_pid = whom }));
}

static int start(void)
{
	return pfm_start(fd, NULL);
}

static int stop(void)
{
	return pfm_stop(fd);
}

static int start_and_stop(void)
{
	return start() ?: stop();
}

static int read_pmds(void)
{
	return pfm_read_pmds(fd, results, setup.counters);
}

static int close_context(void)
{
	return close(fd);
}

static uint64_t count(int counter)
{
	return results[counter].reg_value;
}

static void map(void)
{
	if (!setup.period) {
		checked(pfm_self_bind(fd));
		return;
	}
	buffer = mmap(NULL, BUFFER_BYTES, PROT_READ, MAP_PRIVATE, fd, 0);
	require(buffer != MAP_FAILED);
}

static __always_inline uint64_t read_own(unsigned int pmd)
{
	uint64_t value;

	if (pfm_self_read(pmd, &value))
		errx(1, "perfmon: %s", pfm_reason());
	return value;
}

static __always_inline void time_reads(struct meter *meter, uint64_t *counts, int first, int third,
				       int fourth)
{
	if (setup.counters == 1) {
		while (next_round(meter))
			counts[INSNS] = read_own(first);
		return;
	}
	while (next_round(meter)) {
		counts[INSNS] = read_own(first);
		counts[BRANCHES] = read_own(1);
		counts[INSNS2] = read_own(third);
		counts[CYCLES] = read_own(fourth);
	}
}

/* A program knows its registers, so their numbers are constants here too. */
static void time_user_reads(struct meter *meter, uint64_t *counts)
{
	if (pmd_of(CYCLES) == 17)
		time_reads(meter, counts, 0, 16, 17);
	else if (pmd_of(CYCLES) == 18)
		time_reads(meter, counts, 0, 16, 18);
	else if (pmd_of(INSNS) == 0)
		time_reads(meter, counts, 0, 2, 3);
	else
		time_reads(meter, counts, 4, 2, 3);
}

static __always_inline uint64_t between_reads_of(unsigned int pmd)
{
	uint64_t first = read_own(pmd);

	return read_own(pmd) - first;
}

static uint64_t between_user_reads(void)
{
	return pmd_of(INSNS) ? between_reads_of(4) : between_reads_of(0);
}

static uint64_t samples(void)
{
	const struct pfm_dfl_smpl_hdr *plain = buffer;
	const struct pfm_pebs_smpl_hdr *pebs = buffer;
	size_t size = sizeof(struct pfm_dfl_smpl_entry) + sizeof(uint64_t) * (setup.counters - 1);

	if (setup.pebs)
		return pebs->count;
	require(plain->hdr_cur_offs == sizeof(*plain) + plain->hdr_count * size);
	return plain->hdr_count;
}

static void require_turns(void)
{
	for (int id = 0; id < 2; id++) {
		struct pfarg_setinfo info = { .set_id = id };

		checked(pfm_getinfo_evtsets(fd, &info, 1));
		require(info.set_runs >= SET_SWITCHES / 2);
		choose_set(id);
		checked(read_pmds());
		for (int i = 0; i < setup.counters; i++)
			require(count(i) >= SET_SWITCHES);
	}
}

const struct interface perfmon_native = {
	PERFMON, prepare, open_native, start, stop, start_and_stop, read_pmds, close_context, count,
	map, time_user_reads, between_user_reads, samples, require_turns,
};

static struct pfarg_open whole;

static void prepare_one_call(const struct setup *wanted)
{
	prepare(wanted);
	whole = (struct pfarg_open){
		.pmcs = (uintptr_t)pmcs, .nr_pmcs = nr_pmcs,
		.pmds = (uintptr_t)pmds, .nr_pmds = setup.counters,
		.flags = PFM_OPEN_SELF | PFM_OPEN_START,
	};
}

/* This monitors only the caller. Bystanders are opened the long way. */
static int open_in_one_call(int whom)
{
	fd = checked(pfm_open(&whole));
	return 0;
}

const struct interface perfmon_one_call = {
	PERFMON, prepare_one_call, open_native, start, stop, start_and_stop, read_pmds,
	close_context, count, .open_started = open_in_one_call,
};

static void prepare_v20(const struct setup *wanted)
{
	prepare(wanted);
	for (int i = 0; i < nr_pmcs; i++) {
		v20_pmcs[i].reg_num = pmcs[i].reg_num;
		v20_pmcs[i].reg_value = pmcs[i].reg_value;
	}
	for (int i = 0; i < setup.counters; i++) {
		v20_pmds[i].reg_num = pmds[i].reg_num;
		v20_results[i] = v20_pmds[i];
	}
}

static void open_v20(int whom)
{
	static struct pfarg_context created;

	checked(perfmonctl(0, PFM_CREATE_CONTEXT, &created, 1));
	fd = created.ctx_fd;
	checked(perfmonctl(fd, PFM_WRITE_PMCS, v20_pmcs, nr_pmcs));
	checked(perfmonctl(fd, PFM_WRITE_PMDS, v20_pmds, setup.counters));
	checked(perfmonctl(fd, PFM_LOAD_CONTEXT, &(struct pfarg_load){ .load_pid = whom }, 1));
}

static int start_v20(void)
{
	return perfmonctl(fd, PFM_START, NULL, 0);
}

static int stop_v20(void)
{
	return perfmonctl(fd, PFM_STOP, NULL, 0);
}

static int start_and_stop_v20(void)
{
	return start_v20() ?: stop_v20();
}

static int read_v20(void)
{
	return perfmonctl(fd, PFM_READ_PMDS, v20_results, setup.counters);
}

static uint64_t count_v20(int counter)
{
	return v20_results[counter].reg_value;
}

const struct interface perfmon_v20 = {
	PERFMON, prepare_v20, open_v20, start_v20, stop_v20, start_and_stop_v20, read_v20,
	close_context, count_v20,
};

static void prepare_named(const struct setup *wanted)
{
	static const char *const event_names[] = {
		[INSTRUCTIONS]		= "instructions",
		[BRANCH_INSTRUCTIONS]	= "branches",
		[CORE_CYCLES]		= "cycles",
		[REFERENCE_CYCLES]	= "unhalted_reference_cycles",
	};
	char *end = names;

	for (int i = 0; i < wanted->counters; i++)
		end += sprintf(end, "%s%s", i ? "," : "", event_names[machine.counters[i].event]);
}

/* This interface monitors only the caller. */
static void open_named(int whom)
{
	named = pfm_counters_open(names);
	checked(named ? 0 : -1);
}

static int start_named(void)
{
	return pfm_counters_start(named);
}

static int stop_named(void)
{
	return pfm_counters_stop(named);
}

static int start_and_stop_named(void)
{
	return start_named() ?: stop_named();
}

static int read_named(void)
{
	return pfm_counters_read(named, named_counts);
}

static int close_named(void)
{
	pfm_counters_close(named);
	return 0;
}

static uint64_t count_named(int counter)
{
	return named_counts[counter];
}

const struct interface perfmon_by_name = {
	PERFMON, prepare_named, open_named, start_named, stop_named, start_and_stop_named,
	read_named, close_named, count_named,
};
