// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "pmu.h"

#define MODEL_FILE	"/sys/kernel/perfmon/pmu_desc/model"

#define SELECT_USER	BIT(16)
#define SELECT_KERNEL	BIT(17)
#define SELECT_ENABLE	BIT(22)

static const struct pmu_counter intel_counters[NR_COUNTERS] = {
	[INSNS]		= { 0, 0, "PMC0", 0xc1, 0xc0 | SELECT_ENABLE, SELECT_USER, SELECT_KERNEL },
	[BRANCHES]	= { 1, 1, "PMC1", 0xc2, 0xc4 | SELECT_ENABLE, SELECT_USER, SELECT_KERNEL },
	[INSNS2]	= { 16, 16, "FIXED_CTR0", 0x309, 0, 0x02, 0x01 },
	[CYCLES]	= { 16, 17, "FIXED_CTR1", 0x30a, 0, 0x20, 0x10 },
};

static const struct pmu_pmc core_pmcs[] = {
	{ 0, "PERFEVTSEL0", 0x186, 0x100000, 0xffffffff00300000, SELECT_KERNEL },
	{ 1, "PERFEVTSEL1", 0x187, 0x100000, 0xffffffff00300000, SELECT_KERNEL },
	{ 16, "FIXED_CTRL", 0x38d, 0x888, 0xfffffffffffffccc, 0x111 },
	{ 17, "PEBS_ENABLE", 0x3f1, 0, 0xfffffffffffffffe },
};

static const struct pmu pmus[] = {
	{
		.model		= "Intel Core",
		.module		= "perfmon_intel_core",
		.fallback	= "perfmon_intel_arch",
		.pmcs		= 0x30003,
		.pmds		= 0x70003,
		.width		= 31,
		.pebs_pmc	= 17,
		.shared_pmc	= 16,
		.counters	= intel_counters,
		.pmc_table	= core_pmcs,
	},
	{
		/* As a Core 2 lists it in CPUID */
		.model		= "Intel architectural",
		.module		= "perfmon_intel_arch",
		.pmcs		= 0x10003,
		.pmds		= 0x70003,
		.width		= 31,
		.shared_pmc	= 16,
		.counters	= intel_counters,
		.pmc_table	= core_pmcs,
	},
};

static const struct pmu *found;

static const struct pmu *find_pmu(void)
{
	FILE *file = fopen(MODEL_FILE, "re");
	char model[64];

	if (!file || !fgets(model, sizeof(model), file))
		err(1, MODEL_FILE);
	fclose(file);
	model[strcspn(model, "\n")] = '\0';

	for (size_t i = 0; i < sizeof(pmus) / sizeof(*pmus); i++)
		if (!strcmp(model, pmus[i].model))
			return &pmus[i];
	errx(1, "%s has no table for the PMU '%s'", __FILE__, model);
}

const struct pmu *pmu(void)
{
	if (!found)
		found = find_pmu();
	return found;
}

/* Call this after loading another description module. */
void pmu_changed(void)
{
	found = NULL;
}

/* Fill in the PMCs for a bitmap of counters, and return how many there are. */
int pmcs_for(struct pfarg_pmc *pmcs, uint16_t set, unsigned int counters, int levels)
{
	int count = 0;

	for (int i = 0; i < NR_COUNTERS; i++) {
		const struct pmu_counter *c = &pmu()->counters[i];

		if (!(counters & BIT(i)))
			continue;
		if (!count || pmcs[count - 1].reg_num != c->pmc)
			pmcs[count++] = (struct pfarg_pmc){ .reg_num = c->pmc, .reg_set = set };
		pmcs[count - 1].reg_value |= c->event | (levels & USER ? c->user : 0) |
					     (levels & KERNEL ? c->kernel : 0);
	}
	return count;
}

/* The same for their PMDs, which start from zero. */
int pmds_for(struct pfarg_pmd *pmds, uint16_t set, unsigned int counters)
{
	int count = 0;

	for (int i = 0; i < NR_COUNTERS; i++)
		if (counters & BIT(i))
			pmds[count++] = (struct pfarg_pmd){ .reg_num = pmd_of(i), .reg_set = set };
	return count;
}
