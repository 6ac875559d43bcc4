/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the x86 glue share.
 *
 * perf and perfmon divide a CPU's PMU into resources: each counter, and PEBS as
 * a whole. A set of resources is a bitmap of PMDs, with one more bit for PEBS.
 */
#ifndef _X86_PERFMON_GLUE_H
#define _X86_PERFMON_GLUE_H

#include <linux/percpu.h>
#include <asm/perfmon.h>

#include "description.h"

#define PFM_X86_GENERAL		GENMASK_ULL(PFM_X86_MAX_GENERAL - 1, 0)
#define PFM_X86_FIXED		GENMASK_ULL(PFM_X86_NR_PMDS - 1, PFM_X86_FIRST_FIXED)
#define PFM_X86_COUNTERS	(PFM_X86_GENERAL | PFM_X86_FIXED)
#define PFM_X86_PEBS		BIT_ULL(PFM_X86_NR_PMDS)

/* A write to Intel's general counters sign-extends bit 31, so that is the range. */
#define PFM_X86_LOW_BITS	GENMASK_ULL(30, 0)

/* Room for the records that come between a PEBS threshold and its interrupt */
#define PFM_PEBS_SPARE_RECORDS	4

#define INST_RETIRED_PREC_DIST	0x01c0

/* What is asked of adaptive PEBS */
#define PFM_PEBS_GROUPS		(PEBS_DATACFG_MEMINFO | PEBS_DATACFG_GP)

/**
 * struct pfm_x86_config - how this machine's counters are driven
 * @global_ctrl: the register that starts and stops all counters, or 0.
 * @global_status: the register that shows their overflows, or 0.
 * @global_ack: the register that clears those, or 0.
 * @unused_bits: 64 less the width of a counter.
 * @self_masking: delivering the interrupt is meant to mask its vector.
 * @pebs_entry_size: of a record in a sampling buffer; 0 without PEBS.
 * @pebs_adaptive: the hardware's records are of format 4 or later.
 * @absent_events: the architectural events that CPUID marks as not available.
 * @min_period: the least distance from an overflow at which a counter may be set.
 * @min_pdir_period: the same for INST_RETIRED.PREC_DIST.
 * @coarse_pdir: that event is right only from a multiple of 64.
 * @min_pebs_period: the same for the PEBS counter.
 * @perf_pmu: perf's object for this PMU.
 * @counter_bits: the bits that a counter has.
 * @indexes: each counter's name for RDPMC. Like @addresses, this is a copy of the
 *	description that takes one load to reach.
 * @addresses: each counter's MSR.
 */
struct pfm_x86_config {
	u32	global_ctrl;
	u32	global_status;
	u32	global_ack;
	u8	unused_bits;
	bool	self_masking;
	u16	pebs_entry_size;
	bool	pebs_adaptive;
	u32	absent_events;
	u16	min_period;
	u16	min_pdir_period;
	bool	coarse_pdir;
	u16	min_pebs_period;
	struct pmu *perf_pmu;
	u64	counter_bits;
	u32	indexes[PFM_X86_NR_PMDS];
	u32	addresses[PFM_X86_NR_PMDS];
};

extern struct pfm_x86_config pfm_x86;

/**
 * struct pfm_x86_cpu - perfmon's share of one CPU's PMU
 * @live: the resources of the live monitor. perf schedules around them.
 * @taken: those, and what earlier monitors left that perf has not asked for yet.
 * @reserved: the resources of this CPU's system-wide session.
 * @dirty: the taken counters that may not be zero.
 * @perf_ctrl: what perf wants in the global control while it is enabled.
 * @idle_ctrl: that, without the taken counters.
 * @live_ctrl: the live counters' bits in the global control.
 * @enabled: @live_ctrl while they are to count, else 0.
 * @fixed: our fields of the fixed control.
 * @pebs_enable: our bits of PEBS_ENABLE.
 * @pebs_threshold: what the debug store is to hold while they are set.
 * @selectors: the selector of each taken counter.
 * @offsets: each taken counter when it last stopped.
 * @leads: what each has counted beyond what it shows; see min_period.c.
 * @monitor: the live one, as far as the glue has seen.
 * @in_flux: the counters are enabled, but their registers are still being written.
 * @late_nmis: overflows that were handled before their NMI came, or may be.
 * @late_until: in jiffies, when those are no longer expected.
 *
 * Knowing what each register holds lets a write that changes nothing be left
 * out, which saves most where a write traps.
 */
