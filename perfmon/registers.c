// SPDX-License-Identifier: GPL-2.0
/*
 * Checking and writing registers, under the context's mutex.
 *
 * A value is checked in the caller's context, where a refusal can leave its
 * reason, and written later with the monitor pinned, where nothing can fail.
 */
#include <linux/nospec.h>
#include <linux/random.h>

#include "context.h"
#include "debug.h"
#include "monitor.h"

struct pfm_vector {
	const void	*reqs;
	unsigned int	count;
	unsigned int	parts;
};

int pfm_no_such_pmc(u32 num)
{
	if (pfm_has_reg(pfm_pmu->status_mask, num))
		return pfm_refuse(-EINVAL, "pmc%u: status register, not writable", num);
	return pfm_refuse(-EINVAL, "pmc%u: no such register", num);
}

static __always_inline int pfm_check_pmc_exists(u32 num)
{
	if (!pfm_has_reg(pfm_pmu->pmc_mask, num))
		return pfm_no_such_pmc(num);
	barrier_nospec();
	return 0;
}

__always_inline int pfm_check_pmd_exists(u32 num)
{
	if (!pfm_has_reg(pfm_pmu->pmd_mask, num))
		return pfm_refuse(-EINVAL, "pmd%u: no such register", num);
	barrier_nospec();
	return 0;
}

static __always_inline u64 pfm_pmds_counting(unsigned int pmc, u64 value, bool user)
{
	unsigned int num;
	u64 pmds = 0;

	pfm_for_each_reg(num, pfm_pmu->pmcs[pmc].pmds) {
		const struct pfm_pmd_desc *desc = &pfm_pmu->pmds[num];

		if (value & (desc->kernel_bits | (user ? desc->user_bits : 0)))
			pmds |= BIT_ULL(num);
	}
	return pmds;
}

/* The PMDs that @value in a PMC sets to work */
u64 pfm_enabled_pmds(unsigned int pmc, u64 value)
{
	u64 pmds = pfm_pmu->pmcs[pmc].pmds;

	return !(pmds & (pmds - 1)) ? pmds : pfm_pmds_counting(pmc, value, true);
}

/* What has to hold before any element of a write is looked at */
int pfm_check_writable(struct pfm_context *ctx, bool pmcs)
{
	if (!ctx->loaded)
		return 0;
	if (pfm_is_pattern(ctx))
		return pfm_refuse(-EBUSY,
				  "a context that follows tasks cannot be written while it is loaded");

	/* Changing the events of a session takes the right to have begun it. */
	return pmcs ? pfm_permit(ctx, ctx->needs, ctx->monitor.task) : 0;
}

/* On success @req holds the value that the register will get. */
int pfm_check_pmc(struct pfm_context *ctx, struct pfarg_pmc *req)
{
	const struct pfm_pmc_desc *desc;
	unsigned int num = req->reg_num;
	unsigned int needs = 0;
	struct pfm_set *set;
	u64 dropped;
	int err;

	err = pfm_check_pmc_exists(num);
	if (err)
		return err;
	set = pfm_find_set(&ctx->monitor, req->reg_set);
	if (!set)
		return pfm_no_such_set(req->reg_set);

	desc = &pfm_pmu->pmcs[num];
	if (req->reg_flags & ~PFM_REGFL_NO_EMUL64)
		return pfm_refuse(-EINVAL, "pmc%u: flags %#x are not PMC flags", num,
				  req->reg_flags & ~PFM_REGFL_NO_EMUL64);
	if (req->reg_flags && !desc->may_quiet)
		return pfm_refuse(-EINVAL,
				  "pmc%u: has no interrupt for PFM_REGFL_NO_EMUL64 to turn off",
				  num);

	dropped = req->reg_value & desc->rsvd & ~desc->dfl;
	if (dropped && !READ_ONCE(pfm_expert_mode))
		return pfm_refuse(-EINVAL, "pmc%u: bits %#llx are reserved", num, dropped);
	req->reg_value = (req->reg_value & ~desc->rsvd) | (desc->dfl & desc->rsvd);

	if (pfm_pmds_counting(num, req->reg_value, false))
		needs |= PFM_NEED_KERNEL;
	if (req->reg_value & desc->cpu_bits)
		needs |= PFM_NEED_CPU;

	err = pfm_pmu->arch->check_pmc(&ctx->monitor, req);
	if (!err && req->reg_flags && pfm_past_start(&ctx->monitor))
		err = pfm_check_notify(ctx, set, set->notify_pmds, desc->pmds);
	if (!err && pfm_past_start(&ctx->monitor))
		err = pfm_check_periods(set, num, req->reg_value);
	if (!err && needs)
		err = pfm_permit(ctx, needs, NULL);
	if (err)
		return err;

	ctx->needs |= needs;
	pfm_debug("set%u pmc[%u]=0x%llx", req->reg_set, num, req->reg_value);
	return 0;
}

