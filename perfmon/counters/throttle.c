// SPDX-License-Identifier: GPL-2.0
/*
 * Masking a monitor for a while, when its interrupts would starve the CPU.
 *
 * This is for PMDs that can count while their overflow is handled. A thread that counts
 * only its own user mode harms nobody: it can be preempted between any two samples.
 */
#include <linux/sched/clock.h>

#include "throttle.h"

#define PFM_THROTTLE_WINDOW	(100 * NSEC_PER_MSEC)
#define PFM_THROTTLE_MIN	(10 * NSEC_PER_MSEC)
#define PFM_MAX_DENSE_SAMPLES	256	/* in a window */
#define PFM_TIMINGS		4	/* for each reckoning of the debt */

DEFINE_PER_CPU(struct pfm_interrupt_load, pfm_interrupt_load);

/* @mon is not running. */
void pfm_mask(struct pfm_monitor *mon, u8 why)
{
	if (mon->live && mon->started)
		pfm_account(mon, sched_clock_noinstr());
	WRITE_ONCE(mon->masked, mon->masked | why);
}

void pfm_throttle(struct pfm_monitor *mon, u64 now)
{
	pfm_mask(mon, PFM_MASK_THROTTLED);
	mon->throttled_until = max(mon->dense_since + PFM_THROTTLE_WINDOW, now + PFM_THROTTLE_MIN);
	mon->totals.gaps.throttles++;
	this_cpu_write(pfm_interrupt_load.debt, 0);
}

void __pfm_check_rate(struct pfm_monitor *mon, const struct pfm_sample *sample)
{
	if (this_cpu_read(pfm_interrupt_load.debt) > PFM_MAX_INTERRUPT_DEBT && !mon->masked)
		pfm_throttle(mon, sample->time);
	if (!pfm_period_too_short(mon->set, mon->tally, sample->pmd))
		return;

	if (sample->time - mon->dense_since > PFM_THROTTLE_WINDOW) {
		mon->dense_since = sample->time;
		mon->dense_samples = 0;
	}
	if (++mon->dense_samples >= PFM_MAX_DENSE_SAMPLES && !mon->masked)
		pfm_throttle(mon, sample->time);
}

void pfm_begin_timing(void)
{
	this_cpu_write(pfm_interrupt_load.times_next, false);
	this_cpu_write(pfm_interrupt_load.began, local_clock_noinstr());
}

/*
 * No counter sees an interrupt's time, and in a virtual machine it can be most of all.
 * The shortest of a few stands for all, because a host can take the CPU away in any.
 */
void pfm_end_timing(void)
{
	struct pfm_interrupt_load *load = this_cpu_ptr(&pfm_interrupt_load);
	u64 now = local_clock_noinstr(), elapsed = now - load->since, busy;

	load->shortest = min_not_zero(load->shortest, now - load->began);
	load->began = 0;
	if (load->timed++ % PFM_TIMINGS)
		return;

	busy = min(load->shortest * PFM_TIMINGS * PFM_TIMING_STRIDE, elapsed);
	load->debt += busy;
	load->debt -= min(load->debt, elapsed - busy);
	load->shortest = 0;
	load->since = now;
}
