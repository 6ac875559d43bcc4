// SPDX-License-Identifier: GPL-2.0
/*
 * perfmonctl(): finding the command, and the refusals that all commands share.
 */
#include <linux/nospec.h>
#include <linux/syscalls.h>
#include <uapi/linux/perfmon_v20.h>

#include "debug.h"
#include "dispatch.h"

unsigned long pfm_arg_mem_max = PFM_MAX_ARG_BYTES;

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

int pfm_check_count(const struct pfm_command *command, int narg)
{
	unsigned long max = READ_ONCE(pfm_arg_mem_max);

	if (narg < 0 || (!narg && command->needs & (PFM_ONE | PFM_SOME)) ||
	    (narg > 1 && command->needs & (PFM_ONE | PFM_OPTIONAL)))
		return pfm_refuse(-EINVAL, "%s does not take %d elements", command->name, narg);
	if ((u64)narg * command->size > max)
		return pfm_refuse(-E2BIG, "%d elements of %u bytes exceed the limit of %lu bytes",
				  narg, command->size, max);
	return 0;
}

/* A context proves that there is a PMU, so only a refusal has to look. */
int pfm_refuse_descriptor(const struct pfm_command *command, int fd, int narg)
{
	int err = pfm_get_pmu();

	if (err)
		return err;
	pfm_put_pmu();

	if (command->needs & PFM_COUNTED)
		err = pfm_check_count(command, narg);
	return err ?: pfm_refuse(-EBADF, "descriptor %d is not a perfmon context", fd);
}

static noinline int pfm_perfmonctl(int fd, int cmd, void __user *arg, int narg)
{
	const struct pfm_command *command = pfm_find_command(cmd);
	int ret;

	if (unlikely(!command))
		return pfm_refuse(-EINVAL, "unknown command %#x", cmd);

	pfm_debug("cmd=%s idx=%d narg=0x%x argsz=%u count=%d", command->name, cmd,
		  command->needs & (PFM_ANY | PFM_SOME) ? -1 : !!(command->needs & PFM_COUNTED),
		  command->size, narg);
	ret = pfm_dispatch(command, fd, arg, narg);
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
	if (pfm_debugging())
		return pfm_perfmonctl(fd, cmd, arg, narg);

	/* Programs call these in their loops, so they do not wait for the switch. */
	if (cmd == PFM_CMD_READ_PMDS)
		return pfm_dispatch_read(fd, arg, narg);
	if (cmd == PFM_READ_PMDS)
		return pfm_dispatch_v20_read(fd, arg, narg);

	switch (cmd) {
	case PFM_CMD_START:
		return pfm_dispatch_start(fd, arg, narg);
	case PFM_CMD_STOP:
		return pfm_dispatch_stop(fd, arg, narg);
	case PFM_CMD_WRITE_PMCS:
		return pfm_dispatch_write_pmcs(fd, arg, narg);
	case PFM_CMD_WRITE_PMDS:
		return pfm_dispatch_write_pmds(fd, arg, narg);
	case PFM_CMD_CREATE_CONTEXT:
		return pfm_dispatch_create(fd, arg, narg);
	case PFM_CMD_LOAD_CONTEXT:
		return pfm_dispatch_load(fd, arg, narg);
	case PFM_START:
		return pfm_dispatch_v20_start(fd, arg, narg);
	case PFM_STOP:
		return pfm_dispatch_v20_stop(fd, arg, narg);
	case PFM_WRITE_PMCS:
		return pfm_dispatch_v20_write_pmcs(fd, arg, narg);
	case PFM_WRITE_PMDS:
		return pfm_dispatch_v20_write_pmds(fd, arg, narg);
	case PFM_CREATE_CONTEXT:
		return pfm_dispatch_v20_create(fd, arg, narg);
	case PFM_LOAD_CONTEXT:
		return pfm_dispatch_v20_load(fd, arg, narg);
	default:
		return pfm_perfmonctl(fd, cmd, arg, narg);
	}
}
