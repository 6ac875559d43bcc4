// SPDX-License-Identifier: GPL-2.0
/*
 * Programming, starting, stopping and reading the registers of the live monitor.
 *
 * psr.up, or psr.pp for a whole CPU, starts and stops all counters at once. But a
 * return from an interruption, or the thread itself, may set it again. So the PMCs
 * of a monitor that is not running also hold no privilege level.
 */
#include <linux/percpu.h>
#include <linux/sched/clock.h>

#include "glue.h"

/**
 * struct pfm_ia64_cpu - what one CPU's PMU holds
 * @monitor: the live one.
 * @known: the PMCs of the description for which it was set up, or 0.
 * @dirty: the PMDs that may not be zero.
 * @pmcs: their values, so that a write that changes nothing can be left out.
 */
struct pfm_ia64_cpu {
	struct pfm_monitor	*monitor;
	u64			known;
	u64			dirty;
	u64			pmcs[PFM_IA64_FIRST_IBR];
};

static DEFINE_PER_CPU(struct pfm_ia64_cpu, pfm_ia64_cpu);

#define pfm_ia64_for_each_pmc(num) \
	pfm_for_each_reg(num, pfm_pmu->pmc_mask & ~PFM_IA64_RANGES)

static void pfm_ia64_write_pmc(unsigned int num, u64 value)
{
	struct pfm_ia64_cpu *cpu = this_cpu_ptr(&pfm_ia64_cpu);

	if (cpu->pmcs[num] != value || cpu->known != pfm_pmu->pmc_mask)
		pfm_hw_write_pmc(num, value);
	cpu->pmcs[num] = value;
}

static void pfm_ia64_write_pmcs(const struct pfm_set *set, bool counting)
{
	unsigned int num;

	pfm_ia64_for_each_pmc(num) {
		u64 levels = !counting && pfm_pmu->pmcs[num].pmds ? PFM_IA64_PLM : 0;

		pfm_ia64_write_pmc(num, set->pmcs[num] & ~levels);
	}
}

/* A thread that monitors itself can read every PMD, so none keeps an old value. */
static void pfm_ia64_keep_pmds(struct pfm_ia64_cpu *cpu, u64 pmds)
{
	unsigned int num;

	pfm_for_each_reg(num, cpu->dirty & ~pmds)
		pfm_hw_write_pmd(num, 0);
	cpu->dirty = pmds;
}

static void pfm_ia64_blank(struct pfm_ia64_cpu *cpu)
{
	unsigned int num;

	pfm_ia64_for_each_pmc(num)
		pfm_ia64_write_pmc(num, pfm_pmu->pmcs[num].dfl);
	pfm_ia64_keep_pmds(cpu, 0);
}

/* Firmware leaves the registers undefined, and the vector is masked. */
static void pfm_ia64_set_up_cpu(struct pfm_ia64_cpu *cpu)
{
	cpu->dirty = pfm_pmu->pmd_mask;
	pfm_ia64_blank(cpu);
	cpu->known = pfm_pmu->pmc_mask;
	pfm_hw_write_pmc(PFM_IA64_STATUS, 0);
	pfm_hw_allow_interrupt(true);
}

void pfm_ia64_cpu_down(void)
{
	pfm_hw_allow_interrupt(false);
	this_cpu_write(pfm_ia64_cpu.known, 0);
}

/* Put to use all that an enabled PMC drives. arch_config says if ranges are needed. */
void pfm_ia64_prepare(struct pfm_set *set)
{
	unsigned int num;

	pfm_ia64_for_each_pmc(num) {
		if (set->pmcs[num] & PFM_IA64_PLM)
			pfm_use_pmds(set, pfm_pmu->pmcs[num].pmds);
	}
	set->arch_config = pfm_ia64_needs_ranges(set->pmcs);
}

/*
 * A thread that monitors itself starts and stops with psr.up. The core treats its
 * monitor as started all along, except while it is paused.
 */
static void pfm_ia64_hand_over_start(struct pfm_monitor *mon)
{
	mon->set->restore_after_save = mon->user_reads;
	if (!mon->user_reads || mon->started == PFM_STARTED_BY_THREAD)
		return;

	pfm_hw_set_user_up(mon->task, mon->started, true);
	if (!mon->started)
		mon->since = sched_clock();
	mon->started = PFM_STARTED_BY_THREAD;
}

