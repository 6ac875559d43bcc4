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
#include <linux/smp.h>
#include <linux/static_call.h>

/* The masks that only a restart lifts */
#define PFM_MASK_RESTART	(PFM_MASK_NOTIFIED | PFM_MASK_FULL)

/* Bits of pfm_monitor.todo */
enum {
	PFM_TODO_FLUSH,		/* turn the buffer into a record */
	PFM_TODO_EXEC,		/* the thread is about to enter a new program */
};

typedef void (*pfm_call_fn)(struct pfm_monitor *mon, void *arg);

/* The monitor that this CPU's hardware holds */
DECLARE_PER_CPU(struct pfm_monitor *, pfm_live_monitor);

/* This CPU must be left clean after every monitor. */
DECLARE_PER_CPU(bool, pfm_cpu_going_down);

/* pmu.c: the operations of &struct pfm_arch that are called often */
#define pfm_arch_op(name)	(*((struct pfm_arch *)NULL)->name)

DECLARE_STATIC_CALL(pfm_arch_prepare, pfm_arch_op(prepare));
DECLARE_STATIC_CALL(pfm_arch_cpu_down, pfm_arch_op(cpu_down));
DECLARE_STATIC_CALL(pfm_arch_cpu_up, pfm_arch_op(cpu_up));
DECLARE_STATIC_CALL(pfm_arch_enter, pfm_arch_op(enter));
DECLARE_STATIC_CALL(pfm_arch_leave, pfm_arch_op(leave));
DECLARE_STATIC_CALL(pfm_arch_restore, pfm_arch_op(restore));
DECLARE_STATIC_CALL(pfm_arch_start, pfm_arch_op(start));
DECLARE_STATIC_CALL(pfm_arch_save, pfm_arch_op(save));
DECLARE_STATIC_CALL(pfm_arch_read, pfm_arch_op(read));

/* monitor.c */
void pfm_init_monitor(struct pfm_monitor *mon, struct pfm_context *ctx);
void pfm_call_remote(struct pfm_monitor *mon, pfm_call_fn fn, void *arg,
		     bool pause);
int pfm_attach_thread(struct pfm_monitor *mon, struct task_struct *task, u16 set_id);
void pfm_attach_cpu(struct pfm_monitor *mon, unsigned int cpu, u16 set_id);
void pfm_detach(struct pfm_monitor *mon);
struct pfm_context *pfm_get_context_of(struct task_struct *task);
void pfm_sync(struct pfm_monitor *mon);
void pfm_set_ids(struct pfm_monitor *mon);

/* switch.c */
void pfm_pause(struct pfm_monitor *mon);
void pfm_resume(struct pfm_monitor *mon);
void pfm_start_monitor(struct pfm_monitor *mon, void *unused);
void pfm_stop_monitor(struct pfm_monitor *mon, void *unused);
void pfm_enter(struct pfm_monitor *mon);
void pfm_leave(struct pfm_monitor *mon);
void pfm_account(struct pfm_monitor *mon);
void pfm_begin_turn(struct pfm_monitor *mon, struct pfm_set *set);
void pfm_redirect(struct pfm_monitor *mon);

/* cpu.c */
void pfm_arm_timer(u64 now, u64 delay);
void pfm_clean_cpu(void);
void pfm_set_cpu_monitor(unsigned int cpu, struct pfm_monitor *mon);

/* overflow.c */
void pfm_overflow(struct pfm_monitor *mon);
void pfm_unmask(struct pfm_monitor *mon);
void pfm_deliver(struct irq_work *work);
void pfm_detain(struct irq_work *work);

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

/* With interrupts off, whether that is enough to pin @mon */
static __always_inline bool pfm_is_here(const struct pfm_monitor *mon)
{
	if (likely(this_cpu_read(pfm_live_monitor) == mon))
		return true;
	if (mon->task)
		return mon->task == current;
	return mon->cpu < 0 ||
	       (mon->cpu == smp_processor_id() && !this_cpu_read(pfm_cpu_going_down));
}

static __always_inline void __pfm_call(struct pfm_monitor *mon, pfm_call_fn fn,
				       void *arg, bool pause)
{
	local_irq_disable();
	if (likely(pfm_is_here(mon))) {
		pfm_call_here(mon, fn, arg, pause);
		local_irq_enable();
	} else {
		local_irq_enable();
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
