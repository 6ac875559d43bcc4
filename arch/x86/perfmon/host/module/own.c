// SPDX-License-Identifier: GPL-2.0
/*
 * Owning the PMU, from the first session to the last.
 *
 * perf reserves every selector for its first hardware event, and fails if one is taken. So
 * whichever side has the first of them has the whole PMU.
 */
#include <linux/kprobes.h>
#include <linux/sched/task_stack.h>

#include "../../../../../perfmon/host/reason.h"
#include "../../counters.h"
#include "../../format_pebs.h"
#include "module.h"

/* The user address is saved well within this many bytes of a system call's entry. */
#define PFM_X86_ENTRY_BYTES	256

#define KVM_MEDIATES(vendor)	"/sys/module/kvm_" vendor "/parameters/enable_mediated_pmu"

static bool pfm_x86_handles_nmis;
static u64 pfm_x86_entries[2] __ro_after_init;

static int pfm_x86_handle_nmi(unsigned int type, struct pt_regs *regs)
{
	return pfm_x86_nmi(regs, NULL);
}
NOKPROBE_SYMBOL(pfm_x86_handle_nmi);

/* Such a guest gets the PMU itself, whoever has reserved it. */
static int pfm_x86_check_kvm(void)
{
	int setting;

	if (!IS_ENABLED(CONFIG_PERF_GUEST_MEDIATED_PMU))
		return 0;

	setting = pfm_read_setting(pfm_x86.intel ? KVM_MEDIATES("intel") : KVM_MEDIATES("amd"));
	if (setting == -ENOMEM)
		return pfm_no_memory();
	if (setting == 'Y')
		return pfm_refuse(-EBUSY,
				  "KVM may hand the PMU to its guests (enable_mediated_pmu)");
	return 0;
}

static int pfm_x86_reserve_pmu(void)
{
	int paused;

	if (reserve_evntsel_nmi(pfm_x86.selectors[0]))
		return 0;

	paused = pfm_pause_watchdog();
	if (paused < 0)
		return paused;
	if (paused && reserve_evntsel_nmi(pfm_x86.selectors[0]))
		return 0;

	pfm_restore_watchdog();
	return pfm_refuse(-EBUSY, "perf has hardware events, and the module cannot share the PMU");
}

static int pfm_x86_own(void)
{
	int err = pfm_x86_check_kvm() ?: pfm_x86_reserve_pmu();

	if (err)
		return err;

	pfm_let_perf_clean_up();
	/* Before perf's handler, which Intel PT turns on, and which would unmask the vector */
	if (!pfm_x86_handles_nmis)
		pfm_x86_handles_nmis = !register_nmi_handler(NMI_LOCAL, pfm_x86_handle_nmi,
							     NMI_FLAG_FIRST, "perfmon");
	return 0;
}

static void pfm_x86_disown(void)
{
	release_evntsel_nmi(pfm_x86.selectors[0]);
}

/* By now no NMI of ours is on its way. */
static void pfm_x86_rest(void)
{
	if (pfm_x86_handles_nmis)
		unregister_nmi_handler(NMI_LOCAL, "perfmon");
	pfm_x86_handles_nmis = false;
	pfm_restore_watchdog();
}

static bool pfm_x86_acquire(u64 resources, bool insist)
{
	if (pfm_x86_core_type(smp_processor_id()) < 0)
		return false;

	/* The probes may have been off, so nothing is known. */
	if (!this_cpu_read(pfm_x86_cpu.taken)) {
		pfm_x86_apic_write(APIC_LVTPC, APIC_DM_NMI);
		if (__read_cr4() & X86_CR4_PCE) {
			this_cpu_write(pfm_process_reads, true);
			pfm_counters_exposed(true);
		}
	}
	pfm_x86_take(resources);
	return true;
}

/* The other threads of a reader's process can read as well. */
static void pfm_x86_allow_reads(bool allow)
{
	if (!allow && this_cpu_read(pfm_process_reads))
		pfm_counters_exposed(true);
}

/* Only trying tells, when the view is mapped. */
static bool pfm_x86_may_read_in_user_mode(void)
{
	return true;
}

static int pfm_x86_reserve(struct pfm_reservation *session, const struct pfm_registers *set)
{
	return 0;
}

static void pfm_x86_unreserve(struct pfm_reservation *session)
{
}

void pfm_x86_add_host_ops(struct pfm_pmu_ops *ops)
{
	ops->own = pfm_x86_own;
	ops->disown = pfm_x86_disown;
	ops->rest = pfm_x86_rest;
	ops->reserve = pfm_x86_reserve;
	ops->unreserve = pfm_x86_unreserve;
	ops->may_read_in_user_mode = pfm_x86_may_read_in_user_mode;
	ops->allow_reads = pfm_x86_allow_reads;
	ops->acquire = pfm_x86_acquire;
	ops->release = pfm_x86_give_back;
}

/* On the way back, too, RCX has the address by the time that the frame is given up. */
bool pfm_x86_entering_syscall(struct task_struct *task, struct pt_regs *regs)
{
	unsigned long stack = (unsigned long)task_stack_page(task);

	if (regs->sp >= stack && regs->sp <= (unsigned long)&task_pt_regs(task)->ip)
		return false;
	return regs->ip - pfm_x86_entries[0] < PFM_X86_ENTRY_BYTES ||
	       regs->ip - pfm_x86_entries[1] < PFM_X86_ENTRY_BYTES;
}

/* The formats of PEBS are there to say why they cannot be used. */
int __init pfm_arch_init(void)
{
	rdmsrq_safe(MSR_LSTAR, &pfm_x86_entries[0]);
	rdmsrq_safe(MSR_CSTAR, &pfm_x86_entries[1]);
	return pfm_pebs_init_formats();
}

void pfm_arch_exit(void)
{
	pfm_pebs_exit_formats();
}
