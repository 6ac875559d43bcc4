// SPDX-License-Identifier: GPL-2.0
/*
 * Attaching a monitor to a thread or a CPU, and pinning it wherever that is.
 */
#include <linux/cpu.h>
#include <linux/file.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/smp.h>
#include <linux/wait.h>

#include "context.h"
#include "monitor.h"

struct pfm_remote_call {
	struct pfm_monitor	*mon;
	pfm_call_fn		fn;
	void			*arg;
	bool			pause;
	bool			done;
};

static void pfm_run_call(void *data)
{
	struct pfm_remote_call *call = data;

	pfm_call_here(call->mon, call->fn, call->arg, call->pause);
	call->done = true;
}

static int pfm_run_if_off_cpu(struct task_struct *task, void *call)
{
	if (!task_curr(task))
		pfm_run_call(call);
	return 0;
}

static void pfm_run_if_current(void *data)
{
	struct pfm_remote_call *call = data;

	if (call->mon->task == current)
		pfm_run_call(call);
}

void pfm_call_remote(struct pfm_monitor *mon, pfm_call_fn fn, void *arg,
		     bool pause)
{
	struct pfm_remote_call call = { mon, fn, arg, pause };
	struct task_struct *task = mon->task;

	if (!task) {
		guard(cpus_read_lock)();

		/* While its CPU is offline the monitor is not live. */
		if (smp_call_function_single(mon->cpu, pfm_run_call, &call, 1)) {
			guard(irq)();
			pfm_run_call(&call);
		}
		return;
	}

	/* The scheduler's own locks keep the thread off the CPU for us. */
	for (;;) {
		if (!task_curr(task))
			task_call_func(task, pfm_run_if_off_cpu, &call);
		else
			smp_call_function_single(task_cpu(task),
						 pfm_run_if_current, &call, 1);
		if (call.done)
			return;
		cond_resched();
	}
}

static void pfm_nothing(struct pfm_monitor *mon, void *unused)
{
}

/* Bring the copy in memory up to date with the hardware. */
void pfm_sync(struct pfm_monitor *mon)
{
	pfm_edit(mon, pfm_nothing, NULL);
}

static void pfm_take_reference(struct pfm_monitor *probe, void *unused)
{
	struct pfm_monitor *mon = probe->task->pfm_monitor;

	if (mon) {
		probe->ctx = mon->ctx;
		refcount_inc(&mon->ctx->refs);
	}
}

/* The context that monitors @task, with a reference; or NULL. A pinned task keeps its monitor. */
struct pfm_context *pfm_get_context_of(struct task_struct *task)
{
	struct pfm_monitor probe = { .task = task };

	pfm_call(&probe, pfm_take_reference, NULL);
	return probe.ctx;
}

void pfm_init_monitor(struct pfm_monitor *mon, struct pfm_context *ctx)
{
	mon->ctx = ctx;
	mon->cpu = -1;
	mon->deliver = IRQ_WORK_INIT(pfm_deliver);
	mon->detain = IRQ_WORK_INIT_HARD(pfm_detain);
}

/* The thread is pinned and not exiting, so its ids are there to stay. */
void pfm_set_ids(struct pfm_monitor *mon)
{
	struct task_struct *task = mon->task;

	mon->tid = pid_nr_ns(task_pid(task), mon->ctx->pid_ns);
	mon->pid = thread_group_leader(task) ? mon->tid :
		   pid_nr_ns(task_tgid(task), mon->ctx->pid_ns);
}

struct pfm_binding {
	struct pfm_set	*set;
	int		err;
};

static void pfm_first_turn(struct pfm_monitor *mon, struct pfm_set *set)
{
	if (mon->masked & PFM_MASK_RESTART)
		pfm_unmask(mon);
	pfm_begin_turn(mon, set);
}

static void pfm_bind_thread(struct pfm_monitor *mon, void *arg)
{
	struct task_struct *task = mon->task;
	struct pfm_binding *binding = arg;

	/* Being pinned orders this with the exit hook and with other loads. */
	if (task->flags & PF_EXITING) {
		binding->err = -ESRCH;
	} else if (task->pfm_monitor) {
		binding->err = -EEXIST;
	} else {
		pfm_set_ids(mon);
		pfm_first_turn(mon, binding->set);
		WRITE_ONCE(task->pfm_monitor, mon);
		if (task == current)
			pfm_enter(mon);
	}
}

static void pfm_forget_thread(struct pfm_monitor *mon)
{
	put_task_struct(mon->task);
	WRITE_ONCE(mon->task, NULL);
}

/* Fails with -ESRCH or -EEXIST, and leaves the reason to the caller. */
int pfm_attach_thread(struct pfm_monitor *mon, struct task_struct *task, u16 set_id)
{
	struct pfm_binding binding = { pfm_find_set(mon, set_id) };

	WRITE_ONCE(mon->task, get_task_struct(task));
	pfm_call(mon, pfm_bind_thread, &binding);
	if (binding.err)
		pfm_forget_thread(mon);
	return binding.err;
}

static void pfm_bind_cpu(struct pfm_monitor *mon, void *set)
{
	pfm_first_turn(mon, set);
	pfm_set_cpu_monitor(mon->cpu, mon);
	if (mon->cpu == smp_processor_id())
		pfm_enter(mon);
	else
		mon->outages++;
}

void pfm_attach_cpu(struct pfm_monitor *mon, unsigned int cpu, u16 set_id)
{
	mon->cpu = cpu;
	pfm_call(mon, pfm_bind_cpu, pfm_find_set(mon, set_id));
}

static void pfm_unbind(struct pfm_monitor *mon, void *result)
{
	struct file **view_file = result;

	if (mon->live)
		pfm_leave(mon);
	*view_file = pfm_revoke_user_reads(mon);
	mon->started = false;

	if (mon->task)
		WRITE_ONCE(mon->task->pfm_monitor, NULL);
	else
		pfm_set_cpu_monitor(mon->cpu, NULL);
}

/* Afterwards no interrupt, deferred work or task knows of @mon. */
void pfm_detach(struct pfm_monitor *mon)
{
	struct file *view_file;

	pfm_call(mon, pfm_unbind, &view_file);
	if (pfm_holds_tasks(mon->ctx))
		irq_work_sync(&mon->detain);
	/* On PREEMPT_RT this takes a grace period, even for work that was never queued. */
	if (mon->message.type)
		irq_work_sync(&mon->deliver);

	if (view_file)
		fput(view_file);
	if (mon->task)
		pfm_forget_thread(mon);
	mon->cpu = -1;
	mon->todo = 0;
}
