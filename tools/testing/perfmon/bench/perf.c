// SPDX-License-Identifier: GPL-2.0
/* Each operation through perf events, as cheaply as they allow. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

#include "bench.h"
#include "pmu.h"

#define PAGE_BYTES	4096
#define RING_BYTES	(256 * PAGE_BYTES)

struct group {
	struct perf_event_attr attrs[NR_COUNTERS];
	int fds[NR_COUNTERS];
	int size;
	uint64_t values[1 + NR_COUNTERS];	/* a group's come after their number */
};

static const uint64_t events[NR_COUNTERS] = {
	[INSNS]		= PERF_COUNT_HW_INSTRUCTIONS,
	[BRANCHES]	= PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
	[INSNS2]	= PERF_COUNT_HW_INSTRUCTIONS,
	[CYCLES]	= PERF_COUNT_HW_CPU_CYCLES,
};

/* In this order: the rate is fixed once the limit on time is off. */
static struct setting {
	const char *path;
	long value;
} settings[] = {
	{ "/proc/sys/kernel/perf_event_max_sample_rate", 100000000 },
	{ "/proc/sys/kernel/perf_cpu_time_max_percent", 0 },
	{ "/sys/bus/event_source/devices/cpu/perf_event_mux_interval_ms", SET_TIMEOUT_MS },
};

static struct group sampling;
static struct perf_event_mmap_page *ring;
static uint64_t ring_samples;

static void exchange(struct setting *setting)
{
	FILE *file = fopen(setting->path, "r+");
	long old;

	if (!file || fscanf(file, "%ld", &old) != 1 || fseek(file, 0, SEEK_SET) ||
	    fprintf(file, "%ld\n", setting->value) < 0 || fclose(file))
		err(1, "%s", setting->path);
	setting->value = old;
}

static void restore_settings(void)
{
	for (int i = sizeof(settings) / sizeof(*settings); i--;)
		exchange(&settings[i]);
}

/* Keep perf from throttling itself because emulation is slow. */
void perf_prepare(void)
{
	for (size_t i = 0; i < sizeof(settings) / sizeof(*settings); i++)
		exchange(&settings[i]);
	atexit(restore_settings);
}

/* Only the leader is disabled, so one call without a flag starts them all. */
static struct group group_of(int counters)
{
	struct group group = { .size = counters };

	for (int i = 0; i < counters; i++)
		group.attrs[i] = (struct perf_event_attr){
			.type = PERF_TYPE_HARDWARE,
			.size = sizeof(struct perf_event_attr),
			.config = events[i],
			.read_format = counters > 1 ? PERF_FORMAT_GROUP : 0,
			.disabled = !i,
			.exclude_kernel = 1,
			.exclude_hv = 1,
		};
	if (counters > CYCLES && pmu()->reference_cycles)
		group.attrs[CYCLES].config = PERF_COUNT_HW_REF_CPU_CYCLES;
	return group;
}

static __always_inline void open_group(struct group *group, pid_t tid)
{
	for (int i = 0; i < group->size; i++) {
		group->fds[i] = syscall(SYS_perf_event_open, &group->attrs[i], tid, -1,
					i ? group->fds[0] : -1, 0);
		if (group->fds[i] < 0)
			err(1, "perf_event_open");
	}
}

static __always_inline long enable(const struct group *group)
{
	return raw_call(SYS_ioctl, group->fds[0], PERF_EVENT_IOC_ENABLE, 0);
}

static __always_inline long disable(const struct group *group)
{
	return raw_call(SYS_ioctl, group->fds[0], PERF_EVENT_IOC_DISABLE, 0);
}

static __always_inline long read_group(struct group *group)
{
	return raw_call(SYS_read, group->fds[0], (long)group->values, sizeof(group->values));
}

/* The leader goes last, or its siblings would first become groups. */
static __always_inline void close_group(const struct group *group)
{
	for (int i = group->size; i--;)
		raw_call(SYS_close, group->fds[i], 0, 0);
}

static void start_counting(struct group *group)
{
	open_group(group, 0);
	require(!enable(group));
}

static uint64_t count_of(const struct group *group, int i)
{
	return group->values[i + (group->size > 1)];
}

static void require_counts(const struct group *group, uint64_t least)
{
	for (int i = 0; i < group->size; i++)
		require(count_of(group, i) >= least);
}

static void finish(struct group *group, uint64_t least)
{
	require(read_group(group) > 0);
	require_counts(group, least);
	close_group(group);
}

struct cost perf_start_stop(int counters)
{
	struct group group = group_of(counters);
	struct meter meter = {};
	long failed = 0;

	open_group(&group, 0);
	while (next_round(&meter)) {
		failed |= enable(&group);
		failed |= disable(&group);
	}
	require(!failed);
	finish(&group, ROUNDS);
	return meter.best;
}

struct cost perf_read(int counters)
{
	struct group group = group_of(counters);
	struct meter meter = {};
	long failed = 0;

