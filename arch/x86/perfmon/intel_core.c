// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU of Intel Core 2: two general counters, three fixed ones, and PEBS.
 */
#include <linux/module.h>
#include <asm/cpu_device_id.h>
#include <uapi/linux/perfmon_pebs.h>

#include "description.h"

#define CORE_WIDTH	40

static const struct pfm_pmc_desc core_pmcs[] = {
	PFM_INTEL_SELECTOR(0),
	PFM_INTEL_SELECTOR(1),
	[PFM_X86_FIXED_CTRL] = {
		.name	= "FIXED_CTRL",
		.addr	= MSR_CORE_PERF_FIXED_CTR_CTRL,
		.dfl	= 0x888,
		.rsvd	= ~0x333ULL,
		.pmds	= GENMASK_ULL(18, 16),
	},
	[PFM_X86_PEBS_ENABLE] = {
		.name	= "PEBS_ENABLE",
		.addr	= MSR_IA32_PEBS_ENABLE,
		.rsvd	= ~1ULL,
	},
};

static const struct pfm_pmd_desc core_pmds[] = {
	PFM_INTEL_COUNTER(0, CORE_WIDTH),
	PFM_INTEL_COUNTER(1, CORE_WIDTH),
	[PFM_X86_FIRST_FIXED] =
	PFM_INTEL_FIXED_COUNTER(0, CORE_WIDTH),
	PFM_INTEL_FIXED_COUNTER(1, CORE_WIDTH),
	PFM_INTEL_FIXED_COUNTER(2, CORE_WIDTH),
};

static struct pfm_x86_pmu core_pmu = {
	.pmu = {
		.name		= "Intel Core",
		.owner		= THIS_MODULE,
		.pmc_mask	= GENMASK_ULL(17, 16) | GENMASK_ULL(1, 0),
		.pmd_mask	= GENMASK_ULL(18, 16) | GENMASK_ULL(1, 0),
		.pmcs		= core_pmcs,
		.pmds		= core_pmds,
	},
	.width			= CORE_WIDTH,
	.pebs_record_size	= sizeof(struct pfm_pebs_core_smpl_entry),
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
	if (!x86_match_cpu(core_cpus))
		return -ENODEV;

	/* A hypervisor may hide the debug store, and PEBS_ENABLE with it. */
	if (!boot_cpu_has(X86_FEATURE_PEBS)) {
		core_pmu.pmu.pmc_mask &= ~BIT_ULL(PFM_X86_PEBS_ENABLE);
		core_pmu.pebs_record_size = 0;
	}
	return pfm_x86_register(&core_pmu);
}
module_init(core_init);

static void __exit core_exit(void)
{
	pfm_x86_unregister(&core_pmu);
}
module_exit(core_exit);

MODULE_DESCRIPTION("perfmon description of the Intel Core 2 PMU");
MODULE_LICENSE("GPL");
