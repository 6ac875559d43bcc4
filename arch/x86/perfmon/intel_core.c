// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU of Intel Core 2: two general counters, three fixed ones, and PEBS.
 */
#include <linux/module.h>
#include <asm/cpu_device_id.h>

#include "description.h"

#define CORE_WIDTH	40

static const struct pfm_pmc_desc core_pmcs[] = {
	PFM_X86_SELECTOR("PERFEVTSEL0", 0, MSR_ARCH_PERFMON_EVENTSEL0, PFM_X86_SELECTOR_RSVD),
	PFM_X86_SELECTOR("PERFEVTSEL1", 1, MSR_ARCH_PERFMON_EVENTSEL1, PFM_X86_SELECTOR_RSVD),
	[PFM_X86_FIXED_CTRL] = {
		.name	= "FIXED_CTRL",
		.addr	= MSR_CORE_PERF_FIXED_CTR_CTRL,
		.dfl	= 0x888,
		.rsvd	= ~0x333ULL,
		.pmds	= GENMASK_ULL(18, 16),
	},
	[PFM_X86_PEBS_ENABLE] = PFM_X86_PEBS_PMC(BIT(0)),
};

static const struct pfm_pmd_desc core_pmds[] = {
	PFM_X86_COUNTER("PMC0", 0, MSR_ARCH_PERFMON_PERFCTR0, CORE_WIDTH),
	PFM_X86_COUNTER("PMC1", 1, MSR_ARCH_PERFMON_PERFCTR1, CORE_WIDTH),
	[PFM_X86_FIRST_FIXED] =
	PFM_X86_FIXED_COUNTER("FIXED_CTR0", 0, MSR_CORE_PERF_FIXED_CTR0, CORE_WIDTH),
	PFM_X86_FIXED_COUNTER("FIXED_CTR1", 1, MSR_CORE_PERF_FIXED_CTR1, CORE_WIDTH),
	PFM_X86_FIXED_COUNTER("FIXED_CTR2", 2, MSR_CORE_PERF_FIXED_CTR2, CORE_WIDTH),
};

static struct pfm_pmu core_pmu = {
	.name		= "Intel Core",
	.owner		= THIS_MODULE,
	.pmc_mask	= GENMASK_ULL(17, 16) | GENMASK_ULL(1, 0),
	.pmd_mask	= GENMASK_ULL(18, 16) | GENMASK_ULL(1, 0),
	.pmcs		= core_pmcs,
	.pmds		= core_pmds,
};

static const struct x86_cpu_id core_cpus[] = {
	X86_MATCH_VFM(INTEL_CORE2_MEROM, NULL),
	X86_MATCH_VFM(INTEL_CORE2_PENRYN, NULL),
	X86_MATCH_VFM(INTEL_CORE2_DUNNINGTON, NULL),
	{}
};
MODULE_DEVICE_TABLE(x86cpu, core_cpus);

static int __init core_init(void)
{
	struct pfm_x86_hardware hw;
	int err;

	err = x86_match_cpu(core_cpus) ? pfm_x86_probe(&hw) : -ENODEV;
	if (err)
		return err;

	/* A hypervisor may offer other counters under this name, or no PEBS. */
	if (hw.general != GENMASK_ULL(1, 0) || hw.fixed != GENMASK_ULL(2, 0) ||
	    hw.width != CORE_WIDTH)
		return -ENODEV;
	if (!hw.precise_pmds)
		core_pmu.pmc_mask &= ~BIT_ULL(PFM_X86_PEBS_ENABLE);

	return pfm_x86_register(&core_pmu);
}
module_init(core_init);

static void __exit core_exit(void)
{
	pfm_unregister_pmu(&core_pmu);
}
module_exit(core_exit);

MODULE_DESCRIPTION("perfmon description of the Intel Core 2 PMU");
MODULE_LICENSE("GPL");