static void pfm_ia64_stop(struct pfm_monitor *mon)
{
	if (!mon->task) {
		pfm_hw_set_pp(false);
		return;
	}

	pfm_hw_set_up(false);
	if (mon->started == PFM_STARTED_BY_THREAD)
		mon->started = pfm_hw_user_up(mon->task);
	pfm_hw_set_user_up(mon->task, false, false);
}

void pfm_ia64_restore(struct pfm_monitor *mon)
{
	struct pfm_ia64_cpu *cpu = this_cpu_ptr(&pfm_ia64_cpu);
	struct pfm_set *set = mon->set;
	unsigned int num;

	if (unlikely(cpu->known != pfm_pmu->pmc_mask))
		pfm_ia64_set_up_cpu(cpu);

	/* Always all of them: a debugged thread may have run here meanwhile. */
	pfm_for_each_reg(num, set->arch_config ? PFM_IA64_RANGES : 0)
		pfm_hw_write_pmc(num, set->pmcs[num]);
	pfm_ia64_write_pmcs(set, false);

	pfm_ia64_keep_pmds(cpu, set->used_pmds);
	pfm_for_each_reg(num, set->used_pmds) {
		u64 held = pfm_pmu->counter_mask & BIT_ULL(num) ? pfm_pmu->low_bits : U64_MAX;

		pfm_hw_write_pmd(num, set->pmds[num].value & held);
	}
	pfm_ia64_hand_over_start(mon);
}

void pfm_ia64_start(struct pfm_monitor *mon)
{
	pfm_ia64_write_pmcs(mon->set, true);
	if (!mon->task) {
		pfm_hw_set_pp(true);
	} else if (mon->user_reads) {
		pfm_hw_set_up(pfm_hw_user_up(mon->task));
	} else {
		pfm_hw_set_user_up(mon->task, true, false);
		pfm_hw_set_up(true);
	}
}

/* Only pmc0 tells a counter that has wrapped from one that has far to go. */
static s64 pfm_ia64_read_counter(unsigned int num)
{
	u64 before = pfm_hw_read_pmd(num);

	if (pfm_hw_read_status() & BIT_ULL(num))
		return pfm_hw_read_pmd(num) & pfm_pmu->low_bits;
	return pfm_counter_offset(before, pfm_pmu->low_bits);
}

s64 pfm_ia64_read(unsigned int num)
{
	const struct pfm_set *set = this_cpu_read(pfm_ia64_cpu.monitor)->set;

	if (pfm_pmu->counter_mask & BIT_ULL(num))
		return pfm_ia64_read_counter(num);
	return pfm_hw_read_pmd(num) - pfm_counter_base(set->pmds[num].value, pfm_pmu->low_bits);
}

/*
 * The core acts on an overflow as soon as a save shows it, even in a task switch.
 * So pmc0 is never carried to another CPU, and no interrupt has to be sent again.
 */
void pfm_ia64_save(struct pfm_monitor *mon)
{
	struct pfm_set *set = mon->set;
	unsigned int num;

	pfm_ia64_stop(mon);
	pfm_ia64_write_pmcs(set, false);

	pfm_for_each_reg(num, set->used_pmds & pfm_pmu->counter_mask)
		pfm_fold_counter(set, num, pfm_ia64_read_counter(num), pfm_pmu->low_bits);
	pfm_for_each_reg(num, set->used_pmds & ~pfm_pmu->counter_mask)
		set->pmds[num].value = pfm_hw_read_pmd(num);

	if (pfm_hw_read_status())
		pfm_hw_write_pmc(PFM_IA64_STATUS, 0);
}

void pfm_ia64_enter(struct pfm_monitor *mon)
{
	this_cpu_write(pfm_ia64_cpu.monitor, mon);
}

/* The range registers stay: they may already hold the next thread's breakpoints. */
void pfm_ia64_leave(struct pfm_monitor *mon)
{
	struct pfm_ia64_cpu *cpu = this_cpu_ptr(&pfm_ia64_cpu);

	pfm_ia64_stop(mon);
	pfm_ia64_blank(cpu);
	cpu->monitor = NULL;
}

/* An overflow freezes all monitors until pmc0 is cleared, which a save does. */
void pfm_ia64_interrupt(struct pt_regs *regs)
{
	struct pfm_monitor *mon = pfm_running();

	if (!pfm_hw_read_status())
		return;

	if (!mon) {
		pfm_count_spurious_interrupt();
		pfm_hw_write_pmc(PFM_IA64_STATUS, 0);
		return;
	}

	pfm_ia64_save(mon);
	if (pfm_handle_interrupt(mon, regs)) {
		pfm_ia64_restore(mon);
		pfm_ia64_start(mon);
	}
}
