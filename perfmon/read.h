/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading PMDs without stopping them. Inline, as programs do it in their loops.
 */
#ifndef _PERFMON_READ_H
#define _PERFMON_READ_H

#include <linux/nospec.h>

#include "context.h"
#include "monitor.h"

#define PFM_READ_BATCH	16U

/* One element of a read: the name asks, and the other fields answer. */
struct pfm_reading {
	union {
		struct {
			u16	num;
			u16	set_id;
		};
		u32	name;	/* as a struct pfarg_pmd begins */
	};
	u64	value;
	u64	last_reset;
	u64	switch_left;
};

/* @end moves back to the first element that cannot be read. */
struct pfm_readings {
	struct pfm_reading	*first;
	struct pfm_reading	*end;
};

static __always_inline u64 pfm_read_pmd(struct pfm_monitor *mon, struct pfm_set *set,
					unsigned int num)
{
	unsigned int interrupts;
	u64 value;

	/* An NMI may move the counter's base, or switch sets. */
	do {
		interrupts = READ_ONCE(mon->interrupts);
		barrier();
		if (likely(pfm_running() == mon && mon->set == set)) {
			value = static_call(pfm_arch_read)(num);
			value += pfm_counter_base(set->pmds[num].value, pfm_pmu->low_bits);
		} else {
			value = set->pmds[num].value;
		}
		barrier();
	} while (unlikely(interrupts != READ_ONCE(mon->interrupts)));

	return value;
}

static __always_inline void pfm_take_readings(struct pfm_monitor *mon, void *arg)
{
	struct pfm_readings *readings = arg;
	struct pfm_reading *reading;

	for (reading = readings->first; reading < readings->end; reading++) {
		struct pfm_set *set = pfm_find_set(mon, reading->set_id);
		unsigned int num = reading->num;

		if (unlikely(!set || !pfm_has_reg(set->used_pmds, num)))
			break;

		num = array_index_nospec(num, PFM_NR_REGS);
		reading->last_reset = set->pmds[num].last_reset;
		reading->switch_left = set->pmds[num].switch_left;
		reading->value = pfm_read_pmd(mon, set, num);
	}
	readings->end = reading;
}

/* follow.c */
void pfm_add_follower_events(struct pfm_context *ctx, struct pfm_readings *readings);

/**
 * pfm_read_pmds - read PMDs, all in one visit to the monitor
 * @ctx: the context, with its mutex held.
 * @first: the elements.
 * @count: their number.
 *
 * Return: how many were read. If not all, the next one is refused with -EINVAL.
 */
static __always_inline unsigned int pfm_read_pmds(struct pfm_context *ctx,
						  struct pfm_reading *first,
						  unsigned int count)
{
	struct pfm_readings readings = { first, first + count };

	pfm_call(&ctx->monitor, pfm_take_readings, &readings);
	if (unlikely(ctx->nr_followers))
		pfm_add_follower_events(ctx, &readings);
	if (likely(readings.end == first + count))
		return count;

	pfm_refuse_read(ctx, readings.end->num, readings.end->set_id);
	return readings.end - first;
}

#endif /* _PERFMON_READ_H */
