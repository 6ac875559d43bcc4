/* SPDX-License-Identifier: GPL-2.0 */
/*
 * While a module has the PMU, perf has no hardware event.
 */
#ifndef _X86_PERFMON_MODULE_INLINE_H
#define _X86_PERFMON_MODULE_INLINE_H

#include <asm/apic.h>
#include <asm/nmi.h>

/* Even so it enables all counters whenever it reschedules a CPU, as for a breakpoint. */
#define pfm_x86_perf_overwrites_ctrl()	true
#define pfm_x86_perf_is_enabled()	true
#define pfm_x86_perf_fixed_ctrl()	0
#define pfm_x86_perf_has_branches()	false
#define pfm_x86_pebs_is_due()		false

static inline bool pfm_x86_svm_is_off(void)
{
	u64 efer;

	rdmsrq(MSR_EFER, efer);
	return !(efer & EFER_SVME);
}

#define pfm_x86_apic_read		apic->read
#define pfm_x86_apic_write		apic->write

/* The kernel's own notes of the debug registers are out of reach. */
static inline bool pfm_x86_move_breakpoint(struct perf_event *event, unsigned long address)
{
	return false;
}

int pfm_x86_nmi(struct pt_regs *regs, nmi_handler_t perf);

#endif /* _X86_PERFMON_MODULE_INLINE_H */
