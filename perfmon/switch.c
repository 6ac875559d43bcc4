// SPDX-License-Identifier: GPL-2.0
/*
 * Moving monitors and their sets on and off a CPU's hardware: at a task switch,
 * around a change or an interrupt, when a time slice ends, and when the CPU goes
 * down. Everything here runs with interrupts off.
 */
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <linux/perfmon.h>
#include <linux/reboot.h>
#include <linux/sched/clock.h>
#include <linux/syscore_ops.h>

#include "context.h"
#include "debug.h"
#include "monitor.h"

/**
 * struct pfm_cpu - perfmon's state on one CPU
 * @live: the monitor that the hardware holds.
 * @system_wide: the monitor attached to this CPU, even while it is offline.
 * @going_down: it must be left clean after every monitor.
 * @timer_due: when @timer expires, by sched_clock(); 0 if it is idle.
 * @timer: ends time slices and throttling. It looks at whichever monitor is
 *	live then, so a task switch never has to cancel it.
 * @refresh: pauses and resumes that monitor on behalf of an NMI.
 */
struct pfm_cpu {
	struct pfm_monitor	*live;
	struct pfm_monitor	*system_wide;
	bool			going_down;
	u64			timer_due;
	struct hrtimer		timer;
	struct irq_work		refresh;
};

static DEFINE_PER_CPU(struct pfm_cpu, pfm_cpu);
DEFINE_PER_CPU(struct pfm_monitor *, pfm_running_monitor);

DEFINE_STATIC_CALL_NULL(pfm_arch_enter, *((struct pfm_arch *)NULL)->enter);
DEFINE_STATIC_CALL_NULL(pfm_arch_leave, *((struct pfm_arch *)NULL)->leave);
DEFINE_STATIC_CALL_NULL(pfm_arch_restore, *((struct pfm_arch *)NULL)->restore);
DEFINE_STATIC_CALL_NULL(pfm_arch_reload, *((struct pfm_arch *)NULL)->reload);
DEFINE_STATIC_CALL_NULL(pfm_arch_start, *((struct pfm_arch *)NULL)->start);
DEFINE_STATIC_CALL_NULL(pfm_arch_save, *((struct pfm_arch *)NULL)->save);
DEFINE_STATIC_CALL_NULL(pfm_arch_read, *((struct pfm_arch *)NULL)->read);

/* Architecture glue is built in, so it outlives the description that named it. */
static const struct pfm_arch *pfm_arch;

void pfm_use_arch(const struct pfm_arch *arch)
{
	static_call_update(pfm_arch_enter, arch->enter);
	static_call_update(pfm_arch_leave, arch->leave);
	static_call_update(pfm_arch_restore, arch->restore);
	static_call_update(pfm_arch_reload, arch->reload ?: arch->restore);
	static_call_update(pfm_arch_start, arch->start);
	static_call_update(pfm_arch_save, arch->save);
	static_call_update(pfm_arch_read, arch->read);
	WRITE_ONCE(pfm_arch, arch);
}

/* A thread that is held before it reaches user mode misses no user event. */
static bool pfm_mask_is_harmless(const struct pfm_monitor *mon)
{
	return pfm_holds_tasks(mon->ctx) && mon->masked & PFM_MASK_NOTIFIED &&
	       !mon->set->kernel_pmds;
}

/* Book the time since the last call. @mon is live and started. */
static __always_inline void __pfm_account(struct pfm_monitor *mon)
{
	struct pfm_set *set = mon->set;
	u64 now = sched_clock();
	u64 elapsed = now - mon->since;

	mon->since = now;
	if (likely(!mon->masked)) {
		set->duration += elapsed;
		set->time_left -= min(elapsed, set->time_left);
	} else if (mon->masked & PFM_MASK_THROTTLED) {
		mon->gaps.throttled_ns += elapsed;
	} else if (!pfm_mask_is_harmless(mon)) {
		mon->gaps.masked_ns += elapsed;
	}
}

void pfm_account(struct pfm_monitor *mon)
{
	__pfm_account(mon);
}

