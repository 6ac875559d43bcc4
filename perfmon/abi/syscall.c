// SPDX-License-Identifier: GPL-2.0
/*
 * perfmonctl(): finding the command.
 */
#include <linux/nospec.h>
#include <linux/syscalls.h>

#include "../host/debug.h"
#include "native.h"
#include "v20.h"

static const struct pfm_command *pfm_find_command(unsigned int cmd)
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

static noinline int pfm_perfmonctl(int fd, int cmd, void __user *arg, int narg)
{
	const struct pfm_command *command = pfm_find_command(cmd);
	int ret;

	if (!command)
		return pfm_refuse(-EINVAL, "unknown command %#x", cmd);

	pfm_debug("cmd=%s idx=%d narg=0x%x argsz=%u count=%d", command->name, cmd,
		  command->needs & (PFM_ANY | PFM_SOME) ? -1 : !!(command->needs & PFM_COUNTED),
		  command->size, narg);
	ret = pfm_dispatch(fd, command, arg, narg);
	pfm_debug("cmd=%s ret=%d", command->name, ret);
	return ret;
}

/**
 * sys_perfmonctl - control performance monitoring
 * @fd: a context, for the commands that need one.
 * @cmd: from <linux/perfmon.h> or <linux/perfmon_v20.h>.
 * @arg: the command's elements.
 * @narg: their number.
 *
 * Return: what the command says, or an error from Documentation/perfmon/contexts.rst.
 * Every error leaves a reason.
 */
SYSCALL_DEFINE4(perfmonctl, int, fd, int, cmd, void __user *, arg, int, narg)
{
	const struct pfm_command *command = pfm_find_command(cmd);

	if (unlikely(!command) || pfm_debugging())
		return pfm_perfmonctl(fd, cmd, arg, narg);
	if (command->shortcut)
		return command->shortcut(fd, command, arg, narg);
	return pfm_dispatch(fd, command, arg, narg);
}
