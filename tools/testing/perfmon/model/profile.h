/* SPDX-License-Identifier: GPL-2.0 */
/* Mark the stretches of a program that "pmu-profile --marked" records. */
#ifndef PMU_PROFILE_H
#define PMU_PROFILE_H

#include <stdbool.h>

#define PMU_PROFILE_CONTROL	0x4fffff01
#define PMU_PROFILE_FETCH	0x4fffff02

enum pmu_profile_command {
	PMU_PROFILE_PAUSE,
	PMU_PROFILE_RESUME,
	PMU_PROFILE_OPEN,
	PMU_PROFILE_CLOSE,
};

/* Returns false if the processor is not the model. */
static inline bool pmu_profile(enum pmu_profile_command command)
{
	unsigned int eax = PMU_PROFILE_CONTROL, ecx = command;

	asm volatile("cpuid" : "+a" (eax), "+c" (ecx) : : "ebx", "edx", "memory");
	return eax == PMU_PROFILE_CONTROL;
}

#endif
