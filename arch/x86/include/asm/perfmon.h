/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where perfmon meets perf and the rest of x86. Callers test pfm_hooks_on().
 */
#ifndef _ASM_X86_PERFMON_H
#define _ASM_X86_PERFMON_H

#include <linux/percpu.h>
#include <linux/perfmon.h>
#include <linux/perfmon_backport.h>
#include <asm/msr.h>

struct cpu_hw_events;
struct event_constraint;
struct perf_event;
struct perf_guest_switch_msr;
struct pt_regs;

int pfm_x86_admit(struct perf_event *event, struct event_constraint *constraint);
struct event_constraint **pfm_x86_constrain(struct cpu_hw_events *cpuc, int n,
					    int *min_weight);
void pfm_x86_yield(struct cpu_hw_events *cpuc);
void pfm_x86_write_shared(unsigned int msr, u64 perf_bits);
void pfm_x86_preserve_counters(void (*workaround)(void));
void pfm_x86_guest_msrs(struct perf_guest_switch_msr *msrs, int count);
struct perf_guest_switch_msr *pfm_x86_ask_as_kvm(int *count, void *guest);

void arch_move_hw_breakpoint(struct perf_event *bp, unsigned long address);

int pfm_x86_nmi(struct pt_regs *regs, int (*perf)(unsigned int, struct pt_regs *));

/* perfmon knows that RDPMC is allowed on this CPU, and has to hear when that is to end. */
DECLARE_PER_CPU(bool, pfm_x86_exposed);

bool __pfm_x86_needs_pce(void);
void pfm_x86_clear_dirty_counters(void);

static inline bool pfm_x86_needs_pce(void)
{
	return unlikely(this_cpu_read(pfm_x86_exposed)) && __pfm_x86_needs_pce();
}

/* perf's write to a register in which perfmon may own some bits */
static __always_inline void wrmsrq_shared(unsigned int msr, u64 perf_bits)
{
	if (pfm_hooks_on())
		pfm_x86_write_shared(msr, perf_bits);
	else
		wrmsrq(msr, perf_bits);
}

#ifdef CONFIG_PERFMON
bool pfm_x86_fixup_rdpmc(struct pt_regs *regs);
#else
#define pfm_x86_fixup_rdpmc(regs)	false
#endif

#endif /* _ASM_X86_PERFMON_H */
