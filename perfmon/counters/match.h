/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_COUNTERS_MATCH_H
#define _PERFMON_COUNTERS_MATCH_H

#include <linux/perfmon_registers.h>

/**
 * struct pfm_occupancy - what one or more sessions want of the counters
 * @counters: those in use.
 * @exclusive: those of them that nobody else can use.
 * @events: by counter; what each of the others counts. Those of @exclusive are not read.
 */
struct pfm_occupancy {
	u64	counters;
	u64	exclusive;
	u64	*events;
};

/**
 * struct pfm_request - a PMD that needs a counter
 * @event: what it counts.
 * @counters: where it can go.
 * @home: the counter that it prefers.
 * @dedicated: it cannot share.
 * @counter: the answer.
 * @pmd: its number, for the caller.
 */
struct pfm_request {
	u64	event;
	u64	counters;
	u8	home;
	bool	dedicated;
	u8	counter;
	u8	pmd;
};

void pfm_occupy(struct pfm_occupancy *sum, unsigned int counter, u64 event, bool exclusive);
u64 pfm_conflicts(const struct pfm_occupancy *a, const struct pfm_occupancy *b);
const struct pfm_request *pfm_match(struct pfm_request *reqs, unsigned int count,
				    const struct pfm_occupancy *firm,
				    const struct pfm_occupancy *yielding, u64 *blocked);

#endif /* _PERFMON_COUNTERS_MATCH_H */
