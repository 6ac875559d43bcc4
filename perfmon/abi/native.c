// SPDX-License-Identifier: GPL-2.0
/*
 * The native commands: those of perfmon 2.8, and a few new ones.
 */
#include <linux/file.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "../host/reason.h"
#include "../session/control.h"
#include "../session/describe.h"
#include "../session/load.h"
#include "../session/permission.h"
#include "../session/registers.h"
#include "../session/report.h"
#include "../session/sets.h"
#include "../session/triggers.h"
#include "../stream/files.h"
#include "../stream/formats.h"
#include "call.h"
#include "file.h"
#include "readings.h"

#define ROW(cmd)	(PFM_CMD_##cmd - PFM_CMD_CREATE_CONTEXT)

static_assert(sizeof(struct pfarg_ctx) == 64);
static_assert(sizeof(struct pfarg_create) == 104);
static_assert(sizeof(struct pfarg_pmc) == 48);
static_assert(sizeof(struct pfarg_pmd) == 176);
static_assert(sizeof(struct pfarg_start) == 32);
static_assert(sizeof(struct pfarg_load) == 32);
static_assert(sizeof(struct pfarg_open) == 184);
static_assert(sizeof(struct pfarg_maps) == 16);
static_assert(sizeof(struct pfarg_setdesc) == 64);
static_assert(sizeof(struct pfarg_setinfo) == 200);
static_assert(sizeof(struct pfarg_pmu) == 192);
static_assert(sizeof(struct pfarg_event) == 64);
static_assert(sizeof(struct pfarg_shares) == 72);
static_assert(sizeof(struct pfarg_triggers) == 32);
static_assert(sizeof(struct pfarg_points) == 32);
static_assert(sizeof(struct pfm_point) == 24);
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

static struct file *pfm_create_native(const struct pfarg_create *req, const void __user *format_arg)
{
	const struct pfm_format *format = pfm_named_format(req);

	if (IS_ERR(format))
		return ERR_CAST(format);
	return pfm_create_file(&pfm_native_abi, &req->ctx, format, format_arg);
}

static int pfm_cmd_create(struct pfm_context *unused, void __user *arg, unsigned int count)
{
	struct pfarg_create req __uninitialized;
	struct file *file;

	if (copy_from_user(&req, arg, sizeof(req)))
		return pfm_bad_address();

	file = pfm_create_native(&req, arg + sizeof(req));
	return IS_ERR(file) ? PTR_ERR(file) : pfm_install_file(file, 0);
}

/* Each is checked against what those before it have left. */
static int pfm_cmd_write_pmcs(struct pfm_context *ctx, void *arg, unsigned int count)
{
	int err = pfm_check_writable(ctx, true);
	struct pfarg_pmc *reqs = arg;

	for (unsigned int i = 0; i < count && !err; i++) {
		err = pfm_check_pmc(ctx, &reqs[i]) ?: pfm_write_pmc(ctx, &reqs[i]);
		if (err)
			pfm_blame_element(err, i);
	}
	return err;
}

