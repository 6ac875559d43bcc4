// SPDX-License-Identifier: GPL-2.0
/*
 * Pinning a monitor wherever it is: on a CPU, by IPI if need be; under the
 * scheduler's locks while its thread is off the CPU; or under a lock of ours while
 * its CPU is offline.
 */
#include <linux/sched/clock.h>
#include <linux/spinlock.h>

#include "../host/thread.h"
#include "pin.h"
#include "run.h"
#include "switch.h"
#include "usage.h"

/* Guards each CPU's offline flag, and its monitors while that is set. */
static DEFINE_RAW_SPINLOCK(pfm_offline_lock);

struct pfm_pinning {
	struct pfm_monitor	*mon;
	enum pfm_pin_mode	mode;
	pfm_call_fn		fn;
	void			*arg;
	bool			done;
};

/* The monitor is not running, unless the mode says so. */
static inline void pfm_run_call(struct pfm_pinning *pinning)
{
	struct pfm_monitor *mon = pinning->mon;

	if (pinning->mode == PFM_PAUSED && mon->counts_usage)
		pfm_settle_usage(mon);
	if (pinning->mode != PFM_AS_IT_IS)
		mon->token = 0;
	pinning->fn(mon, pinning->arg);
	pinning->done = true;
}

static noinline void pfm_run_paused(struct pfm_cpu *cpu, struct pfm_pinning *pinning)
{
	struct pfm_monitor *mon = pinning->mon;
	u64 now = sched_clock_noinstr();
	bool wide = !mon->task;

	if (pinning->mode == PFM_RESTACKED) {
		pfm_leave_monitors(cpu, wide, now);
		pfm_run_call(pinning);
		pfm_enter_monitors(cpu, wide, now);
	} else if (mon->live) {
		pfm_pause(cpu, mon, now);
		pfm_run_call(pinning);
		pfm_resume(cpu, mon, now);
	} else {
		pfm_run_call(pinning);
	}
}

static __always_inline void pfm_run_here(struct pfm_pinning *pinning)
{
	struct pfm_cpu *cpu = pfm_lock_cpu(this_cpu_ptr(&pfm_cpu));

	if (pinning->mode == PFM_AS_IT_IS)
		pfm_run_call(pinning);
	else
		pfm_run_paused(cpu, pinning);
	pfm_unlock_cpu(cpu);
}

static void pfm_run_for_thread(void *arg)
{
	struct pfm_pinning *pinning = arg;

	if (pinning->mon->task == current)
		pfm_run_here(pinning);
	else
		pfm_run_call(pinning);
}

static void pfm_run_if_online(void *pinning)
{
	if (!this_cpu_read(pfm_cpu.offline))
		pfm_run_here(pinning);
}

static void pfm_run_if_offline(struct pfm_pinning *pinning, int cpu)
{
	raw_spin_lock_irq(&pfm_offline_lock);
	if (per_cpu(pfm_cpu.offline, cpu))
		pfm_run_call(pinning);
	raw_spin_unlock_irq(&pfm_offline_lock);
}

/**
 * pfm_pin - run a function with a monitor pinned
 * @mon: the monitor; the caller holds its context's mutex.
 * @mode: what is done around the call.
 * @fn: runs with interrupts off: with the CPU locked where the target of @mon is,
 *	or else while @mon cannot become live. That may be in an IPI or under a
 *	runqueue lock, so it cannot wake a task, print or refuse.
 * @arg: for @fn.
 */
void pfm_pin(struct pfm_monitor *mon, enum pfm_pin_mode mode, pfm_call_fn fn, void *arg)
{
	struct pfm_pinning pinning = { mon, mode, fn, arg };
	int cpu = mon->cpu;

	if (mon->task == current) {
		guard(irq)();
		return pfm_run_for_thread(&pinning);
	}
	if (mon->task)
		return pfm_pin_thread(mon->task, pfm_run_for_thread, &pinning);
	if (cpu < 0)
		return pfm_run_call(&pinning);

	while (!pinning.done) {
		smp_call_function_single(cpu, pfm_run_if_online, &pinning, 1);
		if (!pinning.done)
			pfm_run_if_offline(&pinning, cpu);
	}
}

/* For this CPU, while none of its own monitors is live */
void pfm_set_cpu_offline(bool offline)
{
	raw_spin_lock(&pfm_offline_lock);
	this_cpu_write(pfm_cpu.offline, offline);
	raw_spin_unlock(&pfm_offline_lock);
}

static void pfm_nothing(struct pfm_monitor *mon, void *unused)
{
}

/* Bring the copy in memory up to date with the hardware. */
void pfm_sync(struct pfm_monitor *mon)
{
	pfm_edit(mon, pfm_nothing, NULL);
}
