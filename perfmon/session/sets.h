/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_SETS_H
#define _PERFMON_SESSION_SETS_H

#include "context.h"

__cold int pfm_no_such_set(u16 id);
int pfm_create_set(struct pfm_context *ctx, u16 id, u32 flags, u64 timeout);
int pfm_delete_set(struct pfm_context *ctx, u16 id);
int pfm_get_set_info(struct pfm_context *ctx, struct pfarg_setinfo *info);

#endif /* _PERFMON_SESSION_SETS_H */