struct pfm_x86_cpu {
	u64			live;
	u64			taken;
	u64			reserved;
	u64			dirty;
	u64			perf_ctrl;
	u64			idle_ctrl;
	u64			live_ctrl;
	u64			enabled;
	u64			fixed;
	u64			pebs_enable;
	u64			pebs_threshold;
	u64			selectors[PFM_X86_MAX_GENERAL];
	s64			offsets[PFM_X86_NR_PMDS];
	u8			leads[PFM_X86_NR_PMDS];
	struct pfm_monitor	*monitor;
	bool			in_flux;
	unsigned int		late_nmis;
	unsigned long		late_until;
};

DECLARE_PER_CPU(struct pfm_x86_cpu, pfm_x86_cpu);

/* These counters in perf's numbering, which is that of the global registers */
static inline u64 pfm_x86_global_bits(u64 resources)
{
	return (resources & PFM_X86_GENERAL) |
	       (resources & PFM_X86_FIXED) << (INTEL_PMC_IDX_FIXED - PFM_X86_FIRST_FIXED);
}

static inline u64 pfm_x86_status_bits(u64 resources)
{
	return pfm_x86_global_bits(resources) |
	       (resources & PFM_X86_PEBS ? GLOBAL_STATUS_BUFFER_OVF : 0);
}

static inline bool pfm_x86_uses_pebs(const struct pfm_monitor *mon)
{
	return IS_ENABLED(CONFIG_CPU_SUP_INTEL) && mon->buffer.format &&
	       !mon->buffer.format->record;
}

/* checks.c */
int pfm_x86_check_pmc(const struct pfm_monitor *mon, struct pfarg_pmc *req);
int pfm_x86_check_pebs_event(u64 selector);

/* reserve.c */
extern u64 pfm_x86_thread_reserved;
u64 pfm_x86_available(void);
int pfm_x86_refuse_kept(u64 resources);
int pfm_x86_claim(const struct pfm_monitor *mon, int cpu, u64 *resources,
		  struct task_struct *task);
void pfm_x86_release(const struct pfm_monitor *mon, int cpu);

/* share.c */
u64 pfm_x86_kept_by_perf(int cpu);
void pfm_x86_take(struct pfm_x86_cpu *cpu);
void pfm_x86_give_all(void);
void pfm_x86_write_fixed(struct pfm_x86_cpu *cpu, u64 fields);

/* counters.c */
void pfm_x86_write_selector(struct pfm_x86_cpu *cpu, unsigned int num, u64 value);
void pfm_x86_write_pebs_enable(struct pfm_x86_cpu *cpu, u64 value);
void pfm_x86_zero_counters(struct pfm_x86_cpu *cpu, u64 pmds);
void pfm_x86_prepare(struct pfm_set *set);
void pfm_x86_restore(struct pfm_monitor *mon);
void pfm_x86_restore_pebs(struct pfm_x86_cpu *cpu, struct pfm_monitor *mon);
void pfm_x86_start(struct pfm_monitor *mon);
void pfm_x86_start_each(struct pfm_x86_cpu *cpu, struct pfm_set *set);
void pfm_x86_stop_each(struct pfm_x86_cpu *cpu);
void pfm_x86_save(struct pfm_monitor *mon);
s64 pfm_x86_read(unsigned int num);

/* min_period.c */
DECLARE_STATIC_KEY_FALSE(pfm_x86_min_period_key);
int pfm_x86_find_min_periods(struct pfm_pmu *pmu);
void pfm_x86_load_with_leads(struct pfm_x86_cpu *cpu, struct pfm_monitor *mon);

/* nmi.c */
void pfm_x86_expect_nmis(struct pfm_x86_cpu *cpu, unsigned int count);

/* user.c */
bool pfm_x86_may_read_in_user_mode(void);
void pfm_x86_enter(struct pfm_monitor *mon);
void pfm_x86_leave(struct pfm_monitor *mon);
unsigned long pfm_x86_user_ip(struct task_struct *task, struct pt_regs *regs);
bool pfm_x86_in_syscall_entry(unsigned long ip);

/* pebs.c */
void pfm_pebs_probe(void);
int pfm_pebs_get_windows(void);
void pfm_pebs_put_windows(void);
void pfm_pebs_take(void);
void pfm_pebs_give(void);
void pfm_pebs_cpu_up(void);
bool pfm_pebs_at_threshold(void);
void pfm_pebs_restore(struct pfm_x86_cpu *cpu, struct pfm_monitor *mon);
bool pfm_pebs_save(struct pfm_x86_cpu *cpu, struct pfm_monitor *mon, unsigned int nmis);

#endif /* _X86_PERFMON_GLUE_H */
