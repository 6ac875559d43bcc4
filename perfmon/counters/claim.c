// SPDX-License-Identifier: GPL-2.0
/*
 * Which sessions can be live on a CPU together, and so have to be placed around one
 * another.
 *
 * Those of unrelated threads cannot, so they use the same counters in turn. Whoever
 * comes first keeps a counter, but for one rule: an unprivileged session yields to a
 * CPU-wide user. It finds that out when they meet, and then moves itself.
 */
#include <linux/cred.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "../host/cgroup.h"
#include "../host/debug.h"
#include "../host/hooks.h"
#include "../host/reason.h"
#include "../host/thread.h"
#include "claim.h"

/* Patching the hooks and programming counters are dear, so both outlast a session. */
#define PFM_IDLE_DELAY	HZ

/* The counters of a group of claims, as a bitmap that perf can read with no lock */
struct pfm_booking {
	u64		counters;
	unsigned int	users[PFM_NR_REGS];
};

/* Behind a &struct pfm_occupancy. A counter that no claim holds is another driver's. */
struct pfm_rivals {
	u64			events[PFM_NR_REGS];
	const struct pfm_claim	*holders[PFM_NR_REGS];
};

DEFINE_MUTEX(pfm_claim_mutex);	/* guards all of these */
static LIST_HEAD(pfm_thread_claims);
static LIST_HEAD(pfm_wide_claims);
static unsigned int pfm_nr_thread_claims, pfm_nr_wide_claims;
static struct pfm_booking pfm_bookings[PFM_MAX_TYPES][2];	/* by type, and by yielding */
static DEFINE_PER_CPU(struct pfm_booking, pfm_cpu_booking);
static struct pfm_site pfm_site;		/* of the claim that is being placed */
static struct pfm_rivals pfm_rivals[PFM_MAX_TYPES][2];
static void (*pfm_resting_call)(void);
static unsigned long pfm_idle_since;

unsigned int pfm_count_sessions(bool wide)
{
	guard(mutex)(&pfm_claim_mutex);
	return wide ? pfm_nr_wide_claims : pfm_nr_thread_claims;
}

/* Those that another driver keeps on any CPU */
u64 pfm_foreign_counters(const struct pfm_pmu *pmu)
{
	u64 counters = 0;

	guard(mutex)(&pfm_claim_mutex);
	pfm_for_each_type(type, pmu)
		counters |= pmu->ops->foreign ? pmu->ops->foreign(-1, type) : 0;
	return counters;
}

/* The counters that sessions may want on @cpu: those that keep them, or those that yield */
u64 pfm_reserved_counters(int cpu, bool yielding)
{
	unsigned int type = READ_ONCE(per_cpu(pfm_cpu.type, cpu));

	return READ_ONCE(pfm_bookings[type][yielding].counters) |
	       (yielding ? 0 : READ_ONCE(per_cpu(pfm_cpu_booking.counters, cpu)));
}

static void pfm_book_counters(struct pfm_booking *booking, u64 booked, int by)
{
	u64 counters = booking->counters | booked;
	unsigned int counter;

	pfm_for_each_reg(counter, booked) {
		booking->users[counter] += by;
		if (!booking->users[counter])
			counters ^= BIT_ULL(counter);
	}
	WRITE_ONCE(booking->counters, counters);
}

static void pfm_book(const struct pfm_claim *claim, const struct pfm_placement *placement, int by)
{
	pfm_for_each_type(type, placement)
		pfm_book_counters(claim->cpu >= 0 ? per_cpu_ptr(&pfm_cpu_booking, claim->cpu) :
						    &pfm_bookings[type][claim->yields],
				  placement->occupancy[type].counters, by);
}

/* Only the @counters of @rival are looked at. */
static void pfm_add_rival(const struct pfm_claim *rival, u64 counters, bool yields)
{
	pfm_for_each_type(type, rival->placement) {
		const struct pfm_occupancy *theirs = &rival->placement->occupancy[type];
		struct pfm_others *others = &pfm_site.others[type];
		unsigned int counter;

		pfm_for_each_reg(counter, theirs->counters & counters) {
			bool exclusive = theirs->exclusive & BIT_ULL(counter);

			pfm_rivals[type][yields].holders[counter] = rival;
			pfm_occupy(yields ? &others->yielding : &others->firm, counter,
				   exclusive ? 0 : theirs->events[counter], exclusive);
		}
	}
}

