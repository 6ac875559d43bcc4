// SPDX-License-Identifier: GPL-2.0
/*
 * Programming, starting, stopping and reading the counters, and their NMI.
 *
 * The global control starts and stops all counters at once. The other registers
 * are only written when they change, which saves most where a write traps.
 */
#include <linux/export.h>
#include <linux/kprobes.h>
#include <asm/apic.h>
#include <asm/msr.h>
#include <asm/nmi.h>

#include "glue.h"

DEFINE_PER_CPU(struct pfm_x86_cpu, pfm_x86_cpu);

void pfm_x86_write_pmc(struct pfm_x86_cpu *cpu, unsigned int num, u64 value)
{
	cpu->pmcs[num] = value;
	if (num == PFM_X86_FIXED_CTRL)
		value |= cpu->foreign_fixed;
	wrmsrl(pfm_pmu->pmcs[num].addr, value);
}

static void pfm_x86_write_counter(struct pfm_x86_cpu *cpu, unsigned int num, s64 offset)
{
	const struct pfm_pmd_desc *desc = &pfm_pmu->pmds[num];

	cpu->offsets[num] = offset;
	wrmsrl(desc->addr, offset & ~desc->rsvd);
}

void pfm_x86_zero_counters(struct pfm_x86_cpu *cpu, u64 pmds)
{
	unsigned int num;

	pfm_for_each_reg(num, pmds)
		pfm_x86_write_counter(cpu, num, 0);
	cpu->dirty &= ~pmds;
}

static s64 pfm_x86_read(unsigned int num)
{
	u64 raw;

	rdpmcl(pfm_pmu->pmds[num].index, raw);
	return sign_extend64(raw, pfm_x86_pmu()->width - 1);
}

static void pfm_x86_restore(struct pfm_monitor *mon)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	struct pfm_set *set = mon->set;
	unsigned int num;

	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && unlikely(set->precise_pmds))
		pfm_pebs_restore(mon);

	pfm_for_each_reg(num, set->used_pmcs) {
		if (cpu->pmcs[num] != set->pmcs[num])
			pfm_x86_write_pmc(cpu, num, set->pmcs[num]);
	}

	pfm_for_each_reg(num, set->used_pmds) {
		s64 offset = pfm_counter_offset(set->pmds[num].value, PFM_X86_LOW_BITS);

		if (cpu->offsets[num] != offset)
			pfm_x86_write_counter(cpu, num, offset);
	}
	cpu->dirty |= set->used_pmds;
}

static void pfm_x86_start(struct pfm_monitor *mon)
{
	wrmsrl(MSR_CORE_PERF_GLOBAL_CTRL,
	       this_cpu_read(pfm_x86_cpu.idle_ctrl) | mon->set->arch_enable);
}

static void pfm_x86_stop(void)
{
	wrmsrl(MSR_CORE_PERF_GLOBAL_CTRL, this_cpu_read(pfm_x86_cpu.idle_ctrl));
}

static void pfm_x86_save(struct pfm_monitor *mon)
{
	struct pfm_x86_cpu *cpu;
	struct pfm_set *set = mon->set;
	unsigned int num;

	pfm_x86_stop();

	cpu = this_cpu_ptr(&pfm_x86_cpu);
	pfm_for_each_reg(num, set->used_pmds & ~set->precise_pmds) {
		cpu->offsets[num] = pfm_x86_read(num);
		pfm_fold_counter(set, num, cpu->offsets[num], PFM_X86_LOW_BITS);
	}

	/* The values show every wrap, so the status is cleared without a look. */
	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && unlikely(set->precise_pmds)) {
		num = __ffs64(set->precise_pmds);
		cpu->offsets[num] = pfm_x86_read(num);
		pfm_pebs_save(mon, num, cpu->offsets[num]);
		wrmsrl(MSR_CORE_PERF_GLOBAL_OVF_CTRL, set->arch_enable | GLOBAL_STATUS_BUFFER_OVF);
	} else if (unlikely(set->wrapped)) {
		wrmsrl(MSR_CORE_PERF_GLOBAL_OVF_CTRL, set->arch_enable);
	}
}

