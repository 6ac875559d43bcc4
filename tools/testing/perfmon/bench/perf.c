// SPDX-License-Identifier: GPL-2.0
/* perf events, used as cheaply as they allow. */
#include <err.h>
#include <perfmon/pfmlib_perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

#include "bench.h"

#define PAGE_BYTES	4096
#define SLOTS_CODE	0x400

static const struct {
	uint32_t type;
	uint64_t config;
	const char *name;	/* for libpfm4 */
} events[] = {
#define GENERIC(name)	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name, "perf::PERF_COUNT_HW_" #name }
	[INSTRUCTIONS]		= GENERIC(INSTRUCTIONS),
	[BRANCH_INSTRUCTIONS]	= GENERIC(BRANCH_INSTRUCTIONS),
	[CORE_CYCLES]		= GENERIC(CPU_CYCLES),
	[REFERENCE_CYCLES]	= GENERIC(REF_CPU_CYCLES),
	[SLOTS]			= { PERF_TYPE_RAW, SLOTS_CODE },
};

static struct setup setup;
static struct perf_event_attr attrs[MAX_COUNTERS];
static unsigned long open_flags;
static int cpu_of_tasks;			/* where a thread or cgroup counts */
static int fds[MAX_COUNTERS];
static int rival;				/* the leader of the group that takes turns */
static uint64_t values[1 + MAX_COUNTERS];	/* a group's come after their number */
static struct perf_event_mmap_page *pages[MAX_COUNTERS];

/* With only the address, perf takes many PEBS records for each interrupt. */
static uint64_t sample_fields(void)
{
	if (setup.pebs)
		return PERF_SAMPLE_IP;
	return PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
	       (setup.counters > 1 ? PERF_SAMPLE_READ : 0);
}

/* Only the leader is disabled, so one call without a flag starts them all. */
static void prepare(const struct setup *wanted)
{
	setup = *wanted;
	for (int i = 0; i < setup.counters; i++)
		attrs[i] = (struct perf_event_attr){
			.type = events[machine.counters[i].event].type,
			.config = events[machine.counters[i].event].config,
			.size = sizeof(struct perf_event_attr),
			.read_format = setup.counters > 1 ? PERF_FORMAT_GROUP : 0,
			.disabled = !i,
			.inherit = setup.follow,
			.inherit_stat = setup.follow,
			.exclude_kernel = !(setup.levels & KERNEL),
			.exclude_hv = 1,
		};

	/* Exclusive groups rotate however many counters there are. */
	attrs[0].exclusive = setup.rotate;
	attrs[0].sample_period = setup.period;
	attrs[0].sample_type = setup.period ? sample_fields() : 0;
	attrs[0].precise_ip = setup.pebs;

	/* A cgroup needs a group on each CPU. Only this one's is ever switched. */
	open_flags = setup.place == OWN_CGROUP ? PERF_FLAG_PID_CGROUP : 0;
	cpu_of_tasks = setup.place == OWN_CGROUP ? machine.own_cpu : -1;
}

static int start(void)
{
	return raw_call(SYS_ioctl, fds[0], PERF_EVENT_IOC_ENABLE, 0);
}

static int stop(void)
{
	return raw_call(SYS_ioctl, fds[0], PERF_EVENT_IOC_DISABLE, 0);
}

static int start_and_stop(void)
{
	return start() ?: stop();
}

static void open_group(int whom)
{
	int tid = is_system_wide(&setup) ? -1 : whom;
	int cpu = is_system_wide(&setup) ? whom : cpu_of_tasks;

	for (int i = 0; i < setup.counters; i++) {
		fds[i] = syscall(SYS_perf_event_open, &attrs[i], tid, cpu, i ? fds[0] : -1,
				 open_flags);
		if (fds[i] < 0)
			err(1, "perf_event_open");
	}
}

/* A group stands for an event set. */
static void open_groups(int whom)
{
	for (int i = 0; i < setup.idle_sets; i++)
		open_group(whom);
	if (setup.rotate) {
		open_group(whom);
		require(!start());
		rival = fds[0];
	}
	open_group(whom);
}

