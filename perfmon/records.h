/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records of a PFM_FL_RECORDS context; for any other these do nothing. The
 * caller holds the context's mutex.
 */
#ifndef _PERFMON_RECORDS_H
#define _PERFMON_RECORDS_H

#include <linux/perfmon_pmu.h>

struct linux_binprm;

/* An executable range of the current task. It has a @file, with a reference, or a @name. */
struct pfm_code {
	unsigned long	start, end;
	u64		offset;
	struct file	*file;
	const char	*name;
};

void pfm_record_task(struct pfm_context *ctx, struct task_struct *task,
		     u32 creator, u32 kind, bool followed);
void pfm_record_samples(struct pfm_monitor *mon);
void pfm_record_counts(struct pfm_monitor *mon);
void pfm_record_exec(struct pfm_monitor *mon, u32 old_tid,
		     struct linux_binprm *bprm);
bool pfm_wants_maps(const struct pfm_context *ctx);
bool pfm_find_code(struct pfm_code *code, unsigned long start, unsigned long end);
void pfm_record_map(struct pfm_monitor *mon, const struct pfm_code *code);
void pfm_record_exit(struct pfm_monitor *mon, struct task_struct *task, u32 why);
void pfm_record_end(struct pfm_context *ctx);
int pfm_report(struct pfm_context *ctx);

#endif /* _PERFMON_RECORDS_H */
