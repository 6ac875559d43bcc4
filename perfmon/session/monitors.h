/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_MONITORS_H
#define _PERFMON_SESSION_MONITORS_H

#include "../counters/attach.h"
#include "context.h"

struct pfm_monitor *pfm_add_monitor(struct pfm_context *ctx, const struct pfm_target *target,
				    const struct pfm_monitor *creator);
void pfm_withdraw_monitor(struct pfm_monitor *mon);
void pfm_retire_monitor(struct pfm_monitor *mon, u32 why);

#endif /* _PERFMON_SESSION_MONITORS_H */
