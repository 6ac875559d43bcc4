// SPDX-License-Identifier: GPL-2.0
/*
 * The commands of perfmon 2.0, translated onto the core. All that differs
 * between the two generations is here, and in format_v20.c.
 */
#include <linux/capability.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>
#include <uapi/linux/perfmon_v20.h>

#include "../counters/pmu.h"
#include "../host/debug.h"
#include "../session/control.h"
#include "../session/load.h"
#include "../session/registers.h"
#include "../stream/formats.h"
#include "call.h"
#include "file.h"
#include "readings.h"

static_assert(sizeof(struct pfarg_context) == 128);
static_assert(sizeof(struct pfarg_reg) == 160);
static_assert(sizeof(struct pfarg_dbreg) == 32);
static_assert(sizeof(struct pfarg_features) == 40);
static_assert(sizeof(struct pfm_ovfl_msg) == 56);

#define PFM_V20_CONTEXT_FLAGS	(PFM_FL_NOTIFY_BLOCK | PFM_FL_SYSTEM_WIDE | \
				 PFM_FL_OVFL_NO_MSG)
#define PFM_V20_REG_FLAGS	(PFM_REGFL_OVFL_NOTIFY | PFM_REGFL_RANDOM)

static void pfm_v20_encode(const struct pfm_context *ctx,
			   const struct pfm_message *msg, void *buf)
{
	struct pfm_ovfl_msg *out = buf;

	out->msg_type = msg->type;
	out->msg_ctx_fd = ctx->first_fd;
	out->msg_ovfl_pmds[0] = msg->notifying_pmds;
	out->msg_active_set = msg->set;
}

static const struct pfm_abi pfm_v20_abi = {
	.message_size	= sizeof(struct pfm_ovfl_msg),
	.interrupted	= -EINTR,
	.encode		= pfm_v20_encode,
};

/* Map the buffer, and tell the caller where it is and what the descriptor is. */
static int pfm_v20_hand_over(struct pfm_context *ctx, struct pfarg_context *req,
			     void __user *arg)
{
	size_t size = ctx->samples.buffer.size;
	unsigned long addr = 0;

	if (size) {
		addr = vm_mmap(ctx->samples.file, 0, size, PROT_READ, MAP_PRIVATE, 0);
		if (IS_ERR_VALUE(addr))
			return pfm_refuse(addr, "the buffer cannot be mapped");
	}

	req->ctx_fd = ctx->first_fd;
	req->ctx_smpl_addr = addr;
	if (!copy_to_user(arg, req, sizeof(*req)))
		return 0;

	if (size)
		vm_munmap(addr, size);
	return pfm_bad_address();
}

static int pfm_v20_create(struct pfm_context *unused, void __user *arg,
			  unsigned int count)
{
	const struct pfm_format *format = NULL;
	struct pfarg_context req;
	struct file *file;
	uuid_t uuid;

	if (copy_from_user(&req, arg, sizeof(req)))
		return pfm_bad_address();

	import_uuid(&uuid, req.ctx_smpl_buf_id);
	if (!uuid_is_null(&uuid)) {
		format = pfm_get_format_by_uuid(&uuid);
		if (IS_ERR(format))
			return PTR_ERR(format);
	}

	file = pfm_create_file(&pfm_v20_abi,
			       &(struct pfarg_ctx){
					.ctx_flags = req.ctx_flags & PFM_V20_CONTEXT_FLAGS
			       },
			       format, arg + sizeof(req));
	if (IS_ERR(file))
		return PTR_ERR(file);
	return min(pfm_install_file(file, pfm_v20_hand_over(file->private_data, &req, arg)), 0);
}

/* Mark an element with its outcome. */
static int pfm_v20_mark(__pfm_u64 *flags, unsigned int i, int err)
{
	*flags &= ~(u64)PFM_REG_RETFL_MASK;
	if (!err)
		return 0;

	*flags |= PFM_REG_RETFL_EINVAL;
	return pfm_blame_element(err, i);
}

static int pfm_v20_for_each(struct pfm_context *ctx, struct pfarg_reg *regs, unsigned int count,
			    int (*fn)(struct pfm_context *, struct pfarg_reg *))
{
	int err = 0;

	for (unsigned int i = 0; i < count && !err; i++)
		err = pfm_v20_mark(&regs[i].reg_flags, i, fn(ctx, &regs[i]));
	return err;
}

