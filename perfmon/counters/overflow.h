/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_OVERFLOW_H
#define _PERFMON_COUNTERS_OVERFLOW_H

#include "monitor.h"

void pfm_overflow(struct pfm_monitor *mon, struct pt_regs *regs);
void pfm_unmask(struct pfm_monitor *mon);

#endif /* _PERFMON_COUNTERS_OVERFLOW_H */
