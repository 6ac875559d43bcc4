/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the host tells the core what tasks do: by the functions of <linux/perfmon.h>, and
 * by those here.
 */
#ifndef _PERFMON_HOST_HOOKS_H
#define _PERFMON_HOST_HOOKS_H

#include <linux/perfmon.h>

/* What a session needs besides the switch, fork, exec and exit of its own threads */
#define PFM_HOOK_MAPS		BIT(0)	/* the code that they map */
#define PFM_HOOK_ALL_TASKS	BIT(1)	/* all that of every task */

/* The caller serialises these. A session's hooks stay on until pfm_stop_hooks(). */
int pfm_get_hooks(unsigned int needs);
void pfm_put_hooks(unsigned int needs);
void pfm_stop_hooks(void);

/**
 * struct pfm_exec - the program that the current task has begun
 * @file: the program.
 * @args: the user address of its first argument.
 * @size: of all the strings from there on.
 * @argc: the number of arguments.
 * @mapped: the kernel has loaded it already, with no hook for its mappings.
 */
struct pfm_exec {
	struct file	*file;
	unsigned long	args;
	size_t		size;
	u32		argc;
	bool		mapped;
};

void pfm_task_began(const struct pfm_exec *exec);
void pfm_task_lost_child(u64 clone_flags);
void pfm_lose_records(unsigned int count);
void pfm_task_work(struct pfm_thread *thread);

#endif /* _PERFMON_HOST_HOOKS_H */
