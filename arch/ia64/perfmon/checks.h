/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _IA64_PERFMON_CHECKS_H
#define _IA64_PERFMON_CHECKS_H

#include "description.h"

int pfm_ia64_check_pmc(const struct pfm_pmc_check *check, struct pfarg_pmc *req);

#endif /* _IA64_PERFMON_CHECKS_H */
