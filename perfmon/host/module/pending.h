/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_HOST_MODULE_PENDING_H
#define _PERFMON_HOST_MODULE_PENDING_H

#include "thread.h"

/* The length of a mapping whose call does not give one */
#define PFM_REST_OF_AREA	ULONG_MAX

/* In a probe. @entry is the current task's. */
void pfm_put_off_fork(struct pfm_entry *entry, struct task_struct *child, u64 clone_flags);
void pfm_put_off_exec(struct pfm_entry *entry, struct linux_binprm *bprm);
void pfm_put_off_map(struct pfm_entry *entry, unsigned long start, unsigned long length, bool many);
void pfm_put_off_move(struct task_struct *task, bool process);
void pfm_put_off_exit(struct pfm_entry *entry);
void pfm_put_off_loss(void);

#endif /* _PERFMON_HOST_MODULE_PENDING_H */