/* @pmd has been checked. */
static int pfm_v20_write_part(struct pfm_context *ctx, const struct pfarg_pmd *pmd,
			      unsigned int part)
{
	int err = ctx->loaded ? pfm_place_pmd(ctx, pmd, part) : 0;

	if (!err)
		pfm_write_pmds(ctx, pmd, 1, part);
	return err;
}

/* The PMDs that @value in a PMC sets to work */
static u64 pfm_v20_enabled_pmds(const struct pfm_pmu *pmu, unsigned int pmc, u64 value)
{
	u64 pmds = pmu->pmcs[pmc].pmds;

	if (!(pmds & (pmds - 1)))
		return pmds;
	return pfm_pmds_counting(pmu, pmc, value, true) & ~pmu->computed_mask;
}

/* The sampling attributes come with the PMC, and go to the PMDs that it drives. */
static int pfm_v20_write_pmc(struct pfm_context *ctx, struct pfarg_reg *reg)
{
	struct pfarg_pmc pmc = {
		.reg_num	= reg->reg_num,
		.reg_value	= reg->reg_value,
	};
	struct pfarg_pmd pmd = {
		.reg_flags		= reg->reg_flags & PFM_V20_REG_FLAGS,
		.reg_reset_pmds		= { reg->reg_reset_pmds[0] },
		.reg_smpl_pmds		= { reg->reg_smpl_pmds[0] },
		.reg_smpl_eventid	= reg->reg_smpl_eventid,
	};
	u64 pmds;
	int err;

	if (!pfm_has_reg(pfm_v20_pmcs(ctx->setup.pmu), reg->reg_num))
		return pfm_no_such_pmc(ctx->setup.pmu, reg->reg_num);
	err = pfm_check_pmc(ctx, &pmc);
	if (err)
		return err;

	pmds = pfm_v20_enabled_pmds(ctx->setup.pmu, pmc.reg_num, pmc.reg_value);
	if (pmd.reg_flags && !pmds)
		return pfm_refuse(-EINVAL, "pmc%u: drives no counter, so nothing can overflow",
				  pmc.reg_num);

	pfm_for_each_reg(pmd.reg_num, pmds) {
		err = pfm_check_pmd(ctx, &pmd, PFM_PMD_SAMPLING);
		if (err)
			return err;
	}

	err = pfm_write_pmc(ctx, &pmc);
	pfm_for_each_reg(pmd.reg_num, pmds)
		err = err ?: pfm_v20_write_part(ctx, &pmd, PFM_PMD_SAMPLING);
	return err;
}

static int pfm_v20_write_pmcs(struct pfm_context *ctx, void *arg, unsigned int count)
{
	return pfm_check_writable(ctx, true) ?:
	       pfm_v20_for_each(ctx, arg, count, pfm_v20_write_pmc);
}

static int pfm_v20_write_pmd(struct pfm_context *ctx, struct pfarg_reg *reg)
{
	struct pfarg_pmd pmd = {
		.reg_num		= reg->reg_num,
		.reg_value		= reg->reg_value,
		.reg_long_reset		= reg->reg_long_reset,
		.reg_short_reset	= reg->reg_short_reset,
		.reg_random_mask	= reg->reg_random_mask,
		.reg_random_seed	= lower_32_bits(reg->reg_random_seed) ?:
					  upper_32_bits(reg->reg_random_seed),
	};

	return pfm_check_pmd_exists(ctx->setup.pmu, reg->reg_num) ?:
	       pfm_check_pmd(ctx, &pmd, PFM_PMD_VALUES) ?:
	       pfm_v20_write_part(ctx, &pmd, PFM_PMD_VALUES);
}

static int pfm_v20_write_pmds(struct pfm_context *ctx, void *arg, unsigned int count)
{
	return pfm_check_writable(ctx, false) ?:
	       pfm_v20_for_each(ctx, arg, count, pfm_v20_write_pmd);
}

static __always_inline bool pfm_v20_fetch_name(struct pfm_reading *reading,
					       const void __user *element)
{
	const struct pfarg_reg __user *reg = element;
	u32 num;

	unsafe_get_user(num, &reg->reg_num, fault);
	reading->num = min_t(u32, num, U16_MAX);
	reading->set_id = 0;
	return true;
fault:
	return false;
}

static __always_inline bool pfm_v20_store_values(void __user *element,
						 const struct pfm_reading *reading)
{
	struct pfarg_reg __user *reg = element;
	u64 flags;

	unsafe_put_user(reading->value, &reg->reg_value, fault);
	unsafe_put_user(reading->last_reset, &reg->reg_last_reset_val, fault);
	unsafe_get_user(flags, &reg->reg_flags, fault);
	if (unlikely(flags & PFM_REG_RETFL_MASK))
		unsafe_put_user(flags & ~(u64)PFM_REG_RETFL_MASK, &reg->reg_flags, fault);
	return true;
fault:
	return false;
}

