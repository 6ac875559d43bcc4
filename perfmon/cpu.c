// SPDX-License-Identifier: GPL-2.0
/*
 * What befalls a CPU under its monitor: the timer, hotplug, suspend and reboot.
 */
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <linux/reboot.h>
#include <linux/syscore_ops.h>

#include "debug.h"
#include "monitor.h"

/**
 * struct pfm_cpu - perfmon's state on one CPU
 * @system_wide: the monitor attached to this CPU, even while it is offline.
 * @timer_due: when @timer expires, by sched_clock(); 0 if it is idle.
 * @timer: ends time slices and throttling. It looks at whichever monitor is
 *	live then, so a task switch never has to cancel it.
 * @refresh: pauses and resumes that monitor on behalf of an NMI.
 */
struct pfm_cpu {
	struct pfm_monitor	*system_wide;
	u64			timer_due;
	struct hrtimer		timer;
	struct irq_work		refresh;
};

static DEFINE_PER_CPU(struct pfm_cpu, pfm_cpu);
DEFINE_PER_CPU(bool, pfm_cpu_going_down);

void pfm_arm_timer(u64 now, u64 delay)
{
	struct pfm_cpu *cpu = this_cpu_ptr(&pfm_cpu);

	if (in_nmi()) {
		irq_work_queue(&cpu->refresh);
		return;
	}

	/* Keep far timeouts within ktime_t; an early expiry only rearms. */
	delay = min_t(u64, delay, 60ULL * NSEC_PER_SEC);
	if (cpu->timer_due && cpu->timer_due <= now + delay)
		return;

	cpu->timer_due = now + delay;
	hrtimer_start(&cpu->timer, delay, HRTIMER_MODE_REL_PINNED_HARD);
}

/* For an interrupt that comes when the architecture cannot stop the counters */
void pfm_handle_interrupt_soon(void)
{
	irq_work_queue(this_cpu_ptr(&pfm_cpu.refresh));
}

static void pfm_refresh_cpu(struct irq_work *unused)
{
	struct pfm_monitor *mon = this_cpu_read(pfm_live_monitor);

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

/* @mon is pinned. */
void pfm_set_cpu_monitor(unsigned int cpu, struct pfm_monitor *mon)
{
	per_cpu(pfm_cpu.system_wide, cpu) = mon;
}

/* No monitor is live. */
void pfm_clean_cpu(void)
{
	struct pfm_cpu *cpu = this_cpu_ptr(&pfm_cpu);

	static_call_cond(pfm_arch_cpu_down)();
	hrtimer_try_to_cancel(&cpu->timer);
	cpu->timer_due = 0;
}

static int pfm_suspend_cpu(void *unused)
{
	struct pfm_monitor *mon = this_cpu_read(pfm_live_monitor);

	this_cpu_write(pfm_cpu_going_down, true);
	if (mon) {
		mon->outages++;
		pfm_leave(mon);
	} else {
		pfm_clean_cpu();
	}
	return 0;
}

static void pfm_resume_cpu(void *unused)
{
	struct pfm_monitor *mon = this_cpu_read(pfm_cpu.system_wide) ?:
				  current->pfm_monitor;

	this_cpu_write(pfm_cpu_going_down, false);
	static_call_cond(pfm_arch_cpu_up)();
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

static int __init pfm_cpu_init(void)
{
	int num;

	for_each_possible_cpu(num) {
		struct pfm_cpu *cpu = per_cpu_ptr(&pfm_cpu, num);

		hrtimer_init(&cpu->timer, CLOCK_MONOTONIC,
			     HRTIMER_MODE_REL_PINNED_HARD);
		cpu->timer.function = pfm_timer_expired;
		cpu->refresh = IRQ_WORK_INIT_HARD(pfm_refresh_cpu);
	}

	register_reboot_notifier(&pfm_reboot_notifier);
	num = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perfmon:online",
					pfm_cpu_online, pfm_cpu_offline);
	return min(num, 0);
}
subsys_initcall(pfm_cpu_init);

/* Resuming goes in the order of registration, and the timer needs timekeeping. */
static int __init pfm_syscore_init(void)
{
	register_syscore(&pfm_syscore);
	return 0;
}
late_initcall(pfm_syscore_init);
