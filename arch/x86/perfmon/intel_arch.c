// SPDX-License-Identifier: GPL-2.0
/*
 * Intel's architectural PMU, of any version: the counters that CPUID lists.
 */
#include <linux/module.h>
#include <asm/cpu_device_id.h>

#include "description.h"

/* Only this many counters of each kind have the addresses of versions 1 to 5. */
#define ARCH_LEGACY_GENERAL	8
#define ARCH_LEGACY_FIXED	4

static struct pfm_pmc_desc arch_pmcs[PFM_X86_NR_PMCS] = {
	[PFM_X86_FIXED_CTRL] = {
		.name	= "FIXED_CTRL",
		.addr	= MSR_CORE_PERF_FIXED_CTR_CTRL,
		.rsvd	= ~0ULL,
	},
};

static struct pfm_pmd_desc arch_pmds[PFM_X86_NR_PMDS];

static struct pfm_pmu arch_pmu = {
	.name		= "Intel architectural",
	.owner		= THIS_MODULE,
	.generic	= true,
	.pmcs		= arch_pmcs,
	.pmds		= arch_pmds,
};

/* Whether a counter can count both threads of its core */
static bool __init arch_any_thread(const struct pfm_x86_hardware *hw)
{
	union cpuid10_edx edx = { .full = cpuid_edx(0xa) };

	return hw->version >= 3 && !edx.split.anythread_deprecated;
}

static void __init arch_add_general(const struct pfm_x86_hardware *hw, unsigned int n)
{
	u32 counter = n < ARCH_LEGACY_GENERAL ? MSR_ARCH_PERFMON_PERFCTR0 + n : hw->counters[n];
	u64 any = arch_any_thread(hw) ? ARCH_PERFMON_EVENTSEL_ANY : 0;
	u64 rsvd = PFM_X86_SELECTOR_RSVD & ~(any | hw->new_bits);

	arch_pmcs[n] = (struct pfm_pmc_desc)PFM_X86_SELECTOR("", n, hw->selectors[n], rsvd);
	arch_pmds[n] = (struct pfm_pmd_desc)PFM_X86_COUNTER("", n, counter, hw->width);
	snprintf(arch_pmcs[n].name, sizeof(arch_pmcs[n].name), "PERFEVTSEL%u", n);
	snprintf(arch_pmds[n].name, sizeof(arch_pmds[n].name), "PMC%u", n);
	arch_pmcs[n].takes_extra = true;

	arch_pmu.pmc_mask |= BIT_ULL(n);
	arch_pmu.pmd_mask |= BIT_ULL(n);
}

static void __init arch_add_fixed(const struct pfm_x86_hardware *hw, unsigned int n)
{
	u32 counter = n < ARCH_LEGACY_FIXED ? MSR_CORE_PERF_FIXED_CTR0 + n :
		      MSR_IA32_PMC_V6_FX0_CTR + n * MSR_IA32_PMC_V6_STEP;
	u64 any = arch_any_thread(hw) ? PFM_X86_FIXED_BITS(n, INTEL_FIXED_0_ANYTHREAD) : 0;
	struct pfm_pmc_desc *ctrl = &arch_pmcs[PFM_X86_FIXED_CTRL];
	struct pfm_pmd_desc *pmd = &arch_pmds[PFM_X86_FIRST_FIXED + n];

	if (n >= ARCH_LEGACY_FIXED && hw->version < 6)
		return;

	*pmd = (struct pfm_pmd_desc)PFM_X86_FIXED_COUNTER("", n, counter, hw->width);
	snprintf(pmd->name, sizeof(pmd->name), "FIXED_CTR%u", n);

	ctrl->pmds |= BIT_ULL(PFM_X86_FIRST_FIXED + n);
	ctrl->dfl |= PFM_X86_FIXED_BITS(n, INTEL_FIXED_0_ENABLE_PMI);
	ctrl->rsvd &= ~(pmd->user_bits | pmd->kernel_bits | any);
	ctrl->cpu_bits |= any;

	arch_pmu.pmc_mask |= BIT_ULL(PFM_X86_FIXED_CTRL);
	arch_pmu.pmd_mask |= ctrl->pmds;
}

/* A metric is a part of the slots, and counts the same privilege levels. */
static void __init arch_add_metric(unsigned int n)
{
	static const char names[PFM_X86_MAX_METRICS][sizeof(arch_pmds->name)] __initconst = {
		"RETIRING", "BAD_SPECULATION", "FRONTEND_BOUND", "BACKEND_BOUND",
		"HEAVY_OPS", "BR_MISPREDICTS", "FETCH_LATENCY", "MEMORY_BOUND",
	};
	unsigned int num = PFM_X86_FIRST_METRIC + n;

	arch_pmds[num] = arch_pmds[PFM_X86_SLOTS];
	arch_pmds[num].addr = MSR_PERF_METRICS;
	memcpy(arch_pmds[num].name, names[n], sizeof(names[n]));

	arch_pmcs[PFM_X86_FIXED_CTRL].pmds |= BIT_ULL(num);
	arch_pmu.pmd_mask |= BIT_ULL(num);
	arch_pmu.computed_mask |= BIT_ULL(num);
}

static const struct x86_cpu_id arch_cpus[] = {
	X86_MATCH_VENDOR_FEATURE(INTEL, X86_FEATURE_ARCH_PERFMON, NULL),
	{}
};
MODULE_DEVICE_TABLE(x86cpu, arch_cpus);

static int __init arch_init(void)
{
	struct pfm_x86_hardware hw;
	unsigned int n;
	int err;

	err = x86_match_cpu(arch_cpus) ? pfm_x86_probe(&hw) : -ENODEV;
	if (err)
		return err;

	pfm_for_each_reg(n, hw.general)
		arch_add_general(&hw, n);
	pfm_for_each_reg(n, hw.fixed)
		arch_add_fixed(&hw, n);
	for (n = 0; n < hw.metrics; n++)
		arch_add_metric(n);

	arch_pmcs[PFM_X86_PEBS_ENABLE] =
		(struct pfm_pmc_desc)PFM_X86_PEBS_PMC(hw.precise_pmds & arch_pmu.pmd_mask);
	if (hw.precise_pmds)
		arch_pmu.pmc_mask |= BIT_ULL(PFM_X86_PEBS_ENABLE);

	return pfm_x86_register(&arch_pmu);
}
module_init(arch_init);

static void __exit arch_exit(void)
{
	pfm_unregister_pmu(&arch_pmu);
}
module_exit(arch_exit);

MODULE_DESCRIPTION("perfmon description of Intel's architectural PMU");
MODULE_LICENSE("GPL");