static __cold int pfm_refuse_bitmap(unsigned int num, const char *field, const u64 *pmds)
{
	u64 missing = pmds[0] & ~pfm_pmu->pmd_mask;
	unsigned int word = 0;

	while (!missing)
		missing = pmds[++word];
	return pfm_refuse(-EINVAL, "pmd%u: %s names pmd%u, which does not exist", num, field,
			  word * 64 + (unsigned int)__ffs64(missing));
}

static __always_inline int pfm_check_bitmap(unsigned int num, const char *field,
					    const u64 *pmds)
{
	BUILD_BUG_ON(PFM_PMD_BV != 5);
	if ((pmds[0] & ~pfm_pmu->pmd_mask) | pmds[1] | pmds[2] | pmds[3] | pmds[4])
		return pfm_refuse_bitmap(num, field, pmds);
	return 0;
}

/* A message holds an address, which the holder of a descriptor may have no right to. */
static int pfm_check_notifier(struct pfm_context *ctx, const struct pfarg_pmd *req)
{
	const struct pfm_set *set = pfm_find_set(&ctx->monitor, req->reg_set);
	u64 pmd = BIT_ULL(req->reg_num);
	int err = set->notify_pmds & pmd ? 0 : pfm_permit(ctx, ctx->needs, ctx->monitor.task);

	if (!err && pfm_past_start(&ctx->monitor))
		err = pfm_check_notify(ctx, set, pmd, set->quiet_pmds);
	if (!err && !(ctx->flags & (PFM_FL_RECORDS | PFM_FL_OVFL_NO_MSG)))
		err = pfm_make_room_for_messages(&ctx->queue);
	return err;
}

static int pfm_check_sampling(struct pfm_context *ctx, const struct pfarg_pmd *req)
{
	u32 unknown = req->reg_flags & ~(PFM_REGFL_OVFL_NOTIFY | PFM_REGFL_RANDOM);
	unsigned int num = req->reg_num;

	if (unknown)
		return pfm_refuse(-EINVAL, "pmd%u: flags %#x are not PMD flags", num, unknown);
	if (req->reg_flags && !pfm_has_reg(pfm_pmu->counter_mask, num))
		return pfm_refuse(-EINVAL, "pmd%u: not a counter, so it cannot overflow", num);
	if (req->reg_flags & PFM_REGFL_OVFL_NOTIFY && pfm_is_pattern(ctx) &&
	    !ctx->monitor.buffer.format)
		return pfm_refuse(-EINVAL, "pmd%u: a followed task cannot notify without a buffer",
				  num);

	if (req->reg_flags & PFM_REGFL_OVFL_NOTIFY) {
		int err = pfm_check_notifier(ctx, req);

		if (err)
			return err;
	}

	return pfm_check_bitmap(num, "reg_smpl_pmds", req->reg_smpl_pmds) ?:
	       pfm_check_bitmap(num, "reg_reset_pmds", req->reg_reset_pmds);
}

/* On success @req holds the seed that the register will get. */
int pfm_check_pmd(struct pfm_context *ctx, struct pfarg_pmd *req, unsigned int parts)
{
	const struct pfm_format *format = ctx->monitor.buffer.format;
	int err = pfm_check_pmd_exists(req->reg_num);
	const struct pfm_set *set;

	if (err)
		return err;
	set = pfm_find_set(&ctx->monitor, req->reg_set);
	if (!set)
		return pfm_no_such_set(req->reg_set);

	if (req->reg_random_mask && !req->reg_random_seed)
		req->reg_random_seed = get_random_u32();

	if (parts & PFM_PMD_SAMPLING)
		err = pfm_check_sampling(ctx, req);
	if (!err && parts & PFM_PMD_VALUES && format && format->check_pmd)
		err = format->check_pmd(req);
	if (!err && parts & PFM_PMD_VALUES && pfm_pmu->min_period && pfm_past_start(&ctx->monitor))
		err = pfm_check_resets(req->reg_num, set->pmcs[pfm_pmu->pmds[req->reg_num].pmc],
				       req->reg_short_reset, req->reg_long_reset);
	if (!err && ctx->loaded)
		err = pfm_extend_session(ctx, BIT_ULL(req->reg_num) | req->reg_smpl_pmds[0] |
					      req->reg_reset_pmds[0]);
	if (!err && parts & PFM_PMD_VALUES)
		pfm_debug("set%u pmd[%u]=0x%llx", req->reg_set, req->reg_num, req->reg_value);
	return err;
}

