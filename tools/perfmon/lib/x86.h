/* SPDX-License-Identifier: MIT */
/*
 * How perfmon numbers the x86 registers, and what libpfm4 does not tell.
 */
#ifndef LIBPERFMON_X86_H
#define LIBPERFMON_X86_H

#include <stdbool.h>

#include <perfmon/events.h>

#include "internal.h"

/* General counter n is pmdN, under pmcN. The fixed ones share one PMC. */
#define GENERAL_PMDS		0xffffULL
#define PEBS_PMDS		0x1ULL
#define FIRST_FIXED_PMD		16
#define FIXED_CTRL_PMC		16
#define PEBS_ENABLE_PMC		17

#define SELECT_EVENT		0xffULL
#define SELECT_CODE		0xffffULL	/* with the unit mask */
#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_EDGE		BIT_ULL(18)
#define SELECT_PIN		BIT_ULL(19)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ANY_THREAD	BIT_ULL(21)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_INVERT		BIT_ULL(23)
#define SELECT_THRESHOLD_SHIFT	24
#define SELECT_GUEST_ONLY	BIT_ULL(40)
#define SELECT_HOST_ONLY	BIT_ULL(41)

/* One nibble of FIXED_CTRL */
#define FIXED_KERNEL		0x1ULL
#define FIXED_USER		0x2ULL
#define FIXED_ANY_THREAD	0x4ULL

/* @pmu is libpfm4's name for the processor, or NULL if it has none. */
bool pfm_x86_is_intel(const char *pmu);
/* Fill in @event's pmds and pebs_pmds from its select. */
void pfm_x86_constrain(struct pfm_event *event, const char *pmu, int precise);
/* The counters of which an event's pmds can be believed */
uint64_t pfm_x86_trusted_pmds(void);

#endif /* LIBPERFMON_X86_H */