/* perf's handler passes every local NMI here while perfmon has the PMU. */
int pfm_x86_nmi(struct pt_regs *regs)
{
	u64 status;

	if (!READ_ONCE(pfm_x86_has_pmu))
		return NMI_DONE;

	rdmsrl(MSR_CORE_PERF_GLOBAL_STATUS, status);
	if (likely(status & (pfm_x86_global_bits(pfm_pmu->counter_mask) |
			     GLOBAL_STATUS_BUFFER_OVF))) {
		/* Unmask first: the core may start the counters again. */
		apic_write(APIC_LVTPC, APIC_DM_NMI);
		if (!pfm_handle_interrupt(regs))
			pfm_x86_stop();
		return NMI_HANDLED;
	}

	/*
	 * The overflow may have been handled before its interrupt came. Delivery
	 * masks the vector, which tells such a latecomer from a foreign NMI.
	 */
	if (!(apic_read(APIC_LVTPC) & APIC_LVT_MASKED))
		return NMI_DONE;
	apic_write(APIC_LVTPC, APIC_DM_NMI);
	return NMI_HANDLED;
}
NOKPROBE_SYMBOL(pfm_x86_nmi);

static int pfm_x86_check_pmc(const struct pfm_monitor *mon, unsigned int num, u64 *value)
{
	/* The pin has no bearing on the count, and is not the user's to drive. */
	if (num < PFM_X86_MAX_GENERAL)
		*value &= ~ARCH_PERFMON_EVENTSEL_PIN_CONTROL;

	if (num != PFM_X86_PEBS_ENABLE)
		return 0;
	if (*value && !pfm_x86_uses_pebs(mon))
		return pfm_refuse(-EINVAL, "pmc%u: PEBS needs a context with a PEBS format", num);
	if (mon->started)
		return pfm_refuse(-EBUSY, "pmc%u: cannot change while the context is started", num);
	return 0;
}

static void pfm_x86_prepare(struct pfm_set *set)
{
	u64 pebs_enable = pfm_pmu->pmc_mask & BIT_ULL(PFM_X86_PEBS_ENABLE);
	unsigned int num;

	/* Always restored, or the last owner's PEBS would stay on. */
	set->used_pmcs = pebs_enable;
	set->precise_pmds = pebs_enable ? set->pmcs[PFM_X86_PEBS_ENABLE] & set->used_pmds : 0;
	set->arch_enable = pfm_x86_global_bits(set->used_pmds);

	pfm_for_each_reg(num, set->used_pmds) {
		set->used_pmcs |= BIT_ULL(pfm_pmu->pmds[num].pmc);

		/* A PEBS counter interrupts through its buffer instead. */
		if (set->precise_pmds & BIT_ULL(num))
			set->pmcs[num] &= ~ARCH_PERFMON_EVENTSEL_INT;
		else if (num < PFM_X86_MAX_GENERAL)
			set->pmcs[num] |= ARCH_PERFMON_EVENTSEL_INT;
	}
}

static const struct pfm_arch pfm_x86_arch = {
	.claim			= pfm_x86_claim,
	.release		= pfm_x86_release,
	.check_pmc		= pfm_x86_check_pmc,
	.may_read_in_user_mode	= pfm_x86_may_read_in_user_mode,
	.prepare		= pfm_x86_prepare,
	.cpu_up			= pfm_x86_cpu_up,
	.enter			= pfm_x86_enter,
	.leave			= pfm_x86_leave,
	.restore		= pfm_x86_restore,
	.start			= pfm_x86_start,
	.save			= pfm_x86_save,
	.read			= pfm_x86_read,
	.user_ip		= pfm_x86_user_ip,
};

/**
 * pfm_x86_register - offer the description of an x86 PMU
 * @x86: the description.
 *
 * Return: 0, -ENODEV if the PMU is absent or does not work, or -ENOMEM.
 */
int pfm_x86_register(struct pfm_x86_pmu *x86)
{
	struct x86_pmu_capability found;

	if (cpu_feature_enabled(X86_FEATURE_HYBRID_CPU))
		return -ENODEV;

	/* perf has tried the registers at boot, and it forwards their NMI. */
	perf_get_x86_pmu_capability(&found);
	if (found.version < 2)
		return -ENODEV;

	x86->pmu.arch = &pfm_x86_arch;
	x86->pmu.low_bits = PFM_X86_LOW_BITS;
	x86->pmu.counter_mask = x86->pmu.pmd_mask;
	return pfm_register_pmu(&x86->pmu);
}
EXPORT_SYMBOL_GPL(pfm_x86_register);

void pfm_x86_unregister(struct pfm_x86_pmu *x86)
{
	pfm_unregister_pmu(&x86->pmu);
}
EXPORT_SYMBOL_GPL(pfm_x86_unregister);
