// SPDX-License-Identifier: GPL-2.0
/*
 * Registering a description of an IA-64 PMU.
 */
#include <linux/export.h>

#include "glue.h"

/* There is no other driver to share with. */
static u64 pfm_ia64_available(void)
{
	return U64_MAX;
}

static bool pfm_ia64_may_read_in_user_mode(void)
{
	return !IS_ENABLED(CONFIG_PERFMON_IA64_MOCK);
}

static const struct pfm_arch pfm_ia64_arch = {
	.available		= pfm_ia64_available,
	.claim			= pfm_ia64_claim,
	.release		= pfm_ia64_release,
	.check_pmc		= pfm_ia64_check_pmc,
	.may_read_in_user_mode	= pfm_ia64_may_read_in_user_mode,
	.count_range_users	= pfm_ia64_count_range_users,
	.prepare		= pfm_ia64_prepare,
	.thread_started		= pfm_hw_user_up,
	.cpu_down		= pfm_ia64_cpu_down,
	.enter			= pfm_ia64_enter,
	.leave			= pfm_ia64_leave,
	.restore		= pfm_ia64_restore,
	.start			= pfm_ia64_start,
	.save			= pfm_ia64_save,
	.read			= pfm_ia64_read,
	.user_ip		= pfm_hw_user_ip,
};

/**
 * pfm_ia64_register - offer a description
 * @model: the description. What is the same for all of IA-64 is filled in here.
 *
 * Return: 0 or -ENOMEM.
 */
int pfm_ia64_register(struct pfm_ia64_model *model)
{
	struct pfm_pmu *pmu = &model->pmu;

	pmu->arch = &pfm_ia64_arch;
	pmu->status_mask = GENMASK_ULL(3, 0);
	pmu->linked_pmcs = true;
	pmu->mock = IS_ENABLED(CONFIG_PERFMON_IA64_MOCK);
	if (model->ranges_on) {
		pmu->code_ranges = PFM_IA64_IBRS;
		pmu->data_ranges = PFM_IA64_DBRS;
		pmu->pmc_mask |= PFM_IA64_RANGES;
	}
	return pfm_register_pmu(pmu);
}
EXPORT_SYMBOL_GPL(pfm_ia64_register);
