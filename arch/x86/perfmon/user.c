// SPDX-License-Identifier: GPL-2.0
/*
 * Where the PMU meets user mode: RDPMC, and the user address of a sample.
 */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/cpu_entry_area.h>
#include <asm/mmu_context.h>
#include <asm/proto.h>
#include <asm/tlbflush.h>
#include <asm/vdso.h>

#include "../events/perf_event.h"
#include "glue.h"

bool pfm_x86_may_read_in_user_mode(void)
{
	return !static_branch_unlikely(&rdpmc_never_available_key);
}

void pfm_x86_enter(struct pfm_monitor *mon)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	cpu->monitor = mon;
	if (likely(!mon->has_read))
		return;

	/* RDPMC reaches every counter, so remove what other threads left. */
	if (unlikely(cpu->dirty & ~cpu->live))
		pfm_x86_clear_dirty_counters();
	if (unlikely(!bitmap_empty(this_cpu_ptr(&cpu_hw_events)->dirty, X86_PMC_IDX_MAX)))
		perf_clear_dirty_counters();
	cr4_set_bits_irqsoff(X86_CR4_PCE);
}

void pfm_x86_leave(struct pfm_monitor *mon)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	cpu->monitor = NULL;
	cpu->live = 0;

	/* Let perf decide again. If it allows RDPMC, it has our counters cleared. */
	if (this_cpu_read(cpu_tlbstate.cr4) & X86_CR4_PCE)
		cr4_update_pce(NULL);
}

bool pfm_x86_needs_pce(void)
{
	struct pfm_monitor *mon = this_cpu_read(pfm_x86_cpu.monitor);

	return mon && mon->has_read;
}

void pfm_x86_clear_dirty_counters(void)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	pfm_x86_zero_counters(cpu, cpu->dirty & ~cpu->live);
}

/* Writing CR4 at every switch is dear, so that waits for the thread's first try. */
static bool pfm_x86_grant_rdpmc(void)
{
	struct pfm_monitor *mon;

	guard(irqsave)();
	mon = this_cpu_read(pfm_x86_cpu.monitor);
	if (!mon || !mon->user_reads || mon->has_read)
		return false;

	mon->has_read = true;
	pfm_x86_enter(mon);
	return true;
}

/*
 * For a general protection fault in user mode; returns true if it is dealt with.
 *
 * Another thread can unload a context between any two instructions of a
 * user-mode read. So its RDPMC carries a DS prefix, and is skipped if it faults;
 * the reader then finds the view spoilt. See struct pfm_view.
 */
bool pfm_x86_fixup_rdpmc(struct pt_regs *regs)
{
	static const u8 ds_rdpmc[] = { 0x3e, 0x0f, 0x33 };
	u8 code[sizeof(ds_rdpmc)];

	/* If it was no RDPMC, it will fault again. */
	if (pfm_x86_grant_rdpmc())
		return true;

	if (copy_from_user(code, (void __user *)regs->ip, sizeof(code)) ||
	    memcmp(code, ds_rdpmc, sizeof(code)))
		return false;

	regs->ip += sizeof(code);
	return true;
}

/* Here the user address is in RCX, and not on the stack yet. */
bool pfm_x86_in_syscall_entry(unsigned long ip)
{
#ifdef CONFIG_IA32_EMULATION
	if (ip >= (unsigned long)entry_SYSCALL_compat &&
	    ip <= (unsigned long)entry_SYSCALL_compat_safe_stack + 16)
		return true;
#endif
#ifdef CONFIG_X86_64
	return ip >= (unsigned long)entry_SYSCALL_64 &&
	       ip <= (unsigned long)entry_SYSCALL_64_safe_stack + 16;
#else
	return false;
#endif
}

/* After an interrupt or INT 0x80, the user address is at first on the entry stack. */
static struct pt_regs *pfm_x86_user_frame(struct task_struct *task, struct pt_regs *regs)
{
	struct entry_stack *stack = cpu_entry_stack(raw_smp_processor_id());
	struct pt_regs *frame = (struct pt_regs *)(stack + 1) - 1;

	if (IS_ENABLED(CONFIG_X86_64) && regs && regs->sp >= (unsigned long)stack &&
	    regs->sp <= (unsigned long)&frame->ip)
		return frame;
	return task_pt_regs(task);
}

/* SYSENTER saves no address. Its frame holds 0 until the kernel fills this one in. */
static unsigned long pfm_x86_sysenter_ip(struct task_struct *task)
{
#ifdef CONFIG_IA32_EMULATION
	if (task->mm && task->mm->context.vdso)
		return (unsigned long)task->mm->context.vdso + vdso_image_32.sym_int80_landing_pad;
#endif
	return 0;
}

unsigned long pfm_x86_user_ip(struct task_struct *task, struct pt_regs *regs)
{
	unsigned long ip;

	if (task->flags & PF_KTHREAD)
		return 0;

	ip = regs && pfm_x86_in_syscall_entry(regs->ip) ? regs->cx :
							  pfm_x86_user_frame(task, regs)->ip;
	if (!ip)
		return pfm_x86_sysenter_ip(task);
	return ip < TASK_SIZE_MAX ? ip : 0;
}
