/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where perfmon meets the rest of IA-64.
 */
#ifndef _ASM_IA64_PERFMON_H
#define _ASM_IA64_PERFMON_H

#include <linux/sched.h>

/* Let a debugger have @task's debug registers, unless they are range registers. */
#ifdef CONFIG_PERFMON
bool pfm_ia64_give_to_debugger(struct task_struct *task);
#else
static inline bool pfm_ia64_give_to_debugger(struct task_struct *task)
{
	task->thread.flags |= IA64_THREAD_DBG_VALID;
	return true;
}
#endif

#endif /* _ASM_IA64_PERFMON_H */
