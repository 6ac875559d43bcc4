/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Pinning a monitor: reaching it wherever it is, so that it can be read or changed.
 */
#ifndef _PERFMON_COUNTERS_PIN_H
#define _PERFMON_COUNTERS_PIN_H

#include "interrupt.h"

typedef void (*pfm_call_fn)(struct pfm_monitor *mon, void *arg);

/* What is done around a call, if the monitor's target is on a CPU */
enum pfm_pin_mode {
	PFM_AS_IT_IS,
	PFM_PAUSED,	/* it is up to date in memory, and may be changed */
	PFM_RESTACKED,	/* it is not live either, and may be attached or detached */
};

void pfm_pin(struct pfm_monitor *mon, enum pfm_pin_mode mode, pfm_call_fn fn, void *arg);
void pfm_set_cpu_offline(bool offline);
void pfm_sync(struct pfm_monitor *mon);

static inline void pfm_edit(struct pfm_monitor *mon, pfm_call_fn fn, void *arg)
{
	pfm_pin(mon, PFM_PAUSED, fn, arg);
}

#endif /* _PERFMON_COUNTERS_PIN_H */
