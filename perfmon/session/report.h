/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_REPORT_H
#define _PERFMON_SESSION_REPORT_H

#include "context.h"

int pfm_report(struct pfm_context *ctx);
int pfm_report_maps(struct pfm_context *ctx, struct pfarg_maps *req);

#endif /* _PERFMON_SESSION_REPORT_H */
