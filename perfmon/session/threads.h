/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_THREADS_H
#define _PERFMON_SESSION_THREADS_H

#include "context.h"

int pfm_attach_threads(struct pfm_context *ctx, struct task_struct *task,
		       const struct pfm_set *set);

#endif /* _PERFMON_SESSION_THREADS_H */