static void pfm_add_thread_rivals(const struct pfm_claim *claim, struct task_struct *task)
{
	struct pfm_monitor *mon;

	hlist_for_each_entry(mon, &pfm_thread_of(task)->monitors, target_node) {
		if (mon->claim != claim)
			pfm_add_rival(mon->claim, U64_MAX, false);
	}
}

/* @other is wide. Any thread can come to any CPU, or be moved to any cgroup. */
static bool pfm_can_meet(const struct pfm_claim *claim, const struct pfm_claim *other)
{
	if (claim->cpu >= 0 && other->cpu >= 0)
		return claim->cpu == other->cpu;
	if (claim->cgroup && other->cgroup)
		return pfm_cgroup_within(claim->cgroup, other->cgroup) ||
		       pfm_cgroup_within(other->cgroup, claim->cgroup);
	return true;
}

/* Begin the site of @claim, with what other drivers hold. */
static void pfm_survey_site(const struct pfm_claim *claim)
{
	const struct pfm_pmu *pmu = claim->setup->pmu;
	int only = claim->cpu >= 0 && pfm_is_hybrid(pmu) ? pmu->ops->core_type(claim->cpu) : -1;
	unsigned int counter;

	pfm_site.types = only < 0 ? UINT_MAX : BIT(only);
	pfm_site.yields = claim->yields;
	pfm_for_each_type(type, pmu) {
		u64 foreign = pmu->ops->foreign ? pmu->ops->foreign(claim->cpu, type) : 0;

		pfm_site.others[type] = (struct pfm_others){
			.firm		= { foreign, foreign, pfm_rivals[type][false].events },
			.yielding	= { 0, 0, pfm_rivals[type][true].events },
		};
		pfm_for_each_reg(counter, foreign)
			pfm_rivals[type][false].holders[counter] = NULL;
	}
}

/* Any of @claims may come to a sibling thread, so keep off their extra registers if possible. */
static void pfm_spare_extras(const struct pfm_claim *claim, const struct list_head *claims)
{
	const struct pfm_claim *other;

	list_for_each_entry(other, claims, node) {
		if (other != claim)
			pfm_add_rival(other, claim->setup->pmu->extra_mask, true);
	}
}

static bool pfm_needs_extras(const struct pfm_setup *setup, const struct pfm_set *draft)
{
	const struct pfm_set *set;

	pfm_for_each_set(set, setup) {
		const struct pfm_set *next = draft && draft->index == set->index ? draft : set;

		if (next->regs.has_extras)
			return true;
	}
	return false;
}

/* A thread's session looks at no other thread's, unless it needs extra registers. */
static void pfm_find_rivals(const struct pfm_claim *claim, struct task_struct *newcomer,
			    const struct pfm_set *draft)
{
	const struct pfm_monitor *mon;
	const struct pfm_claim *other;

	if (claim->setup->pmu->ops->lock_extra && pfm_needs_extras(claim->setup, draft)) {
		pfm_spare_extras(claim, &pfm_wide_claims);
		pfm_spare_extras(claim, &pfm_thread_claims);
	}
	list_for_each_entry(other, &pfm_wide_claims, node) {
		if (other != claim && pfm_can_meet(claim, other))
			pfm_add_rival(other, U64_MAX, false);
	}

	if (pfm_is_wide(claim)) {
		list_for_each_entry(other, &pfm_thread_claims, node)
			pfm_add_rival(other, U64_MAX, other->yields);
		return;
	}
	if (newcomer)
		pfm_add_thread_rivals(claim, newcomer);
	pfm_for_each_monitor(mon, claim)
		pfm_add_thread_rivals(claim, mon->task);
}