static int pfm_cmd_write_pmds(struct pfm_context *ctx, void *arg, unsigned int count)
{
	const unsigned int parts = PFM_PMD_VALUES | PFM_PMD_SAMPLING;
	int err = pfm_check_writable(ctx, false);
	struct pfarg_pmd *reqs = arg;
	unsigned int good;

	if (err)
		return err;

	for (good = 0; good < count; good++) {
		err = pfm_check_pmd(ctx, &reqs[good], parts);
		if (!err && ctx->loaded)
			err = pfm_place_pmd(ctx, &reqs[good], parts);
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

static int pfm_cmd_read_pmds(struct pfm_context *ctx, void __user *arg, unsigned int count)
{
	return pfm_read_elements(ctx, &pfm_native_layout, arg, count);
}

int pfm_call_read(int fd, int cmd, void __user *arg, int narg)
{
	return pfm_read_by_shortcut(fd, &pfm_native_layout, arg, narg) ? 0 :
	       pfm_perfmonctl(fd, NULL, cmd, arg, narg);
}

/* Like sched_setaffinity(), this passes over CPUs that do not exist. */
static int pfm_load_on_cpu_set(struct pfm_context *ctx, const struct pfarg_load *req)
{
	cpumask_var_t cpus;
	int err;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return pfm_no_memory();
	err = copy_from_user(cpumask_bits(cpus), u64_to_user_ptr(req->load_cpus),
			     min_t(u64, req->load_cpus_size, cpumask_size())) ?
	      pfm_bad_address() : 0;
	cpumask_and(cpus, cpus, cpu_possible_mask);
	err = err ?: pfm_load_on_cpus(ctx, cpus, req->load_set);
	free_cpumask_var(cpus);
	return err;
}

static int pfm_cmd_load(struct pfm_context *ctx, void *arg, unsigned int count)
{
	const struct pfarg_load *req = arg;

	if (ctx->setup.flags & PFM_FL_CPU_SET)
		return pfm_load_on_cpu_set(ctx, req);
	if (ctx->setup.flags & PFM_FL_SYSTEM_WIDE)
		return pfm_load_on_cpu(ctx, req->load_pid, req->load_set);
	if (ctx->setup.flags & PFM_FL_CGROUP)
		return pfm_load_on_cgroup(ctx, req->load_pid, req->load_set);
	return pfm_load_on_thread(ctx, req->load_pid, req->load_set);
}

static int pfm_cmd_start(struct pfm_context *ctx, void *arg, unsigned int count)
{
	const struct pfarg_start *req = arg;

	return pfm_start_with_set(ctx, req->start_set);
}

static int pfm_check_open(const struct pfarg_open *req)
{
	u32 unknown = req->flags & ~(PFM_OPEN_SELF | PFM_OPEN_START);

	if (unknown)
		return pfm_refuse(-EINVAL, "unknown open flags %#x", unknown);
	if (req->flags & PFM_OPEN_SELF && req->create.ctx.ctx_flags & PFM_FL_WIDE)
		return pfm_refuse(-EINVAL, "PFM_OPEN_SELF needs a per-thread context");
	return 0;
}

/* One of the commands that PFM_CMD_OPEN stands for */
static int pfm_open_step(struct pfm_context *ctx, unsigned int row, u64 elements, u32 count)
{
	if (!count)
		return 0;
	return pfm_invoke(&pfm_native_commands[row], ctx, u64_to_user_ptr(elements),
			  min_t(u32, count, INT_MAX));
}

static int pfm_open_session(struct pfm_context *ctx, struct pfarg_open *req)
{
	int err = pfm_open_step(ctx, ROW(CREATE_EVTSETS), req->sets, req->nr_sets) ?:
		  pfm_open_step(ctx, ROW(WRITE_PMCS), req->pmcs, req->nr_pmcs) ?:
		  pfm_open_step(ctx, ROW(WRITE_PMDS), req->pmds, req->nr_pmds);

	if (!err)
		err = req->flags & PFM_OPEN_SELF ? pfm_load_on_self(ctx, req->load.load_set) :
						   pfm_cmd_load(ctx, &req->load, 1);
	if (!err && req->flags & PFM_OPEN_START)
		err = pfm_invoke(&pfm_native_commands[ROW(START)], ctx, NULL, 0);
	return err;
}

static int pfm_cmd_open(struct pfm_context *unused, void __user *arg, unsigned int count)
{
	struct pfarg_open req __uninitialized;
	struct file *file;
	int err;

	err = copy_from_user(&req, arg, sizeof(req)) ? pfm_bad_address() : pfm_check_open(&req);
	if (err)
		return err;

	file = pfm_create_native(&req.create, u64_to_user_ptr(req.smpl_arg));
	if (IS_ERR(file))
		return PTR_ERR(file);
	return pfm_install_file(file, pfm_open_session(file->private_data, &req));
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
	const char *reason = pfm_last_reason();
	unsigned int length = strnlen(reason, PFM_MAX_REASON - 1);
	unsigned int fits = min(length, size - 1);
	char __user *text = arg;

	if (size && (copy_to_user(text, reason, fits) || put_user('\0', text + fits)))
		return pfm_bad_address();
	return length;
}

static int pfm_cmd_get_status(struct pfm_context *ctx, void *arg, unsigned int count)
{
	pfm_get_status(ctx, arg);
	return 0;
}

static int pfm_cmd_report_maps(struct pfm_context *ctx, void *arg, unsigned int count)
{
	return pfm_check_namespace(ctx, "records") ?: pfm_report_maps(ctx, arg);
}

static int pfm_cmd_open_file(struct pfm_context *ctx, void *id, unsigned int count)
{
	struct file *file;
	int fd;

	if (!ctx->stream.files)
		return pfm_refuse(-EINVAL, "the context was not created with PFM_FL_KEEP_FILES");
	file = pfm_open_file(ctx->stream.files, *(u64 *)id);
	if (IS_ERR(file))
		return PTR_ERR(file);

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0) {
		fput(file);
		return pfm_refuse(fd, "no descriptor can be opened");
	}
	fd_install(fd, file);
	return fd;
}

static int pfm_cmd_get_pmu(struct pfm_context *unused, void *arg, unsigned int count)
{
	return pfm_describe_pmu(arg);
}

static int pfm_cmd_find_event(struct pfm_context *unused, void *arg, unsigned int count)
{
	return pfm_describe_event(arg);
}

static int pfm_cmd_read_shares(struct pfm_context *ctx, void *arg, unsigned int count)
{
	struct pfarg_shares *reqs = arg;

	for (unsigned int i = 0; i < count; i++) {
		int err = pfm_read_shares(ctx, &reqs[i]);

		if (err)
			return pfm_blame_element(err, i);
		cond_resched();
	}
	return 0;
}

static int pfm_refuse_triggers(void)
{
	return pfm_refuse(-EOPNOTSUPP, "this kernel has no breakpoints for triggers");
}

static int pfm_cmd_set_triggers(struct pfm_context *ctx, void *arg, unsigned int count)
{
	return PFM_HAS_TRIGGERS ? pfm_set_triggers(ctx, arg) : pfm_refuse_triggers();
}

static int pfm_cmd_set_points(struct pfm_context *ctx, void *arg, unsigned int count)
{
	return PFM_HAS_TRIGGERS ? pfm_give_points(ctx, arg) : pfm_refuse_triggers();
}

static int pfm_cmd_release(struct pfm_context *ctx, void *tid, unsigned int count)
{
	return PFM_HAS_TRIGGERS ? pfm_release_thread(ctx, *(u32 *)tid) : pfm_refuse_triggers();
}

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
		PFM_OPTIONAL | PFM_IN | PFM_LOCKED_CTX | PFM_IF_LOADED, pfm_start,
	},
	[ROW(STOP)] = {
		"pfm_stop", .needs = PFM_LOCKED_CTX | PFM_IF_LOADED, .run_bare = pfm_stop,
	},
	[ROW(RESTART)] = {
		"pfm_restart", .needs = PFM_LOCKED_CTX, .run_bare = pfm_restart,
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
		"pfm_context_unload", .needs = PFM_LOCKED_CTX, .run_bare = pfm_unload,
	},
	[ROW(GET_REASON)] = {
		"pfm_get_reason", { .run_user = pfm_cmd_get_reason }, 1, PFM_ANY,
	},
	[ROW(GET_STATUS)] = {
		"pfm_get_status", { pfm_cmd_get_status },
		sizeof(struct pfarg_status), PFM_ONE | PFM_OUT | PFM_LOCKED_CTX,
	},
	[ROW(REPORT)] = {
		"pfm_report", .needs = PFM_LOCKED_CTX, .run_bare = pfm_report,
	},
	[ROW(OPEN)] = {
		"pfm_open", { .run_user = pfm_cmd_open },
		sizeof(struct pfarg_open), PFM_ONE | PFM_NEEDS_PMU,
	},
	[ROW(REPORT_MAPS)] = {
		"pfm_report_maps", { pfm_cmd_report_maps },
		sizeof(struct pfarg_maps), PFM_ONE | PFM_IN | PFM_OUT | PFM_NEEDS_CTX,
	},
	[ROW(OPEN_FILE)] = {
		"pfm_open_file", { pfm_cmd_open_file },
		sizeof(u64), PFM_ONE | PFM_IN | PFM_NEEDS_CTX,
	},
	[ROW(GET_PMU)] = {
		"pfm_get_pmu", { pfm_cmd_get_pmu },
		sizeof(struct pfarg_pmu), PFM_ONE | PFM_OUT | PFM_NEEDS_PMU,
	},
	[ROW(FIND_EVENT)] = {
		"pfm_find_event", { pfm_cmd_find_event },
		sizeof(struct pfarg_event), PFM_ONE | PFM_IN | PFM_OUT | PFM_NEEDS_PMU,
	},
	[ROW(READ_SHARES)] = {
		"pfm_read_shares", { pfm_cmd_read_shares },
		sizeof(struct pfarg_shares), PFM_ANY | PFM_IN | PFM_OUT | PFM_LOCKED_CTX,
	},
	[ROW(SET_TRIGGERS)] = {
		"pfm_set_triggers", { pfm_cmd_set_triggers }, sizeof(struct pfarg_triggers),
		PFM_ONE | PFM_IN | PFM_LOCKED_CTX | PFM_IF_UNLOADED,
	},
	[ROW(SET_POINTS)] = {
		"pfm_set_points", { pfm_cmd_set_points },
		sizeof(struct pfarg_points), PFM_ONE | PFM_IN | PFM_OUT | PFM_NEEDS_CTX,
	},
	[ROW(RELEASE)] = {
		"pfm_release", { pfm_cmd_release }, sizeof(u32), PFM_ONE | PFM_IN | PFM_LOCKED_CTX,
	},
};
