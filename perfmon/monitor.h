/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reaching a monitor, and moving it on and off the hardware.
 *
 * A monitor is "live" while a CPU's registers hold its active set: all the time
 * that its thread runs or its CPU is online, started or not. It is "running"
 * while it is also started and not masked. Whoever changes a monitor pins it,
 * pauses it, changes the copy in memory and resumes it. The overflow interrupt
 * only touches a running monitor, so no path needs a lock.
 */
#ifndef _PERFMON_MONITOR_H
#define _PERFMON_MONITOR_H

#include <linux/irqflags.h>
#include <linux/perfmon_pmu.h>
#include <linux/sched.h>
#include <linux/static_call.h>

/* The masks that only a restart lifts */
#define PFM_MASK_RESTART	(PFM_MASK_NOTIFIED | PFM_MASK_FULL)

/* Bits of pfm_monitor.todo */
enum {
	PFM_TODO_NOTIFY,	/* deliver the message */
	PFM_TODO_FLUSH,		/* turn the buffer into a record */
	PFM_TODO_EXEC,		/* the thread is about to enter a new program */
};

typedef void (*pfm_call_fn)(struct pfm_monitor *mon, void *arg);

/* This CPU's live monitor while it counts. The interrupt touches no other. */
DECLARE_PER_CPU(struct pfm_monitor *, pfm_running_monitor);

#define pfm_running()	this_cpu_read(pfm_running_monitor)

/* monitor.c */
void pfm_init_monitor(struct pfm_monitor *mon, struct pfm_context *ctx);
void pfm_call_remote(struct pfm_monitor *mon, pfm_call_fn fn, void *arg,
		     bool pause);
int pfm_attach_thread(struct pfm_monitor *mon, struct task_struct *task, u16 set_id);
void pfm_attach_cpu(struct pfm_monitor *mon, unsigned int cpu, u16 set_id);
void pfm_detach(struct pfm_monitor *mon);
void pfm_sync(struct pfm_monitor *mon);
void pfm_set_ids(struct pfm_monitor *mon);

/* switch.c */
DECLARE_STATIC_CALL(pfm_arch_read, *((struct pfm_arch *)NULL)->read);
void pfm_use_arch(const struct pfm_arch *arch);
void pfm_pause(struct pfm_monitor *mon);
void pfm_resume(struct pfm_monitor *mon);
void pfm_start_monitor(struct pfm_monitor *mon, void *unused);
void pfm_stop_monitor(struct pfm_monitor *mon, void *unused);
void pfm_enter(struct pfm_monitor *mon);
void pfm_leave(struct pfm_monitor *mon);
void pfm_set_cpu_monitor(unsigned int cpu, struct pfm_monitor *mon);
void pfm_account(struct pfm_monitor *mon);
void pfm_begin_turn(struct pfm_monitor *mon, struct pfm_set *set);

/* overflow.c */
void pfm_overflow(struct pfm_monitor *mon, struct pt_regs *regs);
void pfm_unmask(struct pfm_monitor *mon);
void pfm_deliver(struct irq_work *work);

/* reset.c */
void pfm_reset_pmds(struct pfm_set *set, u64 overflowed, bool use_long);

/* view.c */
void pfm_update_view(struct pfm_monitor *mon);
struct file *pfm_revoke_user_reads(struct pfm_monitor *mon);

static __always_inline void pfm_call_here(struct pfm_monitor *mon,
					  pfm_call_fn fn, void *arg, bool pause)
{
	if (pause && mon->live)
		pfm_pause(mon);
	fn(mon, arg);
	if (pause && mon->live)
		pfm_resume(mon);
}

static __always_inline void __pfm_call(struct pfm_monitor *mon, pfm_call_fn fn,
				       void *arg, bool pause)
{
	if (likely(mon->task == current) || (!mon->task && mon->cpu < 0)) {
		local_irq_disable();
		pfm_call_here(mon, fn, arg, pause);
		local_irq_enable();
	} else {
		pfm_call_remote(mon, fn, arg, pause);
	}
}

/**
 * pfm_call - run a function with a monitor pinned
 * @mon: the monitor; the caller holds its context's mutex.
 * @fn: runs with interrupts off: on the CPU where @mon is live, or else while it
 *	cannot become live. That may be in an IPI or under a runqueue lock, so it
 *	cannot wake a task, print or refuse. An NMI may still change @mon.
 * @arg: for @fn.
 */
static __always_inline void pfm_call(struct pfm_monitor *mon, pfm_call_fn fn,
				     void *arg)
{
	__pfm_call(mon, fn, arg, false);
}

/* The same with @mon paused: it is up to date in memory, and @fn may change it. */
static __always_inline void pfm_edit(struct pfm_monitor *mon, pfm_call_fn fn,
				     void *arg)
{
	__pfm_call(mon, fn, arg, true);
}

#endif /* _PERFMON_MONITOR_H */
