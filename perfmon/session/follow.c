// SPDX-License-Identifier: GPL-2.0
/*
 * Followers: the monitors that a pattern gives to each of its tasks.
 *
 * They form no tree. Each is a copy of the pattern, which cannot change while it
 * is loaded, and all are guarded by the one mutex of their context.
 */
#include <linux/hash.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "context.h"
#include "monitor.h"
#include "read.h"
#include "records.h"

/* Buffers have their full size while all of them take at most a quarter of the limits. */
#define PFM_AMPLE_SHARE	4

static void pfm_free_follower(struct pfm_monitor *mon)
{
	pfm_free_sets(mon);
	if (mon->buffer.size)
		pfm_refund_follower(mon->ctx, mon->buffer.size);
	kvfree(mon->buffer.data);
	kfree(mon);
}

/* A buffer that is flushed works at any size, so that many tasks can share the limits. */
static int pfm_copy_buffer(struct pfm_monitor *mon, const struct pfm_buffer *pattern)
{
	size_t size = pattern->size, headroom = size - pattern->limit;
	struct pfm_buffer *buf = &mon->buffer;

	if (!pattern->format)
		return 0;

	if (!pfm_charge_follower(mon->ctx, size, PFM_AMPLE_SHARE)) {
		if (mon->flushes)
			size = min_t(size_t, size, PAGE_ALIGN(pattern->start + headroom));
		if (!pfm_charge_follower(mon->ctx, size, 1))
			return -EDQUOT;
	}

	*buf = *pattern;
	buf->size = size;
	buf->limit = size - headroom;
	buf->data = kvzalloc(size, GFP_KERNEL_ACCOUNT);
	if (!buf->data)
		return -ENOMEM;
	memcpy(buf->data, pattern->data, buf->start);
	return 0;
}

/* Let each sampling counter begin with the part @phase of its period to go. */
static void pfm_stagger_periods(struct pfm_set *set, u32 phase)
{
	unsigned int num;

	pfm_for_each_reg(num, set->used_pmds & pfm_pmu->counter_mask) {
		struct pfm_pmd *pmd = &set->pmds[num];
		bool precise = set->precise_pmds & BIT_ULL(num);
		s64 reset = precise ? pmd->long_reset : pmd->short_reset;
		u64 period = -(u64)reset + (pmd->random ? pmd->random_mask / 2 : 0);

		if (reset < 0 && (s64)pmd->value < 0)
			pfm_move_counter(pmd, ~mul_u64_u32_shr(period, phase, 32));
	}
}

/* Let sets that switch by time begin at the point @phase of their round. */
static void pfm_stagger_turns(struct pfm_monitor *mon, u32 phase)
{
	struct pfm_set *set;
	u64 point = 0;

	pfm_for_each_set(set, mon) {
		if (!(set->flags & PFM_SETFL_TIME_SWITCH) ||
		    check_add_overflow(point, set->timeout, &point))
			return;
	}

	point = mul_u64_u32_shr(point, phase, 32);
	pfm_for_each_set(set, mon) {
		if (point < set->timeout)
			break;
		point -= set->timeout;
	}
	mon->set->runs = 0;
	pfm_begin_turn(mon, set);
	set->time_left -= point;
}

/*
 * If every task began afresh, one shorter than a period would never be sampled,
 * nor one shorter than a turn counted by the other sets. Steps of the golden ratio
 * spread any run of tasks evenly, and also every second or third of them.
 */
static void pfm_stagger(struct pfm_monitor *mon, void *unused)
{
	u32 phase = mon->ctx->phase += GOLDEN_RATIO_32;
	struct pfm_set *set;

	pfm_stagger_turns(mon, phase);
	if (mon->buffer.format)
		pfm_for_each_set(set, mon)
			pfm_stagger_periods(set, phase);
}

static bool pfm_any_set_notifies(const struct pfm_monitor *mon)
{
	const struct pfm_set *set;

	pfm_for_each_set(set, mon) {
		if (set->notify_pmds)
			return true;
	}
	return false;
}

/**
 * pfm_follow - give a task a follower
 * @ctx: a pattern with a session; its mutex is held.
 * @task: the task.
 * @set_id: the set to begin with.
 * @creator: the monitor whose started state it takes over.
 *
 * Return: 0, -ENOMEM, -EDQUOT, -ESRCH or -EEXIST. The reason is left to the caller.
 */
