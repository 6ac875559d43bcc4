// SPDX-License-Identifier: GPL-2.0
/*
 * Working out a placement, around the counters that others have. The claim mutex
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
};

static struct pfm_request pfm_requests[PFM_NR_REGS];
static struct pfm_selection pfm_selections[2][1 << PFM_SELECTION_BITS];
static u64 pfm_last_serial;

static size_t pfm_plan_size(const struct pfm_pmu *pmu)
{
	return offsetof(struct pfm_plan, slots) +
	       hweight64(pmu->pmd_mask) * sizeof(struct pfm_slot);
}

/* One object: the structure, its events, and its plans */
static struct pfm_placement *pfm_alloc_placement(const struct pfm_setup *setup)
{
	size_t head = offsetof(struct pfm_placement, plans) + setup->nr_sets * sizeof(void *);
	size_t events = fls64(setup->pmu->pmd_mask | setup->pmu->precise_unit) * sizeof(u64);
	size_t plan = pfm_plan_size(setup->pmu);
	struct pfm_placement *placement;

	/* Its sets were charged for it. A cgroup at its limit must not stall the mutex. */
	head = ALIGN(head, sizeof(u64));
	placement = kvmalloc(head + events + setup->nr_sets * plan, GFP_KERNEL);
	if (!placement)
		return NULL;

	*placement = (struct pfm_placement){ .occupancy.events = (void *)placement + head };
	for (unsigned int i = 0; i < setup->nr_sets; i++)
		placement->plans[i] = (void *)placement + head + events + i * plan;
	return placement;
}

static u64 pfm_periodic_pmds(const struct pfm_set *set)
{
	return set->periodic_pmds & ~(set->quiet_pmds | set->regs.precise_pmds) &
	       set->regs.pmu->counter_mask;
}

/* Ask for the PMDs' own numbers, and return the end of the requests. */
static struct pfm_request *pfm_make_requests(const struct pfm_set *set, struct pfm_request *req)
{
	u64 dedicated = pfm_periodic_pmds(set) | set->regs.precise_pmds;
	const struct pfm_pmu_ops *ops = set->regs.pmu->ops;
	unsigned int num;

	pfm_for_each_reg(num, set->regs.used_pmds) {
		u64 event = ops->event ? ops->event(&set->regs, num) : PFM_EVENT_ALONE;

		if (event & PFM_EVENT_ALONE)
			dedicated |= BIT_ULL(num);
		if (event)
			*req++ = (struct pfm_request){
				.event		= event,
				.counters	= BIT_ULL(num),
				.pmd		= num,
				.dedicated	= dedicated & BIT_ULL(num),
				.counter	= num,
			};
	}
	return req;
}

/* Whether own numbers are the best answer, which spares asking where else each could go */
static bool pfm_can_stay(const struct pfm_set *set, const struct pfm_request *end,
			 const struct pfm_occupancy *firm, const struct pfm_occupancy *yielding)
{
	if (firm->counters & ~firm->exclusive || yielding->counters & ~yielding->exclusive)
		return false;

	for (const struct pfm_request *req = pfm_requests; req < end; req++) {
		u64 named = set->counters[req->pmd] ?: U64_MAX;

		if (!(req->counters & named & ~(firm->counters | yielding->counters)))
			return false;
	}
	return true;
}

static void pfm_widen_requests(const struct pfm_set *set, struct pfm_request *end)
{
	const struct pfm_pmu *pmu = set->regs.pmu;

	for (struct pfm_request *req = pfm_requests; req < end; req++) {
		u64 named = set->counters[req->pmd];

		if (pmu->ops->counters_for)
			req->counters = pmu->ops->counters_for(pmu, req->pmd, req->event, named);
		req->counters &= named ?: U64_MAX;
	}
}

static u16 pfm_min_period(const struct pfm_set *set, unsigned int num)
{
	const struct pfm_pmu *pmu = set->regs.pmu;

	if (!pmu->min_period || set->regs.precise_pmds & BIT_ULL(num))
		return 0;
	return pmu->min_period(num, set->regs.pmcs[pmu->pmds[num].pmc]);
}

/*
 * A switch between plans of one serial need not look at the events. Those that yield
 * keep apart from the rest, so that no other session vouches for one that is outranked.
 */
