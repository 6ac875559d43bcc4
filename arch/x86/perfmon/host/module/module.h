/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERFMON_MODULE_H
#define _X86_PERFMON_MODULE_H

#include "../../../../../perfmon/host/module/host.h"
#include "../host.h"

/* survey.c */
struct perf_event *pfm_x86_try_event(int cpu, u32 type, u64 config, u64 extra);
void pfm_x86_survey_events(struct pfm_x86_type *type, int cpu);
int pfm_x86_end_survey(void);

/* processor.c */
bool pfm_x86_siblings_share_extras(void);

#endif /* _X86_PERFMON_MODULE_H */
