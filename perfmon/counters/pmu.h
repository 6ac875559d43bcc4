/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_PMU_H
#define _PERFMON_COUNTERS_PMU_H

#include <linux/perfmon_pmu.h>

const struct pfm_pmu *pfm_try_get_pmu(void);
const struct pfm_pmu *pfm_get_pmu(void);
void pfm_put_pmu(const struct pfm_pmu *pmu);

/* The PMCs as perfmon 2.0 numbers them */
static inline u64 pfm_v20_pmcs(const struct pfm_pmu *pmu)
{
	return (pmu->pmc_mask | pmu->status_mask) & ~(pmu->code_ranges | pmu->data_ranges);
}

#endif /* _PERFMON_COUNTERS_PMU_H */
