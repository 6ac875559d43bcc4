// SPDX-License-Identifier: GPL-2.0
/*
 * The overflow NMI, which perf and perfmon share.
 *
 * perf's handler runs between the two halves here, with our counters stopped and
 * our status bits clear, so it never sees or swallows an overflow of ours.
 */
#include <linux/jiffies.h>
#include <linux/kprobes.h>
#include <asm/apic.h>

#include "glue.h"

/* How late an AMD NMI may be; perf allows the same. */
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
	if (pfm_x86.self_masking)
		return apic_read(APIC_LVTPC) == (APIC_DM_NMI | APIC_LVT_MASKED);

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

	if (READ_ONCE(cpu->in_flux))
		pfm_handle_interrupt_soon();
	else if (READ_ONCE(cpu->enabled))
		pfm_x86_stop(cpu);

	pfm_x86_acknowledge(cpu, resources);
	return !pfm_x86.self_masking && pfm_x86_any_wrapped(cpu);
}

int pfm_x86_nmi_begin(struct pt_regs *regs)
{
	enum pfm_interrupt_result result = PFM_INTERRUPT_PAUSING;
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	bool wrapped = false;

	if (likely(READ_ONCE(cpu->enabled) && !READ_ONCE(cpu->in_flux)))
		result = pfm_handle_interrupt(regs, &wrapped);
	if (unlikely(result == PFM_INTERRUPT_PAUSING))
		wrapped = pfm_x86_stand_aside(cpu);
	cpu->resume = result == PFM_INTERRUPT_RESUME;

	cpu->nmi_was_due = wrapped || pfm_x86_nmi_was_due(cpu);
	return wrapped;
}
NOKPROBE_SYMBOL(pfm_x86_nmi_begin);

/*
 * After an overflow of ours: whether perf's handler, which the watchdog alone
 * would have run for every sample, has nothing to do.
 */
bool pfm_x86_nmi_is_ours_alone(void)
{
	u64 status;

	if (!pfm_x86.global_status)
		return false;

	/* First, so that what overflows after the look interrupts anew. */
	if (pfm_x86.self_masking)
		apic_write(APIC_LVTPC, APIC_DM_NMI);
	this_cpu_write(pfm_x86_cpu.nmi_was_due, false);

	rdmsrl(pfm_x86.global_status, status);
	return !status;
}
NOKPROBE_SYMBOL(pfm_x86_nmi_is_ours_alone);

int pfm_x86_nmi_end(int handled)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	/* Last, so that perf's own order holds; ours are stopped and acknowledged. */
	if (cpu->nmi_was_due && pfm_x86.self_masking)
		apic_write(APIC_LVTPC, APIC_DM_NMI);
	if (cpu->resume)
		pfm_x86_start(cpu->monitor);
	return handled ?: cpu->nmi_was_due;
}
NOKPROBE_SYMBOL(pfm_x86_nmi_end);
