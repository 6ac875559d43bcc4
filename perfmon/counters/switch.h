/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_SWITCH_H
#define _PERFMON_COUNTERS_SWITCH_H

#include "hardware.h"

struct hlist_head *pfm_wide_monitors(unsigned int cpu, const struct cgroup *cgroup);
void pfm_add_wide_monitor(struct pfm_monitor *mon);
void pfm_remove_wide_monitor(struct pfm_monitor *mon);

/* With the CPU locked. If not @all, only the current thread's monitors. */
void pfm_leave_monitors(struct pfm_cpu *cpu, bool all, u64 now);
void pfm_enter_monitors(struct pfm_cpu *cpu, bool all, u64 now);

void pfm_recheck_cgroups(void);

#endif /* _PERFMON_COUNTERS_SWITCH_H */
