/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A context, and the operations on it that both interfaces share.
 *
 * Lock order:
 *
 *	signal->exec_update_lock
 *	  ctx->mutex
 *	    pfm_session_mutex
 *	      cpu_hotplug_lock
 *	    mmap_lock (in exec only, of the new address space)
 *	    ctx->queue.lock
 *	    task->pi_lock, runqueue lock (pinning a monitor; see pfm_call())
 *	  pfm_pmu_mutex, pfm_formats_mutex
 *
 * A monitored task takes ctx->mutex to fork, exec and exit, so nothing waits for
 * user space under it: arguments are copied before and results after.
 */
#ifndef _PERFMON_CONTEXT_H
#define _PERFMON_CONTEXT_H

#include <linux/cred.h>
#include <linux/mutex.h>
#include <linux/perfmon_pmu.h>
#include <linux/refcount.h>

#include "queue.h"

#define PFM_FL_PATTERN	(PFM_FL_FOLLOW_ALL | PFM_FL_RECORDS | PFM_FL_ALL_THREADS)
#define PFM_FL_ALL	(PFM_FL_NOTIFY_BLOCK | PFM_FL_SYSTEM_WIDE |	\
			 PFM_FL_OVFL_NO_MSG | PFM_FL_PATTERN |		\
			 PFM_FL_START_ON_EXEC | PFM_FL_LIMIT_WAIT |	\
			 PFM_FL_AWAIT_CPU | PFM_FL_GIVE_WAY)

/* Rights beyond counting one's own user mode */
#define PFM_NEED_KERNEL	BIT(0)
#define PFM_NEED_CPU	BIT(1)

/**
 * struct pfm_abi - how one generation of the interface presents messages
 * @message_size: what read() returns for each.
 * @interrupted: what read() returns for a signal.
 * @notifying_only: a message names only the PMDs that notify.
 * @encode: fills in @message_size zeroed bytes.
 */
struct pfm_abi {
	size_t	message_size;
	int	interrupted;
	bool	notifying_only;
	void (*encode)(const struct pfm_context *ctx,
		       const struct pfm_message *msg, void *out);
};

/**
 * struct pfm_context - what a descriptor stands for
 * @flags: PFM_FL_*.
 * @first_fd: the descriptor that it was created with.
 * @abi: the interface that created it.
 * @cred: its creator's.
 * @pid_ns: its creator's; the ids in samples and records are in this namespace.
 * @buffer_file: owns @monitor's buffer, if that can be mapped.
 * @max_wait: in jiffies, for %PFM_FL_LIMIT_WAIT.
 * @max_locked: the pages that its creator may lock, for the buffers of followers.
 * @refs: held by the file, and by a monitored task while it is in a hook.
 * @mutex: guards @loaded to @followers. The fields before it never change.
 * @loaded: it has a session.
 * @checked: pfm_check_setup() has passed since the last change.
 * @on_self: it was loaded by the thread that it monitors.
 * @needs: PFM_NEED_* for everything that was ever written to it.
 * @nr_followers: length of @followers.
 * @missed_tasks: new tasks that could not be followed.
 * @phase: where in its periods the latest follower began, as a fraction of 2^32.
 * @loader: who loaded it, if it is loaded and can hold tasks.
 * @signal_level: with @loader, the deeper of its pid namespace and @pid_ns.
 * @followers: the monitors of a pattern, one for each live task.
 * @monitor: its registers. Those of a pattern are never attached: followers copy
 *	them, and add their counts to them when they end.
 * @task_wait: monitored tasks wait here, for a restart or for the reader.
 * @queue: messages or records.
 */
struct pfm_context {
	u32			flags;
	int			first_fd;
	const struct pfm_abi	*abi;
	const struct cred	*cred;
	struct pid_namespace	*pid_ns;
	struct file		*buffer_file;
	long			max_wait;
	unsigned long		max_locked;
	refcount_t		refs;

