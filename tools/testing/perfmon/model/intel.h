/* SPDX-License-Identifier: GPL-2.0 */
/* Intel's PMU registers, for the tests that program them behind perf's back. */
#ifndef INTEL_H
#define INTEL_H

#include "machine.h"

#define PMC0			0xc1
#define EVTSEL0			0x186
#define FIXED_CTR0		0x309
#define PERF_CAPABILITIES	0x345
#define FIXED_CTR_CTRL		0x38d
#define GLOBAL_STATUS		0x38e
#define GLOBAL_CTRL		0x38f
#define GLOBAL_OVF_CTRL		0x390
#define GLOBAL_STATUS_SET	0x391
#define GLOBAL_INUSE		0x392
#define PEBS_ENABLE		0x3f1
#define PEBS_DATA_CFG		0x3f2
#define A_PMC0			0x4c1
#define DS_AREA			0x600

#define BRANCHES		0xc4
#define INSTRUCTIONS		0xc0
#define USER			BIT(16)
#define KERNEL			BIT(17)
#define ENABLE			BIT(22)
#define ADAPTIVE		BIT(34)

static inline unsigned int pmu_version(void)
{
	return cpuid(0xa).eax & 0xff;
}

static inline uint64_t counter_mask(void)
{
	return BIT(cpuid(0xa).eax >> 16 & 0xff) - 1;
}

/* Stay on one CPU, with all counters stopped and no overflow on record. */
static inline void quiesce(void)
{
	run_on(0);
	monopolise_cpu();
	wrmsr(GLOBAL_CTRL, 0);
	wrmsr(EVTSEL0, 0);
	wrmsr(FIXED_CTR_CTRL, 0);
	wrmsr(PEBS_ENABLE, 0);
	wrmsr(DS_AREA, 0);
	wrmsr(GLOBAL_OVF_CTRL, rdmsr(GLOBAL_STATUS));
}

#endif
