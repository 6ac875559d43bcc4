/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's state on this CPU, for the paths that run often.
 */
#ifndef _X86_PERFMON_PATCH_INLINE_H
#define _X86_PERFMON_PATCH_INLINE_H

#include <asm/apic.h>
#include <asm/perfmon.h>

#include "../../../events/perf_event.h"
#include "pebs.h"

#define pfm_x86_perf_overwrites_ctrl()	false
#define pfm_x86_perf_is_enabled()	this_cpu_read(cpu_hw_events.enabled)
#define pfm_x86_perf_fixed_ctrl()	this_cpu_read(cpu_hw_events.active_fixed_ctrl_val)
#define pfm_x86_perf_has_branches()	this_cpu_read(cpu_hw_events.lbr_users)
#define pfm_x86_svm_is_off()		this_cpu_read(cpu_hw_events.perf_ctr_virt_mask)

#define pfm_x86_apic_read		apic_read
#define pfm_x86_apic_write		apic_write

#define pfm_x86_pebs_is_due()	(IS_ENABLED(CONFIG_CPU_SUP_INTEL) && pfm_pebs_at_threshold())

/* This writes one register, where taking it out and putting it back writes three. */
static inline bool pfm_x86_move_breakpoint(struct perf_event *event, unsigned long address)
{
	arch_move_hw_breakpoint(event, address);
	return true;
}

#endif /* _X86_PERFMON_PATCH_INLINE_H */
