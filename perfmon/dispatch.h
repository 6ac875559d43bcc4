/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The dispatcher, which gives each command what its row of a table asks for.
 *
 * It is inline so that for a constant row only the needed steps remain, and the
 * call is direct.
 */
#ifndef _PERFMON_DISPATCH_H
#define _PERFMON_DISPATCH_H

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "syscall.h"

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

static __always_inline int pfm_run_on_copy(const struct pfm_command *command,
					   struct pfm_context *ctx, void __user *uarg,
					   unsigned int count)
{
	size_t size = (size_t)count * command->size;
	u64 small[96] __uninitialized;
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
				      int narg)
{
	u16 needs = command->needs;

	if (needs & PFM_COUNTED) {
		unsigned int least = !!(needs & (PFM_ONE | PFM_SOME));
		unsigned int most = needs & (PFM_ONE | PFM_OPTIONAL) ? 1 : PFM_FEW;
		int err = unlikely(narg < least || narg > most) ?
			  pfm_check_count(command, narg) : 0;

		if (err)
			return err;
	}

	if (!(needs & (PFM_IN | PFM_OUT | PFM_LOCK)))
		return command->run_user(ctx, arg, narg);
	if (!(needs & PFM_COUNTED) || !narg)
		return pfm_run(command, ctx, NULL, 0);
	/* Without the constant, clang sees a copy that could be too large. */
	return pfm_run_on_copy(command, ctx, arg, needs & (PFM_ONE | PFM_OPTIONAL) ? 1 : narg);
}

static __always_inline int pfm_invoke_on_pmu(const struct pfm_command *command,
					     void __user *arg, int narg)
{
	int ret = pfm_get_pmu();

	if (ret)
		return ret;
	ret = pfm_invoke(command, NULL, arg, narg);
	pfm_put_pmu();
	return ret;
}

static __always_inline int pfm_invoke_on_context(const struct pfm_command *command, int fd,
						 void __user *arg, int narg)
{
	CLASS(fd, desc)(fd);
	struct file *file = fd_file(desc);

	if (unlikely(!file || file->f_op != &pfm_file_ops))
		return pfm_refuse_descriptor(command, fd, narg);
	return pfm_invoke(command, file->private_data, arg, narg);
}

static __always_inline int pfm_dispatch(const struct pfm_command *command, int fd,
					void __user *arg, int narg)
{
	if (command->needs & PFM_NEEDS_CTX)
		return pfm_invoke_on_context(command, fd, arg, narg);
	if (command->needs & PFM_NEEDS_PMU)
		return pfm_invoke_on_pmu(command, arg, narg);
	return pfm_invoke(command, NULL, arg, narg);
}

#define PFM_DEFINE_DISPATCHER(name, row)			\
	int name(int fd, void __user *arg, int narg)		\
	{							\
		return pfm_dispatch(&(row), fd, arg, narg);	\
	}

#endif /* _PERFMON_DISPATCH_H */
