/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_CREATE_H
#define _PERFMON_SESSION_CREATE_H

#include "context.h"

struct pfm_context *pfm_create_context(const struct pfarg_ctx *req, const struct pfm_format *format,
				       const void *format_arg);

#endif /* _PERFMON_SESSION_CREATE_H */