void pfm_begin_turn(struct pfm_monitor *mon, struct pfm_set *set)
{
	unsigned int num;

	WRITE_ONCE(mon->set, set);
	set->runs++;
	set->time_left = set->timeout;
	set->switch_due = false;

	if (set->flags & PFM_SETFL_OVFL_SWITCH) {
		pfm_for_each_reg(num, set->used_pmds)
			set->pmds[num].switch_left = set->pmds[num].switch_count;
	}
	if (set->unreset && !(mon->masked & PFM_MASK_RESTART))
		pfm_reset_pmds(set, set->unreset, true);
}

static void pfm_next_set(struct pfm_monitor *mon)
{
	u64 start = pfm_stat_clock();

	pfm_begin_turn(mon, pfm_to_set(rb_next(&mon->set->node) ?: rb_first(&mon->sets)));
	pfm_stat_inc(set_switch_count);
	pfm_stat_time(set_switch_ns, start);
}

static void pfm_arm_timer(u64 now, u64 delay)
{
	struct pfm_cpu *cpu = this_cpu_ptr(&pfm_cpu);

	if (in_nmi()) {
		irq_work_queue(&cpu->refresh);
		return;
	}

	/* Keep far timeouts within ktime_t; an early expiry only rearms. */
	delay = min_t(u64, delay, 60 * NSEC_PER_SEC);
	if (cpu->timer_due && cpu->timer_due <= now + delay)
		return;

	cpu->timer_due = now + delay;
	hrtimer_start(&cpu->timer, delay, HRTIMER_MODE_REL_PINNED_HARD);
}

/* Do what has come due for a paused monitor, and time what comes next. */
static noinline void pfm_catch_up(struct pfm_monitor *mon)
{
	struct pfm_set *set = mon->set;

	if (mon->masked & PFM_MASK_THROTTLED &&
	    (s64)(local_clock() - mon->throttled_until) >= 0)
		mon->masked &= ~PFM_MASK_THROTTLED;

	if (set->pending && !mon->masked)
		pfm_overflow(mon, NULL);

	if (!mon->masked && set->flags & PFM_SETFL_TIME_SWITCH &&
	    !set->time_left) {
		pfm_stat_inc(set_switch_exp);
		set->switch_due = true;
	}
	if (!mon->masked && set->switch_due)
		pfm_next_set(mon);

	if (!mon->started)
		return;
	if (mon->masked & PFM_MASK_THROTTLED)
		pfm_arm_timer(mon->since,
			      max_t(s64, mon->throttled_until - local_clock(), 0));
	else if (!mon->masked && mon->set->flags & PFM_SETFL_TIME_SWITCH)
		pfm_arm_timer(mon->since, mon->set->time_left);
}

static __always_inline void pfm_start_if_due(struct pfm_monitor *mon)
{
	if (mon->started && !mon->masked) {
		/* Before the first event, so that no interrupt is missed */
		barrier();
		this_cpu_write(pfm_running_monitor, mon);
		static_call_cond(pfm_arch_start)(mon);
	}
}

static __always_inline bool pfm_may_be_behind(const struct pfm_monitor *mon)
{
	return unlikely(mon->masked | mon->set->flags | mon->set->pending);
}

static __always_inline void pfm_load_hardware(struct pfm_monitor *mon)
{
	if (mon->started)
		mon->since = sched_clock();
	if (pfm_may_be_behind(mon))
		pfm_catch_up(mon);
	static_call_cond(pfm_arch_restore)(mon);
}

/* Returns false if the hardware still holds just what @mon does. */
static __always_inline bool __pfm_pause(struct pfm_monitor *mon)
{
	/* From here on an interrupt leaves @mon alone. */
	bool running = this_cpu_xchg(pfm_running_monitor, NULL);

	barrier();
	if (running)
		static_call_cond(pfm_arch_save)(mon);
	if (mon->started)
		__pfm_account(mon);
	if (likely(!mon->set->wrapped))
		return mon->set->restore_after_save;

	pfm_stat_inc(ovfl_intr_replay_count);
	pfm_overflow(mon, NULL);
	return true;
}

