// SPDX-License-Identifier: GPL-2.0
/*
 * Making a placement: a plan for each set on each type of core. The claim mutex
 * serialises this.
 */
#include <linux/hash.h>
#include <linux/slab.h>

#include "placement.h"

#define PFM_SELECTION_BITS	4

/* The events of a recent plan */
struct pfm_selection {
	u64	serial;
	u64	counters;
	u64	events[PFM_NR_REGS];
	u8	type;
};

static struct pfm_fit pfm_scratch_fit;
static struct pfm_selection pfm_selections[2][1 << PFM_SELECTION_BITS];
static u64 pfm_last_serial;

/* One object: the structure, its events, and its plans */
static struct pfm_placement *pfm_alloc_placement(const struct pfm_setup *setup)
{
	const struct pfm_pmu *pmu = setup->pmu;
	u64 places = pmu->pmd_mask | pmu->extra_mask;
	unsigned int nr_plans = setup->nr_sets * pmu->nr_types;
	size_t head = ALIGN(offsetof(struct pfm_placement, plans[nr_plans]), sizeof(u64));
	size_t plan = offsetof(struct pfm_plan, slots) +
		      hweight64(places) * sizeof(struct pfm_slot);
	size_t events = fls64(places) * sizeof(u64);
	struct pfm_placement *placement;
	void *next;

	/* Its sets were charged for it. A cgroup at its limit must not stall the mutex. */
	placement = kvmalloc(head + pmu->nr_types * events + nr_plans * plan, GFP_KERNEL);
	if (!placement)
		return NULL;

	next = (void *)placement + head;
	placement->nr_types = pmu->nr_types;
	placement->outranked = false;
	pfm_for_each_type(type, pmu) {
		placement->occupancy[type] = (struct pfm_occupancy){ .events = next };
		next += events;
	}
	for (unsigned int i = 0; i < nr_plans; i++, next += plan)
		placement->plans[i] = next;
	return placement;
}

/*
 * A switch between plans of one serial need not look at the events. Those that yield
 * keep apart from the rest, so that no other session vouches for one that is outranked.
 */
static u64 pfm_serial_for(const struct pfm_plan *plan, unsigned int type, bool yields)
{
	u64 counters = plan->counters | plan->settings, sum = counters + type;
	struct pfm_selection *recent;
	const struct pfm_slot *slot;
	bool same;

	for (slot = plan->slots; slot != plan->settings_end; slot++)
		sum += slot->event;
	recent = &pfm_selections[yields][hash_64(sum, PFM_SELECTION_BITS)];

	same = recent->serial && recent->counters == counters && recent->type == type;
	for (slot = plan->slots; slot != plan->settings_end; slot++) {
		same &= recent->events[slot->counter] == slot->event;
		recent->events[slot->counter] = slot->event;
	}
	if (!same) {
		recent->counters = counters;
		recent->type = type;
		recent->serial = ++pfm_last_serial;
	}
	return recent->serial;
}

/* What only a picky event, or a processor with errata, adds to its slot and its plan */
static noinline void pfm_refine_slot(struct pfm_plan *plan, struct pfm_slot *slot,
				     const struct pfm_fit *fit)
{
	const struct pfm_registers *set = &fit->set->regs;
	const struct pfm_pmu *pmu = set->pmu;

	if (slot->event & PFM_EVENT_COMPUTED) {
		plan->computed_pmds |= BIT_ULL(slot->pmd);
		plan->chores |= PFM_CHORE_PAUSE;
	}
	if (slot->pmd == PFM_HELPER) {
		slot->count = offsetof(struct pfm_tally, unread);
		return;
	}

	if (pmu->min_period)
		slot->min_period = pmu->min_period(slot->pmd, set->pmcs[pmu->pmds[slot->pmd].pmc]);
	if (!(set->precise_pmds & BIT_ULL(slot->pmd)))
		return;

	plan->precise |= BIT_ULL(slot->counter);
	slot->records_at_once = pmu->ops->records_at_once(fit->type, slot->event, slot->counter);
	if (slot->records_at_once)
		slot->min_period = max_t(u16, slot->min_period, pmu->min_precise_period);
}

static void pfm_write_plan(struct pfm_plan *plan, struct pfm_occupancy *occupancy,
			   const struct pfm_fit *fit)
{
	const struct pfm_pmu *pmu = fit->set->regs.pmu;
	struct pfm_slot *slot = plan->slots;
	const struct pfm_request *req;

	memset(plan, 0, offsetof(struct pfm_plan, counter_of));
	memset(plan->counter_of, PFM_NO_COUNTER, sizeof(plan->counter_of));
	plan->periodic_pmds = pfm_periodic_pmds(fit->set);

	for (req = fit->counting; req < fit->end; req++, slot++) {
		*slot = (struct pfm_slot){
			.event		= req->event,
			.count		= offsetof(struct pfm_tally, counts[req->pmd].value),
			.pmd		= req->pmd,
			.counter	= req->counter,
		};
		if (req->event & PFM_EVENT_PICKY || req->pmd == PFM_HELPER || pmu->min_period)
			pfm_refine_slot(plan, slot, fit);
		plan->counter_of[req->pmd] = req->counter;
		plan->counters |= BIT_ULL(req->counter);
		plan->dedicated |= (u64)req->dedicated << req->counter;
		pfm_occupy(occupancy, req->counter, req->event, req->dedicated);
	}
	plan->end = slot;

	for (req = fit->settings; req < fit->settings_end; req++, slot++) {
		*slot = (struct pfm_slot){ .event = req->event, .counter = req->counter };
		plan->settings |= BIT_ULL(req->counter);
		pfm_occupy(occupancy, req->counter, req->event, req->dedicated);
	}
	plan->settings_end = slot;
}

