// SPDX-License-Identifier: GPL-2.0
/*
 * Starting and stopping by the shortcut.
 */
#include "../counters/start.h"
#include "call.h"

/* Interrupts are off. */
static __always_inline bool pfm_toggle_live(const struct file *file, bool start)
{
	struct pfm_monitor *mon = pfm_live_monitor(file);
	struct pfm_cpu *cpu;

	if (unlikely(!mon || (start && mon->masked)))
		return false;

	cpu = pfm_lock_cpu(mon->live);
	if (start)
		pfm_start_counting(cpu, mon);
	else
		pfm_stop_counting(cpu, mon);
	pfm_unlock_cpu(cpu);
	return true;
}

static __always_inline bool pfm_take_shortcut(unsigned int fd, bool start)
{
	guard(irq)();
	return pfm_toggle_live(pfm_peek_file(fd), start);
}

/* For a caller that has the file already. Returns false if the dispatcher has to do it. */
bool pfm_start_or_stop(const struct file *file, bool start)
{
	guard(irq)();
	return pfm_toggle_live(file, start);
}

int pfm_call_start(int fd, int cmd, void __user *arg, int narg)
{
	return !narg && pfm_take_shortcut(fd, true) ? 0 : pfm_perfmonctl(fd, NULL, cmd, arg, narg);
}

int pfm_call_stop(int fd, int cmd, void __user *arg, int narg)
{
	return pfm_take_shortcut(fd, false) ? 0 : pfm_perfmonctl(fd, NULL, cmd, arg, narg);
}