/* Stop counting, and bring @mon up to date. It is pinned and live. */
void pfm_pause(struct pfm_monitor *mon)
{
	__pfm_pause(mon);
}

/* Give the hardware whatever has changed, and count if @mon should. */
void pfm_resume(struct pfm_monitor *mon)
{
	pfm_load_hardware(mon);
	pfm_start_if_due(mon);
}

static noinline void pfm_start_for_thread(struct pfm_monitor *mon)
{
	pfm_pause(mon);
	mon->started = true;
	pfm_resume(mon);
}

/* Start a pinned monitor. If it is live, its registers are in place already. */
void pfm_start_monitor(struct pfm_monitor *mon, void *unused)
{
	if (unlikely(mon->started)) {
		if (mon->started == PFM_STARTED_BY_THREAD)
			pfm_start_for_thread(mon);
		return;
	}

	mon->started = true;
	if (!mon->live)
		return;

	if (pfm_may_be_behind(mon))
		pfm_load_hardware(mon);
	else
		mon->since = sched_clock();
	pfm_start_if_due(mon);
}

void pfm_stop_monitor(struct pfm_monitor *mon, void *unused)
{
	bool changed = mon->live && __pfm_pause(mon);

	mon->started = false;
	if (unlikely(changed))
		pfm_resume(mon);
}

static __always_inline void __pfm_enter(struct pfm_monitor *mon)
{
	mon->live = true;
	this_cpu_write(pfm_cpu.live, mon);
	pfm_load_hardware(mon);
	static_call(pfm_arch_enter)(mon);
	pfm_start_if_due(mon);
}

static noinline void pfm_clean_cpu(void)
{
	struct pfm_cpu *cpu = this_cpu_ptr(&pfm_cpu);

	if (pfm_arch)
		pfm_arch->cpu_down();
	hrtimer_try_to_cancel(&cpu->timer);
	cpu->timer_due = 0;
}

static __always_inline void __pfm_leave(struct pfm_monitor *mon)
{
	__pfm_pause(mon);
	static_call(pfm_arch_leave)(mon);
	this_cpu_write(pfm_cpu.live, NULL);
	mon->live = false;

	/* Threads still pass through a CPU that is going down, to be pushed off it. */
	if (unlikely(this_cpu_read(pfm_cpu.going_down)))
		pfm_clean_cpu();
}

void pfm_enter(struct pfm_monitor *mon)
{
	__pfm_enter(mon);
}

void pfm_leave(struct pfm_monitor *mon)
{
	__pfm_leave(mon);
}

void __pfm_task_switch(struct task_struct *prev)
{
	struct pfm_monitor *mon = prev->pfm_monitor;
	u64 start;

	if (mon) {
		start = pfm_stat_clock();
		__pfm_leave(mon);
		pfm_stat_inc(ctxswout_count);
		pfm_stat_time(ctxswout_ns, start);
	}

	mon = current->pfm_monitor;
	if (mon) {
		start = pfm_stat_clock();
		__pfm_enter(mon);
		pfm_stat_inc(ctxswin_count);
		pfm_stat_time(ctxswin_ns, start);
	}
}

/**
 * pfm_handle_interrupt - the architecture's entry for an overflow interrupt
 * @regs: the interrupted registers.
 * @wrapped: set if a counter had wrapped.
 *
 * Call it only after &pfm_arch.start has begun its work.
 *
 * Return: what has become of the live monitor.
 */
enum pfm_interrupt_result pfm_handle_interrupt(struct pt_regs *regs, bool *wrapped)
{
	struct pfm_monitor *mon = pfm_running();
	u64 start = pfm_stat_clock();

	if (unlikely(!mon)) {
		pfm_stat_inc(ovfl_intr_spurious_count);
		return PFM_INTERRUPT_PAUSING;
	}

	static_call_cond(pfm_arch_save)(mon);
	mon->interrupts++;
	*wrapped = mon->set->wrapped;
	if (likely(*wrapped)) {
		pfm_stat_inc(ovfl_intr_regular_count);
		pfm_overflow(mon, regs);
	}
	if (unlikely(mon->masked || mon->set->switch_due)) {
		pfm_account(mon);
		pfm_catch_up(mon);
		static_call_cond(pfm_arch_restore)(mon);
	} else {
		static_call(pfm_arch_reload)(mon);
	}
	pfm_stat_time(ovfl_intr_ns, start);

