/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shortcut to a monitor that is live on this CPU, for a start, a stop or a read.
 *
 * It cannot be detached while interrupts are off, so neither can its file be freed. That
 * spares the file's reference and the mutex: four atomic operations in a program with
 * threads. Anything else, every refusal included, is the dispatcher's.
 */
#ifndef _PERFMON_ABI_SHORTCUT_H
#define _PERFMON_ABI_SHORTCUT_H

#include <linux/fdtable.h>

#include "../counters/hardware.h"

/* Interrupts are off, for these two. The file is only to be compared, and may be NULL. */
static __always_inline const struct file *pfm_peek_file(unsigned int fd)
{
	return files_lookup_fd_raw(current->files, fd);
}

static __always_inline struct pfm_monitor *pfm_live_monitor(const struct file *handle)
{
	struct pfm_monitor *mon = likely(handle) ? this_cpu_read(pfm_cpu.live) : NULL;

	while (likely(mon) && unlikely(mon->handle != handle))
		mon = mon->below;
	return mon;
}

bool pfm_start_or_stop(const struct file *file, bool start);

/* Each is a whole call, which takes the shortcut if it can. */
int pfm_call_start(int fd, int cmd, void __user *arg, int narg);
int pfm_call_stop(int fd, int cmd, void __user *arg, int narg);
int pfm_call_read(int fd, int cmd, void __user *arg, int narg);
int pfm_call_v20_read(int fd, int cmd, void __user *arg, int narg);

#endif /* _PERFMON_ABI_SHORTCUT_H */
