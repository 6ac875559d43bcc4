// SPDX-License-Identifier: GPL-2.0
/*
 * Creating, deleting and querying the event sets of a context, under its mutex.
 */
#include "../host/memory.h"
#include "../host/reason.h"
#include "sets.h"

int pfm_no_such_set(u16 id)
{
	return pfm_refuse(-EINVAL, "set %u: no such set", id);
}

static int pfm_check_switching(u16 id, u32 flags, u64 timeout)
{
	const u32 both = PFM_SETFL_OVFL_SWITCH | PFM_SETFL_TIME_SWITCH;

	if (flags & ~both)
		return pfm_refuse(-EINVAL, "set %u: unknown flags %#x", id, flags & ~both);
	if (flags == both)
		return pfm_refuse(-EINVAL, "set %u: cannot switch both by time and by overflow",
				  id);
	if (flags & PFM_SETFL_TIME_SWITCH && !timeout)
		return pfm_refuse(-EINVAL, "set %u: switching by time needs a timeout", id);
	return 0;
}

/* Like deletion, this needs an unloaded context. Each set but one is charged as a page. */
int pfm_create_set(struct pfm_context *ctx, u16 id, u32 flags, u64 timeout)
{
	unsigned int max = pfm_is_template(ctx) ? PFM_MAX_FOLLOWED_SETS : PFM_MAX_SETS;
	struct pfm_setup *setup = &ctx->setup;
	bool first = !setup->nr_sets;
	struct pfm_set *set;
	int err;

	err = pfm_check_switching(id, flags, timeout);
	if (err)
		return err;

	ctx->checked = false;
	set = first ? NULL : pfm_find_set(setup, id);
	if (set) {
		pfm_reset_set(set, flags, timeout);
		return 0;
	}

	if (setup->nr_sets == max)
		return pfm_refuse(-ENOSPC, "set %u: the context cannot have more than %u sets",
				  id, max);
	err = first ? 0 : pfm_charge_pages(ctx->cred->user, 1);
	if (err)
		return err;

	if (!pfm_add_set(setup, id, flags, timeout)) {
		pfm_refund_pages(ctx->cred->user, !first);
		return pfm_no_memory();
	}
	if (first)
		ctx->set_id = id;
	return 0;
}

int pfm_delete_set(struct pfm_context *ctx, u16 id)
{
	struct pfm_setup *setup = &ctx->setup;
	struct pfm_set *set = pfm_find_set(setup, id);

	if (!set)
		return pfm_no_such_set(id);

	pfm_remove_set(setup, set);
	if (setup->nr_sets)
		pfm_refund_pages(ctx->cred->user, 1);
	if (ctx->set_id == id)
		ctx->set_id = setup->first ? setup->first->regs.id : 0;
	ctx->checked = false;
	return 0;
}

static void pfm_add_tally(struct pfarg_setinfo *info, const struct pfm_tally *tally)
{
	info->set_timeout = pfm_time_left(tally);
	info->set_ovfl_pmds[0] |= tally->ovfl_pmds;
	info->set_runs += tally->runs;
	info->set_act_duration += tally->duration;
}

static void pfm_add_set_info(struct pfm_monitor *mon, void *arg)
{
	struct pfarg_setinfo *info = arg;

	pfm_add_tally(info, pfm_tally_of(mon, pfm_find_set(mon->setup, info->set_id)));
}

/* A PMC is of use unless all that it drives is taken. */
static void pfm_find_available(const struct pfm_pmu *pmu, struct pfarg_setinfo *info)
{
	u64 pmds = pmu->pmd_mask & ~pfm_foreign_counters(pmu);
	unsigned int num;

	info->set_all_pmcs = pmu->pmc_mask;
	info->set_all_pmds = pmu->pmd_mask;
	info->set_avail_pmds[0] = pmds;
	pfm_for_each_reg(num, pmu->pmc_mask) {
		if (!pmu->pmcs[num].pmds || pmu->pmcs[num].pmds & pmds)
			info->set_avail_pmcs[0] |= BIT_ULL(num);
	}
}

int pfm_get_set_info(struct pfm_context *ctx, struct pfarg_setinfo *info)
{
	const struct pfm_set *set = pfm_find_set(&ctx->setup, info->set_id);
	struct pfm_monitor *mon;

	if (!set)
		return pfm_no_such_set(info->set_id);

	*info = (struct pfarg_setinfo){ .set_id = set->regs.id, .set_flags = set->flags };
	pfm_find_available(ctx->setup.pmu, info);
	pfm_for_each_monitor(mon, &ctx->claim)
		pfm_edit(mon, pfm_add_set_info, info);
	if (!ctx->sole)
		pfm_add_tally(info, set->tally);
	return 0;
}
