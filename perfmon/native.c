// SPDX-License-Identifier: GPL-2.0
/*
 * The native commands: those of perfmon 2.8, and a few new ones.
 */
#include <linux/file.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "dispatch.h"
#include "read.h"
#include "records.h"

static_assert(sizeof(struct pfarg_ctx) == 64);
static_assert(sizeof(struct pfarg_create) == 104);
static_assert(sizeof(struct pfarg_pmc) == 48);
static_assert(sizeof(struct pfarg_pmd) == 176);
static_assert(sizeof(struct pfarg_start) == 32);
static_assert(sizeof(struct pfarg_load) == 32);
static_assert(sizeof(struct pfarg_setdesc) == 64);
static_assert(sizeof(struct pfarg_setinfo) == 200);
static_assert(sizeof(struct pfarg_status) == 128);
static_assert(sizeof(struct pfarg_ovfl_msg) == 64);

static void pfm_encode_message(const struct pfm_context *ctx,
			       const struct pfm_message *msg, void *buf)
{
	struct pfarg_ovfl_msg *out = buf;

	out->msg_type = msg->type;
	out->msg_ovfl_pid = msg->pid;
	out->msg_active_set = msg->set;
	out->msg_ovfl_cpu = msg->cpu;
	out->msg_ovfl_tid = msg->tid;
	out->msg_ovfl_ip = msg->ip;
	out->msg_ovfl_pmds[0] = msg->pmds;
}

static const struct pfm_abi pfm_native_abi = {
	.message_size	= sizeof(struct pfarg_ovfl_msg),
	.interrupted	= -ERESTARTSYS,
	.encode		= pfm_encode_message,
};

static const struct pfm_format *pfm_named_format(const struct pfarg_create *req)
{
	const struct pfm_format *format;
	int err;

	if (!req->smpl_name[0])
		return NULL;
	if (!memchr(req->smpl_name, '\0', sizeof(req->smpl_name)))
		return ERR_PTR(pfm_refuse(-EINVAL, "the format's name is not terminated"));

	/* Looking for a format can load a module. */
	err = pfm_permit_create(req->ctx.ctx_flags);
	if (err)
		return ERR_PTR(err);

	format = pfm_get_format(req->smpl_name);
	if (IS_ERR(format) || req->smpl_size == format->arg_size)
		return format;

	pfm_refuse(-EINVAL, "format %s takes an argument of %u bytes, not %u",
		   format->name, format->arg_size, req->smpl_size);
	pfm_put_format(format);
	return ERR_PTR(-EINVAL);
}

static __always_inline int pfm_cmd_create(struct pfm_context *unused, void __user *arg,
					  unsigned int count)
{
	const struct pfm_format *format;
	struct pfarg_create req __uninitialized;
	struct file *file;
	int fd;

	if (copy_from_user(&req, arg, sizeof(req)))
		return pfm_bad_address();

	format = pfm_named_format(&req);
	if (IS_ERR(format))
		return PTR_ERR(format);

	file = pfm_create_file(&pfm_native_abi, req.ctx.ctx_flags, format,
			       arg + sizeof(req), &fd);
	if (IS_ERR(file))
		return PTR_ERR(file);

	if (unlikely(req.ctx.ctx_flags & PFM_FL_LIMIT_WAIT))
		pfm_limit_wait(file->private_data, req.ctx.ctx_max_wait);
	fd_install(fd, file);
	return fd;
}

/* Each is checked against what those before it have left. */
static noinline int pfm_write_linked_pmcs(struct pfm_context *ctx, struct pfarg_pmc *reqs,
					  unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		int err = pfm_check_pmc(ctx, &reqs[i]);

		if (err)
			return pfm_blame_element(err, i);
		pfm_write_pmcs(ctx, &reqs[i], 1);
	}
	return 0;
}

static __always_inline int pfm_cmd_write_pmcs(struct pfm_context *ctx, void *arg,
					      unsigned int count)
{
	struct pfarg_pmc *reqs = arg;
	int err = pfm_check_writable(ctx, true);
	unsigned int good;

	if (err)
		return err;
	if (unlikely(pfm_pmu->linked_pmcs))
		return pfm_write_linked_pmcs(ctx, reqs, count);

	for (good = 0; good < count; good++) {
		err = pfm_check_pmc(ctx, &reqs[good]);
		if (err)
			break;
	}
	pfm_write_pmcs(ctx, reqs, good);
	return err ? pfm_blame_element(err, good) : 0;
}

