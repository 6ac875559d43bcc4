// SPDX-License-Identifier: GPL-2.0
/*
 * Programming, starting, stopping and reading the PMU, which holds one set at a time.
 *
 * psr.up, or psr.pp for a whole CPU, starts and stops all counters at once. But a
 * return from an interruption, or the thread itself, may set it again. So while the
 * PMU is disabled its PMCs also hold no privilege level.
 */
#include <linux/percpu.h>

#include "counters.h"
#include "hardware.h"
#include "ranges.h"

/**
 * struct pfm_ia64_cpu - what one CPU's PMU holds
 * @pmu: the description for which it was set up, or NULL.
 * @set: the registers that it holds, or NULL.
 * @task: the thread that they count, or NULL for the whole CPU.
 * @gated: that thread starts and stops them with psr.up.
 * @dirty: the PMDs that may not be zero.
 * @pmcs: their values, so that a write that changes nothing can be left out.
 */
struct pfm_ia64_cpu {
	const struct pfm_pmu		*pmu;
	const struct pfm_registers	*set;
	struct task_struct		*task;
	bool				gated;
	u64				dirty;
	u64				pmcs[PFM_IA64_FIRST_IBR];
};

static DEFINE_PER_CPU(struct pfm_ia64_cpu, pfm_ia64_cpu);

#define pfm_ia64_for_each_pmc(num, pmu) \
	pfm_for_each_reg(num, (pmu)->pmc_mask & ~PFM_IA64_RANGES)

static void pfm_ia64_write_pmc(struct pfm_ia64_cpu *cpu, unsigned int num, u64 value)
{
	if (cpu->pmcs[num] != value || !cpu->pmu)
		pfm_hw_write_pmc(num, value);
	cpu->pmcs[num] = value;
}

static void pfm_ia64_write_pmcs(struct pfm_ia64_cpu *cpu, bool counting)
{
	unsigned int num;

	pfm_ia64_for_each_pmc(num, cpu->pmu) {
		u64 levels = !counting && cpu->pmu->pmcs[num].pmds ? PFM_IA64_PLM : 0;

		pfm_ia64_write_pmc(cpu, num, cpu->set->pmcs[num] & ~levels);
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

/* The range registers stay: they may already hold the next thread's breakpoints. */
static void pfm_ia64_blank(struct pfm_ia64_cpu *cpu, const struct pfm_pmu *pmu)
{
	unsigned int num;

	pfm_ia64_for_each_pmc(num, pmu)
		pfm_ia64_write_pmc(cpu, num, pmu->pmcs[num].dfl);
	pfm_ia64_keep_pmds(cpu, 0);
}

/* Firmware leaves the registers undefined, and the vector is masked. */
static void pfm_ia64_set_up_cpu(struct pfm_ia64_cpu *cpu, const struct pfm_pmu *pmu)
{
	cpu->dirty = pmu->pmd_mask;
	pfm_ia64_blank(cpu, pmu);
	cpu->pmu = pmu;
	pfm_hw_write_pmc(PFM_IA64_STATUS, 0);
	pfm_hw_allow_interrupt(true);
}

void pfm_ia64_release(u64 counters)
{
	pfm_hw_allow_interrupt(false);
	this_cpu_write(pfm_ia64_cpu.pmu, NULL);
}

void pfm_ia64_load(const struct pfm_registers *set, struct task_struct *task, bool gated)
{
	struct pfm_ia64_cpu *cpu = this_cpu_ptr(&pfm_ia64_cpu);
	unsigned int num;

	cpu->set = set;
	cpu->task = task;
	cpu->gated = gated;
	if (!set)
		return pfm_ia64_blank(cpu, cpu->pmu);

	if (unlikely(!cpu->pmu))
		pfm_ia64_set_up_cpu(cpu, set->pmu);

	/* Always all of them: a debugged thread may have run here meanwhile. */
	pfm_for_each_reg(num, pfm_ia64_needs_ranges(set) ? PFM_IA64_RANGES : 0)
		pfm_hw_write_pmc(num, set->pmcs[num]);
	pfm_ia64_write_pmcs(cpu, false);
	pfm_ia64_keep_pmds(cpu, set->used_pmds);
}

static void pfm_ia64_set_psr(const struct pfm_ia64_cpu *cpu, bool on)
{
	if (!cpu->task) {
		pfm_hw_set_pp(on);
	} else if (cpu->gated) {
		pfm_hw_set_up(on && pfm_hw_user_up(cpu->task));
	} else {
		pfm_hw_set_user_up(cpu->task, on, false);
		pfm_hw_set_up(on);
	}
}

/* The core asks for all or none. */
void pfm_ia64_enable(u64 counters)
{
	struct pfm_ia64_cpu *cpu = this_cpu_ptr(&pfm_ia64_cpu);

	if (counters)
		pfm_ia64_write_pmcs(cpu, true);
	pfm_ia64_set_psr(cpu, counters);
	if (!counters)
		pfm_ia64_write_pmcs(cpu, false);
}

/* Only pmc0 tells a counter that has wrapped from one that has far to go. */
static s64 pfm_ia64_read_counter(unsigned int num, u64 low_bits)
{
	u64 before = pfm_hw_read_pmd(num);

	if (pfm_hw_read_status() & BIT_ULL(num))
		return pfm_hw_read_pmd(num) & low_bits;
	return before | ~low_bits;
}

u64 pfm_ia64_read(u64 counters, s64 *offsets)
{
	const struct pfm_registers *set = this_cpu_read(pfm_ia64_cpu.set);
	const struct pfm_pmu *pmu = set->pmu;
	u64 overflowed = 0;
	unsigned int num;

	pfm_for_each_reg(num, counters & set->used_pmds & ~pmu->counter_mask)
		offsets[num] = pfm_hw_read_pmd(num);
	pfm_for_each_reg(num, counters & set->used_pmds & pmu->counter_mask) {
		offsets[num] = pfm_ia64_read_counter(num, pmu->low_bits[num]);
		overflowed |= offsets[num] >= 0 ? BIT_ULL(num) : 0;
	}
	return overflowed;
}

void pfm_ia64_write(unsigned int num, s64 offset)
{
	pfm_hw_write_pmd(num, offset & this_cpu_read(pfm_ia64_cpu.pmu)->low_bits[num]);
}

/*
 * An overflow freezes all monitors until pmc0 is cleared. The core acts on it as soon as
 * a read shows it, even in a task switch. So pmc0 is never carried to another CPU, and
 * no interrupt has to be sent again.
 */
void pfm_ia64_acknowledge(u64 counters)
{
	pfm_hw_write_pmc(PFM_IA64_STATUS, 0);
}
