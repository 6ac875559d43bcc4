// SPDX-License-Identifier: GPL-2.0
/*
 * The dispatcher, which gives each command what its row of a table asks for.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "../counters/pmu.h"
#include "../host/reason.h"
#include "command.h"
#include "file.h"

/* No vector this short can exceed the lowest arg_mem_max. */
#define PFM_FEW	16

unsigned long pfm_arg_mem_max = PFM_MAX_ARG_BYTES;

static int pfm_check_count(const struct pfm_command *command, int narg)
{
	unsigned long max = READ_ONCE(pfm_arg_mem_max);

	if (!(command->needs & PFM_COUNTED))
		return 0;
	if (narg < 0 || (!narg && command->needs & (PFM_ONE | PFM_SOME)) ||
	    (narg > 1 && command->needs & (PFM_ONE | PFM_OPTIONAL)))
		return pfm_refuse(-EINVAL, "%s does not take %d elements", command->name, narg);
	if (narg > PFM_FEW && (u64)narg * command->size > max)
		return pfm_refuse(-E2BIG, "%d elements of %u bytes exceed the limit of %lu bytes",
				  narg, command->size, max);
	return 0;
}

static __cold int pfm_refuse_state(const struct pfm_context *ctx)
{
	return ctx->loaded ? pfm_refuse(-EBUSY, "the context is loaded; unload it first") :
			     pfm_refuse(-EINVAL, "the context is not loaded");
}

/* @arg is NULL for the command's bare form. */
static inline int pfm_run_locked(const struct pfm_command *command, struct pfm_context *ctx,
				 void *arg, unsigned int count)
{
	int ret;

	mutex_lock(&ctx->mutex);
	if (unlikely(command->needs & (ctx->loaded ? PFM_IF_UNLOADED : PFM_IF_LOADED)))
		ret = pfm_refuse_state(ctx);
	else
		ret = arg ? command->run(ctx, arg, count) : command->run_bare(ctx);
	mutex_unlock(&ctx->mutex);
	return ret;
}

static noinline int pfm_run_on_copy(const struct pfm_command *command, struct pfm_context *ctx,
				    void __user *uarg, unsigned int count)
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
		ret = command->needs & PFM_LOCK ? pfm_run_locked(command, ctx, arg, count) :
						  command->run(ctx, arg, count);
		if (command->needs & PFM_OUT && copy_to_user(uarg, arg, size) && !ret)
			ret = pfm_bad_address();
	}

	if (arg != small)
		kvfree(arg);
	return ret;
}

/* Run a command for a caller that holds what it works on. */
inline int pfm_invoke(const struct pfm_command *command, struct pfm_context *ctx, void __user *arg,
		      int narg)
{
	int err;

	if (unlikely(command->run_bare) && (!narg || !(command->needs & PFM_COUNTED)))
		return pfm_run_locked(command, ctx, NULL, 0);

	/* Every command takes one element. */
	err = narg == 1 ? 0 : pfm_check_count(command, narg);
	if (err)
		return err;
	if (command->needs & (PFM_IN | PFM_OUT))
		return pfm_run_on_copy(command, ctx, arg, narg);
	return command->run_user(ctx, arg, narg);
}

static noinline int pfm_invoke_without_context(const struct pfm_command *command, void __user *arg,
					       int narg)
{
	const struct pfm_pmu *pmu = command->needs & PFM_NEEDS_PMU ? pfm_get_pmu() : NULL;
	int ret;

	if (IS_ERR(pmu))
		return PTR_ERR(pmu);
	ret = pfm_invoke(command, NULL, arg, narg);
	if (pmu)
		pfm_put_pmu(pmu);
	return ret;
}

/* A context proves that there is a PMU, so only a refusal has to look. */
static __cold int pfm_refuse_descriptor(const struct pfm_command *command, int fd, int narg)
{
	const struct pfm_pmu *pmu = pfm_get_pmu();

	if (IS_ERR(pmu))
		return PTR_ERR(pmu);
	pfm_put_pmu(pmu);
	return pfm_check_count(command, narg) ?:
	       pfm_refuse(-EBADF, "descriptor %d is not a perfmon context", fd);
}

int pfm_dispatch(int fd, const struct pfm_command *command, void __user *arg, int narg)
{
	struct file *file;
	struct fd desc;
	int ret;

	if (unlikely(!(command->needs & PFM_NEEDS_CTX)))
		return pfm_invoke_without_context(command, arg, narg);

	desc = fdget(fd);
	file = fd_file(desc);
	if (likely(file && file->f_op == &pfm_file_ops))
		ret = pfm_invoke(command, file->private_data, arg, narg);
	else
		ret = pfm_refuse_descriptor(command, fd, narg);
	fdput(desc);
	return ret;
}
