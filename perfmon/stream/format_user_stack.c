// SPDX-License-Identifier: GPL-2.0
/*
 * The "user_stack" sampling format: the default one, and what it takes to unwind the
 * thread later.
 */
#include <linux/device/driver.h>
#include <linux/perfmon_format.h>
#include <uapi/linux/perfmon_formats.h>

static_assert(sizeof(struct pfm_user_stack_smpl_arg) == 80);

/* In &pfm_buffer.private */
enum { USER_REGS, STACK_SIZE };

static size_t user_stack_extra(const struct pfm_user_stack_smpl_arg *arg)
{
	return struct_size_t(struct pfm_user_stack, words, hweight64(arg->regs)) + arg->stack_size;
}

static int user_stack_validate(const struct pfm_pmu *pmu, const void *data, u64 *size)
{
	const struct pfm_user_stack_smpl_arg *arg = data;

	if (arg->stack_size % sizeof(u64) || arg->stack_size > PFM_USER_STACK_MAX_SIZE)
		return pfm_refuse(-EINVAL, "stack_size must be a multiple of 8, and at most %u",
				  PFM_USER_STACK_MAX_SIZE);
	return pfm_check_user_regs(arg->regs) ?:
	       pfm_dfl_validate(pmu, &arg->dfl, size, user_stack_extra(arg));
}

static void user_stack_init(const struct pfm_pmu *pmu, struct pfm_buffer *buf, const void *data)
{
	const struct pfm_user_stack_smpl_arg *arg = data;

	pfm_dfl_init(pmu, buf, &arg->dfl, user_stack_extra(arg));
	buf->private[USER_REGS] = arg->regs;
	buf->private[STACK_SIZE] = arg->stack_size;
}

static void user_stack_record(struct pfm_buffer *buf, const struct pfm_sample *sample)
{
	pfm_dfl_add_entry(buf, sample);
	buf->used = pfm_copy_user_stack(sample, buf->data + buf->used, buf->private[USER_REGS],
					buf->private[STACK_SIZE]) - buf->data;
	pfm_dfl_publish(buf);
}

static struct pfm_format user_stack_format = {
	.name		= PFM_USER_STACK_SMPL_NAME,
	.version	= PFM_DFL_SMPL_VERSION,
	.arg_size	= sizeof(struct pfm_user_stack_smpl_arg),
	.owner		= THIS_MODULE,
	.validate	= user_stack_validate,
	.init		= user_stack_init,
	.record		= user_stack_record,
	.publish	= pfm_dfl_publish,
};

module_driver(user_stack_format, pfm_register_format, pfm_unregister_format);

MODULE_ALIAS_PFM_FORMAT(PFM_USER_STACK_SMPL_NAME);
MODULE_DESCRIPTION("perfmon sampling format with user registers and stack");
MODULE_LICENSE("GPL");
