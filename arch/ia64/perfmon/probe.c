// SPDX-License-Identifier: GPL-2.0
/*
 * Registering a description of an IA-64 PMU.
 */
#include <linux/export.h>

#include "checks.h"
#include "counters.h"
#include "hardware.h"
#include "ranges.h"

static const struct pfm_pmu_ops pfm_ia64_ops = {
	.check_pmc		= pfm_ia64_check_pmc,
	.reserve		= pfm_ia64_reserve,
	.unreserve		= pfm_ia64_unreserve,
	.may_read_in_user_mode	= pfm_hw_has_user_up,
	.count_range_users	= pfm_ia64_count_range_users,
	.release		= pfm_ia64_release,
	.set_gate		= pfm_hw_set_user_up,
	.get_gate		= pfm_hw_user_up,
	.load			= pfm_ia64_load,
	.enable			= pfm_ia64_enable,
	.read			= pfm_ia64_read,
	.write			= pfm_ia64_write,
	.acknowledge		= pfm_ia64_acknowledge,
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
	unsigned int num;

	pmu->ops = &pfm_ia64_ops;
	pmu->status_mask = GENMASK_ULL(3, 0);
	pmu->pmcs_use_pmds = true;
	pfm_for_each_reg(num, pmu->pmd_mask)
		pmu->low_bits[num] = pmu->counter_mask & BIT_ULL(num) ?
				     BIT_ULL(model->counter_width) - 1 : U64_MAX;
	if (model->ranges_on) {
		pmu->code_ranges = PFM_IA64_IBRS;
		pmu->data_ranges = PFM_IA64_DBRS;
		pmu->pmc_mask |= PFM_IA64_RANGES;
	}
	return pfm_register_pmu(pmu);
}
EXPORT_SYMBOL_GPL(pfm_ia64_register);
