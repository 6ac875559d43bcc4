/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_CLAIM_H
#define _PERFMON_COUNTERS_CLAIM_H

#include "pin.h"

/**
 * struct pfm_claim - a session, as the other sessions see it
 * @setup: its context's; never changes.
 * @reservation: what the back end sees of it.
 * @cpu: the one CPU that it monitors, or -1.
 * @cgroup: the cgroup that it monitors, with a reference; or NULL.
 * @yields: it is not privileged, so a CPU-wide user may take its counters.
 * @owner: the process that loaded it, with a reference.
 * @uid: that process's user.
 * @placement: NULL until its first monitor is attached.
 * @node: among all claims that have a placement.
 * @monitors: those that are attached, oldest first.
 * @nr_monitors: their number.
 * @failed_move: in jiffies, when it last found no other counters, or 0. This needs
 *	only the claim mutex.
 *
 * The fields before @placement are set before the first monitor is attached. The
 * others change under both the context's mutex and the claim mutex.
 */
struct pfm_claim {
	const struct pfm_setup	*setup;
	struct pfm_reservation	reservation;
	int			cpu;
	struct cgroup		*cgroup;
	bool			yields;
	struct pid		*owner;
	kuid_t			uid;
	struct pfm_placement	*placement;
	struct list_head	node;
	struct list_head	monitors;
	unsigned int		nr_monitors;
	unsigned long		failed_move;
};

#define pfm_for_each_monitor(mon, claim) \
	list_for_each_entry(mon, &(claim)->monitors, node)

static inline bool pfm_is_wide(const struct pfm_claim *claim)
{
	return claim->setup->flags & PFM_FL_WIDE;
}

/* Guards all claims, the lists of monitors of every target, and pfm_place(). */
extern struct mutex pfm_claim_mutex;

int pfm_place_claim(struct pfm_claim *claim, struct task_struct *newcomer,
		    const struct pfm_set *draft, pfm_call_fn change, void *arg, bool explain);
void pfm_end_claim(struct pfm_claim *claim);
void pfm_end_claims(void);
u64 pfm_foreign_counters(const struct pfm_pmu *pmu);
unsigned int pfm_count_sessions(bool wide);

#endif /* _PERFMON_COUNTERS_CLAIM_H */
