/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_VIEW_H
#define _PERFMON_SESSION_VIEW_H

#include "context.h"

int pfm_map_view(struct pfm_context *ctx, struct vm_area_struct *vma);

#endif /* _PERFMON_SESSION_VIEW_H */
