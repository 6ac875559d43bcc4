/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _IA64_PERFMON_COUNTERS_H
#define _IA64_PERFMON_COUNTERS_H

#include "description.h"

/* For &struct pfm_pmu_ops */
void pfm_ia64_release(u64 counters);
void pfm_ia64_load(const struct pfm_registers *set, struct task_struct *task, bool gated);
void pfm_ia64_enable(u64 counters);
u64 pfm_ia64_read(u64 counters, s64 *offsets);
void pfm_ia64_write(unsigned int num, s64 offset);
void pfm_ia64_acknowledge(u64 counters);

#endif /* _IA64_PERFMON_COUNTERS_H */
