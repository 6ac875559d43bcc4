/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_CONTROL_H
#define _PERFMON_SESSION_CONTROL_H

#include "context.h"

/* The context's mutex is held. For the first three it is loaded. */
int pfm_start(struct pfm_context *ctx);
int pfm_start_with_set(struct pfm_context *ctx, u16 set_id);
int pfm_stop(struct pfm_context *ctx);
int pfm_restart(struct pfm_context *ctx);
void pfm_get_status(struct pfm_context *ctx, struct pfarg_status *status);
void pfm_lock_start(struct pfm_context *ctx);

#endif /* _PERFMON_SESSION_CONTROL_H */