	start_counting(&group);
	while (next_round(&meter))
		failed |= read_group(&group);
	require(failed > 0);
	require_counts(&group, ROUNDS);
	close_group(&group);
	return meter.best;
}

static struct perf_event_mmap_page *map_event(int fd, size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);

	require(pages != MAP_FAILED);
	return pages;
}

/* The sequence of perf_event_open(2), without the times that only scaling needs */
static __always_inline uint64_t read_own(const struct perf_event_mmap_page *page, int shift)
{
	uint32_t sequence, index;
	uint64_t count;

	do {
		sequence = page->lock;
		asm volatile("" : : : "memory");
		index = page->index;
		count = page->offset;
		if (index)
			count += (int64_t)(__rdpmc(index - 1) << shift) >> shift;
		asm volatile("" : : : "memory");
	} while (page->lock != sequence);
	return count;
}

struct cost perf_user_read(int counters)
{
	struct perf_event_mmap_page *pages[NR_COUNTERS] = {};
	struct group group = group_of(counters);
	uint64_t values[NR_COUNTERS] = {};
	struct meter meter = {};
	int shift;

	start_counting(&group);
	for (int i = 0; i < counters; i++) {
		pages[i] = map_event(group.fds[i], PAGE_BYTES);
		require(pages[i]->cap_user_rdpmc && pages[i]->index);
	}
	shift = 64 - pages[0]->pmc_width;

	if (counters == 1) {
		while (next_round(&meter))
			values[INSNS] = read_own(pages[INSNS], shift);
	} else {
		while (next_round(&meter)) {
			values[INSNS] = read_own(pages[INSNS], shift);
			values[BRANCHES] = read_own(pages[BRANCHES], shift);
			values[INSNS2] = read_own(pages[INSNS2], shift);
			values[CYCLES] = read_own(pages[CYCLES], shift);
		}
	}

	require(read_group(&group) > 0);
	for (int i = 0; i < counters; i++) {
		require(values[i] >= ROUNDS && values[i] < count_of(&group, i));
		munmap(pages[i], PAGE_BYTES);
	}
	close_group(&group);
	return meter.best;
}

struct cost perf_session(int counters)
{
	struct group group = group_of(counters), other = group_of(1);
	pid_t sleeper = start_sleeper();
	struct meter meter = {};
	long failed = 0;

	open_group(&other, sleeper);
	while (next_round(&meter)) {
		open_group(&group, 0);
		failed |= enable(&group);
		failed |= disable(&group);
		failed |= read_group(&group);
		close_group(&group);
	}
	require(failed > 0);
	require_counts(&group, 1);
	close_group(&other);
	end_child(sleeper);
	return meter.best;
}

struct cost perf_switch(int counters)
{
	struct group group = group_of(counters);
	struct cost cost;

	start_counting(&group);
	cost = added_to_switch();
	finish(&group, ROUNDS);
	return cost;
}

static void start_sampling(void)
{
	require(!enable(&sampling));
}

static void stop_sampling(void)
{
	require(!disable(&sampling));
}

/* Empty the ring, which must hold nothing but samples. */
static uint64_t count_samples(void)
{
	const char *data = (const char *)ring + PAGE_BYTES;

	while (ring->data_tail != ring->data_head) {
		const struct perf_event_header *record;

		record = (const void *)&data[ring->data_tail % RING_BYTES];
		require(record->type == PERF_RECORD_SAMPLE);
		ring->data_tail += record->size;
		ring_samples++;
	}
	return ring_samples;
}

static struct cost sample(uint64_t fields, int precise, unsigned int period, unsigned int samples)
{
	struct sampler sampler = { start_sampling, stop_sampling, count_samples };
	struct cost cost;

	sampling = group_of(1);
	sampling.attrs[0].sample_period = period;
	sampling.attrs[0].sample_type = fields;
	sampling.attrs[0].precise_ip = precise;
	open_group(&sampling, 0);
	ring = map_event(sampling.fds[0], PAGE_BYTES + RING_BYTES);

	cost = per_sample(&sampler, period, samples);
	munmap(ring, PAGE_BYTES + RING_BYTES);
	close_group(&sampling);
	return cost;
}

struct cost perf_sample(int counters)
{
	return sample(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU, 0,
		      SAMPLE_PERIOD, SAMPLES);
}

/* With only the address, perf takes many records for each interrupt. */
struct cost perf_pebs(int counters)
{
	return sample(PERF_SAMPLE_IP, 1, PEBS_PERIOD, PEBS_RECORDS);
}

/* Exclusive groups rotate however many counters there are. */
struct cost perf_set_switch(int counters)
{
	struct group groups[2];
	struct cost cost;

	for (int i = 0; i < 2; i++) {
		groups[i] = group_of(counters);
		groups[i].attrs[0].exclusive = 1;
		start_counting(&groups[i]);
	}
	cost = per_pmu_interrupt();
	for (int i = 0; i < 2; i++)
		finish(&groups[i], SET_SWITCHES);
	return cost;
}
