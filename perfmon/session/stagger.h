/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_STAGGER_H
#define _PERFMON_SESSION_STAGGER_H

#include "../counters/monitor.h"

void pfm_stagger(struct pfm_monitor *mon, u32 *phase);

#endif /* _PERFMON_SESSION_STAGGER_H */