/* What a set needs that no PMD is placed on: all of a PMU that cannot be shared. */
static u64 pfm_other_needs(const struct pfm_set *set)
{
	const struct pfm_pmu *pmu = set->regs.pmu;

	if (pmu->ops->load)
		return pmu->pmd_mask;
	return set->regs.precise_pmds ? pmu->precise_unit : 0;
}

static bool pfm_place_on_type(struct pfm_placement *placement, struct pfm_fit *fit, bool visited)
{
	const struct pfm_registers *set = &fit->set->regs;
	struct pfm_plan *plan = pfm_plan_of(placement, fit->set, fit->type);
	struct pfm_occupancy *occupancy = &placement->occupancy[fit->type];
	u64 other = visited ? pfm_other_needs(fit->set) : 0;

	if (other & fit->others->firm.counters) {
		*fit->misfit = (struct pfm_misfit){
			.blocked	= other & fit->others->firm.counters,
			.set		= set->id,
			.type		= fit->type,
			.pmd		= __ffs64(set->precise_pmds ?: set->used_pmds ?: other),
		};
		return false;
	}

	fit->end = fit->counting;
	fit->settings_end = fit->settings;
	if (visited && !pfm_fit(fit))
		return false;

	pfm_write_plan(plan, occupancy, fit);
	plan->serial = pfm_serial_for(plan, fit->type, placement->yields);
	occupancy->counters |= other;
	occupancy->exclusive |= other;
	plan->counters |= other & set->pmu->pmd_mask;
	plan->dedicated |= other & set->pmu->pmd_mask;
	return true;
}

/* A read in user mode can begin on one type, and end on another. */
static void pfm_compare_types(struct pfm_placement *placement, const struct pfm_set *set)
{
	const struct pfm_plan *first = pfm_plan_of(placement, set, 0);
	u64 roaming = 0, computed = 0;
	unsigned int num;

	pfm_for_each_type(type, placement) {
		const struct pfm_plan *plan = pfm_plan_of(placement, set, type);

		computed |= plan->computed_pmds;
		pfm_for_each_reg(num, set->regs.used_pmds)
			roaming |= (u64)(plan->counter_of[num] != first->counter_of[num]) << num;
	}
	pfm_for_each_type(type, placement) {
		pfm_plan_of(placement, set, type)->roaming_pmds = roaming;
		pfm_plan_of(placement, set, type)->computed_pmds = computed;
	}
}

static bool pfm_place_set(struct pfm_placement *placement, const struct pfm_set *set,
			  const struct pfm_site *site, struct pfm_misfit *misfit)
{
	struct pfm_fit *fit = &pfm_scratch_fit;

	fit->set = set;
	fit->misfit = misfit;
	fit->homes = NULL;
	pfm_for_each_type(type, placement) {
		fit->type = type;
		fit->others = &site->others[type];
		fit->own = &placement->occupancy[type];
		if (!pfm_place_on_type(placement, fit, site->types & BIT(type)))
			return false;
		fit->homes = pfm_plan_of(placement, set, type)->counter_of;
	}
	if (pfm_is_hybrid(set->regs.pmu))
		pfm_compare_types(placement, set);
	return true;
}

/* Sets take turns in an interrupt, so each keeps the extra registers of all. */
static void pfm_plan_locking(struct pfm_placement *placement, const struct pfm_setup *setup)
{
	const struct pfm_set *set;

	pfm_for_each_type(type, placement) {
		if (!(placement->occupancy[type].counters & setup->pmu->extra_mask))
			continue;
		pfm_for_each_set(set, setup)
			pfm_plan_of(placement, set, type)->chores |= PFM_CHORE_LOCK;
	}
}

/**
 * pfm_place - find counters for all the sets of a session
 * @setup: its sets.
 * @draft: NULL, or what the set of the same index is about to become.
 * @site: where, and around whom.
 * @misfit: gets the cause of an -EBUSY.
 *
 * Return: a placement for kvfree(); or -EBUSY or -ENOMEM, with no reason left.
 */
struct pfm_placement *pfm_place(const struct pfm_setup *setup, const struct pfm_set *draft,
				const struct pfm_site *site, struct pfm_misfit *misfit)
{
	struct pfm_placement *placement = pfm_alloc_placement(setup);
	const struct pfm_set *set;

	if (!placement)
		return ERR_PTR(-ENOMEM);

	placement->yields = site->yields;
	pfm_for_each_set(set, setup) {
		bool replaced = draft && draft->index == set->index;

		if (!pfm_place_set(placement, replaced ? draft : set, site, misfit)) {
			kvfree(placement);
			return ERR_PTR(-EBUSY);
		}
	}
	if (setup->pmu->ops->lock_extra)
		pfm_plan_locking(placement, setup);
	return placement;
}

/* Whether the two cannot count at the same time, on some type of core */
bool pfm_placements_conflict(const struct pfm_placement *a, const struct pfm_placement *b)
{
	pfm_for_each_type(type, a) {
		if (pfm_conflicts(&a->occupancy[type], &b->occupancy[type]))
			return true;
	}
	return false;
}
