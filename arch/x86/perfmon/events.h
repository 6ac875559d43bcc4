/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERFMON_EVENTS_H
#define _X86_PERFMON_EVENTS_H

#include "config.h"

int pfm_x86_check_pmc(const struct pfm_pmc_check *check, struct pfarg_pmc *req);
int pfm_x86_check_pebs_event(u64 selector);
u64 pfm_x86_event(const struct pfm_registers *set, unsigned int num);
u64 pfm_x86_counters_for(const struct pfm_pmu *pmu, unsigned int num, u64 event, bool vouched);

#endif /* _X86_PERFMON_EVENTS_H */
