/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERFMON_MIN_PERIOD_H
#define _X86_PERFMON_MIN_PERIOD_H

#include "config.h"

int pfm_x86_find_min_periods(struct pfm_pmu *pmu);

#endif /* _X86_PERFMON_MIN_PERIOD_H */
