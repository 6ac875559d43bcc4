// SPDX-License-Identifier: GPL-2.0
/*
 * Creating, copying, querying and deleting event sets. switch.c rotates them.
 */
#include <linux/cred.h>
#include <linux/slab.h>

#include "context.h"
#include "monitor.h"

int pfm_no_such_set(u16 id)
{
	return pfm_refuse(-EINVAL, "set %u: no such set", id);
}

static int pfm_compare_id(const void *id, const struct rb_node *node)
{
	return *(const u16 *)id - rb_entry(node, struct pfm_set, node)->id;
}

static bool pfm_comes_before(struct rb_node *a, const struct rb_node *b)
{
	return pfm_compare_id(&rb_entry(a, struct pfm_set, node)->id, b) < 0;
}

struct pfm_set *pfm_search_set(const struct pfm_monitor *mon, u16 id)
{
	return pfm_to_set(rb_find(&id, &mon->sets, pfm_compare_id));
}

static void pfm_locate_pmcs(struct pfm_set *set)
{
	set->pmcs = (u64 *)&set->pmds[fls64(pfm_pmu->pmd_mask)];
}

static void pfm_init_set(struct pfm_set *set, u16 id, u32 flags, u64 timeout)
{
	const struct pfm_pmc_desc *pmcs = pfm_pmu->pmcs;
	unsigned int num;

	memset_after(set, 0, node);
	set->id = id;
	set->flags = flags;
	/* Historical programs ask for one tick of the clock, which is now 1 ns. */
	if (flags & PFM_SETFL_TIME_SWITCH)
		set->timeout = max_t(u64, timeout, PFM_MIN_TIMEOUT);
	set->time_left = set->timeout;

	pfm_locate_pmcs(set);
	pfm_for_each_reg(num, pfm_pmu->pmc_mask)
		set->pmcs[num] = pmcs[num].dfl;
}

static void pfm_add_set(struct pfm_monitor *mon, struct pfm_set *set)
{
	rb_add(&set->node, &mon->sets, pfm_comes_before);
	mon->nr_sets++;
	if (!mon->set)
		mon->set = set;
}

static int pfm_check_switching(u16 id, u32 flags, u64 timeout)
{
	const u32 both = PFM_SETFL_OVFL_SWITCH | PFM_SETFL_TIME_SWITCH;

	if (flags & ~both)
		return pfm_refuse(-EINVAL, "set %u: unknown flags %#x", id, flags & ~both);
	if (flags == both)
		return pfm_refuse(-EINVAL,
				  "set %u: cannot switch both by time and by overflow",
				  id);
	if (flags & PFM_SETFL_TIME_SWITCH && !timeout)
		return pfm_refuse(-EINVAL, "set %u: switching by time needs a timeout", id);
	return 0;
}

/* Like deletion, this needs an unloaded context. */
int pfm_create_set(struct pfm_context *ctx, u16 id, u32 flags, u64 timeout)
{
	unsigned int max = pfm_is_pattern(ctx) ? PFM_MAX_FOLLOWED_SETS : PFM_MAX_SETS;
	struct pfm_monitor *mon = &ctx->monitor;
	bool first = !mon->nr_sets;
	struct pfm_set *set;
	int err;

	err = pfm_check_switching(id, flags, timeout);
	if (err)
		return err;

	ctx->checked = false;
	set = first ? NULL : pfm_search_set(mon, id);
	if (set) {
		pfm_init_set(set, id, flags, timeout);
		return 0;
	}

	if (mon->nr_sets == max)
		return pfm_refuse(-ENOSPC, "set %u: the context cannot have more than %u sets",
				  id, max);
	err = first ? 0 : pfm_charge_pages(ctx->cred->user, 1);
	if (err)
		return err;

	set = kmem_cache_alloc(pfm_pmu->set_cache, GFP_KERNEL);
	if (!set) {
		pfm_refund_pages(ctx->cred->user, !first);
		return pfm_no_memory();
	}
	pfm_init_set(set, id, flags, timeout);
	pfm_add_set(mon, set);
	return 0;
}

int pfm_delete_set(struct pfm_context *ctx, u16 id)
{
	struct pfm_monitor *mon = &ctx->monitor;
	struct pfm_set *set = pfm_search_set(mon, id);

	if (!set)
		return pfm_no_such_set(id);

	rb_erase(&set->node, &mon->sets);
	if (--mon->nr_sets)
		pfm_refund_pages(ctx->cred->user, 1);
	if (mon->set == set)
		mon->set = pfm_to_set(rb_first(&mon->sets));
	kmem_cache_free(pfm_pmu->set_cache, set);
	ctx->checked = false;
	return 0;
}

/* Give a new follower the sets of its pattern, with nothing counted yet. */
int pfm_copy_sets(struct pfm_monitor *mon, struct pfm_monitor *pattern)
{
	struct pfm_set *from, *set;
	unsigned int num;

	pfm_for_each_set(from, pattern) {
		set = kmem_cache_alloc(pfm_pmu->set_cache, GFP_KERNEL);
		if (!set)
			return -ENOMEM;

		memcpy(set, from, kmem_cache_size(pfm_pmu->set_cache));
		pfm_locate_pmcs(set);
		set->runs = 0;
		set->duration = 0;
		pfm_for_each_reg(num, set->used_pmds)
			set->pmds[num].value = set->pmds[num].bias;
		pfm_add_set(mon, set);
	}
	return 0;
}

void pfm_free_sets(struct pfm_monitor *mon)
{
	struct pfm_set *set, *next;

	rbtree_postorder_for_each_entry_safe(set, next, &mon->sets, node)
		kmem_cache_free(pfm_pmu->set_cache, set);
}

static void pfm_add_set_info(struct pfm_monitor *mon, void *arg)
{
	struct pfarg_setinfo *info = arg;
	struct pfm_set *set = pfm_find_set(mon, info->set_id);

	info->set_flags = set->flags;
	info->set_timeout = set->time_left;
	info->set_ovfl_pmds[0] |= set->ovfl_pmds;
	info->set_runs += set->runs;
	info->set_act_duration += set->duration;
}

/* A PMC is of use unless all that it drives is taken. */
static void pfm_find_available(u64 *pmcs, u64 *pmds)
{
	unsigned int num;

	*pmds = pfm_pmu->pmd_mask & pfm_pmu->arch->available();
	pfm_for_each_reg(num, pfm_pmu->pmc_mask) {
		if (!pfm_pmu->pmcs[num].pmds || pfm_pmu->pmcs[num].pmds & *pmds)
			*pmcs |= BIT_ULL(num);
	}
}

int pfm_get_set_info(struct pfm_context *ctx, struct pfarg_setinfo *info)
{
	struct pfm_monitor *mon;
	u16 id = info->set_id;

	if (!pfm_find_set(&ctx->monitor, id))
		return pfm_no_such_set(id);

	*info = (struct pfarg_setinfo){ .set_id = id };
	pfm_find_available(info->set_avail_pmcs, info->set_avail_pmds);
	pfm_for_each_follower(mon, ctx)
		pfm_edit(mon, pfm_add_set_info, info);
	pfm_edit(&ctx->monitor, pfm_add_set_info, info);
	return 0;
}
