// SPDX-License-Identifier: GPL-2.0
/*
 * Followers: the monitors that a pattern gives to each of its tasks.
 *
 * They form no tree. Each is a copy of the pattern, which cannot change while it
 * is loaded, and all are guarded by the one mutex of their context.
 */
#include <linux/slab.h>

#include "context.h"
#include "monitor.h"
#include "read.h"
#include "records.h"

static void pfm_free_follower(struct pfm_monitor *mon)
{
	pfm_free_sets(mon);
	kvfree(mon->buffer.data);
	kfree(mon);
}

static int pfm_copy_buffer(struct pfm_buffer *buf, const struct pfm_buffer *pattern)
{
	if (!pattern->format)
		return 0;

	*buf = *pattern;
	buf->data = kvzalloc(buf->size, GFP_KERNEL_ACCOUNT);
	if (!buf->data)
		return -ENOMEM;

	memcpy(buf->data, pattern->data, buf->start);
	return 0;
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
 * Return: 0, -ENOMEM, -ESRCH or -EEXIST. The reason is left to the caller.
 */
int pfm_follow(struct pfm_context *ctx, struct task_struct *task, u16 set_id,
	       const struct pfm_monitor *creator)
{
	struct pfm_monitor *mon = kzalloc(sizeof(*mon), GFP_KERNEL_ACCOUNT);
	int err;

	if (!mon)
		return -ENOMEM;

	pfm_init_monitor(mon, ctx);
	err = pfm_copy_sets(mon, &ctx->monitor) ?:
	      pfm_copy_buffer(&mon->buffer, &ctx->monitor.buffer);
	if (err)
		goto free;

	mon->flushes = pfm_any_set_notifies(mon);
	mon->claimed = ctx->monitor.claimed;
	mon->started = creator->started;
	mon->start_on_exec = creator->start_on_exec;
	err = pfm_attach_thread(mon, task, set_id);
	if (err)
		goto free;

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
}

/* Overflows that were waiting for room, or for a throttle to lift */
static void pfm_count_unsampled(struct pfm_monitor *mon)
{
	struct pfm_set *set;

	pfm_for_each_set(set, mon)
		mon->gaps.lost_samples += hweight64(set->pending & ~set->precise_pmds);
}

/* Detach a follower, report it, keep its counts in the total, and free it. */
void pfm_retire_follower(struct pfm_monitor *mon, u32 why)
{
	struct pfm_context *ctx = mon->ctx;

	pfm_detach(mon);
	if (mon->flushes)
		pfm_count_unsampled(mon);
	pfm_record_exit(mon, why);
	pfm_add_to_total(&ctx->monitor, mon);

	list_del(&mon->node);
	ctx->nr_followers--;
	pfm_free_follower(mon);
}
