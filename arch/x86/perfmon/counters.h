/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps on the counters that every sample takes, inline for the NMI.
 */
#ifndef _X86_PERFMON_COUNTERS_H
#define _X86_PERFMON_COUNTERS_H

#include "../events/perf_event.h"
#include "glue.h"

static __always_inline s64 pfm_x86_read_hardware(unsigned int num)
{
	u64 raw;

	rdpmcl(pfm_x86.indexes[num], raw);
	return (s64)(raw << pfm_x86.unused_bits) >> pfm_x86.unused_bits;
}

static __always_inline s64 __pfm_x86_read(unsigned int num)
{
	s64 offset = pfm_x86_read_hardware(num);

	if (static_branch_unlikely(&pfm_x86_min_period_key))
		offset += this_cpu_read(pfm_x86_cpu.leads[num]);
	return offset;
}

static __always_inline void pfm_x86_write_counter(struct pfm_x86_cpu *cpu,
						  unsigned int num, s64 offset)
{
	cpu->offsets[num] = offset;
	wrmsrl(pfm_x86.addresses[num], offset & pfm_x86.counter_bits);
}

static __always_inline void pfm_x86_load_counters(struct pfm_x86_cpu *cpu,
						  struct pfm_monitor *mon)
{
	const struct pfm_set *set = mon->set;
	unsigned long num;

	if (static_branch_unlikely(&pfm_x86_min_period_key))
		return pfm_x86_load_with_leads(cpu, mon);

	pfm_for_each_reg(num, set->used_pmds) {
		s64 offset = pfm_counter_offset(set->pmds[num].value, PFM_X86_LOW_BITS);

		if (cpu->offsets[num] != offset)
			pfm_x86_write_counter(cpu, num, offset);
	}
}

/* An NMI may find perf in the middle of a change, with its counters off. */
static __always_inline void pfm_x86_write_ctrl(struct pfm_x86_cpu *cpu, u64 ours)
{
	WRITE_ONCE(cpu->enabled, ours);
	if (likely(this_cpu_read(cpu_hw_events.enabled)))
		ours |= READ_ONCE(cpu->idle_ctrl);
	wrmsrl(pfm_x86.global_ctrl, ours);
}

static __always_inline void __pfm_x86_start(struct pfm_x86_cpu *cpu, struct pfm_monitor *mon)
{
	if (likely(pfm_x86.global_ctrl))
		pfm_x86_write_ctrl(cpu, cpu->live_ctrl);
	else
		pfm_x86_start_each(cpu, mon->set);
}

static __always_inline void pfm_x86_stop(struct pfm_x86_cpu *cpu)
{
	if (likely(pfm_x86.global_ctrl))
		pfm_x86_write_ctrl(cpu, 0);
	else
		pfm_x86_stop_each(cpu);
}

/*
 * Clear bits of the global status. The values of the counters show every wrap, so
 * that needs no look.
 */
static __always_inline void pfm_x86_acknowledge(u64 status)
{
	if (likely(pfm_x86.global_ack))
		wrmsrl(pfm_x86.global_ack, status);
}

/*
 * &pfm_arch.save, when @nmis of the overflows' NMIs have come. Returns whether it
 * found any cause for one.
 */
static __always_inline bool __pfm_x86_save(struct pfm_x86_cpu *cpu, struct pfm_monitor *mon,
					   unsigned int nmis)
{
	struct pfm_set *set;
	unsigned long num;

	pfm_x86_stop(cpu);

	set = mon->set;
	pfm_for_each_reg(num, set->used_pmds & ~set->precise_pmds) {
		s64 offset = __pfm_x86_read(num);

		cpu->offsets[num] = offset;
		pfm_fold_counter(set, num, offset, PFM_X86_LOW_BITS);
	}

	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && unlikely(set->precise_pmds))
		return pfm_pebs_save(cpu, mon, nmis);
	if (!set->wrapped)
		return false;

	pfm_x86_acknowledge(cpu->live_ctrl);
	if (unlikely(set->wrapped > nmis))
		pfm_x86_expect_nmis(cpu, set->wrapped - nmis);
	return true;
}

#endif /* _X86_PERFMON_COUNTERS_H */