static __always_inline int pfm_cmd_write_pmds(struct pfm_context *ctx, void *arg,
					      unsigned int count)
{
	const unsigned int parts = PFM_PMD_VALUES | PFM_PMD_SAMPLING;
	struct pfarg_pmd *reqs = arg;
	int err = pfm_check_writable(ctx, false);
	unsigned int good;

	if (err)
		return err;

	for (good = 0; good < count; good++) {
		err = pfm_check_pmd(ctx, &reqs[good], parts);
		if (err)
			break;
	}
	pfm_write_pmds(ctx, reqs, good, parts);
	return err ? pfm_blame_element(err, good) : 0;
}

static __always_inline bool pfm_fetch_name(struct pfm_reading *reading, const void __user *element)
{
	unsafe_get_user(reading->name, (const u32 __user *)element, fault);
	return true;
fault:
	return false;
}

static __always_inline bool pfm_store_values(void __user *element,
					     const struct pfm_reading *reading)
{
	struct pfarg_pmd __user *req = element;

	unsafe_put_user(reading->value, &req->reg_value, fault);
	unsafe_put_user(reading->last_reset, &req->reg_last_reset_val, fault);
	unsafe_put_user(reading->switch_left, &req->reg_ovfl_switch_cnt, fault);
	return true;
fault:
	return false;
}

static const struct pfm_read_layout pfm_native_layout = {
	.size	= sizeof(struct pfarg_pmd),
	.fetch	= pfm_fetch_name,
	.store	= pfm_store_values,
};

PFM_DEFINE_READ(pfm_cmd_read_pmds, pfm_native_layout)

static int pfm_cmd_load(struct pfm_context *ctx, void *arg, unsigned int count)
{
	const struct pfarg_load *req = arg;

	if (ctx->flags & PFM_FL_SYSTEM_WIDE)
		return pfm_load_on_cpu(ctx, req->load_pid, req->load_set);
	return pfm_load_on_thread(ctx, req->load_pid, req->load_set);
}

static int pfm_cmd_start(struct pfm_context *ctx, void *arg, unsigned int count)
{
	const struct pfarg_start *req = arg;

	return req ? pfm_start_with_set(ctx, req->start_set) : pfm_start(ctx);
}

int pfm_cmd_stop(struct pfm_context *ctx, void *arg, unsigned int count)
{
	pfm_stop(ctx);
	return 0;
}

int pfm_cmd_restart(struct pfm_context *ctx, void *arg, unsigned int count)
{
	return pfm_restart(ctx);
}

int pfm_cmd_unload(struct pfm_context *ctx, void *arg, unsigned int count)
{
	pfm_unload(ctx);
	return 0;
}

static int pfm_cmd_create_sets(struct pfm_context *ctx, void *arg, unsigned int count)
{
	const struct pfarg_setdesc *req = arg;

	for (unsigned int i = 0; i < count; i++, req++) {
		int err = pfm_create_set(ctx, req->set_id, req->set_flags, req->set_timeout);

		if (err)
			return pfm_blame_element(err, i);
	}
	return 0;
}

static int pfm_cmd_delete_sets(struct pfm_context *ctx, void *arg, unsigned int count)
{
	const struct pfarg_setdesc *reqs = arg;

	for (unsigned int i = 0; i < count; i++) {
		int err = pfm_delete_set(ctx, reqs[i].set_id);

		if (err)
			return pfm_blame_element(err, i);
	}
	return 0;
}

static int pfm_cmd_get_set_info(struct pfm_context *ctx, void *arg, unsigned int count)
{
	struct pfarg_setinfo *reqs = arg;

	for (unsigned int i = 0; i < count; i++) {
		int err = pfm_get_set_info(ctx, &reqs[i]);

		if (err)
			return pfm_blame_element(err, i);
		cond_resched();
	}
	return 0;
}

static int pfm_cmd_get_reason(struct pfm_context *unused, void __user *arg,
			      unsigned int size)
{
	unsigned int length = strnlen(current->pfm_reason, PFM_MAX_REASON - 1);
	unsigned int fits = min(length, size - 1);
	char __user *text = arg;

	if (size && (copy_to_user(text, current->pfm_reason, fits) ||
		     put_user('\0', text + fits)))
		return pfm_bad_address();
	return length;
}

static int pfm_cmd_get_status(struct pfm_context *ctx, void *arg, unsigned int count)
{
	pfm_get_status(ctx, arg);
	return 0;
}

static int pfm_cmd_report(struct pfm_context *ctx, void *arg, unsigned int count)
{
	return pfm_report(ctx);
}