/* The refusal stands whether or not it can be marked. */
static void pfm_v20_mark_unread(void __user *element)
{
	struct pfarg_reg __user *reg = element;
	u64 flags;

	if (!get_user(flags, &reg->reg_flags))
		put_user((flags & ~(u64)PFM_REG_RETFL_MASK) | PFM_REG_RETFL_EINVAL,
			 &reg->reg_flags);
}

static const struct pfm_read_layout pfm_v20_layout = {
	.size	= sizeof(struct pfarg_reg),
	.fetch	= pfm_v20_fetch_name,
	.store	= pfm_v20_store_values,
	.refuse	= pfm_v20_mark_unread,
};

static int pfm_v20_read_pmds(struct pfm_context *ctx, void __user *arg, unsigned int count)
{
	return pfm_read_elements(ctx, &pfm_v20_layout, arg, count);
}

int pfm_call_v20_read(int fd, int cmd, void __user *arg, int narg)
{
	return pfm_read_by_shortcut(fd, &pfm_v20_layout, arg, narg) ? 0 :
	       pfm_perfmonctl(fd, NULL, cmd, arg, narg);
}

static int pfm_v20_reset_value(const struct pfm_pmu *pmu, struct pfarg_reg *reg)
{
	if (!pfm_has_reg(pfm_v20_pmcs(pmu), reg->reg_num))
		return pfm_no_such_pmc(pmu, reg->reg_num);

	reg->reg_value = pmu->pmcs[array_index_nospec(reg->reg_num, PFM_NR_REGS)].dfl;
	return 0;
}

/* The dispatcher holds the description too, so getting it cannot fail. */
static int pfm_v20_reset_values(struct pfm_context *unused, void *arg, unsigned int count)
{
	const struct pfm_pmu *pmu = pfm_try_get_pmu();
	struct pfarg_reg *regs = arg;
	int err = 0;

	for (unsigned int i = 0; i < count && !err; i++)
		err = pfm_v20_mark(&regs[i].reg_flags, i, pfm_v20_reset_value(pmu, &regs[i]));
	pfm_put_pmu(pmu);
	return err;
}

static int pfm_v20_load(struct pfm_context *ctx, void *arg, unsigned int count)
{
	const struct pfarg_load *req = arg;
	int err;

	if (ctx->setup.flags & PFM_FL_CGROUP)
		return pfm_refuse(-EINVAL, "a cgroup context needs PFM_CMD_LOAD_CONTEXT");
	if (!(ctx->setup.flags & PFM_FL_SYSTEM_WIDE)) {
		err = pfm_load_on_thread(ctx, req->load_pid, 0);
		return err == -EEXIST ? -EBUSY : err;
	}

	if (req->load_pid != task_pid_vnr(current))
		return pfm_refuse(-EINVAL,
				  "load_pid of a system-wide context must be the caller's thread id");
	return pfm_load_on_cpu(ctx, raw_smp_processor_id(), 0);
}

static int pfm_v20_start(struct pfm_context *ctx)
{
	if (READ_ONCE(ctx->own.masked) & PFM_MASK_RESTART)
		return pfm_refuse(-EINVAL, "the context is masked; restart it first");
	return pfm_start(ctx);
}

static int pfm_v20_features(struct pfm_context *unused, void *arg, unsigned int count)
{
	struct pfarg_features *req = arg;

	req->ft_version = PFM_V20_VERSION;
	return 0;
}

static int pfm_v20_debug(struct pfm_context *unused, void *arg, unsigned int count)
{
	bool on = *(u32 *)arg;

	if (!capable(CAP_SYS_ADMIN))
		return pfm_refuse(-EPERM, "PFM_DEBUG needs CAP_SYS_ADMIN");

	pfm_set_debug(on);
	if (!on)
		pfm_reset_stats();
	return 0;
}

/* To the core, the range registers of one kind are a run of PMCs. */
static int pfm_v20_write_range(struct pfm_context *ctx, const struct pfarg_dbreg *reg, u64 pmcs)
{
	struct pfarg_pmc pmc = { .reg_value = reg->dbreg_value };

	if (reg->dbreg_num >= hweight64(pmcs))
		return pfm_refuse(-EINVAL, "range register %u: no such register", reg->dbreg_num);

	pmc.reg_num = __ffs64(pmcs) + reg->dbreg_num;
	return pfm_check_pmc(ctx, &pmc) ?: pfm_write_pmc(ctx, &pmc);
}

