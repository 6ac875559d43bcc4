/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the x86 glue share.
 */
#ifndef _X86_PERFMON_GLUE_H
#define _X86_PERFMON_GLUE_H

#include <linux/percpu.h>
#include <asm/perfmon.h>

#include "description.h"

/* A write to a general counter sign-extends bit 31, so that is its range. */
#define PFM_X86_LOW_BITS	GENMASK_ULL(30, 0)

/* Room for the records that come between a PEBS threshold and its interrupt */
#define PFM_PEBS_SPARE_RECORDS	4

/**
 * struct pfm_x86_cpu - what one CPU's registers hold while perfmon has the PMU
 * @pmcs: each PMC, so that a write that changes nothing can be left out.
 * @offsets: each counter when it last stopped, for the same purpose.
 * @dirty: the counters that are not zero.
 * @idle_ctrl: the bits of the global control that are not ours.
 * @found_ctrl: the global control as perf left it.
 * @found_fixed: the fixed control as perf left it, which perf remembers.
 * @foreign_fixed: the bits of that which are not ours.
 */
struct pfm_x86_cpu {
	u64	pmcs[PFM_X86_NR_REGS];
	s64	offsets[PFM_X86_NR_REGS];
	u64	dirty;
	u64	idle_ctrl;
	u64	found_ctrl;
	u64	found_fixed;
	u64	foreign_fixed;
};

DECLARE_PER_CPU(struct pfm_x86_cpu, pfm_x86_cpu);

static inline const struct pfm_x86_pmu *pfm_x86_pmu(void)
{
	return container_of(pfm_pmu, struct pfm_x86_pmu, pmu);
}

/* The bits of these counters in the global registers */
static inline u64 pfm_x86_global_bits(u64 pmds)
{
	return (pmds & GENMASK_ULL(PFM_X86_MAX_GENERAL - 1, 0)) |
	       pmds >> PFM_X86_FIRST_FIXED << INTEL_PMC_IDX_FIXED;
}

static inline bool pfm_x86_uses_pebs(const struct pfm_monitor *mon)
{
	return IS_ENABLED(CONFIG_CPU_SUP_INTEL) && mon->buffer.format &&
	       !mon->buffer.format->record;
}

/* counters.c */
void pfm_x86_write_pmc(struct pfm_x86_cpu *cpu, unsigned int num, u64 value);
void pfm_x86_zero_counters(struct pfm_x86_cpu *cpu, u64 pmds);

/* claim.c */
int pfm_x86_claim(const struct pfm_monitor *mon);
void pfm_x86_release(const struct pfm_monitor *mon);
void pfm_x86_cpu_up(void);

/* user.c */
bool pfm_x86_may_read_in_user_mode(void);
void pfm_x86_enter(struct pfm_monitor *mon);
void pfm_x86_leave(struct pfm_monitor *mon);
unsigned long pfm_x86_user_ip(struct task_struct *task, struct pt_regs *regs);
bool pfm_x86_in_syscall_entry(unsigned long ip);

/* pebs.c */
bool pfm_pebs_works(void);
int pfm_pebs_get_windows(void);
void pfm_pebs_put_windows(void);
void pfm_pebs_restore(struct pfm_monitor *mon);
void pfm_pebs_save(struct pfm_monitor *mon, unsigned int num, s64 offset);

#endif /* _X86_PERFMON_GLUE_H */
