/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding a command, whether it came by the system call or by the device.
 */
#ifndef _PERFMON_ABI_CALL_H
#define _PERFMON_ABI_CALL_H

#include <linux/nospec.h>
#include <uapi/linux/perfmon_v20.h>

#include "../host/debug.h"
#include "native.h"
#include "shortcut.h"
#include "v20.h"

int pfm_perfmonctl(int fd, struct file *file, int cmd, void __user *arg, int narg);

/* Of the system call or the device, whichever is built */
int pfm_syscall_number(void);
struct file *pfm_alloc_file(struct pfm_context *ctx);
long pfm_context_ioctl(struct file *file, unsigned int request, unsigned long arg);
int pfm_init_entry(void);
void pfm_exit_entry(void);

static inline const struct pfm_command *pfm_find_command(unsigned int cmd)
{
	unsigned int native = cmd - PFM_CMD_CREATE_CONTEXT;

	if (likely(native < PFM_NR_NATIVE_COMMANDS))
		return &pfm_native_commands[array_index_nospec(native, PFM_NR_NATIVE_COMMANDS)];
	if (cmd < PFM_NR_V20_COMMANDS) {
		cmd = array_index_nospec(cmd, PFM_NR_V20_COMMANDS);
		if (pfm_v20_commands[cmd].name)
			return &pfm_v20_commands[cmd];
	}
	return NULL;
}

static __always_inline int pfm_call(int fd, int cmd, void __user *arg, int narg)
{
	const struct pfm_command *command;

	if (pfm_debugging())
		return pfm_perfmonctl(fd, NULL, cmd, arg, narg);
	if (cmd == PFM_CMD_STOP || cmd == PFM_STOP)
		return pfm_call_stop(fd, cmd, arg, narg);
	if (cmd == PFM_CMD_START || cmd == PFM_START)
		return pfm_call_start(fd, cmd, arg, narg);

	/* A reader with no monitor of its own does not pay for trying. */
	if (cmd == PFM_CMD_READ_PMDS && this_cpu_read(pfm_cpu.live))
		return pfm_call_read(fd, cmd, arg, narg);
	if (cmd == PFM_READ_PMDS && this_cpu_read(pfm_cpu.live))
		return pfm_call_v20_read(fd, cmd, arg, narg);

	command = pfm_find_command(cmd);
	return likely(command) ? pfm_dispatch(fd, command, arg, narg) :
				 pfm_perfmonctl(fd, NULL, cmd, arg, narg);
}

#endif /* _PERFMON_ABI_CALL_H */