static int pfm_explain_misfit(const struct pfm_claim *claim, const struct pfm_misfit *misfit)
{
	const struct pfm_pmu *pmu = claim->setup->pmu;
	const struct pfm_claim *holder;
	char what[48], name[80];
	unsigned int counter;
	int length;

	length = scnprintf(what, sizeof(what), "pmd%u", misfit->pmd);
	if (claim->setup->nr_sets > 1)
		length += scnprintf(what + length, sizeof(what) - length, " of set %u",
				    misfit->set);
	if (pfm_is_hybrid(pmu))
		scnprintf(what + length, sizeof(what) - length, " on %s",
			  pmu->types[misfit->type].name);
	if (!misfit->blocked)
		return pfm_refuse(-EINVAL, "%s: %s", what, misfit->why);

	counter = misfit->blocked & BIT_ULL(misfit->pmd) ? misfit->pmd : __ffs64(misfit->blocked);
	holder = pfm_rivals[misfit->type][false].holders[counter];
	if (holder)
		snprintf(name, sizeof(name), "a %s session of process %d (user %u)",
			 holder->cgroup ? "cgroup" :
			 pfm_is_wide(holder) ? "system-wide" : "per-thread",
			 pid_vnr(holder->owner), from_kuid_munged(current_user_ns(), holder->uid));
	else
		pmu->ops->name_foreign(claim->cpu, misfit->type, counter, name, sizeof(name));

	if (pmu->ops->load)
		return pfm_refuse(pfm_is_wide(claim) || pfm_is_wide(holder) ? -EBUSY : -EEXIST,
				  "the PMU is in use by %s", name);
	if (BIT_ULL(counter) == pmu->precise_unit)
		return pfm_refuse(-EBUSY, "%s: precise sampling is in use by %s", what, name);
	if (BIT_ULL(counter) & pmu->extra_mask)
		return pfm_refuse(-EBUSY, "%s: the register for its reg_extra is in use by %s",
				  what, name);
	return pfm_refuse(-EBUSY, "%s: no counter is left for it; counter %u (%s) is in use by %s",
			  what, counter, pmu->pmds[counter].name, name);
}

static void pfm_outrank(const struct pfm_placement *placement)
{
	const struct pfm_claim *other;
	u64 conflicts = 0;

	pfm_for_each_type(type, placement)
		conflicts |= pfm_conflicts(&placement->occupancy[type],
					   &pfm_site.others[type].yielding);
	if (!conflicts)
		return;

	list_for_each_entry(other, &pfm_thread_claims, node) {
		if (pfm_placements_conflict(placement, other->placement))
			WRITE_ONCE(other->placement->outranked, true);
	}
}

/* A wide claim has ended. After the last, the others can switch by differences again. */
static void pfm_end_outranking(void)
{
	struct pfm_claim *other;

	list_for_each_entry(other, &pfm_thread_claims, node) {
		other->failed_move = 0;
		if (!pfm_nr_wide_claims)
			WRITE_ONCE(other->placement->outranked, false);
	}
}

static bool pfm_has_sessions(void)
{
	return pfm_nr_thread_claims || pfm_nr_wide_claims;
}

static void pfm_rest(void)
{
	pfm_release_everywhere();
	pfm_stop_hooks();
	if (pfm_resting_call)
		pfm_resting_call();
}

static void pfm_go_idle(struct work_struct *work)
{
	guard(mutex)(&pfm_claim_mutex);

	if (pfm_has_sessions())
		return;
	if (time_before(jiffies, pfm_idle_since + PFM_IDLE_DELAY))
		schedule_delayed_work(to_delayed_work(work), PFM_IDLE_DELAY);
	else
		pfm_rest();
}

static DECLARE_DELAYED_WORK(pfm_idle_work, pfm_go_idle);

static void pfm_count_claim(const struct pfm_claim *claim, int by)
{
	*(pfm_is_wide(claim) ? &pfm_nr_wide_claims : &pfm_nr_thread_claims) += by;
	pfm_debug("out sys_sessions=%u task_sessions=%u syswide=%d cpu=%d", pfm_nr_wide_claims,
		  pfm_nr_thread_claims, pfm_is_wide(claim), claim->cpu);
}

/* There is no session, and will be none. */
void pfm_end_claims(void)
{
	cancel_delayed_work_sync(&pfm_idle_work);
	guard(mutex)(&pfm_claim_mutex);
	pfm_rest();
}

