// SPDX-License-Identifier: GPL-2.0
/*
 * The overflow NMI, which perf and perfmon share.
 *
 * perf's handler runs in the middle of ours, with our counters stopped and our
 * status bits clear, so it never sees or swallows an overflow of ours.
 */
#include <linux/jiffies.h>
#include <linux/kprobes.h>
#include <linux/sched/clock.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "counters.h"

/* How late an NMI may be; perf allows the same on AMD. */
#define PFM_X86_NMI_LATENCY	(HZ / 10)

/* Each counter that has wrapped sends an NMI, unless the processor merges them. */
void pfm_x86_expect_nmis(struct pfm_x86_cpu *cpu, unsigned int count)
{
	if (!time_after(jiffies, cpu->late_until))
		count += cpu->late_nmis;

	cpu->late_nmis = min_t(unsigned int, count, PFM_X86_MAX_GENERAL);
	cpu->late_until = jiffies + PFM_X86_NMI_LATENCY;
}
NOKPROBE_SYMBOL(pfm_x86_expect_nmis);

/* Whether an overflow explains this NMI, even one that has been handled already. */
static bool pfm_x86_nmi_was_due(struct pfm_x86_cpu *cpu)
{
	/* A masked vector proves it, and lets no more through. Some hypervisors never mask. */
	if (pfm_x86.self_masking && apic_read(APIC_LVTPC) == (APIC_DM_NMI | APIC_LVT_MASKED)) {
		cpu->late_nmis = 0;
		return true;
	}
	if (pfm_x86.self_masking && !cpu_feature_enabled(X86_FEATURE_HYPERVISOR))
		return false;

	if (!cpu->late_nmis || time_after(jiffies, cpu->late_until))
		return false;
	cpu->late_nmis--;
	return true;
}

static bool pfm_x86_any_wrapped(struct pfm_x86_cpu *cpu)
{
	struct pfm_monitor *mon = READ_ONCE(cpu->monitor);
	unsigned int num;

	if (!mon)
		return false;
	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && READ_ONCE(cpu->pebs_enable) &&
	    pfm_pebs_at_threshold())
		return true;
	pfm_for_each_reg(num, READ_ONCE(mon->set)->used_pmds & cpu->live) {
		if (pfm_x86_read(num) >= 0)
			return true;
	}
	return false;
}

/* Leave any overflow to the interrupted code, but hide it from perf's handler. */
static noinline bool pfm_x86_stand_aside(struct pfm_x86_cpu *cpu)
{
	u64 resources = cpu->live & READ_ONCE(cpu->taken);

	if (!resources)
		return false;

	if (READ_ONCE(cpu->enabled))
		pfm_count_spurious_interrupt();

	/* Even if they are noted as stopped, the write that stops them may be yet to come. */
	if (READ_ONCE(cpu->in_flux))
		pfm_handle_interrupt_soon();
	else
		pfm_x86_stop(cpu);

	pfm_x86_acknowledge(pfm_x86_status_bits(resources));
	return pfm_x86_any_wrapped(cpu);
}

static __always_inline void pfm_x86_unmask(void)
{
	if (pfm_x86.self_masking)
		apic_write(APIC_LVTPC, APIC_DM_NMI);
}

/* Give perf's handler, if any, its turn. One of our counters may have @wrapped. */
static noinline int pfm_x86_pass_on(struct pt_regs *regs, nmi_handler_t perf, bool wrapped)
{
	bool due = wrapped || pfm_x86_nmi_was_due(this_cpu_ptr(&pfm_x86_cpu));
	int handled = wrapped + (perf ? perf(NMI_LOCAL, regs) : 0);

	/* Last, so that perf's own order holds; ours are stopped and acknowledged. */
	if (due)
		pfm_x86_unmask();
	return handled ?: due;
}
NOKPROBE_SYMBOL(pfm_x86_pass_on);

/* The same after an overflow of ours. The watchdog alone would call perf for every sample. */
static __always_inline int pfm_x86_pass_on_if_needed(struct pt_regs *regs, nmi_handler_t perf)
{
	u64 status;

	/* Any overflow freezes the branch records, and only perf's handler thaws them. */
	if (perf && unlikely(!pfm_x86.global_status || this_cpu_read(cpu_hw_events.lbr_users)))
		return pfm_x86_pass_on(regs, perf, true);

	/* First, so that what overflows after the look interrupts anew. */
	pfm_x86_unmask();
	if (!perf)
		return 1;

	rdmsrl(pfm_x86.global_status, status);
	return likely(!status) ? 1 : 1 + perf(NMI_LOCAL, regs);
}

/* @mon is running. */
static __always_inline int pfm_x86_interrupt(struct pfm_x86_cpu *cpu, struct pfm_monitor *mon,
					     struct pt_regs *regs, nmi_handler_t perf)
{
	bool wrapped = __pfm_x86_save(cpu, mon, 1);
	int handled;

	if (unlikely(!pfm_handle_interrupt(mon, regs)))
		return pfm_x86_pass_on(regs, perf, wrapped);

	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && unlikely(mon->set->precise_pmds))
		pfm_x86_restore_pebs(cpu, mon);
	pfm_x86_load_counters(cpu, mon);
	handled = likely(wrapped) ? pfm_x86_pass_on_if_needed(regs, perf) :
				    pfm_x86_pass_on(regs, perf, false);
	__pfm_x86_start(cpu, mon);
	return handled;
}

static noinline int pfm_x86_timed_interrupt(struct pfm_x86_cpu *cpu, struct pfm_monitor *mon,
					    struct pt_regs *regs, nmi_handler_t perf)
{
	u64 began = local_clock_noinstr();
	int handled = pfm_x86_interrupt(cpu, mon, regs, perf);

	pfm_account_interrupt(mon, began);
	return handled;
}
NOKPROBE_SYMBOL(pfm_x86_timed_interrupt);

/**
 * pfm_x86_nmi - handle an NMI for both perfmon and perf
 * @regs: the interrupted registers.
 * @perf: perf's handler, or NULL while it has no events.
 *
 * Return: how many causes there were, as any NMI handler does.
 */
int pfm_x86_nmi(struct pt_regs *regs, nmi_handler_t perf)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	struct pfm_monitor *mon = pfm_running();

	if (unlikely(!mon || !READ_ONCE(cpu->enabled) || READ_ONCE(cpu->in_flux)))
		return pfm_x86_pass_on(regs, perf, pfm_x86_stand_aside(cpu));
	if (unlikely(pfm_times_interrupt(mon)))
		return pfm_x86_timed_interrupt(cpu, mon, regs, perf);
	return pfm_x86_interrupt(cpu, mon, regs, perf);
}
NOKPROBE_SYMBOL(pfm_x86_nmi);
