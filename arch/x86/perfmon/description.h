/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an x86 description module is made of.
 */
#ifndef _X86_PERFMON_DESCRIPTION_H
#define _X86_PERFMON_DESCRIPTION_H

#include <linux/perfmon_pmu.h>
#include <asm/msr-index.h>
#include <asm/perf_event.h>

/* General counters and their selectors are numbered from 0. */
#define PFM_X86_MAX_GENERAL	16
#define PFM_X86_FIRST_FIXED	16	/* PMD */
#define PFM_X86_FIXED_CTRL	16	/* PMC */
#define PFM_X86_PEBS_ENABLE	17	/* PMC */
#define PFM_X86_NR_REGS		32

/**
 * struct pfm_x86_pmu - the description of an x86 PMU
 * @pmu: the part for the core. pfm_x86_register() fills in what is the same for
 *	all: arch, low_bits and counter_mask.
 * @width: bits in the narrowest counter.
 * @pebs_record_size: 0 without PEBS.
 */
struct pfm_x86_pmu {
	struct pfm_pmu	pmu;
	unsigned int	width;
	unsigned int	pebs_record_size;
};

int pfm_x86_register(struct pfm_x86_pmu *x86);
void pfm_x86_unregister(struct pfm_x86_pmu *x86);

#define PFM_INTEL_SELECTOR_RSVD	(GENMASK_ULL(63, 32) | ARCH_PERFMON_EVENTSEL_ANY | \
				 ARCH_PERFMON_EVENTSEL_INT)

#define PFM_INTEL_SELECTOR(n) {						\
	.name		= "PERFEVTSEL" #n,				\
	.addr		= MSR_ARCH_PERFMON_EVENTSEL0 + (n),		\
	.dfl		= ARCH_PERFMON_EVENTSEL_INT,			\
	.rsvd		= PFM_INTEL_SELECTOR_RSVD,			\
	.cpu_bits	= ARCH_PERFMON_EVENTSEL_ANY,			\
	.pmds		= BIT_ULL(n),					\
	.may_quiet	= true,						\
}

#define PFM_INTEL_COUNTER(n, width) {					\
	.name		= "PMC" #n,					\
	.addr		= MSR_ARCH_PERFMON_PERFCTR0 + (n),		\
	.rsvd		= GENMASK_ULL(63, width),			\
	.user_bits	= ARCH_PERFMON_EVENTSEL_USR,			\
	.kernel_bits	= ARCH_PERFMON_EVENTSEL_OS,			\
	.index		= (n),						\
	.pmc		= (n),						\
}

/* @bits in the field of fixed counter @n */
#define PFM_INTEL_FIXED_BITS(n, bits)	((u64)(bits) << (n) * INTEL_FIXED_BITS_STRIDE)

#define PFM_INTEL_FIXED_COUNTER(n, width) {				\
	.name		= "FIXED_CTR" #n,				\
	.addr		= MSR_ARCH_PERFMON_FIXED_CTR0 + (n),		\
	.rsvd		= GENMASK_ULL(63, width),			\
	.user_bits	= PFM_INTEL_FIXED_BITS(n, INTEL_FIXED_0_USER),	\
	.kernel_bits	= PFM_INTEL_FIXED_BITS(n, INTEL_FIXED_0_KERNEL), \
	.index		= INTEL_PMC_FIXED_RDPMC_BASE | (n),		\
	.pmc		= PFM_X86_FIXED_CTRL,				\
}

#endif /* _X86_PERFMON_DESCRIPTION_H */
