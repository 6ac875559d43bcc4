// SPDX-License-Identifier: GPL-2.0
/*
 * Borrowing the PMU from perf for the first session, and handing it back as it
 * was found after the last.
 */
#include <linux/cpu.h>
#include <linux/smp.h>
#include <asm/apic.h>
#include <asm/mmu_context.h>
#include <asm/msr.h>
#include <asm/tlbflush.h>

#include "glue.h"

bool pfm_x86_has_pmu __read_mostly;

/* The core serialises claims and releases. */
static unsigned int pfm_x86_sessions;

static bool pfm_x86_has_fixed(void)
{
	return pfm_pmu->pmc_mask & BIT_ULL(PFM_X86_FIXED_CTRL);
}

/* Stop and clear every register that the description names. */
static void pfm_x86_clear(struct pfm_x86_cpu *cpu)
{
	unsigned int num;

	wrmsrl(MSR_CORE_PERF_GLOBAL_CTRL, cpu->idle_ctrl);
	pfm_for_each_reg(num, pfm_pmu->pmc_mask)
		pfm_x86_write_pmc(cpu, num, 0);
	pfm_x86_zero_counters(cpu, pfm_pmu->counter_mask);
	wrmsrl(MSR_CORE_PERF_GLOBAL_OVF_CTRL, pfm_x86_global_bits(pfm_pmu->counter_mask));
}

static void pfm_x86_take_cpu(void *unused)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	rdmsrl(MSR_CORE_PERF_GLOBAL_CTRL, cpu->found_ctrl);
	cpu->idle_ctrl = cpu->found_ctrl & ~pfm_x86_global_bits(pfm_pmu->counter_mask);

	if (pfm_x86_has_fixed()) {
		u64 ours = GENMASK_ULL(INTEL_FIXED_BITS_STRIDE *
				       fls64(pfm_pmu->pmd_mask >> PFM_X86_FIRST_FIXED) - 1, 0);

		rdmsrl(MSR_CORE_PERF_FIXED_CTR_CTRL, cpu->found_fixed);
		cpu->foreign_fixed = cpu->found_fixed & ~ours;
	}

	pfm_x86_clear(cpu);
	cr4_clear_bits_irqsoff(X86_CR4_PCE);
	apic_write(APIC_LVTPC, APIC_DM_NMI);
}

static void pfm_x86_return_cpu(void *unused)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	/* perf unmasks it for its next event. Until then, drop any latecomer. */
	apic_write(APIC_LVTPC, APIC_DM_NMI | APIC_LVT_MASKED);
	pfm_x86_clear(cpu);
	if (pfm_x86_has_fixed())
		wrmsrl(MSR_CORE_PERF_FIXED_CTR_CTRL, cpu->found_fixed);
	wrmsrl(MSR_CORE_PERF_GLOBAL_CTRL, cpu->found_ctrl);
}

void pfm_x86_cpu_up(void)
{
	if (pfm_x86_has_pmu)
		pfm_x86_take_cpu(NULL);
}

static int pfm_x86_borrow(void)
{
	if (x86_lend_hardware())
		return pfm_refuse(-EBUSY, "perf's hardware events or the NMI watchdog (sysctl kernel.nmi_watchdog) hold the PMU");

	guard(cpus_read_lock)();
	WRITE_ONCE(pfm_x86_has_pmu, true);
	on_each_cpu(pfm_x86_take_cpu, NULL, 1);
	return 0;
}

static void pfm_x86_hand_back(void)
{
	guard(cpus_read_lock)();
	on_each_cpu(pfm_x86_return_cpu, NULL, 1);
	WRITE_ONCE(pfm_x86_has_pmu, false);
	/* This also waits for any NMI that still uses the description. */
	on_each_cpu(cr4_update_pce, NULL, 1);
	x86_reclaim_hardware();
}

int pfm_x86_claim(const struct pfm_monitor *mon)
{
	int err = pfm_x86_sessions ? 0 : pfm_x86_borrow();

	if (err)
		return err;

	if (pfm_x86_uses_pebs(mon))
		err = pfm_pebs_get_windows();
	if (!err)
		pfm_x86_sessions++;
	else if (!pfm_x86_sessions)
		pfm_x86_hand_back();
	return err;
}

void pfm_x86_release(const struct pfm_monitor *mon)
{
	if (pfm_x86_uses_pebs(mon))
		pfm_pebs_put_windows();
	if (!--pfm_x86_sessions)
		pfm_x86_hand_back();
}
