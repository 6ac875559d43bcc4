// SPDX-License-Identifier: GPL-2.0
#include "perf.h"

int try_perf(struct perf_event_attr attr, pid_t pid, int cpu)
{
	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.exclude_kernel = 1;
	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
}

int perf_on(const struct worker *worker, uint64_t event)
{
	return must(try_perf((struct perf_event_attr){ .config = event }, worker->pid, -1));
}

int try_perf_on_cpu_0(void)
{
	return try_perf((struct perf_event_attr){ .config = PERF_BRANCHES }, -1, 0);
}

struct perf_reading perf_read(int fd)
{
	struct perf_reading reading;

	check(read(fd, &reading, sizeof(reading)) == sizeof(reading));
	return reading;
}

/* The count of an event that has lost no time */
uint64_t perf_count(int fd)
{
	struct perf_reading reading = perf_read(fd);

	check(reading.running == reading.enabled);
	return reading.value;
}

uint64_t kept_by_perf(void)
{
	int fd = must(try_context(0));
	uint64_t available = info_of(fd, 0).set_avail_pmds[0];

	close(fd);
	return pmu()->pmds & ~available;
}
