/* SPDX-License-Identifier: GPL-2.0 */
/* Intel's PMU, after the Software Developer's Manual, volumes 3B and 4. */
#ifndef I386_PMU_INTEL_H
#define I386_PMU_INTEL_H

#include "pmu.h"

#define MSR_IA32_DEBUGCTL		0x1d9
#define MSR_IA32_PEBS_ENABLE		0x3f1
#define MSR_IA32_A_PMC0			0x4c1
#define MSR_IA32_DS_AREA		0x600

#define CAP_PEBS_TRAP			BIT_ULL(6)
#define CAP_PEBS_REGISTERS		BIT_ULL(7)

#define STATUS_PEBS_BUFFER		BIT_ULL(62)
#define STATUS_CHANGED			BIT_ULL(63)

extern const struct pmu_vendor pmu_intel;

/* The bits of IA32_MISC_ENABLE that describe the PMU. */
uint64_t pmu_intel_misc_enable(uint64_t written);

/* Stop the counters for an interrupt, if IA32_DEBUGCTL asks for that. */
void pmu_intel_freeze(struct pmu *pmu);

/* Record @counters and reload them. Returns whether to interrupt. */
bool pmu_pebs_record(struct pmu *pmu, uint64_t counters);

#endif
