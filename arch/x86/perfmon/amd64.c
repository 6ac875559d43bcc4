// SPDX-License-Identifier: GPL-2.0
/*
 * The core PMU of AMD's processors: four legacy counters, six extended ones, or
 * as many as PerfMonV2 lists.
 */
#include <linux/module.h>
#include <asm/cpu_device_id.h>

#include "description.h"

/* From family 0x10: more event bits, and the choice between guest and host */
#define AMD64_EXTENDED_BITS	(GENMASK_ULL(35, 32) | AMD64_EVENTSEL_GUESTONLY | \
				 AMD64_EVENTSEL_HOSTONLY)

static struct pfm_pmc_desc amd64_pmcs[PFM_X86_MAX_GENERAL];
static struct pfm_pmd_desc amd64_pmds[PFM_X86_MAX_GENERAL];

static struct pfm_pmu amd64_pmu = {
	.name	= "AMD64",
	.owner	= THIS_MODULE,
	.pmcs	= amd64_pmcs,
	.pmds	= amd64_pmds,
};

static void __init amd64_add_counter(const struct pfm_x86_hardware *hw, unsigned int n)
{
	u64 rsvd = PFM_X86_SELECTOR_RSVD & ~(boot_cpu_data.x86 >= 0x10 ? AMD64_EXTENDED_BITS : 0);

	amd64_pmcs[n] = (struct pfm_pmc_desc)PFM_X86_SELECTOR("", n, hw->selectors[n], rsvd);
	amd64_pmds[n] = (struct pfm_pmd_desc)PFM_X86_COUNTER("", n, hw->counters[n], hw->width);
	snprintf(amd64_pmcs[n].name, sizeof(amd64_pmcs[n].name), "PERFSEL%u", n);
	snprintf(amd64_pmds[n].name, sizeof(amd64_pmds[n].name), "PERFCTR%u", n);
}

static const struct x86_cpu_id amd64_cpus[] = {
	X86_MATCH_VENDOR_FAM(AMD, X86_FAMILY_ANY, NULL),
	X86_MATCH_VENDOR_FAM(HYGON, X86_FAMILY_ANY, NULL),
	{}
};
MODULE_DEVICE_TABLE(x86cpu, amd64_cpus);

static int __init amd64_init(void)
{
	struct pfm_x86_hardware hw;
	unsigned int n;
	int err;

	err = x86_match_cpu(amd64_cpus) ? pfm_x86_probe(&hw) : -ENODEV;
	if (err)
		return err;

	pfm_for_each_reg(n, hw.general)
		amd64_add_counter(&hw, n);
	amd64_pmu.pmc_mask = hw.general;
	amd64_pmu.pmd_mask = hw.general;
	return pfm_x86_register(&amd64_pmu);
}
module_init(amd64_init);

static void __exit amd64_exit(void)
{
	pfm_unregister_pmu(&amd64_pmu);
}
module_exit(amd64_exit);

MODULE_DESCRIPTION("perfmon description of AMD's core PMU");
MODULE_LICENSE("GPL");