/*
 * A lone event can be opened running, which saves a call. A group is cheaper
 * started once it is whole, or each new member would reschedule the others.
 */
static int open_running(void (*open)(int whom), int whom)
{
	bool lone = setup.counters == 1;

	attrs[0].disabled = !lone;
	open(whom);
	attrs[0].disabled = true;
	return lone ? 0 : start();
}

static int open_started(int whom)
{
	return open_running(open_group, whom);
}

static int read_group(void)
{
	return raw_call(SYS_read, fds[0], (long)values, sizeof(values));
}

/* The leader goes last, or its siblings would first become groups. */
static int close_group(void)
{
	int results = 0;

	for (int i = setup.counters; i--;)
		results |= raw_call(SYS_close, fds[i], 0, 0);
	return results;
}

static uint64_t count(int counter)
{
	return values[counter + (setup.counters > 1)];
}

static void map(void)
{
	for (int i = 0; i < (setup.period ? 1 : setup.counters); i++) {
		pages[i] = mmap(NULL, PAGE_BYTES + (setup.period ? BUFFER_BYTES : 0),
				PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fds[i], 0);
		require(pages[i] != MAP_FAILED);
		require(setup.period || pages[i]->index);
	}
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
		if (__builtin_expect(index, 1))
			count += (int64_t)(__rdpmc(index - 1) << shift) >> shift;
		asm volatile("" : : : "memory");
	} while (__builtin_expect(page->lock != sequence, 0));
	return count;
}

static void time_user_reads(struct meter *meter, uint64_t *counts)
{
	const struct perf_event_mmap_page *first = pages[INSNS];
	int shift = 64 - first->pmc_width;

	if (setup.counters == 1) {
		while (next_round(meter))
			counts[INSNS] = read_own(first, shift);
		return;
	}
	while (next_round(meter)) {
		counts[INSNS] = read_own(first, shift);
		counts[BRANCHES] = read_own(pages[BRANCHES], shift);
		counts[INSNS2] = read_own(pages[INSNS2], shift);
		counts[CYCLES] = read_own(pages[CYCLES], shift);
	}
}

static uint64_t between_user_reads(void)
{
	const struct perf_event_mmap_page *page = pages[INSNS];
	int shift = 64 - page->pmc_width;
	uint64_t first = read_own(page, shift);

	return read_own(page, shift) - first;
}

/* Empty the ring, which must hold nothing but samples. */
static uint64_t samples(void)
{
	struct perf_event_mmap_page *ring = pages[0];
	const char *data = (const char *)ring + PAGE_BYTES;
	static uint64_t total;

	while (ring->data_tail != ring->data_head) {
		const struct perf_event_header *record;

		record = (const void *)&data[ring->data_tail % BUFFER_BYTES];
		require(record->type == PERF_RECORD_SAMPLE);
		ring->data_tail += record->size;
		total++;
	}
	return total;
}

static void require_turns(void)
{
	for (int group = 0; group < 2; group++) {
		require(read_group() > 0);
		for (int i = 0; i < setup.counters; i++)
			require(count(i) >= SET_SWITCHES);
		fds[0] = rival;
	}
}

const struct interface perf_native = {
	PERF, prepare, open_groups, start, stop, start_and_stop, read_group, close_group, count,
	map, time_user_reads, between_user_reads, samples, require_turns, open_started,
};

static void prepare_named(const struct setup *wanted)
{
	prepare(wanted);
	require(pfm_initialize() == PFM_SUCCESS);
}

/* libpfm4 turns the names into events, as it does for libperfmon. */
static void open_named(int whom)
{
	for (int i = 0; i < setup.counters; i++) {
		pfm_perf_encode_arg_t arg = { .attr = &attrs[i], .size = sizeof(arg) };

		require(pfm_get_os_event_encoding(events[machine.counters[i].event].name, PFM_PLM3,
						  PFM_OS_PERF_EVENT, &arg) == PFM_SUCCESS);
	}
	open_group(whom);
}

static int open_named_started(int whom)
{
	return open_running(open_named, whom);
}

const struct interface perf_by_name = {
	PERF, prepare_named, open_named, start, stop, start_and_stop, read_group, close_group,
	count, .open_started = open_named_started,
};
