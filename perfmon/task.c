// SPDX-License-Identifier: GPL-2.0
/*
 * What a monitored task does for itself: at fork, exec and exit, when it maps
 * code, and on its way back to user mode.
 */
#include <linux/binfmts.h>
#include <linux/err.h>
#include <linux/file.h>
#include <linux/mman.h>
#include <linux/perfmon.h>
#include <linux/personality.h>
#include <linux/sched/coredump.h>
#include <linux/task_work.h>

#include "context.h"
#include "debug.h"
#include "monitor.h"
#include "records.h"

/* Detaching a running task takes an interrupt, so this one cannot go away. */
static struct pfm_context *pfm_get_current_context(void)
{
	struct pfm_monitor *mon;

	guard(irq)();
	mon = current->pfm_monitor;
	if (!mon)
		return NULL;
	refcount_inc(&mon->ctx->refs);
	return mon->ctx;
}

static void pfm_unlock_context(struct pfm_context *ctx)
{
	mutex_unlock(&ctx->mutex);
	pfm_put_context(ctx);
}

/* Lock the context that monitors the current task, if there still is one. */
static struct pfm_context *pfm_lock_current_context(void)
{
	struct pfm_context *ctx;

	while ((ctx = pfm_get_current_context())) {
		mutex_lock(&ctx->mutex);
		if (pfm_is_current_context(ctx))
			break;
		pfm_unlock_context(ctx);
	}
	return ctx;
}

/* For a task that may have added records */
static void pfm_unlock_and_keep_pace(struct pfm_context *ctx)
{
	if (pfm_queue_over_limit(&ctx->queue))
		pfm_queue_task_work(current);
	pfm_unlock_context(ctx);
}

static bool pfm_current_wants_maps(void)
{
	guard(irq)();
	return current->pfm_monitor && pfm_wants_maps(current->pfm_monitor->ctx);
}

/* With @more to come from this call, the task cannot put off its wait for the reader. */
static void pfm_report_code(const struct pfm_code *code, bool more)
{
	struct pfm_context *ctx = pfm_lock_current_context();

	if (!ctx)
		return;

	/* Without the record, its samples would get the wrong names. */
	if (pfm_wants_maps(ctx) && pfm_queue_is_full(&ctx->queue))
		pfm_end_monitor(current->pfm_monitor, PFM_EXIT_OVERRUN);
	else if (pfm_wants_maps(ctx))
		pfm_record_map(current->pfm_monitor, code);
	if (more)
		pfm_wait_for_reader(ctx);
	pfm_unlock_and_keep_pace(ctx);
}

static bool pfm_current_has_new_program(void)
{
	guard(irq)();
	return current->pfm_monitor && test_bit(PFM_TODO_EXEC, &current->pfm_monitor->todo);
}

/* The code that exec maps without a file, such as the vDSO */
static void pfm_report_special_code(void)
{
	struct pfm_code code = {};

	while (pfm_find_code(&code, code.end, TASK_SIZE)) {
		if (code.file)
			fput(code.file);
		else
			pfm_report_code(&code, false);
	}
}

static void pfm_start_new_program(struct pfm_monitor *mon, void *unused)
{
	mon->start_on_exec = false;
	pfm_start_monitor(mon, NULL);
	mon->ctx->monitor.started = true;
}

static void pfm_task_work(struct callback_head *work)
{
	struct pfm_context *ctx;
	struct pfm_monitor *mon;

	/* Whatever is asked for after this queues the work again. */
	xchg(&work->func, NULL);

	if (pfm_current_has_new_program() && pfm_current_wants_maps())
		pfm_report_special_code();

	ctx = pfm_lock_current_context();
	if (!ctx)
		return;

	mon = current->pfm_monitor;
	pfm_stat_inc(handle_work_count);
	if (test_and_clear_bit(PFM_TODO_FLUSH, &mon->todo))
		pfm_record_samples(mon);
	if (test_and_clear_bit(PFM_TODO_EXEC, &mon->todo) && mon->start_on_exec)
		pfm_call(mon, pfm_start_new_program, NULL);
	pfm_wait_for_reader(ctx);
	pfm_unlock_context(ctx);
}

