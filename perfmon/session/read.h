/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_SESSION_READ_H
#define _PERFMON_SESSION_READ_H

#include <linux/nospec.h>

#include "../counters/interrupt.h"
#include "context.h"

/* As many readings as are taken in one visit to a monitor */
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

struct pfm_reading *pfm_read_elsewhere(struct pfm_context *ctx, struct pfm_reading *first,
				       struct pfm_reading *end);
int pfm_read_shares(struct pfm_context *ctx, struct pfarg_shares *req);

/*
 * Answer from the sets' own tallies, and return @end or the first reading that names no PMD
 * in use. If the monitor that counts in them is @running, its CPU is locked.
 */
static __always_inline struct pfm_reading *
pfm_take_readings(const struct pfm_context *ctx, struct pfm_cpu *cpu, bool running,
		  struct pfm_reading *reading, struct pfm_reading *end)
{
	if (likely(running))
		pfm_read_counters(cpu, ctx->own.plan->counters);

	do {
		const u16 set_id = reading->set_id;
		const struct pfm_set *set = pfm_find_set(&ctx->setup, set_id);
		const struct pfm_count *counts;
		const u8 *counter_of;
		u64 used;

		if (unlikely(!set))
			break;

		used = set->regs.used_pmds;
		counts = set->tally->counts;
		counter_of = likely(running && set == ctx->own.set) ? ctx->own.plan->counter_of :
								      NULL;
		do {
			unsigned long num = reading->num;

			if (unlikely(!pfm_has_reg(used, num)))
				return reading;

			num = array_index_nospec(num, PFM_NR_REGS);
			reading->value = counts[num].value +
					 (likely(counter_of) ? cpu->offsets[counter_of[num]] : 0);
			reading->last_reset = counts[num].last_reset;
			reading->switch_left = counts[num].switch_left;
		} while (++reading < end && reading->set_id == set_id);
	} while (reading < end);
	return reading;
}

/*
 * Interrupts are off, and the context's own monitor is live on this @cpu. Nothing can then
 * change the sets, so this needs no mutex. Returns whether all readings have been answered.
 */
static __always_inline bool pfm_read_live(struct pfm_context *ctx, struct pfm_cpu *cpu,
					  struct pfm_reading *first, struct pfm_reading *end)
{
	pfm_lock_cpu(cpu);
	first = pfm_take_readings(ctx, cpu, ctx->own.running, first, end);
	pfm_unlock_cpu(cpu);
	return first == end;
}

/* The same, or false if it is not live here */
static __always_inline bool pfm_read_here(struct pfm_context *ctx, struct pfm_reading *first,
					  struct pfm_reading *end)
{
	struct pfm_cpu *cpu = READ_ONCE(ctx->own.live);

	return likely(cpu == this_cpu_ptr(&pfm_cpu)) && pfm_read_live(ctx, cpu, first, end);
}

/* Answer at least one reading. Returns @end, or the first that was refused with EINVAL. */
static __always_inline struct pfm_reading *
pfm_read_pmds(struct pfm_context *ctx, struct pfm_reading *first, struct pfm_reading *end)
{
	scoped_guard(irq) {
		if (likely(pfm_read_here(ctx, first, end)))
			return end;
	}
	return pfm_read_elsewhere(ctx, first, end);
}

#endif /* _PERFMON_SESSION_READ_H */
