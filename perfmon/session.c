// SPDX-License-Identifier: GPL-2.0
/*
 * Sessions: a context from load to unload, and its reservation of the PMU.
 */
#include <linux/cpumask.h>
#include <linux/perfmon.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "context.h"
#include "debug.h"
#include "monitor.h"
#include "records.h"

/* Patching the hooks is dear, so they stay on between back-to-back sessions. */
DEFINE_STATIC_KEY_DEFERRED_FALSE(pfm_hooks_key, HZ);

/* Guards the three below, and serialises the architecture's claim and release. */
static DEFINE_MUTEX(pfm_session_mutex);
static unsigned int pfm_task_sessions;
static unsigned int pfm_cpu_sessions;
static struct cpumask pfm_reserved_cpus;

unsigned int pfm_count_sessions(bool system_wide)
{
	guard(mutex)(&pfm_session_mutex);
	return system_wide ? pfm_cpu_sessions : pfm_task_sessions;
}

bool pfm_cpu_has_session(unsigned int cpu)
{
	guard(mutex)(&pfm_session_mutex);
	return cpumask_test_cpu(cpu, &pfm_reserved_cpus);
}

static int pfm_check_conflict(int cpu)
{
	if (cpu < 0 && pfm_cpu_sessions)
		return pfm_refuse(-EBUSY, "a system-wide session is running on CPU %u",
				  cpumask_first(&pfm_reserved_cpus));
	if (cpu >= 0 && pfm_task_sessions)
		return pfm_refuse(-EBUSY, "a per-thread session is running");
	if (cpu >= 0 && cpumask_test_cpu(cpu, &pfm_reserved_cpus))
		return pfm_refuse(-EBUSY, "CPU %d already has a system-wide session", cpu);
	return 0;
}

static bool pfm_no_sessions(void)
{
	return !pfm_task_sessions && !pfm_cpu_sessions;
}

/* @cpu is -1 for a per-thread session, and @task NULL for a system-wide one. */
static int pfm_reserve(struct pfm_context *ctx, struct task_struct *task, int cpu)
{
	struct pfm_monitor *mon = &ctx->monitor;
	struct pfm_set *set;
	u64 pmds = 0;
	int err;

	pfm_for_each_set(set, mon)
		pmds |= set->used_pmds;

	guard(mutex)(&pfm_session_mutex);

	err = pfm_check_conflict(cpu);
	if (err)
		return err;

	if (pfm_no_sessions())
		static_branch_deferred_inc(&pfm_hooks_key);
	err = pfm_pmu->arch->claim(mon, cpu, &pmds, task);
	if (err) {
		if (pfm_no_sessions())
			static_branch_slow_dec_deferred(&pfm_hooks_key);
		return err;
	}

	mon->claimed = pmds;
	if (cpu < 0) {
		pfm_task_sessions++;
	} else {
		pfm_cpu_sessions++;
		__cpumask_set_cpu(cpu, &pfm_reserved_cpus);
	}
	pfm_debug("out sys_sessions=%u task_sessions=%u syswide=%d cpu=%d",
		  pfm_cpu_sessions, pfm_task_sessions, cpu >= 0, cpu);
	return 0;
}

static void pfm_unreserve(struct pfm_context *ctx, int cpu)
{
	guard(mutex)(&pfm_session_mutex);

	if (cpu < 0) {
		pfm_task_sessions--;
	} else {
		pfm_cpu_sessions--;
		__cpumask_clear_cpu(cpu, &pfm_reserved_cpus);
	}
	pfm_debug("out sys_sessions=%u task_sessions=%u syswide=%d cpu=%d",
		  pfm_cpu_sessions, pfm_task_sessions, cpu >= 0, cpu);

	pfm_pmu->arch->release(&ctx->monitor, cpu);
	ctx->monitor.claimed = 0;
	if (pfm_no_sessions())
		static_branch_slow_dec_deferred(&pfm_hooks_key);
}

static void pfm_add_claim(struct pfm_monitor *mon, void *resources)
{
	mon->claimed |= *(u64 *)resources;
}

