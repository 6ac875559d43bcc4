/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_PRECISE_H
#define _PERFMON_COUNTERS_PRECISE_H

#include "hardware.h"

void pfm_arm_precise(struct pfm_cpu *cpu, struct pfm_monitor *mon);
void pfm_drain_precise(struct pfm_cpu *cpu, struct pfm_monitor *mon);

#endif /* _PERFMON_COUNTERS_PRECISE_H */
