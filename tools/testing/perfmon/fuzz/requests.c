// SPDX-License-Identifier: GPL-2.0
/* Well-formed requests. Those for perfmon 2.0 are translated from native ones. */
#include "fuzz.h"

/* A bitmap of enum counter that is not empty */
uint64_t random_counters(void)
{
	return one_in(2) ? BIT(INSNS) : 1 + below(ALL_COUNTERS);
}

struct plan random_plan(enum format last_format)
{
	struct plan plan = {
		.format	= one_in(3) ? NO_BUFFER : below(last_format + 1),
		.size	= PICK(2048, 4096, 4097, 20000, PFM_MAX_FOLLOWED_BUFFER),
		.flags	= PICK(0, 0, 0, PFM_FL_NOTIFY_BLOCK, PFM_FL_SYSTEM_WIDE) |
			  PICK(0, 0, PFM_FL_OVFL_NO_MSG),
	};

	plan.v20 = plan.format == DEFAULT_V20 || (plan.format == NO_BUFFER && one_in(3));
	if (!plan.v20 && one_in(4)) {
		plan.flags = random64() & FOLLOWING;
		if (plan.format)
			plan.flags |= PFM_FL_RECORDS;
	}
	if (!plan.v20 && one_in(4))
		plan.flags |= PFM_FL_USAGE;
	if (plan.flags & PFM_FL_RECORDS && one_in(2))
		plan.flags |= PFM_FL_KEEP_FILES;
	return plan;
}

static int create_v20(struct plan *plan)
{
	struct {
		struct pfarg_context head;
		struct pfm_default_smpl_arg arg;
	} request = { { .ctx_flags = plan->flags, .ctx_fd = -EBADF }, { plan->size } };
	static const unsigned char uuid[] = PFM_DEFAULT_SMPL_UUID;
	int result;

	if (plan->format)
		memcpy(request.head.ctx_smpl_buf_id, uuid, sizeof(uuid));
	result = call_with(-1, PFM_CREATE_CONTEXT, &request, 1);
	if (result)
		return result < 0 ? result : -EBADF;

	plan->mapping = request.head.ctx_smpl_vaddr;
	plan->size = request.arg.buf_size;
	return request.head.ctx_fd;
}

struct create_request request_for(const struct plan *plan)
{
	struct create_request request = { .head.ctx.ctx_flags = plan->flags };
	uint64_t reset = -PICK(1, 20, 1000, 100000, PFM_PEBS_MAX_PERIOD);
	const char *name = "";

	request.head.ctx.ctx_max_wait = PICK(0, 1, 10 * MS, UINT64_MAX);
	if (plan->format == PEBS) {
		name = PFM_PEBS_SMPL_NAME;
		request.pebs = (struct pfm_pebs_smpl_arg){ plan->size, { reset } };
		request.head.smpl_size = sizeof(request.pebs);
	} else if (plan->format == PEBS_CORE) {
		name = PFM_PEBS_CORE_SMPL_NAME;
		request.core = (struct pfm_pebs_core_smpl_arg){ reset, plan->size, 1 + below(14) };
		request.head.smpl_size = sizeof(request.core);
	} else if (plan->format == USER_STACK) {
		name = PFM_USER_STACK_SMPL_NAME;
		request.stack.dfl.buf_size = plan->size;
		request.stack.regs = PICK(0, 0x1c0, 0xff0fff, random64() & 0xff0fff);
		request.stack.stack_size = PICK(0, 8, 512, 512, 8192, PFM_USER_STACK_MAX_SIZE);
		request.head.smpl_size = sizeof(request.stack);
	} else if (plan->format) {
		name = plan->format == CALLSTACK ? PFM_CALLSTACK_SMPL_NAME : PFM_DFL_SMPL_NAME;
		request.dfl.buf_size = plan->size;
		request.head.smpl_size = sizeof(request.dfl);
	}
	memcpy(request.head.smpl_name, name, strlen(name));
	return request;
}

int create(struct plan *plan)
{
	struct create_request request;

	if (plan->v20)
		return create_v20(plan);

	request = request_for(plan);
	return call_with(-1, PFM_CMD_CREATE_CONTEXT, &request, 1);
}

/* In 2.0 a PMC brings the sampling attributes of its PMDs, here those of @like. */
int write_pmcs(int fd, bool v20, struct pfarg_pmc *pmcs, int count, const struct pfarg_pmd *like)
{
	struct pfarg_reg regs[MAX_ELEMENTS];

	if (!v20)
		return call_with(fd, PFM_CMD_WRITE_PMCS, pmcs, count);

	for (int i = 0; i < count; i++)
		regs[i] = (struct pfarg_reg){
			.reg_num	= pmcs[i].reg_num,
			.reg_value	= pmcs[i].reg_value,
			.reg_flags	= like->reg_flags,
			.reg_reset_pmds	= { like->reg_reset_pmds[0] },
			.reg_smpl_pmds	= { like->reg_smpl_pmds[0] },
		};
	return call_with(fd, PFM_WRITE_PMCS, regs, count);
}

int write_pmds(int fd, bool v20, struct pfarg_pmd *pmds, int count)
{
	struct pfarg_reg regs[MAX_ELEMENTS];

	if (!v20)
		return call_with(fd, PFM_CMD_WRITE_PMDS, pmds, count);

	for (int i = 0; i < count; i++)
		regs[i] = (struct pfarg_reg){
			.reg_num		= pmds[i].reg_num,
			.reg_value		= pmds[i].reg_value,
			.reg_long_reset		= pmds[i].reg_long_reset,
			.reg_short_reset	= pmds[i].reg_short_reset,
			.reg_random_seed	= pmds[i].reg_random_seed,
			.reg_random_mask	= pmds[i].reg_random_mask,
		};
	return call_with(fd, PFM_WRITE_PMDS, regs, count);
}

int read_pmds(int fd, bool v20, struct pfarg_pmd *pmds, int count)
{
	struct pfarg_reg regs[MAX_ELEMENTS];
	int result;

	if (!v20)
		return call_with(fd, PFM_CMD_READ_PMDS, pmds, count);

	for (int i = 0; i < count; i++)
		regs[i] = (struct pfarg_reg){ .reg_num = pmds[i].reg_num };
	result = call_with(fd, PFM_READ_PMDS, regs, count);
	for (int i = 0; i < count; i++)
		pmds[i].reg_value = regs[i].reg_value;
	return result;
}

int load(int fd, bool v20, uint32_t target, uint16_t set)
{
	struct pfarg_load request = { .load_pid = target, .load_set = set };

	return call_with(fd, v20 ? PFM_LOAD_CONTEXT : PFM_CMD_LOAD_CONTEXT, &request, 1);
}

struct pfarg_setdesc random_set(void)
{
	return (struct pfarg_setdesc){
		.set_id		= below(NR_SETS),
		.set_flags	= PICK(0, PFM_SETFL_TIME_SWITCH, PFM_SETFL_TIME_SWITCH,
				       PFM_SETFL_OVFL_SWITCH),
		.set_timeout	= PICK(1, MS, 4 * MS, 1000 * MS, UINT64_MAX),
	};
}
