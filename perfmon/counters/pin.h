/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Pinning a monitor: reaching it wherever it is, so that it can be read or changed.
 */
#ifndef _PERFMON_COUNTERS_PIN_H
#define _PERFMON_COUNTERS_PIN_H

#include <linux/irqflags.h>
#include <linux/sched.h>
#include <linux/smp.h>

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

/* With interrupts off, whether locking this CPU pins @mon */
static inline bool pfm_is_here(const struct pfm_monitor *mon)
{
	return likely(mon->task == current) ||
	       (mon->cpu == smp_processor_id() && !this_cpu_read(pfm_cpu.offline));
}

/**
 * pfm_call - run a function with a monitor pinned
 * @mon: the monitor; the caller holds its context's mutex.
 * @fn: runs with interrupts off: with the CPU locked where the target of @mon is,
 *	or else while @mon cannot become live. That may be in an IPI or under a
 *	runqueue lock, so it cannot wake a task, print or refuse.
 * @arg: for @fn.
 */
static __always_inline void pfm_call(struct pfm_monitor *mon, pfm_call_fn fn, void *arg)
{
	local_irq_disable();
	if (likely(pfm_is_here(mon))) {
		struct pfm_cpu *cpu = pfm_lock_cpu();

		fn(mon, arg);
		pfm_unlock_cpu(cpu);
		local_irq_enable();
	} else {
		local_irq_enable();
		pfm_pin(mon, PFM_AS_IT_IS, fn, arg);
	}
}

static inline void pfm_edit(struct pfm_monitor *mon, pfm_call_fn fn, void *arg)
{
	pfm_pin(mon, PFM_PAUSED, fn, arg);
}

#endif /* _PERFMON_COUNTERS_PIN_H */
