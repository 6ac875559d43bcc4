// SPDX-License-Identifier: GPL-2.0
/*
 * Intel's architectural PMU, from version 2: whatever CPUID leaf 0xa lists.
 */
#include <linux/module.h>
#include <asm/cpu_device_id.h>

#include "description.h"

#define ARCH_MAX_GENERAL	8
#define ARCH_MAX_FIXED		4

static struct pfm_pmc_desc arch_pmcs[] = {
	PFM_INTEL_SELECTOR(0), PFM_INTEL_SELECTOR(1),
	PFM_INTEL_SELECTOR(2), PFM_INTEL_SELECTOR(3),
	PFM_INTEL_SELECTOR(4), PFM_INTEL_SELECTOR(5),
	PFM_INTEL_SELECTOR(6), PFM_INTEL_SELECTOR(7),
	[PFM_X86_FIXED_CTRL] = {
		.name	= "FIXED_CTRL",
		.addr	= MSR_CORE_PERF_FIXED_CTR_CTRL,
		.rsvd	= ~0ULL,
	},
};

static struct pfm_pmd_desc arch_pmds[] = {
	PFM_INTEL_COUNTER(0, 32), PFM_INTEL_COUNTER(1, 32),
	PFM_INTEL_COUNTER(2, 32), PFM_INTEL_COUNTER(3, 32),
	PFM_INTEL_COUNTER(4, 32), PFM_INTEL_COUNTER(5, 32),
	PFM_INTEL_COUNTER(6, 32), PFM_INTEL_COUNTER(7, 32),
	[PFM_X86_FIRST_FIXED] =
	PFM_INTEL_FIXED_COUNTER(0, 32), PFM_INTEL_FIXED_COUNTER(1, 32),
	PFM_INTEL_FIXED_COUNTER(2, 32), PFM_INTEL_FIXED_COUNTER(3, 32),
};

static struct pfm_x86_pmu arch_pmu = {
	.pmu = {
		.name		= "Intel architectural",
		.owner		= THIS_MODULE,
		.generic	= true,
		.pmcs		= arch_pmcs,
		.pmds		= arch_pmds,
	},
	.width = 64,
};

static void __init arch_add_counter(unsigned int num, unsigned int width)
{
	arch_pmds[num].rsvd = GENMASK_ULL(63, width);
	arch_pmu.pmu.pmd_mask |= BIT_ULL(num);
	arch_pmu.pmu.pmc_mask |= BIT_ULL(arch_pmds[num].pmc);
	arch_pmu.width = min(arch_pmu.width, width);
}

static void __init arch_add_fixed(unsigned int n, unsigned int width, bool any_thread)
{
	struct pfm_pmc_desc *ctrl = &arch_pmcs[PFM_X86_FIXED_CTRL];
	u64 any = any_thread ? PFM_INTEL_FIXED_BITS(n, INTEL_FIXED_0_ANYTHREAD) : 0;

	arch_add_counter(PFM_X86_FIRST_FIXED + n, width);
	ctrl->pmds |= BIT_ULL(PFM_X86_FIRST_FIXED + n);
	ctrl->dfl |= PFM_INTEL_FIXED_BITS(n, INTEL_FIXED_0_ENABLE_PMI);
	ctrl->rsvd &= ~(PFM_INTEL_FIXED_BITS(n, INTEL_FIXED_0_KERNEL | INTEL_FIXED_0_USER) | any);
	ctrl->cpu_bits |= any;
}

static const struct x86_cpu_id arch_cpus[] = {
	X86_MATCH_VENDOR_FEATURE(INTEL, X86_FEATURE_ARCH_PERFMON, NULL),
	{}
};
MODULE_DEVICE_TABLE(x86cpu, arch_cpus);

static int __init arch_init(void)
{
	union cpuid10_eax eax;
	union cpuid10_edx edx;
	unsigned int n;
	bool any_thread;

	if (!x86_match_cpu(arch_cpus))
		return -ENODEV;

	eax.full = cpuid_eax(0xa);
	edx.full = cpuid_edx(0xa);
	any_thread = eax.split.version_id >= 3 && !edx.split.anythread_deprecated;

	for (n = 0; n < min_t(unsigned int, eax.split.num_counters, ARCH_MAX_GENERAL); n++) {
		arch_add_counter(n, eax.split.bit_width);
		if (any_thread)
			arch_pmcs[n].rsvd &= ~ARCH_PERFMON_EVENTSEL_ANY;
	}
	for (n = 0; n < min_t(unsigned int, edx.split.num_counters_fixed, ARCH_MAX_FIXED); n++)
		arch_add_fixed(n, edx.split.bit_width_fixed, any_thread);

	return pfm_x86_register(&arch_pmu);
}
module_init(arch_init);

static void __exit arch_exit(void)
{
	pfm_x86_unregister(&arch_pmu);
}
module_exit(arch_exit);

MODULE_DESCRIPTION("perfmon description of Intel's architectural PMU");
MODULE_LICENSE("GPL");
