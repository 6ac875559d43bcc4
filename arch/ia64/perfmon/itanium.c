// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU of the first Itanium: four counters of 32 bits, two opcode matchers,
 * two EARs and a branch buffer.
 */
#include <linux/module.h>

#include "description.h"

#define DATA_RANGE_OFF	BIT_ULL(28)	/* in pmc11 */
#define CODE_RANGE_OFF	BIT_ULL(0)	/* in pmc13 */

static const struct pfm_pmc_desc itanium_pmcs[] = {
	[0] = { .dfl = 1 },
	PFM_IA64_PMC(4, 0, U64_MAX, BIT_ULL(4)),
	PFM_IA64_PMC(5, 0, U64_MAX, BIT_ULL(5)),
	PFM_IA64_PMC(6, 0, U64_MAX, BIT_ULL(6)),
	PFM_IA64_PMC(7, 0, U64_MAX, BIT_ULL(7)),
	PFM_IA64_PMC(8, 0xf00000003ffffff8, U64_MAX, 0),	/* opcode matchers */
	PFM_IA64_PMC(9, 0xf00000003ffffff8, U64_MAX, 0),
	PFM_IA64_PMC(10, 0, U64_MAX, PFM_IA64_IEAR_PMDS),
	PFM_IA64_PMC(11, DATA_RANGE_OFF, U64_MAX, PFM_IA64_DEAR_PMDS),
	PFM_IA64_PMC(12, 0, U64_MAX, PFM_IA64_BRANCH_PMDS),
	PFM_IA64_PMC(13, 0x3ffff00000001, U64_MAX, 0),		/* code range */
	PFM_IA64_RANGE_ROWS(IBR),
	PFM_IA64_RANGE_ROWS(DBR),
};

static const struct pfm_pmd_desc itanium_pmds[] = { PFM_IA64_ITANIUM_PMD_ROWS };

static bool itanium_ranges_on(const u64 *pmcs)
{
	return !(pmcs[11] & DATA_RANGE_OFF) || !(pmcs[13] & CODE_RANGE_OFF);
}

static struct pfm_ia64_model itanium = {
	.pmu = {
		.name		= "Itanium",
		.owner		= THIS_MODULE,
		.pmc_mask	= GENMASK_ULL(13, 4),
		.pmd_mask	= GENMASK_ULL(17, 0),
		.counter_mask	= GENMASK_ULL(7, 4),
		.pmcs		= itanium_pmcs,
		.pmds		= itanium_pmds,
	},
	.counter_width	= 32,
	.ranges_on	= itanium_ranges_on,
};

static int __init itanium_init(void)
{
	return pfm_ia64_family() == PFM_IA64_ITANIUM ? pfm_ia64_register(&itanium) : -ENODEV;
}
module_init(itanium_init);

static void __exit itanium_exit(void)
{
	pfm_unregister_pmu(&itanium.pmu);
}
module_exit(itanium_exit);

MODULE_DESCRIPTION("perfmon description of the Itanium PMU");
MODULE_LICENSE("GPL");