static unsigned int pfm_hooks_for(const struct pfm_claim *claim)
{
	if (!pfm_reports_maps(claim->setup))
		return 0;
	return PFM_HOOK_MAPS | (pfm_is_wide(claim) ? PFM_HOOK_ALL_TASKS : 0);
}

static void pfm_after_last_session(const struct pfm_pmu_ops *ops)
{
	if (ops->disown) {
		pfm_release_everywhere();
		ops->disown();
	}

	/* Back ends are built in, so they outlive the description. */
	pfm_resting_call = ops->rest;
	pfm_idle_since = jiffies;
	if (!delayed_work_pending(&pfm_idle_work))
		schedule_delayed_work(&pfm_idle_work, PFM_IDLE_DELAY);
}

static int pfm_begin_claim(struct pfm_claim *claim)
{
	const struct pfm_pmu_ops *ops = claim->setup->pmu->ops;
	int err = ops->own && !pfm_has_sessions() ? ops->own() : 0;

	if (err)
		return err;

	err = pfm_get_hooks(pfm_hooks_for(claim));
	if (err) {
		if (!pfm_has_sessions())
			pfm_after_last_session(ops);
		return err;
	}

	list_add(&claim->node, pfm_is_wide(claim) ? &pfm_wide_claims : &pfm_thread_claims);
	pfm_count_claim(claim, 1);
	return 0;
}

/* It has no monitor left. */
void pfm_end_claim(struct pfm_claim *claim)
{
	guard(mutex)(&pfm_claim_mutex);

	if (!claim->placement)
		return;

	list_del(&claim->node);
	pfm_count_claim(claim, -1);
	pfm_book(claim, claim->placement, -1);
	kvfree(claim->placement);
	claim->placement = NULL;
	claim->failed_move = 0;
	pfm_put_hooks(pfm_hooks_for(claim));

	if (pfm_is_wide(claim))
		pfm_end_outranking();
	if (!pfm_has_sessions())
		pfm_after_last_session(claim->setup->pmu->ops);
}

struct pfm_change {
	pfm_call_fn	fn;
	void		*arg;
};

static void pfm_adopt_placement(struct pfm_monitor *mon, void *arg)
{
	const struct pfm_change *change = arg;

	if (change->fn)
		change->fn(mon, change->arg);
	mon->placement = mon->claim->placement;
	pfm_choose_plan(mon);
}

/**
 * pfm_place_claim - give a claim its first placement, or another
 * @claim: the claim. Its context's mutex and the claim mutex are held.
 * @newcomer: a thread that is about to get one of its monitors, or NULL.
 * @draft: NULL, or what a set of its sole monitor is about to become.
 * @change: NULL, or what makes that change; it runs with the monitor pinned.
 * @arg: for @change.
 * @explain: leave a reason for a refusal. A task that only forks has not asked.
 *
 * Return: 0, or an error, and then nothing has changed.
 */
int pfm_place_claim(struct pfm_claim *claim, struct task_struct *newcomer,
		    const struct pfm_set *draft, pfm_call_fn change, void *arg, bool explain)
{
	struct pfm_placement *old = claim->placement, *new;
	struct pfm_change pinned = { change, arg };
	struct pfm_misfit misfit;
	struct pfm_monitor *mon;
	int err;

	pfm_survey_site(claim);
	pfm_find_rivals(claim, newcomer, draft);
	new = pfm_place(claim->setup, draft, &pfm_site, &misfit);
	if (IS_ERR(new) && !explain)
		return PTR_ERR(new);
	if (new == ERR_PTR(-ENOMEM))
		return pfm_no_memory();
	if (IS_ERR(new))
		return pfm_explain_misfit(claim, &misfit);

	err = old ? 0 : pfm_begin_claim(claim);
	if (err) {
		kvfree(new);
		return err;
	}

	claim->placement = new;
	pfm_book(claim, new, 1);
	if (pfm_is_wide(claim))
		pfm_outrank(new);
	if (!old)
		return 0;

	pfm_for_each_monitor(mon, claim) {
		pfm_pin(mon, PFM_RESTACKED, pfm_adopt_placement, &pinned);
		cond_resched();
	}
	pfm_book(claim, old, -1);
	kvfree(old);
	return 0;
}
