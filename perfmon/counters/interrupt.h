/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_INTERRUPT_H
#define _PERFMON_COUNTERS_INTERRUPT_H

#include "hardware.h"

void pfm_finish_unlock(void);

/* Enable the counters that are wanted, and handle any interrupt that was put off. */
static __always_inline void pfm_unlock_cpu(struct pfm_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->locked, false);
	barrier();
	if (unlikely(cpu->unfinished))
		pfm_finish_unlock();
}

#endif /* _PERFMON_COUNTERS_INTERRUPT_H */
