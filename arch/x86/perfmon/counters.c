// SPDX-License-Identifier: GPL-2.0
/*
 * Programming, starting, stopping and reading the counters of the live monitor.
 *
 * A global control, where there is one, starts and stops them all at once.
 * Otherwise their selectors do, one after another.
 */
#include "counters.h"

DEFINE_PER_CPU(struct pfm_x86_cpu, pfm_x86_cpu);

void pfm_x86_write_selector(struct pfm_x86_cpu *cpu, unsigned int num, u64 value)
{
	cpu->selectors[num] = value;
	wrmsrl(pfm_pmu->pmcs[num].addr, value);
}

void pfm_x86_write_pebs_enable(struct pfm_x86_cpu *cpu, u64 value)
{
	cpu->pebs_enable = value;
	wrmsrl(MSR_IA32_PEBS_ENABLE, value);
}

void pfm_x86_zero_counters(struct pfm_x86_cpu *cpu, u64 pmds)
{
	unsigned int num;

	pfm_for_each_reg(num, pmds) {
		pfm_x86_write_counter(cpu, num, 0);
		cpu->leads[num] = 0;
	}
	cpu->dirty &= ~pmds;
}

s64 pfm_x86_read(unsigned int num)
{
	return __pfm_x86_read(num);
}

/* Keep in arch_config the fields of the fixed control that the set uses. */
void pfm_x86_prepare(struct pfm_set *set)
{
	const u64 pebs_only = pfm_x86.pebs_adaptive ? ICL_EVENTSEL_ADAPTIVE : 0;
	u64 fields = 0;
	unsigned int num;

	if (!set->used_pmds)
		return;

	pfm_for_each_reg(num, set->used_pmds >> PFM_X86_FIRST_FIXED)
		fields |= PFM_X86_FIXED_BITS(num, INTEL_FIXED_BITS_MASK);
	set->arch_config = fields ? set->pmcs[PFM_X86_FIXED_CTRL] & fields : 0;

	if (!(pfm_pmu->pmc_mask & BIT_ULL(PFM_X86_PEBS_ENABLE)))
		return;

	/* A PEBS counter interrupts through its buffer instead. */
	set->precise_pmds = set->pmcs[PFM_X86_PEBS_ENABLE] & set->used_pmds;
	set->pmcs[0] &= ~(ARCH_PERFMON_EVENTSEL_INT | pebs_only);
	set->pmcs[0] |= set->precise_pmds ? pebs_only : ARCH_PERFMON_EVENTSEL_INT;
}

/* Select the events of the counters in @pmds, and none for the other live ones. */
static __always_inline void pfm_x86_select(struct pfm_x86_cpu *cpu,
					   const struct pfm_set *set, u64 pmds)
{
	/* AMD's host-only bit stops a counter altogether while SVM is off. */
	u64 usable_bits = ~this_cpu_read(cpu_hw_events.perf_ctr_virt_mask);
	u64 general = cpu->live & PFM_X86_GENERAL;
	unsigned int num;

	pfm_for_each_reg(num, general & pmds) {
		u64 value = set->pmcs[num] & usable_bits;

		if (unlikely(cpu->selectors[num] != value))
			pfm_x86_write_selector(cpu, num, value);
	}
	pfm_for_each_reg(num, general & ~pmds) {
		if (cpu->selectors[num])
			pfm_x86_write_selector(cpu, num, 0);
	}
}

noinline void pfm_x86_restore_pebs(struct pfm_x86_cpu *cpu, struct pfm_monitor *mon)
{
	mon->set->restore_after_save = mon->set->precise_pmds;
	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && mon->set->precise_pmds)
		pfm_pebs_restore(cpu, mon);
	if (cpu->pebs_enable != mon->set->precise_pmds)
		pfm_x86_write_pebs_enable(cpu, mon->set->precise_pmds);
}

void pfm_x86_restore(struct pfm_monitor *mon)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	struct pfm_set *set = mon->set;

	if (cpu->live != mon->claimed) {
		cpu->live = mon->claimed;
		cpu->live_ctrl = pfm_x86_global_bits(mon->claimed);
		if (unlikely(cpu->live & ~cpu->taken))
			pfm_x86_take(cpu);
		/* It may read all live counters, and sets only those of this set. */
		if (unlikely(cpu->live & ~set->used_pmds))
			pfm_x86_zero_counters(cpu, cpu->dirty & cpu->live & ~set->used_pmds);
		cpu->dirty |= cpu->live & PFM_X86_COUNTERS;
	}

	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && unlikely(cpu->pebs_enable | set->precise_pmds))
		pfm_x86_restore_pebs(cpu, mon);

	/*
	 * An NMI that masks can land between the computing of a global control
	 * and its writing, in a start or by a VM exit. Then this keeps all quiet.
	 */
	if (likely(pfm_x86.global_ctrl)) {
		u64 fixed = likely(!mon->masked) ? set->arch_config : 0;

		pfm_x86_select(cpu, set, likely(!mon->masked) ? set->used_pmds : 0);
		if (cpu->fixed != fixed)
			pfm_x86_write_fixed(cpu, fixed);
	}

	pfm_x86_load_counters(cpu, mon);
}

noinline void pfm_x86_start_each(struct pfm_x86_cpu *cpu, struct pfm_set *set)
{
	WRITE_ONCE(cpu->in_flux, true);
	barrier();
	cpu->enabled = cpu->live_ctrl;
	pfm_x86_select(cpu, set, set->used_pmds);
	barrier();
	WRITE_ONCE(cpu->in_flux, false);
}

void pfm_x86_start(struct pfm_monitor *mon)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	/* A monitor that uses no counter has no business with the control. */
	if (likely(cpu->live))
		__pfm_x86_start(cpu, mon);
}

noinline void pfm_x86_stop_each(struct pfm_x86_cpu *cpu)
{
	unsigned int num;

	/* Not pfm_x86_select(): an NMI stops all, whatever it interrupted. */
	pfm_for_each_reg(num, READ_ONCE(cpu->enabled))
		pfm_x86_write_selector(cpu, num, 0);
	WRITE_ONCE(cpu->enabled, 0);
}

void pfm_x86_save(struct pfm_monitor *mon)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	if (likely(cpu->live))
		__pfm_x86_save(cpu, mon, 0);
}
