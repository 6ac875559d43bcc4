/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_CHECKS_H
#define _PERFMON_SESSION_CHECKS_H

#include "context.h"

int pfm_check_notify(const struct pfm_context *ctx, const struct pfm_set *set, u64 notify,
		     u64 quiet);
int pfm_check_resets(const struct pfm_pmu *pmu, unsigned int num, u64 pmc, u64 short_reset,
		     u64 long_reset);
int pfm_check_periods(const struct pfm_set *set, unsigned int pmc_num, u64 pmc);
int pfm_check_setup(struct pfm_context *ctx);

#endif /* _PERFMON_SESSION_CHECKS_H */