static void pfm_assign(u64 *regs, u64 which, u64 value)
{
	*regs = (*regs & ~which) | (value & which);
}

static __always_inline void pfm_apply_pmcs(struct pfm_monitor *mon, void *arg)
{
	const struct pfm_vector *vector = arg;
	const struct pfarg_pmc *req = vector->reqs;

	for (unsigned int i = 0; i < vector->count; i++, req++) {
		struct pfm_set *set = pfm_find_set(mon, req->reg_set);
		const struct pfm_pmc_desc *desc = &pfm_pmu->pmcs[req->reg_num];
		u64 kernel = pfm_pmds_counting(req->reg_num, req->reg_value, false);
		bool whole_cpu = mon->ctx->flags & PFM_FL_SYSTEM_WIDE ||
				 req->reg_value & desc->cpu_bits;
		u64 pmds = desc->pmds;

		set->pmcs[req->reg_num] = req->reg_value;
		pfm_assign(&set->kernel_pmds, pmds, kernel);
		pfm_assign(&set->paced_pmds, pmds, whole_cpu ? pmds : kernel);
		pfm_assign(&set->quiet_pmds, pmds, req->reg_flags ? pmds : 0);
		static_call(pfm_arch_prepare)(set);
	}
}

void pfm_write_pmcs(struct pfm_context *ctx, const struct pfarg_pmc *reqs,
		    unsigned int count)
{
	struct pfm_vector vector = { reqs, count };

	ctx->checked = false;
	pfm_edit(&ctx->monitor, pfm_apply_pmcs, &vector);
}

static __always_inline void pfm_apply_values(struct pfm_set *set, const struct pfarg_pmd *req)
{
	struct pfm_pmd *pmd = &set->pmds[req->reg_num];

	pmd->value = req->reg_value;
	pmd->bias = req->reg_value;
	pmd->last_reset = req->reg_value;
	pmd->long_reset = req->reg_long_reset;
	pmd->short_reset = req->reg_short_reset;
	pmd->switch_count = req->reg_ovfl_switch_cnt;
	pmd->switch_left = req->reg_ovfl_switch_cnt;
	pmd->random_mask = req->reg_random_mask;
	pmd->seed = req->reg_random_seed;

	set->pending &= ~BIT_ULL(req->reg_num);
	set->unreset &= ~BIT_ULL(req->reg_num);
}

static __always_inline void pfm_apply_sampling(struct pfm_set *set, const struct pfarg_pmd *req)
{
	struct pfm_pmd *pmd = &set->pmds[req->reg_num];

	pmd->reset_pmds = req->reg_reset_pmds[0];
	pmd->smpl_pmds = req->reg_smpl_pmds[0];
	pmd->eventid = req->reg_smpl_eventid;
	pmd->random = req->reg_flags & PFM_REGFL_RANDOM;

	pfm_use_pmds(set, pmd->reset_pmds | pmd->smpl_pmds);
	pfm_assign(&set->notify_pmds, BIT_ULL(req->reg_num),
		   req->reg_flags & PFM_REGFL_OVFL_NOTIFY ? U64_MAX : 0);
}

static __always_inline void pfm_apply_pmds(struct pfm_monitor *mon, void *arg)
{
	const struct pfm_vector *vector = arg;
	const struct pfarg_pmd *req = vector->reqs;

	for (unsigned int i = 0; i < vector->count; i++, req++) {
		struct pfm_set *set = pfm_find_set(mon, req->reg_set);
		u64 used = set->used_pmds;

		pfm_use_pmds(set, BIT_ULL(req->reg_num));
		if (vector->parts & PFM_PMD_VALUES)
			pfm_apply_values(set, req);
		if (vector->parts & PFM_PMD_SAMPLING)
			pfm_apply_sampling(set, req);
		if (set->used_pmds != used)
			static_call(pfm_arch_prepare)(set);
	}

	if (mon->view)
		pfm_update_view(mon);
}

void pfm_write_pmds(struct pfm_context *ctx, const struct pfarg_pmd *reqs,
		    unsigned int count, unsigned int parts)
{
	struct pfm_vector vector = { reqs, count, parts };

	ctx->checked = false;
	pfm_edit(&ctx->monitor, pfm_apply_pmds, &vector);
}

void pfm_refuse_read(struct pfm_context *ctx, u32 num, u16 set_id)
{
	if (pfm_check_pmd_exists(num))
		return;
	if (!pfm_find_set(&ctx->monitor, set_id))
		pfm_no_such_set(set_id);
	else
		pfm_refuse(-EINVAL, "pmd%u: not in use in set %u; write it first", num, set_id);
}
