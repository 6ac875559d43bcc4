// SPDX-License-Identifier: GPL-2.0
/*
 * What a thread's breakpoints wait for: its points, and the end of its innermost call.
 *
 * Aiming one writes debug registers. So if there are enough, each point keeps its own,
 * and one more goes from end to end. A loop that calls a function then writes nothing. If
 * there are too few, or one has fired in vain, they wait only for what can come next.
 */
#include "aim.h"

/* A function needs none during its own call, which makes recursion free. Nor does an escape. */
static bool pfm_needs_breakpoint(const struct pfm_tracker *tracker, const struct pfm_point *point)
{
	u8 roles = pfm_roles_for(tracker, point);

	if (tracker->top && tracker->top->function == point->function)
		roles &= ~PFM_POINT_CALL;
	if (pfm_awaits_landing(tracker) && tracker->landing.from.address == point->address)
		roles &= ~PFM_POINT_ESCAPE;
	return roles;
}

static unsigned int pfm_list_aims(const struct pfm_tracker *tracker, u64 *aims)
{
	const struct pfm_points *points = tracker->points;
	unsigned long end = pfm_next_end(tracker);
	unsigned int count = !!end;

	aims[0] = end;
	for (unsigned int i = 0; i < points->nr_watched; i++) {
		if (points->aims[i] != end && pfm_needs_breakpoint(tracker, &points->point[i]))
			aims[count++] = points->aims[i];
	}
	return count;
}

/* Take @aim from among the @count @aims. Returns whether it was there. */
static bool pfm_take_aim(u64 *aims, unsigned int *count, u64 aim)
{
	for (unsigned int i = 0; i < *count; i++) {
		if (aims[i] == aim) {
			aims[i] = aims[--*count];
			return true;
		}
	}
	return false;
}

void pfm_aim_closely(struct pfm_tracker *tracker)
{
	u64 aims[PFM_MAX_BREAKPOINTS + 1] __uninitialized;
	unsigned int count = pfm_list_aims(tracker, aims), idle = 0;

	for (unsigned int i = 0; i < tracker->nr_breakpoints; i++) {
		if (!tracker->breakpoints[i].aim)
			idle |= BIT(i);
		else if (!pfm_take_aim(aims, &count, tracker->breakpoints[i].aim))
			idle |= BIT(PFM_MAX_BREAKPOINTS + i);
	}

	/* First those that have to change anyway */
	while (idle >> PFM_MAX_BREAKPOINTS || (idle && count)) {
		unsigned int bit = __fls(idle);

		pfm_aim_breakpoint(&tracker->breakpoints[bit % PFM_MAX_BREAKPOINTS],
				   count ? aims[--count] : 0);
		idle &= ~BIT(bit);
	}
	if (count && !(tracker->mon->task->flags & PF_EXITING))
		tracker->summary.missed |= PFM_MISSED_BREAKPOINTS;
}

/* Its points have changed. A window's can be a busy variable or the head of a loop. */
void pfm_aim_anew(struct pfm_tracker *tracker)
{
	const struct pfm_points *points = tracker->points;

	tracker->for_ends = NULL;
	if (tracker->nr_breakpoints <= points->nr_watched || points->roles & PFM_POINT_WINDOW ||
	    !tracker->has_triggers)
		return pfm_aim_closely(tracker);

	for (unsigned int i = 0; i < tracker->nr_breakpoints; i++)
		pfm_aim_breakpoint(&tracker->breakpoints[i], points->aims[i]);
	tracker->for_ends = &tracker->breakpoints[points->nr_watched];
	pfm_aim(tracker);
}