/*
 * The work is part of the task and serves whichever monitor the task has by
 * then, so it holds no reference and never has to be cancelled.
 */
void pfm_queue_task_work(struct task_struct *task)
{
	if (!cmpxchg(&task->pfm_work.func, NULL, pfm_task_work))
		task_work_add(task, &task->pfm_work, TWA_RESUME);
}

void __pfm_task_fork(struct task_struct *child, u64 clone_flags)
{
	struct pfm_context *ctx = pfm_lock_current_context();
	u32 kind = clone_flags & CLONE_THREAD ? PFM_FL_FOLLOW_THREAD :
		   clone_flags & CLONE_VFORK ? PFM_FL_FOLLOW_VFORK :
					       PFM_FL_FOLLOW_FORK;
	struct pfm_monitor *mon;
	bool followed = false;

	if (!ctx)
		return;

	/* A load on all threads can find the child before this does. */
	if (ctx->flags & PFM_FL_ALL_THREADS && pfm_is_followed(ctx, child)) {
		pfm_unlock_context(ctx);
		return;
	}

	mon = current->pfm_monitor;
	if (!pfm_queue_is_full(&ctx->queue)) {
		followed = ctx->flags & kind &&
			   !pfm_follow(ctx, child, READ_ONCE(mon->set)->id, mon);
		pfm_record_task(ctx, child, mon->tid, kind, followed);
	}
	ctx->missed_tasks += ctx->flags & kind && !followed;

	/* Or a chain of children could outrun the reader, each before it has to wait. */
	if (followed && pfm_queue_over_limit(&ctx->queue))
		pfm_queue_task_work(child);
	pfm_unlock_and_keep_pace(ctx);
}

static void pfm_forget_program(struct pfm_monitor *mon, void *result)
{
	struct file **view_file = result;

	pfm_leave(mon);
	*view_file = pfm_revoke_user_reads(mon);
	/* A thread that execs takes the id of its process. */
	pfm_set_ids(mon);
	pfm_enter(mon);
}

static void pfm_carry_over_exec(struct pfm_monitor *mon, struct linux_binprm *bprm)
{
	u32 old_tid = mon->tid;
	struct file *view_file;

	pfm_record_counts(mon);
	pfm_call(mon, pfm_forget_program, &view_file);
	if (view_file)
		fput(view_file);
	mon->ctx->on_self = false;
	pfm_record_exec(mon, old_tid, bprm);

	set_bit(PFM_TODO_EXEC, &mon->todo);
	pfm_queue_task_work(current);
}

void __pfm_task_exec(struct linux_binprm *bprm)
{
	struct pfm_context *ctx = pfm_lock_current_context();

	if (!ctx)
		return;

	if (get_dumpable(current->mm) != SUID_DUMP_USER)
		pfm_end_monitor(current->pfm_monitor, PFM_EXIT_SETUID);
	else if (pfm_queue_is_full(&ctx->queue))
		pfm_end_monitor(current->pfm_monitor, PFM_EXIT_OVERRUN);
	else
		pfm_carry_over_exec(current->pfm_monitor, bprm);
	pfm_unlock_context(ctx);
}

void __pfm_task_map(unsigned long addr, unsigned long len, unsigned long prot, bool many)
{
	unsigned long end = addr + PAGE_ALIGN(len);
	struct pfm_code code;

	if (IS_ERR_VALUE(addr) || !(prot & PROT_EXEC || current->personality & READ_IMPLIES_EXEC))
		return;

	while (pfm_current_wants_maps() && pfm_find_code(&code, addr, end)) {
		addr = many ? code.end : end;
		pfm_report_code(&code, addr < end);
		if (code.file)
			fput(code.file);
		if (fatal_signal_pending(current))
			break;
		cond_resched();
	}
}

void __pfm_task_exit(void)
{
	struct pfm_context *ctx = pfm_lock_current_context();

	if (!ctx)
		return;

	pfm_end_monitor(current->pfm_monitor, PFM_EXIT_EXITED);
	pfm_unlock_context(ctx);
}