	if (likely(!mon->masked))
		return PFM_INTERRUPT_RESUME;
	this_cpu_write(pfm_running_monitor, NULL);
	return PFM_INTERRUPT_MASKED;
}

/* For an interrupt that comes when the architecture cannot stop the counters */
void pfm_handle_interrupt_soon(void)
{
	irq_work_queue(this_cpu_ptr(&pfm_cpu.refresh));
}

static void pfm_refresh_cpu(struct irq_work *unused)
{
	struct pfm_monitor *mon = this_cpu_read(pfm_cpu.live);

	if (mon) {
		pfm_pause(mon);
		pfm_resume(mon);
	}
}

static enum hrtimer_restart pfm_timer_expired(struct hrtimer *timer)
{
	pfm_stat_inc(handle_timeout_count);
	this_cpu_write(pfm_cpu.timer_due, 0);
	pfm_refresh_cpu(NULL);
	return HRTIMER_NORESTART;
}

/* The caller holds cpu_hotplug_lock. */
void pfm_set_cpu_monitor(unsigned int cpu, struct pfm_monitor *mon)
{
	per_cpu(pfm_cpu.system_wide, cpu) = mon;
}

static int pfm_suspend_cpu(void *unused)
{
	struct pfm_cpu *cpu = this_cpu_ptr(&pfm_cpu);

	cpu->going_down = true;
	if (cpu->live) {
		cpu->live->outages++;
		pfm_leave(cpu->live);
	} else {
		pfm_clean_cpu();
	}
	return 0;
}

static void pfm_resume_cpu(void *unused)
{
	struct pfm_monitor *mon = this_cpu_read(pfm_cpu.system_wide) ?:
				  current->pfm_monitor;

	this_cpu_write(pfm_cpu.going_down, false);
	if (mon)
		pfm_enter(mon);
}

static int pfm_cpu_online(unsigned int cpu)
{
	guard(irq)();
	pfm_resume_cpu(NULL);
	return 0;
}

static int pfm_cpu_offline(unsigned int cpu)
{
	guard(irq)();
	return pfm_suspend_cpu(NULL);
}

PFM_DEFINE_SYSCORE(pfm_syscore, pfm_suspend_cpu, pfm_resume_cpu);

static void pfm_stop_for_good(void *unused)
{
	pfm_refresh_cpu(NULL);
}

static void pfm_clean_for_good(void *unused)
{
	pfm_clean_cpu();
}

/*
 * A kernel started by kexec must not inherit interrupts, or writes by PEBS.
 * Stopping is not enough, as its perf would start whatever is still programmed.
 */
static int pfm_reboot(struct notifier_block *block, unsigned long action, void *cmd)
{
	static_call_update(pfm_arch_start, NULL);
	on_each_cpu(pfm_stop_for_good, NULL, true);

	static_call_update(pfm_arch_restore, NULL);
	static_call_update(pfm_arch_save, NULL);
	on_each_cpu(pfm_clean_for_good, NULL, true);
	return NOTIFY_OK;
}

static struct notifier_block pfm_reboot_notifier = {
	.notifier_call	= pfm_reboot,
};

static int __init pfm_switch_init(void)
{
	int num;

	for_each_possible_cpu(num) {
		struct pfm_cpu *cpu = per_cpu_ptr(&pfm_cpu, num);

		hrtimer_init(&cpu->timer, CLOCK_MONOTONIC,
			     HRTIMER_MODE_REL_PINNED_HARD);
		cpu->timer.function = pfm_timer_expired;
		cpu->refresh = IRQ_WORK_INIT_HARD(pfm_refresh_cpu);
	}

	register_syscore(&pfm_syscore);
	register_reboot_notifier(&pfm_reboot_notifier);
	num = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perfmon:online",
					pfm_cpu_online, pfm_cpu_offline);
	return min(num, 0);
}
subsys_initcall(pfm_switch_init);
