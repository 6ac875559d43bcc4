/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_REGISTERS_H
#define _PERFMON_SESSION_REGISTERS_H

#include "context.h"

__cold int pfm_no_such_pmc(const struct pfm_pmu *pmu, u32 num);
int pfm_check_pmd_exists(const struct pfm_pmu *pmu, u32 num);
int pfm_check_writable(struct pfm_context *ctx, bool pmcs);

int pfm_check_pmc(struct pfm_context *ctx, struct pfarg_pmc *req);
int pfm_write_pmc(struct pfm_context *ctx, const struct pfarg_pmc *req);

int pfm_check_pmd(struct pfm_context *ctx, struct pfarg_pmd *req, unsigned int parts);
int pfm_place_pmd(struct pfm_context *ctx, const struct pfarg_pmd *req, unsigned int parts);
void pfm_write_pmds(struct pfm_context *ctx, const struct pfarg_pmd *reqs, unsigned int count,
		    unsigned int parts);

#endif /* _PERFMON_SESSION_REGISTERS_H */