/* Reserve PMDs that a loaded context is about to put to use. */
int pfm_extend_session(struct pfm_context *ctx, u64 pmds)
{
	struct pfm_monitor *mon = &ctx->monitor;
	int err;

	pmds &= ~mon->claimed;
	if (!pmds)
		return 0;

	scoped_guard(mutex, &pfm_session_mutex)
		err = pfm_pmu->arch->claim(mon, mon->cpu, &pmds, mon->task);
	if (!err)
		pfm_edit(mon, pfm_add_claim, &pmds);
	return err;
}

/* Everything that can refuse a load, short of attaching. */
static int pfm_begin_session(struct pfm_context *ctx, struct task_struct *task,
			     int cpu, u16 set_id)
{
	int err;

	if (ctx->loaded)
		return pfm_refuse(-EBUSY, "the context is already loaded");
	if (!pfm_find_set(&ctx->monitor, set_id))
		return pfm_no_such_set(set_id);

	err = pfm_permit(ctx, ctx->needs, task);
	if (!err && ctx->flags & PFM_FL_START_ON_EXEC)
		err = pfm_check_setup(ctx);
	return err ?: pfm_reserve(ctx, task, cpu);
}

static int pfm_attach_own_monitor(struct pfm_context *ctx,
				  struct task_struct *task, u16 set_id)
{
	bool has_messages = pfm_queue_ready(&ctx->queue);
	struct pfm_monitor *mon = &ctx->monitor;
	int err;

	if (has_messages)
		pfm_outdate_messages(&ctx->queue);
	mon->user_reads = task == current && pfm_pmu->arch->may_read_in_user_mode();
	err = pfm_attach_thread(mon, task, set_id);
	if (err)
		mon->user_reads = false;
	if (has_messages)
		pfm_settle_outdated(&ctx->queue, !err);
	return err ? pfm_refuse_attach(err, task) : 0;
}

static int pfm_load_on_task(struct pfm_context *ctx, struct task_struct *task, u16 set_id)
{
	int err;

	guard(mutex)(&ctx->mutex);

	err = pfm_begin_session(ctx, task, -1, set_id);
	if (err)
		return err;

	ctx->monitor.start_on_exec = ctx->flags & PFM_FL_START_ON_EXEC;
	err = pfm_is_pattern(ctx) ? pfm_attach_followers(ctx, task, set_id) :
				    pfm_attach_own_monitor(ctx, task, set_id);
	if (err) {
		ctx->monitor.start_on_exec = false;
		pfm_unreserve(ctx, -1);
		return err;
	}

	ctx->loaded = true;
	ctx->on_self = task == current;
	if (pfm_holds_tasks(ctx))
		pfm_note_loader(ctx);
	pfm_debug("context loaded on PMU for [%d]", task_pid_nr(task));
	return 0;
}

static int pfm_load_on_other(struct pfm_context *ctx, struct task_struct *task,
			     pid_t tid, u16 set_id)
{
	int err;

	if (READ_ONCE(task->flags) & PF_KTHREAD)
		return pfm_refuse(-EPERM, "thread %d is a kernel thread", tid);

	/* No set-uid exec can come between the permission check and the attach. */
	if (down_read_killable(&task->signal->exec_update_lock))
		return pfm_refuse(-EINTR, "killed while waiting for an exec");
	err = pfm_load_on_task(ctx, task, set_id);
	up_read(&task->signal->exec_update_lock);
	return err;
}

/* Make the context that has @task let go of it, if that is one that gives way. */
static void pfm_ask_to_give_way(struct task_struct *task)
{
	struct pfm_context *holder = pfm_get_context_of(task);

	if (!holder)
		return;

	if (holder->flags & PFM_FL_GIVE_WAY) {
		guard(mutex)(&holder->mutex);
		if (pfm_is_followed(holder, task))
			pfm_end_monitor(task->pfm_monitor, PFM_EXIT_GAVE_WAY);
		/* It may be waiting for that context's reader. */
		wake_up_all(&holder->task_wait);
	}
	pfm_put_context(holder);
}

