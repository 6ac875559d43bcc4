// SPDX-License-Identifier: MIT
/*
 * Giving each event a counter. This is a bipartite matching, so it succeeds
 * whenever any assignment exists, in whatever order the events are named.
 */
#include <errno.h>
#include <stdbool.h>

#include "internal.h"
#include "x86.h"

/* All that a fixed counter can express */
#define SELECT_FIXED_BITS	(SELECT_CODE | SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | \
				 SELECT_ANY_THREAD | SELECT_ENABLE)

struct matching {
	uint64_t usable;
	uint64_t taken;
	uint64_t tried;
	struct pfm_event *owner[PFM_MAX_EVENTS];
};

/* A counter is of no use without the PMC that drives it. */
static uint64_t usable_pmds(const struct pfarg_setinfo *available)
{
	uint64_t pmcs = available->set_avail_pmcs[0];

	return available->set_avail_pmds[0] &
	       ((pmcs & GENERAL_PMDS) | (pmcs & BIT_ULL(FIXED_CTRL_PMC) ? ~GENERAL_PMDS : 0));
}

static uint64_t candidates(const struct matching *matching, const struct pfm_event *event)
{
	uint64_t pmds = event->pmds & matching->usable;

	return event->select & ~SELECT_FIXED_BITS ? pmds & GENERAL_PMDS : pmds;
}

/* Find @event a counter, if need be by moving that counter's owner elsewhere. */
static bool place(struct matching *matching, struct pfm_event *event)
{
	uint64_t choices, vacant;
	unsigned int pmd;

	while ((choices = candidates(matching, event) & ~matching->tried)) {
		vacant = choices & ~matching->taken;
		pmd = __builtin_ctzll((vacant & ~GENERAL_PMDS) ?: vacant ?: choices);
		matching->tried |= BIT_ULL(pmd);
		if (vacant || place(matching, matching->owner[pmd])) {
			matching->taken |= BIT_ULL(pmd);
			matching->owner[pmd] = event;
			event->pmd = pmd;
			return true;
		}
	}
	return false;
}

static uint64_t fixed_control(const struct pfm_event *event)
{
	uint64_t nibble = (event->select & SELECT_KERNEL ? FIXED_KERNEL : 0) |
			  (event->select & SELECT_USER ? FIXED_USER : 0) |
			  (event->select & SELECT_ANY_THREAD ? FIXED_ANY_THREAD : 0);

	return nibble << 4 * (event->pmd - FIRST_FIXED_PMD);
}

static int fill_pmcs(const struct pfm_event *events, int count, int set, struct pfarg_pmc *pmcs)
{
	uint64_t fixed = 0;
	int used = 0;

	for (const struct pfm_event *event = events; event < events + count; event++) {
		if (event->pmd >= FIRST_FIXED_PMD)
			fixed |= fixed_control(event);
		else
			pmcs[used++] = (struct pfarg_pmc){
				.reg_num = event->pmd, .reg_set = set, .reg_value = event->select,
			};
	}
	if (fixed)
		pmcs[used++] = (struct pfarg_pmc){
			.reg_num = FIXED_CTRL_PMC, .reg_set = set, .reg_value = fixed,
		};
	return used;
}

int pfm_events_assign(struct pfm_event *events, int count,
		      const struct pfarg_setinfo *available, struct pfarg_pmc *pmcs)
{
	struct matching matching = { .usable = usable_pmds(available) };

	for (struct pfm_event *event = events; event < events + count; event++) {
		if (!candidates(&matching, event))
			return pfm_refuse(ENOSPC, "no available counter can count %s", event->name);
		matching.tried = 0;
		if (!place(&matching, event))
			return pfm_refuse(ENOSPC,
					  "too many events: no counter is left for %s (this PMU has %d general and %d fixed)",
					  event->name,
					  __builtin_popcountll(matching.usable & GENERAL_PMDS),
					  __builtin_popcountll(matching.usable & ~GENERAL_PMDS));
	}
	return fill_pmcs(events, count, available->set_id, pmcs);
}

struct pfarg_pmd pfm_event_pmd(const struct pfm_event *event, uint16_t set)
{
	return (struct pfarg_pmd){
		.reg_num = event->pmd,
		.reg_set = set,
		.reg_flags = PFM_REGFL_COUNTERS,
		.reg_counters = (event->pmds & pfm_x86_trusted_pmds()) | BIT_ULL(event->pmd),
	};
}
