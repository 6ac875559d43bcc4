// SPDX-License-Identifier: GPL-2.0
/*
 * The four counters that the architecture promises on every IA-64 processor.
 */
#include <linux/module.h>

#include "description.h"

static const struct pfm_pmc_desc generic_pmcs[] = {
	[0] = { .dfl = 1 },
	PFM_IA64_PMC(4, 0, U64_MAX, BIT_ULL(4)),
	PFM_IA64_PMC(5, 0, U64_MAX, BIT_ULL(5)),
	PFM_IA64_PMC(6, 0, U64_MAX, BIT_ULL(6)),
	PFM_IA64_PMC(7, 0, U64_MAX, BIT_ULL(7)),
};

static const struct pfm_pmd_desc generic_pmds[] = {
	PFM_IA64_PMD(4, 4), PFM_IA64_PMD(5, 5), PFM_IA64_PMD(6, 6), PFM_IA64_PMD(7, 7),
};

static struct pfm_ia64_model generic = {
	.pmu = {
		.name		= "Generic",
		.owner		= THIS_MODULE,
		.generic	= true,
		.pmc_mask	= GENMASK_ULL(7, 4),
		.pmd_mask	= GENMASK_ULL(7, 4),
		.counter_mask	= GENMASK_ULL(7, 4),
		.pmcs		= generic_pmcs,
		.pmds		= generic_pmds,
	},
};

static int __init generic_init(void)
{
	unsigned int family = pfm_ia64_family(), width = pfm_ia64_counter_width();

	/* These two need bits of their own in a selector, or they count nothing. */
	if (!width || family == PFM_IA64_ITANIUM2 || family == PFM_IA64_MONTECITO)
		return -ENODEV;

	generic.counter_width = width;
	return pfm_ia64_register(&generic);
}
module_init(generic_init);

static void __exit generic_exit(void)
{
	pfm_unregister_pmu(&generic.pmu);
}
module_exit(generic_exit);

MODULE_DESCRIPTION("perfmon description of the architected IA-64 PMU");
MODULE_LICENSE("GPL");