static int pfm_try_load(struct pfm_context *ctx, struct task_struct *task, pid_t tid, u16 set_id)
{
	return task == current ? pfm_load_on_task(ctx, task, set_id) :
				 pfm_load_on_other(ctx, task, tid, set_id);
}

static int pfm_load_or_displace(struct pfm_context *ctx, struct task_struct *task, pid_t tid,
				u16 set_id)
{
	int err = pfm_try_load(ctx, task, tid, set_id);

	/* EEXIST shows that the caller has the right. Further threads would refuse again. */
	if (likely(err != -EEXIST) || (ctx->flags & PFM_FL_ALL_THREADS && get_nr_threads(task) > 1))
		return err;

	pfm_ask_to_give_way(task);
	return pfm_try_load(ctx, task, tid, set_id);
}

int pfm_load_on_thread(struct pfm_context *ctx, pid_t tid, u16 set_id)
{
	struct task_struct *task;
	int err;

	if (tid == pid_vnr(task_pid(current))) {
		if (ctx->flags & PFM_FL_NOTIFY_BLOCK)
			return pfm_refuse(-EINVAL,
					  "with PFM_FL_NOTIFY_BLOCK a thread cannot monitor itself");
		return pfm_load_or_displace(ctx, current, tid, set_id);
	}

	task = find_get_task_by_vpid(tid);
	if (!task)
		return pfm_refuse(-ESRCH, "no thread has the id %d", tid);
	err = pfm_load_or_displace(ctx, task, tid, set_id);
	put_task_struct(task);
	return err;
}

int pfm_load_on_cpu(struct pfm_context *ctx, unsigned int cpu, u16 set_id)
{
	int err;

	if (cpu >= nr_cpu_ids ||
	    !(ctx->flags & PFM_FL_AWAIT_CPU ? cpu_possible(cpu) : cpu_online(cpu)))
		return pfm_refuse(-EINVAL, "CPU %u is offline or does not exist", cpu);

	guard(mutex)(&ctx->mutex);

	err = pfm_begin_session(ctx, NULL, cpu, set_id);
	if (err)
		return err;

	pfm_clear_queue(&ctx->queue);
	pfm_attach_cpu(&ctx->monitor, cpu, set_id);
	ctx->loaded = true;
	pfm_debug("context loaded on PMU for CPU%u", cpu);
	return 0;
}

/* The caller holds the context's mutex. */
void pfm_unload(struct pfm_context *ctx)
{
	struct pfm_monitor *mon, *next;
	int cpu = ctx->monitor.cpu;

	if (!ctx->loaded)
		return;

	if (!pfm_is_pattern(ctx))
		pfm_detach(&ctx->monitor);
	list_for_each_entry_safe(mon, next, &ctx->followers, node) {
		pfm_retire_follower(mon, PFM_EXIT_UNLOADED);
		cond_resched();
	}

	ctx->monitor.started = false;
	ctx->monitor.start_on_exec = false;
	ctx->loaded = false;
	pfm_unreserve(ctx, cpu);
	if (pfm_holds_tasks(ctx)) {
		put_cred(ctx->loader);
		ctx->loader = NULL;
		pfm_record_end(ctx);
		wake_up_all(&ctx->task_wait);
	}
}

/* A task leaves its monitor for good, with the context's mutex held. */
void pfm_end_monitor(struct pfm_monitor *mon, u32 why)
{
	struct pfm_context *ctx = mon->ctx;

	if (pfm_is_pattern(ctx)) {
		pfm_retire_follower(mon, why);
		if (ctx->nr_followers)
			return;
	}

	pfm_unload(ctx);
	if (ctx->flags & PFM_FL_RECORDS)
		return;

	pfm_queue_end(&ctx->queue);
	/* The handlers of a program that samples itself expect only overflows. */
	if (!ctx->on_self || pfm_is_pattern(ctx))
		pfm_signal_reader(&ctx->queue);
}