static u64 pfm_serial_for(const struct pfm_plan *plan, bool yields)
{
	struct pfm_selection *recent;
	u64 sum = plan->counters;
	bool same;

	pfm_for_each_slot(slot, plan)
		sum += slot->event;
	recent = &pfm_selections[yields][hash_64(sum, PFM_SELECTION_BITS)];

	same = recent->serial && recent->counters == plan->counters;
	pfm_for_each_slot(slot, plan) {
		same &= recent->events[slot->counter] == slot->event;
		recent->events[slot->counter] = slot->event;
	}
	if (!same) {
		recent->counters = plan->counters;
		recent->serial = ++pfm_last_serial;
	}
	return recent->serial;
}

static void pfm_write_plan(struct pfm_placement *placement, const struct pfm_set *set,
			   const struct pfm_request *end)
{
	struct pfm_plan *plan = placement->plans[set->index];
	struct pfm_slot *slot = plan->slots;

	plan->counters = 0;
	plan->dedicated = 0;
	plan->periodic_pmds = pfm_periodic_pmds(set);
	memset(plan->counter_of, PFM_NO_COUNTER, sizeof(plan->counter_of));

	for (const struct pfm_request *req = pfm_requests; req < end; req++) {
		*slot++ = (struct pfm_slot){
			.event		= req->event,
			.min_period	= pfm_min_period(set, req->pmd),
			.count		= offsetof(struct pfm_tally, counts[req->pmd].value),
			.pmd		= req->pmd,
			.counter	= req->counter,
		};
		plan->counter_of[req->pmd] = req->counter;
		plan->counters |= BIT_ULL(req->counter);
		plan->dedicated |= (u64)req->dedicated << req->counter;
		pfm_occupy(&placement->occupancy, req->counter, req->event, req->dedicated);
	}
	plan->end = slot;
	plan->serial = pfm_serial_for(plan, placement->yields);
}

/* What a set needs that no PMD is placed on: all of a PMU that cannot be shared. */
static u64 pfm_other_needs(const struct pfm_set *set)
{
	const struct pfm_pmu *pmu = set->regs.pmu;

	if (pmu->ops->load)
		return pmu->pmd_mask;
	return set->regs.precise_pmds ? pmu->precise_unit : 0;
}

static bool pfm_place_set(struct pfm_placement *placement, const struct pfm_set *set,
			  const struct pfm_occupancy *firm, const struct pfm_occupancy *yielding,
			  struct pfm_misfit *misfit)
{
	struct pfm_request *end = pfm_make_requests(set, pfm_requests);
	struct pfm_plan *plan = placement->plans[set->index];
	u64 other = pfm_other_needs(set);

	misfit->set = set->regs.id;
	if (other & firm->counters) {
		misfit->blocked = other & firm->counters;
		misfit->pmd = __ffs64(set->regs.precise_pmds ?: set->regs.used_pmds ?: other);
		return false;
	}

	if (!pfm_can_stay(set, end, firm, yielding)) {
		const struct pfm_request *left;

		pfm_widen_requests(set, end);
		left = pfm_match(pfm_requests, end - pfm_requests, firm, yielding,
				 &misfit->blocked);
		if (left) {
			misfit->pmd = left->pmd;
			return false;
		}
	}

	pfm_write_plan(placement, set, end);
	placement->occupancy.counters |= other;
	placement->occupancy.exclusive |= other;
	plan->counters |= other & set->regs.pmu->pmd_mask;
	plan->dedicated |= other & set->regs.pmu->pmd_mask;
	return true;
}

/**
 * pfm_place - find counters for all the sets of a session
 * @setup: its sets.
 * @yields: see &struct pfm_placement.
 * @draft: NULL, or what the set of the same index is about to become.
 * @firm: the counters that can at most be shared.
 * @yielding: those that can be taken, if nothing else will do.
 * @misfit: gets the cause of an -EBUSY.
 *
 * Return: a placement for kvfree(); or -EBUSY or -ENOMEM, with no reason left.
 */
struct pfm_placement *pfm_place(const struct pfm_setup *setup, bool yields,
				const struct pfm_set *draft, const struct pfm_occupancy *firm,
				const struct pfm_occupancy *yielding, struct pfm_misfit *misfit)
{
	struct pfm_placement *placement = pfm_alloc_placement(setup);
	const struct pfm_set *set;

	if (!placement)
		return ERR_PTR(-ENOMEM);

	placement->yields = yields;
	pfm_for_each_set(set, setup) {
		bool replaced = draft && draft->index == set->index;

		if (!pfm_place_set(placement, replaced ? draft : set, firm, yielding, misfit)) {
			kvfree(placement);
			return ERR_PTR(-EBUSY);
		}
	}
	return placement;
}
