/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_WAIT_H
#define _PERFMON_SESSION_WAIT_H

#include "context.h"

void pfm_wait_for_reader(struct pfm_context *ctx);

#endif /* _PERFMON_SESSION_WAIT_H */