static int pfm_v20_write_ranges(struct pfm_context *ctx, struct pfarg_dbreg *regs,
				unsigned int count, u64 pmcs)
{
	int err = pfm_check_writable(ctx, true);

	if (!pmcs) {
		regs->dbreg_flags |= PFM_REG_RETFL_EINVAL;
		return pfm_refuse(-EINVAL, "%s has no range registers", ctx->setup.pmu->name);
	}

	for (unsigned int i = 0; i < count && !err; i++)
		err = pfm_v20_mark(&regs[i].dbreg_flags, i,
				   pfm_v20_write_range(ctx, &regs[i], pmcs));
	return err;
}

static int pfm_v20_write_ibrs(struct pfm_context *ctx, void *arg, unsigned int count)
{
	return pfm_v20_write_ranges(ctx, arg, count, ctx->setup.pmu->code_ranges);
}

static int pfm_v20_write_dbrs(struct pfm_context *ctx, void *arg, unsigned int count)
{
	return pfm_v20_write_ranges(ctx, arg, count, ctx->setup.pmu->data_ranges);
}

#define PFM_V20_VECTOR	(PFM_SOME | PFM_IN | PFM_OUT)

const struct pfm_command pfm_v20_commands[] = {
	[PFM_WRITE_PMCS] = {
		"pfm_write_pmcs", { pfm_v20_write_pmcs },
		sizeof(struct pfarg_reg), PFM_V20_VECTOR | PFM_LOCKED_CTX,
	},
	[PFM_WRITE_PMDS] = {
		"pfm_write_pmds", { pfm_v20_write_pmds },
		sizeof(struct pfarg_reg), PFM_V20_VECTOR | PFM_LOCKED_CTX,
	},
	[PFM_READ_PMDS] = {
		"pfm_read_pmds", { .run_user = pfm_v20_read_pmds },
		sizeof(struct pfarg_reg), PFM_SOME | PFM_NEEDS_CTX,
	},
	[PFM_STOP] = {
		"pfm_stop", .needs = PFM_LOCKED_CTX | PFM_IF_LOADED, .run_bare = pfm_stop,
	},
	[PFM_START] = {
		"pfm_start", .needs = PFM_LOCKED_CTX | PFM_IF_LOADED, .run_bare = pfm_v20_start,
	},
	[PFM_CREATE_CONTEXT] = {
		"pfm_context_create", { .run_user = pfm_v20_create },
		sizeof(struct pfarg_context), PFM_ONE | PFM_NEEDS_PMU,
	},
	[PFM_RESTART] = {
		"pfm_restart", .needs = PFM_LOCKED_CTX, .run_bare = pfm_restart,
	},
	[PFM_GET_FEATURES] = {
		"pfm_get_features", { pfm_v20_features }, sizeof(struct pfarg_features),
		PFM_ONE | PFM_IN | PFM_OUT | PFM_NEEDS_PMU,
	},
	[PFM_DEBUG] = {
		"pfm_debug", { pfm_v20_debug }, sizeof(u32), PFM_ONE | PFM_IN | PFM_NEEDS_PMU,
	},
	[PFM_GET_PMC_RESET_VAL] = {
		"pfm_get_pmc_reset", { pfm_v20_reset_values },
		sizeof(struct pfarg_reg), PFM_V20_VECTOR | PFM_NEEDS_PMU,
	},
	[PFM_LOAD_CONTEXT] = {
		"pfm_context_load", { pfm_v20_load },
		sizeof(struct pfarg_load), PFM_ONE | PFM_IN | PFM_NEEDS_CTX,
	},
	[PFM_UNLOAD_CONTEXT] = {
		"pfm_context_unload", .needs = PFM_LOCKED_CTX, .run_bare = pfm_unload,
	},
	[PFM_WRITE_IBRS] = {
		"pfm_write_ibrs", { pfm_v20_write_ibrs },
		sizeof(struct pfarg_dbreg), PFM_V20_VECTOR | PFM_LOCKED_CTX,
	},
	[PFM_WRITE_DBRS] = {
		"pfm_write_dbrs", { pfm_v20_write_dbrs },
		sizeof(struct pfarg_dbreg), PFM_V20_VECTOR | PFM_LOCKED_CTX,
	},
};