	struct mutex		mutex;		/* see the lock order above */
	bool			loaded;
	bool			checked;
	bool			on_self;
	u8			needs;
	unsigned int		nr_followers;
	unsigned int		missed_tasks;
	u32			phase;
	const struct cred	*loader;
	unsigned int		signal_level;
	struct list_head	followers;

	struct pfm_monitor	monitor;
	wait_queue_head_t	task_wait;
	struct pfm_queue	queue;
};

static inline const struct cred *pfm_get_current_cred(void)
{
	/* Threads share their credentials, and each clears non_rcu in them. */
	return data_race(get_current_cred());
}

/* Detaching a running task takes an interrupt, so its monitor cannot go away here. */
static inline bool pfm_is_current_context(const struct pfm_context *ctx)
{
	guard(irq)();
	return current->pfm_monitor && current->pfm_monitor->ctx == ctx;
}

static inline bool pfm_is_pattern(const struct pfm_context *ctx)
{
	return ctx->flags & PFM_FL_PATTERN;
}

/* Whether its tasks may be waiting on task_wait */
static inline bool pfm_holds_tasks(const struct pfm_context *ctx)
{
	return ctx->flags & (PFM_FL_NOTIFY_BLOCK | PFM_FL_RECORDS);
}

#define pfm_for_each_follower(mon, ctx) \
	list_for_each_entry(mon, &(ctx)->followers, node)

/* context.c */
struct pfm_context *pfm_create_context(const struct pfm_abi *abi, u32 flags,
				       const struct pfm_format *format,
				       const void *format_arg);
void pfm_put_context(struct pfm_context *ctx);
int pfm_start(struct pfm_context *ctx);
int pfm_start_with_set(struct pfm_context *ctx, u16 set_id);
void pfm_stop(struct pfm_context *ctx);
int pfm_restart(struct pfm_context *ctx);
void pfm_get_status(struct pfm_context *ctx, struct pfarg_status *status);

/* file.c */
extern const struct file_operations pfm_file_ops;
struct file *pfm_create_file(const struct pfm_abi *abi, u32 flags,
			     const struct pfm_format *format,
			     const void __user *format_arg, int *fd);

/* session.c */
int pfm_load_on_thread(struct pfm_context *ctx, pid_t tid, u16 set_id);
int pfm_load_on_cpu(struct pfm_context *ctx, unsigned int cpu, u16 set_id);
int pfm_extend_session(struct pfm_context *ctx, u64 pmds);
void pfm_unload(struct pfm_context *ctx);
void pfm_end_monitor(struct pfm_monitor *mon, u32 why);
unsigned int pfm_count_sessions(bool system_wide);
bool pfm_cpu_has_session(unsigned int cpu);

/* permission.c */
extern kgid_t pfm_task_group, pfm_sys_group;
int pfm_permit_create(u32 flags);
int pfm_permit(const struct pfm_context *ctx, unsigned int needs,
	       struct task_struct *task);
void pfm_note_loader(struct pfm_context *ctx);
bool pfm_permit_hold(const struct pfm_context *ctx);

static inline bool pfm_has_reg(u64 regs, u32 num)
{
	return num < PFM_NR_REGS && regs & BIT_ULL(num);
}

/* registers.c */
#define PFM_PMD_VALUES		BIT(0)	/* value, resets, seed, mask, switch count */
#define PFM_PMD_SAMPLING	BIT(1)	/* flags, bitmaps, event id */

u64 pfm_enabled_pmds(unsigned int pmc, u64 value);
int pfm_check_writable(struct pfm_context *ctx, bool pmcs);
__cold int pfm_no_such_pmc(u32 num);
int pfm_check_pmd_exists(u32 num);
__cold void pfm_refuse_read(struct pfm_context *ctx, u32 num, u16 set_id);
int pfm_check_pmc(struct pfm_context *ctx, struct pfarg_pmc *req);
int pfm_check_pmd(struct pfm_context *ctx, struct pfarg_pmd *req, unsigned int parts);
void pfm_write_pmcs(struct pfm_context *ctx, const struct pfarg_pmc *reqs,
		    unsigned int count);
