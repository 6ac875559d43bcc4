/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERFMON_FOREIGN_H
#define _X86_PERFMON_FOREIGN_H

#include "../host.h"

u64 pfm_x86_besides_counter(struct perf_event *event);
u64 pfm_x86_held_by_perf(struct cpu_hw_events *cpuc, bool cpu_wide_only);
u64 pfm_x86_foreign(int cpu, unsigned int type);
void pfm_x86_forget_surveys(void);
void pfm_x86_name_foreign(int cpu, unsigned int type, unsigned int counter, char *name,
			  size_t size);

static inline bool pfm_x86_is_cpu_wide(const struct perf_event *event)
{
	return !(event->attach_state & PERF_ATTACH_TASK);
}

#endif /* _X86_PERFMON_FOREIGN_H */
