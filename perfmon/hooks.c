// SPDX-License-Identifier: GPL-2.0
#include <linux/perfmon.h>
#include <asm/perfmon.h>

DEFINE_STATIC_KEY_DEFERRED_FALSE(pfm_hooks_key, HZ);
bool pfm_x86_has_pmu;

void __pfm_task_switch(struct task_struct *prev) { }
void __pfm_task_fork(struct task_struct *child, u64 clone_flags) { }
void __pfm_task_exec(struct linux_binprm *bprm) { }
void __pfm_task_mmap(struct file *file, unsigned long addr, unsigned long len,
		     unsigned long prot, unsigned long pgoff) { }
void __pfm_task_exit(void) { }
int pfm_x86_nmi(struct pt_regs *regs) { return 0; }
bool pfm_x86_fixup_rdpmc(struct pt_regs *regs) { return false; }