void pfm_write_pmds(struct pfm_context *ctx, const struct pfarg_pmd *reqs,
		    unsigned int count, unsigned int parts);

/* sets.c */
int pfm_create_set(struct pfm_context *ctx, u16 id, u32 flags, u64 timeout);
int pfm_delete_set(struct pfm_context *ctx, u16 id);
int pfm_get_set_info(struct pfm_context *ctx, struct pfarg_setinfo *info);
int pfm_no_such_set(u16 id);
int pfm_copy_sets(struct pfm_monitor *mon, struct pfm_monitor *pattern);
void pfm_free_sets(struct pfm_monitor *mon);

static inline struct pfm_set *pfm_find_set(struct pfm_monitor *mon, u16 id)
{
	struct pfm_set *set = READ_ONCE(mon->set);

	return likely(set && set->id == id) ? set : pfm_search_set(mon, id);
}

/* setup.c */
int pfm_check_notify(const struct pfm_context *ctx, const struct pfm_set *set,
		     u64 notify, u64 quiet);
int pfm_check_resets(unsigned int num, u64 pmc, u64 short_reset, u64 long_reset);
int pfm_check_periods(const struct pfm_set *set, unsigned int pmc_num, u64 pmc);
int pfm_check_setup(struct pfm_context *ctx);

/* threads.c */
int pfm_attach_followers(struct pfm_context *ctx, struct task_struct *task, u16 set_id);
int pfm_refuse_attach(int err, struct task_struct *task);
bool pfm_is_followed(const struct pfm_context *ctx, struct task_struct *task);

/* follow.c */
int pfm_follow(struct pfm_context *ctx, struct task_struct *task, u16 set_id,
	       const struct pfm_monitor *creator);
void pfm_unfollow(struct pfm_monitor *mon);
void pfm_retire_follower(struct pfm_monitor *mon, u32 why);
void pfm_add_gaps(struct pfm_gaps *sum, const struct pfm_gaps *gaps);

/* wait.c */
void pfm_limit_wait(struct pfm_context *ctx, u64 ns);
void pfm_wait_for_reader(struct pfm_context *ctx);

/* task.c */
void pfm_queue_task_work(struct task_struct *task);

/* view.c */
int pfm_map_view(struct pfm_context *ctx, struct vm_area_struct *vma);

/* memory.c */
extern unsigned long pfm_buffer_mem_max;
extern atomic_long_t pfm_buffer_mem;
int pfm_charge_pages(struct user_struct *user, unsigned long pages);
void pfm_refund_pages(struct user_struct *user, unsigned long pages);
unsigned long pfm_max_locked(void);
bool pfm_charge_follower(const struct pfm_context *ctx, size_t size, unsigned int share);
void pfm_refund_follower(const struct pfm_context *ctx, size_t size);
struct file *pfm_create_area(u64 size, bool is_buffer);
void *pfm_area_data(struct file *area);
int pfm_map_area(struct file *area, struct vm_area_struct *vma);

/* pmu.c */
bool pfm_try_get_pmu(void);
int pfm_get_pmu(void);
void pfm_hold_pmu(void);
void pfm_put_pmu(void);

/* formats.c */
const struct pfm_format *pfm_get_format(const char *name);
const struct pfm_format *pfm_get_format_by_uuid(const uuid_t *uuid);
void pfm_put_format(const struct pfm_format *format);
void pfm_show_formats(struct seq_file *m);

/* reason.c */
__cold int pfm_blame_element(int err, unsigned int index);
__cold int pfm_bad_address(void);
__cold int pfm_no_memory(void);

#endif /* _PERFMON_CONTEXT_H */
