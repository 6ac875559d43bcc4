/* SPDX-License-Identifier: GPL-2.0 */
/* perf's user-level events, for the tests that run beside them */
#ifndef PERF_H
#define PERF_H

#include "helpers.h"

#include <linux/perf_event.h>

#define PERF_INSNS	PERF_COUNT_HW_INSTRUCTIONS
#define PERF_BRANCHES	PERF_COUNT_HW_BRANCH_INSTRUCTIONS

struct perf_reading {
	uint64_t value, enabled, running;
};

int try_perf(struct perf_event_attr attr, pid_t pid, int cpu);
int perf_on(const struct worker *worker, uint64_t event);
int try_perf_on_cpu_0(void);
struct perf_reading perf_read(int fd);
uint64_t perf_count(int fd);
uint64_t kept_by_perf(void);

#endif
