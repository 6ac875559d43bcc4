/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_IA64_IRQ_WORK_H
#define _ASM_IA64_IRQ_WORK_H

/* perfmon's vector runs irq_work, so that a notification need not wait for a tick. */
extern bool pfm_ia64_has_vector;

static inline bool arch_irq_work_has_interrupt(void)
{
	return IS_ENABLED(CONFIG_PERFMON) && pfm_ia64_has_vector;
}

#endif /* _ASM_IA64_IRQ_WORK_H */