int pfm_follow(struct pfm_context *ctx, struct task_struct *task, u16 set_id,
	       const struct pfm_monitor *creator)
{
	struct pfm_monitor *mon = kzalloc(sizeof(*mon), GFP_KERNEL_ACCOUNT);
	int err;

	if (!mon)
		return -ENOMEM;

	pfm_init_monitor(mon, ctx);
	mon->flushes = pfm_any_set_notifies(&ctx->monitor);
	err = pfm_copy_sets(mon, &ctx->monitor) ?: pfm_copy_buffer(mon, &ctx->monitor.buffer);
	if (err)
		goto free;

	mon->claimed = ctx->monitor.claimed;
	mon->started = creator->started;
	mon->start_on_exec = creator->start_on_exec;
	err = pfm_attach_thread(mon, task, set_id);
	if (err)
		goto free;

	/* The first task begins as written. No other has counted yet. */
	if (!ctx->nr_followers)
		ctx->phase = 0;
	else if (mon->nr_sets > 1 || mon->buffer.format)
		pfm_edit(mon, pfm_stagger, NULL);

	list_add_tail(&mon->node, &ctx->followers);
	ctx->nr_followers++;
	return 0;

free:
	pfm_free_follower(mon);
	return err;
}

static void pfm_add_events(struct pfm_monitor *mon, void *arg)
{
	struct pfm_readings *readings = arg;

	for (struct pfm_reading *reading = readings->first; reading < readings->end; reading++) {
		struct pfm_pmd *pmd = &pfm_find_set(mon, reading->set_id)->pmds[reading->num];

		if (pfm_pmu->counter_mask & BIT_ULL(reading->num))
			reading->value += pmd->value - pmd->bias;
	}
}

void pfm_add_follower_events(struct pfm_context *ctx, struct pfm_readings *readings)
{
	struct pfm_monitor *mon;

	pfm_for_each_follower(mon, ctx)
		pfm_edit(mon, pfm_add_events, readings);
}

void pfm_add_gaps(struct pfm_gaps *sum, const struct pfm_gaps *gaps)
{
	sum->masked_ns += gaps->masked_ns;
	sum->throttled_ns += gaps->throttled_ns;
	sum->throttles += gaps->throttles;
	sum->lost_samples += gaps->lost_samples;
}

static void pfm_add_to_total(struct pfm_monitor *total, struct pfm_monitor *mon)
{
	struct pfm_set *set, *sum;
	unsigned int num;

	pfm_for_each_set(set, mon) {
		sum = pfm_find_set(total, set->id);
		sum->runs += set->runs;
		sum->duration += set->duration;
		pfm_for_each_reg(num, set->used_pmds & pfm_pmu->counter_mask)
			sum->pmds[num].value += set->pmds[num].value -
						set->pmds[num].bias;
	}
	pfm_add_gaps(&total->gaps, &mon->gaps);
	total->guest_entries += mon->guest_entries;
}

/* A late interrupt can leave more samples due than a buffer holds. Each flush takes some. */
static void pfm_flush_overshoot(struct pfm_monitor *mon)
{
	size_t flushes = PFM_MAX_RECORD_BYTES / mon->buffer.size;

	pfm_sync(mon);
	while (flushes-- && READ_ONCE(mon->masked) & PFM_MASK_FULL)
		pfm_record_samples(mon);
}

/* Overflows that were waiting for room or for a throttle to lift, and their overshoot */
static void pfm_count_unsampled(struct pfm_monitor *mon)
{
	struct pfm_set *set;
	unsigned int num;

	pfm_for_each_set(set, mon) {
		mon->gaps.lost_samples += hweight64(set->pending & ~set->precise_pmds);
		pfm_for_each_reg(num, (set->pending | set->unreset) & ~set->precise_pmds) {
			const struct pfm_pmd *pmd = &set->pmds[num];

			if (pmd->short_reset && (s64)pmd->value > 0)
				mon->gaps.lost_samples += div64_u64(pmd->value, -pmd->short_reset);
		}
	}
}

static void pfm_remove_follower(struct pfm_monitor *mon)
{
	list_del(&mon->node);
	mon->ctx->nr_followers--;
	pfm_free_follower(mon);
}

/* Undo pfm_follow(), for a follower that has been neither started nor reported. */
void pfm_unfollow(struct pfm_monitor *mon)
{
	pfm_detach(mon);
	pfm_remove_follower(mon);
}

/* Detach a follower, report it, keep its counts in the total, and free it. */
void pfm_retire_follower(struct pfm_monitor *mon, u32 why)
{
	struct task_struct *task = get_task_struct(mon->task);
	struct pfm_context *ctx = mon->ctx;

	if (mon->flushes && mon->buffer.format && task == current)
		pfm_flush_overshoot(mon);
	pfm_detach(mon);
	if (mon->flushes)
		pfm_count_unsampled(mon);
	pfm_record_exit(mon, task, why);
	put_task_struct(task);
	pfm_add_to_total(&ctx->monitor, mon);
	pfm_remove_follower(mon);
}
