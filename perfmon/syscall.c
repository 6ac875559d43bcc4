// SPDX-License-Identifier: GPL-2.0
/*
 * perfmonctl(): one dispatcher that gives each command what its row asks for.
 */
#include <linux/file.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/syscalls.h>
#include <linux/uaccess.h>

#include "debug.h"
#include "syscall.h"

unsigned long pfm_arg_mem_max = PFM_MAX_ARG_BYTES;

static __always_inline const struct pfm_command *pfm_find_command(unsigned int cmd)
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

static noinline int pfm_check_count(const struct pfm_command *command, int narg)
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

static __always_inline int pfm_run(const struct pfm_command *command,
				   struct pfm_context *ctx, void *arg,
				   unsigned int count)
{
	int ret;

	if (!(command->needs & PFM_LOCK))
		return command->run(ctx, arg, count);

	mutex_lock(&ctx->mutex);
	if (command->needs & PFM_IF_LOADED && !ctx->loaded)
		ret = pfm_refuse(-EINVAL, "the context is not loaded");
	else if (command->needs & PFM_IF_UNLOADED && ctx->loaded)
		ret = pfm_refuse(-EBUSY, "the context is loaded; unload it first");
	else
		ret = command->run(ctx, arg, count);
	mutex_unlock(&ctx->mutex);
	return ret;
}

static noinline int pfm_run_on_copy(const struct pfm_command *command,
				    struct pfm_context *ctx, void __user *uarg,
				    unsigned int count)
{
	size_t size = (size_t)count * command->size;
	u64 small[48];
	void *arg = size <= sizeof(small) ? small : kvmalloc(size, GFP_KERNEL_ACCOUNT);
	int ret;

	if (!arg)
		return pfm_no_memory();

	if (!(command->needs & PFM_IN))
		memset(arg, 0, size);
	if (command->needs & PFM_IN && copy_from_user(arg, uarg, size)) {
		ret = pfm_bad_address();
	} else {
		ret = pfm_run(command, ctx, arg, count);
		if (command->needs & PFM_OUT && copy_to_user(uarg, arg, size) && !ret)
			ret = pfm_bad_address();
	}

	if (arg != small)
		kvfree(arg);
	return ret;
}

static __always_inline int pfm_invoke(const struct pfm_command *command,
				      struct pfm_context *ctx, void __user *arg,
				      unsigned int count)
{
	if (!(command->needs & (PFM_IN | PFM_OUT | PFM_LOCK)))
		return command->run_user(ctx, arg, count);
	if (!(command->needs & PFM_COUNTED) || !count)
		return pfm_run(command, ctx, NULL, 0);
	return pfm_run_on_copy(command, ctx, arg, count);
}

static noinline int pfm_dispatch_without_context(const struct pfm_command *command,
						 void __user *arg, int narg)
{
	bool needs_pmu = command->needs & PFM_NEEDS_PMU;
	int ret = needs_pmu ? pfm_get_pmu() : 0;

	if (ret)
		return ret;

	ret = pfm_check_count(command, narg) ?: pfm_invoke(command, NULL, arg, narg);
	if (needs_pmu)
		pfm_put_pmu();
	return ret;
}

/* A context proves that there is a PMU, so only a refusal has to look. */
static noinline __cold int pfm_refuse_descriptor(const struct pfm_command *command,
						 int fd, int narg)
{
	int err = pfm_get_pmu();

	if (err)
		return err;
	pfm_put_pmu();

	if (command->needs & PFM_COUNTED)
		err = pfm_check_count(command, narg);
	return err ?: pfm_refuse(-EBADF, "descriptor %d is not a perfmon context", fd);
}

static __always_inline int pfm_dispatch(const struct pfm_command *command, int fd,
					void __user *arg, int narg)
{
	struct file *file;
	int err;

	if (unlikely(!(command->needs & PFM_NEEDS_CTX)))
		return pfm_dispatch_without_context(command, arg, narg);

	CLASS(fd, desc)(fd);
	file = fd_file(desc);
	if (unlikely(!file || file->f_op != &pfm_file_ops))
		return pfm_refuse_descriptor(command, fd, narg);

	/* Every command that counts its elements takes one. */
	if (narg != 1 && command->needs & PFM_COUNTED &&
	    (narg || !(command->needs & PFM_OPTIONAL))) {
		err = pfm_check_count(command, narg);
		if (err)
			return err;
	}
	return pfm_invoke(command, file->private_data, arg, narg);
}

static noinline int pfm_traced(const struct pfm_command *command, int fd, int cmd,
			       void __user *arg, int narg)
{
	int expected = command->needs & (PFM_ANY | PFM_SOME) ? -1 :
		       !!(command->needs & PFM_COUNTED);
	int ret;

	pfm_debug("cmd=%s idx=%d narg=0x%x argsz=%u count=%d", command->name, cmd,
		  expected, command->size, narg);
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
	const struct pfm_command *command = pfm_find_command(cmd);

	if (unlikely(!command))
		return pfm_refuse(-EINVAL, "unknown command %#x", cmd);
	if (pfm_debugging())
		return pfm_traced(command, fd, cmd, arg, narg);
	return pfm_dispatch(command, fd, arg, narg);
}
