/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the IA-64 glue share.
 */
#ifndef _IA64_PERFMON_GLUE_H
#define _IA64_PERFMON_GLUE_H

#include <linux/mutex.h>

#include "description.h"

/* pmc0 has this bit, and bit N for each pmdN that has wrapped. */
#define PFM_IA64_STATUS		0
#define PFM_IA64_FROZEN		BIT_ULL(0)

static inline const struct pfm_ia64_model *pfm_ia64_model(void)
{
	return container_of(pfm_pmu, struct pfm_ia64_model, pmu);
}

/* checks.c */
int pfm_ia64_check_pmc(const struct pfm_monitor *mon, struct pfarg_pmc *req);

/* ranges.c */
extern struct mutex pfm_ia64_ranges_mutex;
bool pfm_ia64_needs_ranges(const u64 *pmcs);
int pfm_ia64_claim_ranges(const struct pfm_monitor *mon, struct task_struct *task);
int pfm_ia64_claim(const struct pfm_monitor *mon, int cpu, u64 *resources,
		   struct task_struct *task);
void pfm_ia64_release(const struct pfm_monitor *mon, int cpu);
bool pfm_ia64_ranges_claimed(struct task_struct *task);
void pfm_ia64_count_range_users(unsigned int *sessions, unsigned int *debugged);

/* counters.c */
void pfm_ia64_prepare(struct pfm_set *set);
void pfm_ia64_cpu_down(void);
void pfm_ia64_enter(struct pfm_monitor *mon);
void pfm_ia64_leave(struct pfm_monitor *mon);
void pfm_ia64_restore(struct pfm_monitor *mon);
void pfm_ia64_start(struct pfm_monitor *mon);
void pfm_ia64_save(struct pfm_monitor *mon);
s64 pfm_ia64_read(unsigned int num);
void pfm_ia64_interrupt(struct pt_regs *regs);

/*
 * The processor: hardware.c, or else mock.c. They also have pfm_ia64_family()
 * and pfm_ia64_counter_width(). A write has taken effect when it returns.
 */
u64 pfm_hw_read_status(void);
void pfm_hw_write_pmc(unsigned int num, u64 value);
u64 pfm_hw_read_pmd(unsigned int num);
void pfm_hw_write_pmd(unsigned int num, u64 value);
void pfm_hw_allow_interrupt(bool allow);

/* Switch this CPU's monitors on or off: those with pm = 0, and those with pm = 1. */
void pfm_hw_set_up(bool up);
void pfm_hw_set_pp(bool pp);

/* @task's psr.up in user mode, and whether it may change that and read PMDs */
void pfm_hw_set_user_up(struct task_struct *task, bool up, bool trusted);
bool pfm_hw_user_up(struct task_struct *task);

unsigned long pfm_hw_user_ip(struct task_struct *task, struct pt_regs *regs);
bool pfm_hw_is_debugged(struct task_struct *task);

#endif /* _IA64_PERFMON_GLUE_H */
