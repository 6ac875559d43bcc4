/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_VIEW_H
#define _PERFMON_COUNTERS_VIEW_H

#include "hardware.h"

void pfm_update_views(struct pfm_cpu *cpu);
void pfm_set_view(struct pfm_monitor *mon, struct file *file, struct pfm_view *view);
struct file *pfm_revoke_user_reads(struct pfm_monitor *mon);

#endif /* _PERFMON_COUNTERS_VIEW_H */
