/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perfmon's hooks in the life of a task.
 */
#ifndef _LINUX_PERFMON_H
#define _LINUX_PERFMON_H

#include <linux/jump_label_ratelimit.h>
#include <linux/sched.h>
#include <uapi/linux/perfmon.h>

struct linux_binprm;

/* On while any context is loaded, and for a moment afterwards. */
extern struct static_key_false_deferred pfm_hooks_key;

void __pfm_task_switch(struct task_struct *prev);
void __pfm_task_fork(struct task_struct *child, u64 clone_flags);
void __pfm_task_exec(struct linux_binprm *bprm);
void __pfm_task_map(unsigned long addr, unsigned long len, unsigned long prot, bool many);
void __pfm_task_exit(void);

#ifdef CONFIG_PERFMON

static __always_inline bool pfm_hooks_on(void)
{
	return static_branch_unlikely(&pfm_hooks_key.key);
}

static __always_inline bool pfm_monitored(struct task_struct *task)
{
	return READ_ONCE(task->pfm_monitor);
}

/* Forget what a new task copied from its parent. */
static inline void pfm_task_init(struct task_struct *task)
{
	task->pfm_monitor = NULL;
	task->pfm_work.func = NULL;
	task->pfm_reason[0] = '\0';
}

#else

/* A macro, so that the compiler lays out the callers as if it were not there. */
#define pfm_hooks_on()	false

static inline bool pfm_monitored(struct task_struct *task) { return false; }
static inline void pfm_task_init(struct task_struct *task) { }

#endif

/* Runs as the incoming task, under the runqueue lock. */
static __always_inline void pfm_task_switch(struct task_struct *prev)
{
	if (pfm_hooks_on() && (pfm_monitored(prev) || pfm_monitored(current)))
		__pfm_task_switch(prev);
}

/* @child is complete, and has not run yet. */
static inline void pfm_task_fork(struct task_struct *child, u64 clone_flags)
{
	if (pfm_hooks_on() && pfm_monitored(current))
		__pfm_task_fork(child, clone_flags);
}

/* The new credentials are in place, and exec_update_lock is held. */
static inline void pfm_task_exec(struct linux_binprm *bprm)
{
	if (pfm_hooks_on() && pfm_monitored(current))
		__pfm_task_exec(bprm);
}

/*
 * After mmap() or mprotect(), with mmap_lock no longer held. @addr may be an error.
 * With @many mappings it can wait for user space, so no other lock may be held.
 */
static inline void pfm_task_map(unsigned long addr, unsigned long len, unsigned long prot,
				bool many)
{
	if (pfm_hooks_on() && pfm_monitored(current))
		__pfm_task_map(addr, len, prot, many);
}

/* PF_EXITING is set, and the address space is still there. */
static inline void pfm_task_exit(void)
{
	if (pfm_hooks_on() && pfm_monitored(current))
		__pfm_task_exit();
}

#endif /* _LINUX_PERFMON_H */
