// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU of the dual-core Itanium 2 (Montecito): twelve counters of 47 bits, two
 * opcode matchers, two EARs and a trace buffer.
 */
#include <linux/module.h>

#include "description.h"

#define ISM_IA64	0x2000000	/* the only instruction set there is */
#define ALL_THREADS	BIT_ULL(26)	/* count the core's other thread too */
#define IGNORE_ADDRESS	BIT_ULL(57)	/* in pmc32 */

#define IEAR_PMDS	GENMASK_ULL(35, 34)
#define DEAR_PMDS	(GENMASK_ULL(33, 32) | BIT_ULL(36))
#define TRACE_PMDS	(GENMASK_ULL(39, 38) | GENMASK_ULL(63, 48))

enum { OPCODE = 32, CODE_RANGE = 38, DATA_RANGE = 41 };

#define SELECTOR(n)							\
	[n] = {								\
		.name		= "PMC" #n,				\
		.addr		= (n),					\
		.dfl		= ISM_IA64,				\
		.rsvd		= ~0x7c7fff7fULL,			\
		.cpu_bits	= ALL_THREADS,				\
		.pmds		= BIT_ULL(n),				\
	}

static const struct pfm_pmc_desc montecito_pmcs[] = {
	SELECTOR(4), SELECTOR(5), SELECTOR(6), SELECTOR(7), SELECTOR(8), SELECTOR(9),
	SELECTOR(10), SELECTOR(11), SELECTOR(12), SELECTOR(13), SELECTOR(14), SELECTOR(15),
	PFM_IA64_PMC(32, 0x30f01ffffffffff, 0x30f01ffffffffff, 0),	/* opcode mask */
	PFM_IA64_PMC(33, 0, 0x1ffffffffff, 0),				/* and match */
	PFM_IA64_PMC(34, 0xf01ffffffffff, 0xf01ffffffffff, 0),
	PFM_IA64_PMC(35, 0, 0x1ffffffffff, 0),
	PFM_IA64_PMC(36, 0xfffffff0, 0xf, 0),				/* opcode channels */
	PFM_IA64_PMC(37, 0, 0x3fff, IEAR_PMDS),
	PFM_IA64_PMC(38, 0xdb6, 0x2492, 0),				/* code ranges */
	PFM_IA64_PMC(39, 0, 0xffcf, TRACE_PMDS),			/* branches */
	PFM_IA64_PMC(40, ISM_IA64, 0xf01cf, DEAR_PMDS),
	PFM_IA64_PMC(41, 0x2078fefefefe, 0x1e00018181818, 0),		/* data ranges */
	PFM_IA64_PMC(42, 0, 0x7ff4f, TRACE_PMDS),			/* retired addresses */
	PFM_IA64_RANGE_ROWS(IBR),
	PFM_IA64_RANGE_ROWS(DBR),
};

static const struct pfm_pmd_desc montecito_pmds[] = {
	PFM_IA64_PMD(4, 4), PFM_IA64_PMD(5, 5), PFM_IA64_PMD(6, 6), PFM_IA64_PMD(7, 7),
	PFM_IA64_PMD(8, 8), PFM_IA64_PMD(9, 9), PFM_IA64_PMD(10, 10), PFM_IA64_PMD(11, 11),
	PFM_IA64_PMD(12, 12), PFM_IA64_PMD(13, 13), PFM_IA64_PMD(14, 14), PFM_IA64_PMD(15, 15),

	PFM_IA64_PMD(32, 40), PFM_IA64_PMD(33, 40), PFM_IA64_PMD(36, 40),
	PFM_IA64_PMD(34, 37), PFM_IA64_PMD(35, 37),

	PFM_IA64_PMD(38, 39), PFM_IA64_PMD(39, 39),
	PFM_IA64_PMD(48, 39), PFM_IA64_PMD(49, 39), PFM_IA64_PMD(50, 39), PFM_IA64_PMD(51, 39),
	PFM_IA64_PMD(52, 39), PFM_IA64_PMD(53, 39), PFM_IA64_PMD(54, 39), PFM_IA64_PMD(55, 39),
	PFM_IA64_PMD(56, 39), PFM_IA64_PMD(57, 39), PFM_IA64_PMD(58, 39), PFM_IA64_PMD(59, 39),
	PFM_IA64_PMD(60, 39), PFM_IA64_PMD(61, 39), PFM_IA64_PMD(62, 39), PFM_IA64_PMD(63, 39),
};

static bool montecito_ranges_on(const u64 *pmcs)
{
	return pfm_ia64_pairs_on(pmcs[CODE_RANGE], pmcs[DATA_RANGE]);
}

static int montecito_check(const u64 *pmcs, unsigned int num)
{
	return pfm_ia64_check_pairs(num, pmcs[OPCODE] & IGNORE_ADDRESS, pmcs[CODE_RANGE],
				    pmcs[DATA_RANGE]);
}

static struct pfm_ia64_model montecito = {
	.pmu = {
		.name		= "Montecito",
		.owner		= THIS_MODULE,
		.pmc_mask	= GENMASK_ULL(42, 32) | GENMASK_ULL(15, 4),
		.pmd_mask	= GENMASK_ULL(15, 4) | IEAR_PMDS | DEAR_PMDS | TRACE_PMDS,
		.counter_mask	= GENMASK_ULL(15, 4),
		.pmcs		= montecito_pmcs,
		.pmds		= montecito_pmds,
	},
	.counter_width	= 47,
	.pm_at_bit_4	= BIT_ULL(37),
	.ranges_on	= montecito_ranges_on,
	.check		= montecito_check,
};

static int __init montecito_init(void)
{
	return pfm_ia64_family() == PFM_IA64_MONTECITO ? pfm_ia64_register(&montecito) : -ENODEV;
}
module_init(montecito_init);

static void __exit montecito_exit(void)
{
	pfm_unregister_pmu(&montecito.pmu);
}
module_exit(montecito_exit);

MODULE_DESCRIPTION("perfmon description of the Montecito PMU");
MODULE_LICENSE("GPL");
