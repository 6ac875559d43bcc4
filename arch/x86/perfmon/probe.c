// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out what PMU this machine has, and registering a description of it.
 */
#include <linux/export.h>

#include "counters.h"
#include "events.h"
#include "foreign.h"
#include "min_period.h"
#include "pebs.h"
#include "share.h"
#include "user.h"

/* A write to Intel's general counters sign-extends bit 31, so that is the range. */
#define PFM_X86_LOW_BITS	GENMASK_ULL(30, 0)

static int pfm_x86_unsupported(const char *why)
{
	pfm_explain_no_pmu(why);
	return -ENODEV;
}

/* Returns NULL unless perf drives all CPUs alike. */
static struct pmu *pfm_x86_find_perf_pmu(void)
{
	struct pmu *pmu = per_cpu(cpu_hw_events.pmu, cpumask_first(cpu_online_mask));
	int cpu;

	for_each_online_cpu(cpu) {
		if (per_cpu(cpu_hw_events.pmu, cpu) != pmu)
			return NULL;
	}
	return pmu;
}

static u32 pfm_x86_find_absent_events(void)
{
	union cpuid10_eax eax;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL || boot_cpu_data.cpuid_level < 0xa)
		return 0;

	eax.full = cpuid_eax(0xa);
	return cpuid_ebx(0xa) & (BIT_ULL(min_t(u32, eax.split.mask_length, 32)) - 1);
}

/**
 * pfm_x86_probe - find the counters
 * @hw: gets the answer.
 *
 * perf has read CPUID at boot, applied the errata that take counters away, and
 * checked that the registers hold what is written to them.
 *
 * Return: 0, or -ENODEV.
 */
int pfm_x86_probe(struct pfm_x86_hardware *hw)
{
	unsigned int num;

	pfm_x86.perf_pmu = pfm_x86_find_perf_pmu();
	if (cpu_feature_enabled(X86_FEATURE_HYBRID_CPU) || !pfm_x86.perf_pmu)
		return pfm_x86_unsupported("the cores of this hybrid processor differ");
	if (!x86_pmu.handle_irq)
		return pfm_x86_unsupported("this machine has no PMU, or a broken one");
	if (!x86_pmu.apic)
		return pfm_x86_unsupported("the PMU has no overflow interrupt");

	*hw = (struct pfm_x86_hardware){
		.version	= x86_pmu.version,
		.width		= x86_pmu.cntval_bits,
		.general	= pfm_x86_general_counters() & PFM_X86_GENERAL,
		.fixed		= pfm_x86_fixed_counters() & GENMASK_ULL(PFM_X86_MAX_FIXED - 1, 0),
	};

	/* Microcode uses this counter for TSX unless transactions are aborted. */
	if (x86_pmu.flags & PMU_FL_TFA)
		hw->general &= ~BIT_ULL(3);

	pfm_for_each_reg(num, hw->general) {
		hw->selectors[num] = x86_pmu_config_addr(num);
		hw->counters[num] = x86_pmu_event_addr(num);
	}

	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL))
		pfm_pebs_probe();
	hw->pebs = pfm_x86.pebs_entry_size;
	return 0;
}
EXPORT_SYMBOL_GPL(pfm_x86_probe);

/* A session's private word says that it holds the PEBS windows. */
static int pfm_x86_reserve(struct pfm_reservation *session, const struct pfm_registers *set)
{
	int err;

	if (!IS_ENABLED(CONFIG_CPU_SUP_INTEL) || !set->precise_pmds || session->private)
		return 0;

	err = pfm_pebs_get_windows();
	session->private = err ? NULL : session;
	return err;
}

static void pfm_x86_unreserve(struct pfm_reservation *session)
{
	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && session->private)
		pfm_pebs_put_windows();
}

static const struct pfm_pmu_ops pfm_x86_ops = {
	.check_pmc		= pfm_x86_check_pmc,
	.reserve		= pfm_x86_reserve,
	.unreserve		= pfm_x86_unreserve,
	.may_read_in_user_mode	= pfm_x86_may_read_in_user_mode,
	.event			= pfm_x86_event,
	.counters_for		= pfm_x86_counters_for,
	.foreign		= pfm_x86_foreign,
	.name_foreign		= pfm_x86_name_foreign,
	.acquire		= pfm_x86_acquire,
	.release		= pfm_x86_release,
	.allow_reads		= pfm_x86_allow_reads,
	.select			= pfm_x86_select,
	.enable			= pfm_x86_enable,
	.read			= pfm_x86_read,
	.write			= pfm_x86_write,
	.acknowledge		= pfm_x86_acknowledge,
	.user_ip		= pfm_x86_user_ip,
#ifdef CONFIG_CPU_SUP_INTEL
	.cpu_up			= pfm_pebs_cpu_up,
	.arm_precise		= pfm_pebs_arm,
	.drain_precise		= pfm_pebs_drain,
#endif
};

/**
 * pfm_x86_register - offer a description, after pfm_x86_probe() has succeeded
 * @pmu: the description. What is the same for all of x86 is filled in here.
 *
 * Return: 0 or -ENOMEM.
 */
int pfm_x86_register(struct pfm_pmu *pmu)
{
	bool intel = boot_cpu_data.x86_vendor == X86_VENDOR_INTEL;
	unsigned int num;
	int err;

	err = pfm_x86_find_min_periods(pmu);
	if (err)
		return err;

	if (x86_pmu.version >= 2) {
		pfm_x86.global_ctrl = intel ? MSR_CORE_PERF_GLOBAL_CTRL :
					      MSR_AMD64_PERF_CNTR_GLOBAL_CTL;
		pfm_x86.global_status = intel ? MSR_CORE_PERF_GLOBAL_STATUS :
						MSR_AMD64_PERF_CNTR_GLOBAL_STATUS;
		pfm_x86.global_ack = intel ? MSR_CORE_PERF_GLOBAL_OVF_CTRL :
					     MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR;
	}
	pfm_x86.sign_bit = BIT_ULL(x86_pmu.cntval_bits - 1);
	pfm_x86.counter_bits = x86_pmu.cntval_mask;
	pfm_x86.self_masking = intel;
	pfm_x86.absent_events = pfm_x86_find_absent_events();
	pfm_for_each_reg(num, pmu->pmd_mask) {
		pfm_x86.indexes[num] = pmu->pmds[num].index;
		pfm_x86.addresses[num] = pmu->pmds[num].addr;
		pmu->low_bits[num] = PFM_X86_LOW_BITS;
	}
	pfm_for_each_reg(num, pmu->pmd_mask & PFM_X86_GENERAL)
		pfm_x86.selectors[num] = pmu->pmcs[num].addr;

	pmu->ops = &pfm_x86_ops;
	pmu->precise_unit = PFM_X86_PEBS;
	pmu->counter_mask = pmu->pmd_mask;
	return pfm_register_pmu(pmu);
}
EXPORT_SYMBOL_GPL(pfm_x86_register);