#define ROW(cmd)	(PFM_CMD_##cmd - PFM_CMD_CREATE_CONTEXT)

const struct pfm_command pfm_native_commands[] = {
	[ROW(CREATE_CONTEXT)] = {
		"pfm_context_create", { .run_user = pfm_cmd_create },
		sizeof(struct pfarg_create), PFM_ONE | PFM_NEEDS_PMU,
	},
	[ROW(WRITE_PMCS)] = {
		"pfm_write_pmcs", { pfm_cmd_write_pmcs },
		sizeof(struct pfarg_pmc), PFM_ANY | PFM_IN | PFM_LOCKED_CTX,
	},
	[ROW(WRITE_PMDS)] = {
		"pfm_write_pmds", { pfm_cmd_write_pmds },
		sizeof(struct pfarg_pmd), PFM_ANY | PFM_IN | PFM_LOCKED_CTX,
	},
	[ROW(READ_PMDS)] = {
		"pfm_read_pmds", { .run_user = pfm_cmd_read_pmds },
		sizeof(struct pfarg_pmd), PFM_ANY | PFM_NEEDS_CTX,
	},
	[ROW(LOAD_CONTEXT)] = {
		"pfm_context_load", { pfm_cmd_load },
		sizeof(struct pfarg_load), PFM_ONE | PFM_IN | PFM_NEEDS_CTX,
	},
	[ROW(START)] = {
		"pfm_start", { pfm_cmd_start }, sizeof(struct pfarg_start),
		PFM_OPTIONAL | PFM_IN | PFM_LOCKED_CTX | PFM_IF_LOADED,
	},
	[ROW(STOP)] = {
		"pfm_stop", { pfm_cmd_stop }, 0, PFM_LOCKED_CTX | PFM_IF_LOADED,
	},
	[ROW(RESTART)] = {
		"pfm_restart", { pfm_cmd_restart }, 0, PFM_LOCKED_CTX,
	},
	[ROW(CREATE_EVTSETS)] = {
		"pfm_create_evtsets", { pfm_cmd_create_sets }, sizeof(struct pfarg_setdesc),
		PFM_ANY | PFM_IN | PFM_LOCKED_CTX | PFM_IF_UNLOADED,
	},
	[ROW(GETINFO_EVTSETS)] = {
		"pfm_getinfo_evtsets", { pfm_cmd_get_set_info }, sizeof(struct pfarg_setinfo),
		PFM_ANY | PFM_IN | PFM_OUT | PFM_LOCKED_CTX,
	},
	[ROW(DELETE_EVTSETS)] = {
		"pfm_delete_evtsets", { pfm_cmd_delete_sets }, sizeof(struct pfarg_setdesc),
		PFM_ANY | PFM_IN | PFM_LOCKED_CTX | PFM_IF_UNLOADED,
	},
	[ROW(UNLOAD_CONTEXT)] = {
		"pfm_context_unload", { pfm_cmd_unload }, 0, PFM_LOCKED_CTX,
	},
	[ROW(GET_REASON)] = {
		"pfm_get_reason", { .run_user = pfm_cmd_get_reason }, 1, PFM_ANY,
	},
	[ROW(GET_STATUS)] = {
		"pfm_get_status", { pfm_cmd_get_status },
		sizeof(struct pfarg_status), PFM_ONE | PFM_OUT | PFM_LOCKED_CTX,
	},
	[ROW(REPORT)] = {
		"pfm_report", { pfm_cmd_report }, 0, PFM_LOCKED_CTX,
	},
};

PFM_DEFINE_DISPATCHER(pfm_dispatch_read, pfm_native_commands[ROW(READ_PMDS)])
PFM_DEFINE_DISPATCHER(pfm_dispatch_start, pfm_native_commands[ROW(START)])
PFM_DEFINE_DISPATCHER(pfm_dispatch_stop, pfm_native_commands[ROW(STOP)])
PFM_DEFINE_DISPATCHER(pfm_dispatch_write_pmcs, pfm_native_commands[ROW(WRITE_PMCS)])
PFM_DEFINE_DISPATCHER(pfm_dispatch_write_pmds, pfm_native_commands[ROW(WRITE_PMDS)])
PFM_DEFINE_DISPATCHER(pfm_dispatch_create, pfm_native_commands[ROW(CREATE_CONTEXT)])
PFM_DEFINE_DISPATCHER(pfm_dispatch_load, pfm_native_commands[ROW(LOAD_CONTEXT)])
