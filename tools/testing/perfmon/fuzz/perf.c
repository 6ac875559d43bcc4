// SPDX-License-Identifier: GPL-2.0
/* perf's events, which want the same counters, the same NMI and the same PEBS buffer. */
#include "fuzz.h"

#include <linux/perf_event.h>

/* Returns a descriptor, or -1 if perf refuses. */
int open_perf_event(pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_HARDWARE,
		.config		= PICK(PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES,
				       PERF_COUNT_HW_BRANCH_INSTRUCTIONS),
		.sample_period	= PICK(0, 0, 200000, 3000000),
		.sample_type	= PERF_SAMPLE_IP | PICK(0, PERF_SAMPLE_ADDR),
		.exclude_kernel	= !one_in(4),
		.exclude_hv	= true,
		.pinned		= one_in(4),
		.inherit	= pid >= 0 && one_in(4),
	};

	attr.precise_ip = attr.sample_period ? below(3) : 0;
	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}
