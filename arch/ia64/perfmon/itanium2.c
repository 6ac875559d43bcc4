// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU of Itanium 2 (McKinley, Madison): four counters of 47 bits, two opcode
 * matchers, two EARs and a branch buffer.
 */
#include <linux/module.h>

#include "description.h"

#define COUNTER_BITS	0xfffff7f
#define PMU_ENABLE	BIT_ULL(23)	/* in pmc4; nothing counts without it */
#define IGNORE_ADDRESS	BIT_ULL(0)	/* in pmc8 */

enum { OPCODE = 8, DATA_RANGE = 13, CODE_RANGE = 14 };

static const struct pfm_pmc_desc itanium2_pmcs[] = {
	[0] = { .dfl = 1 },
	PFM_IA64_PMC(4, PMU_ENABLE, COUNTER_BITS & ~PMU_ENABLE, BIT_ULL(4)),
	PFM_IA64_PMC(5, 0, COUNTER_BITS, BIT_ULL(5)),
	PFM_IA64_PMC(6, 0, COUNTER_BITS, BIT_ULL(6)),
	PFM_IA64_PMC(7, 0, COUNTER_BITS, BIT_ULL(7)),
	PFM_IA64_PMC(8, 0xffffffff3fffffff, 0xffffffff3ffffffb, 0),	/* opcode matchers */
	PFM_IA64_PMC(9, 0xffffffff3ffffffc, 0xffffffff3ffffffb, 0),
	PFM_IA64_PMC(10, 0, 0xffff, PFM_IA64_IEAR_PMDS),
	PFM_IA64_PMC(11, 0, 0x30f01cf, PFM_IA64_DEAR_PMDS),
	PFM_IA64_PMC(12, 0, 0xffff, PFM_IA64_BRANCH_PMDS),
	PFM_IA64_PMC(13, 0x2078fefefefe, 0x1e00018181818, 0),		/* data ranges */
	PFM_IA64_PMC(14, 0xdb60db60db60db6, 0x2492, 0),			/* code ranges */
	PFM_IA64_PMC(15, 0xfffffff0, 0xf, 0),				/* opcode channels */
	PFM_IA64_RANGE_ROWS(IBR),
	PFM_IA64_RANGE_ROWS(DBR),
};

static const struct pfm_pmd_desc itanium2_pmds[] = { PFM_IA64_ITANIUM_PMD_ROWS };

static bool itanium2_ranges_on(const u64 *pmcs)
{
	return pfm_ia64_pairs_on(pmcs[CODE_RANGE], pmcs[DATA_RANGE]);
}

static int itanium2_check(const u64 *pmcs, unsigned int num)
{
	return pfm_ia64_check_pairs(num, pmcs[OPCODE] & IGNORE_ADDRESS, pmcs[CODE_RANGE],
				    pmcs[DATA_RANGE]);
}

static struct pfm_ia64_model itanium2 = {
	.pmu = {
		.name		= "Itanium 2",
		.owner		= THIS_MODULE,
		.pmc_mask	= GENMASK_ULL(15, 4),
		.pmd_mask	= GENMASK_ULL(17, 0),
		.counter_mask	= GENMASK_ULL(7, 4),
		.pmcs		= itanium2_pmcs,
		.pmds		= itanium2_pmds,
	},
	.counter_width	= 47,
	.pm_at_bit_4	= BIT_ULL(10),
	.ranges_on	= itanium2_ranges_on,
	.check		= itanium2_check,
};

static int __init itanium2_init(void)
{
	return pfm_ia64_family() == PFM_IA64_ITANIUM2 ? pfm_ia64_register(&itanium2) : -ENODEV;
}
module_init(itanium2_init);

static void __exit itanium2_exit(void)
{
	pfm_unregister_pmu(&itanium2.pmu);
}
module_exit(itanium2_exit);

MODULE_DESCRIPTION("perfmon description of the Itanium 2 PMU");
MODULE_LICENSE("GPL");
