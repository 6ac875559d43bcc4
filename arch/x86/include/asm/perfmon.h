/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where perfmon meets perf and the rest of x86.
 */
#ifndef _ASM_X86_PERFMON_H
#define _ASM_X86_PERFMON_H

#include <linux/perfmon.h>

struct pt_regs;

/* True from just after perf lends the PMU until just before it gets it back. */
extern bool pfm_x86_has_pmu;

int x86_lend_hardware(void);
void x86_reclaim_hardware(void);
int pfm_x86_nmi(struct pt_regs *regs);

static __always_inline bool pfm_x86_owns_pce(void)
{
	return pfm_hooks_on() && READ_ONCE(pfm_x86_has_pmu);
}

#ifdef CONFIG_PERFMON
bool pfm_x86_fixup_rdpmc(struct pt_regs *regs);
#else
static inline bool pfm_x86_fixup_rdpmc(struct pt_regs *regs) { return false; }
#endif

#endif /* _ASM_X86_PERFMON_H */
