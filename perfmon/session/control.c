// SPDX-License-Identifier: GPL-2.0
/*
 * Starting, stopping and restarting a context, and saying what state it is in.
 */
#include "../counters/overflow.h"
#include "../counters/start.h"
#include "../host/reason.h"
#include "checks.h"
#include "control.h"
#include "sets.h"

static void pfm_set_gate(struct pfm_monitor *mon, void *open)
{
	mon->setup->pmu->ops->set_gate(mon->task, *(bool *)open, true);
}

static void pfm_start_with_handle(struct pfm_monitor *mon, void *unused)
{
	mon->handle = pfm_context_of(mon)->file;
	pfm_start_monitor(mon, NULL);
}

/* A gated monitor stays started, as its thread can open the gate at any time. */
static void pfm_set_started(struct pfm_context *ctx, bool started)
{
	pfm_call_fn change = started ? pfm_start_monitor : pfm_stop_monitor;
	struct pfm_monitor *mon;

	if (ctx->gated)
		return pfm_edit(&ctx->own, pfm_set_gate, &started);

	/* Only a caller on the monitor's own CPU has a use for a handle. */
	if (started && pfm_is_live_here(&ctx->own) && !ctx->own.counts_usage)
		change = pfm_start_with_handle;

	ctx->started = started && !ctx->sole;
	pfm_for_each_monitor(mon, &ctx->claim)
		pfm_pin(mon, PFM_AS_IT_IS, change, NULL);
}

int pfm_start(struct pfm_context *ctx)
{
	int err = pfm_check_setup(ctx);

	if (!err)
		pfm_set_started(ctx, true);
	return err;
}

int pfm_stop(struct pfm_context *ctx)
{
	pfm_set_started(ctx, false);
	return 0;
}

static void pfm_take_handle(struct pfm_monitor *mon, void *unused)
{
	mon->handle = NULL;
}

/* From now on a start or a stop needs the mutex, until one has checked the set-up again. */
void pfm_lock_start(struct pfm_context *ctx)
{
	if (ctx->own.handle)
		pfm_pin(&ctx->own, PFM_AS_IT_IS, pfm_take_handle, NULL);
}

static void pfm_switch_to_set(struct pfm_monitor *mon, void *set)
{
	if (set != mon->set)
		pfm_begin_turn(mon, set);
}

int pfm_start_with_set(struct pfm_context *ctx, u16 set_id)
{
	struct pfm_set *set = pfm_find_set(&ctx->setup, set_id);
	int err = set ? pfm_check_setup(ctx) : pfm_no_such_set(set_id);
	struct pfm_monitor *mon;

	if (err)
		return err;

	pfm_for_each_monitor(mon, &ctx->claim)
		pfm_edit(mon, pfm_switch_to_set, set);
	return pfm_start(ctx);
}

static void pfm_restart_monitor(struct pfm_monitor *mon, void *arg)
{
	bool *restart = arg;

	*restart |= !!(mon->masked & PFM_MASK_RESTART);
	if (*restart)
		pfm_unmask(mon);
}

int pfm_restart(struct pfm_context *ctx)
{
	/* A buffer can be emptied before it is full. */
	bool restart = ctx->samples.file;

	if (!ctx->loaded)
		return pfm_refuse(-EBUSY, "the context is not loaded");

	if (ctx->sole)
		pfm_edit(ctx->sole, pfm_restart_monitor, &restart);
	if (!restart)
		return pfm_refuse(-EBUSY, "the context is not masked");

	if (ctx->setup.flags & PFM_FL_NOTIFY_BLOCK)
		wake_up_all(&ctx->stream.queue.writers);
	return 0;
}

struct pfm_summary {
	struct pfarg_status	*status;
	struct pfm_totals	totals;
};

static void pfm_add_results(const struct pfm_monitor *mon, struct pfm_summary *summary)
{
	struct pfm_totals totals;

	summary->status->masked |= mon->masked;
	summary->status->outages += mon->outages;
	pfm_get_totals(mon, &totals);
	pfm_add_totals(&summary->totals, &totals);
}

static void pfm_add_status(struct pfm_monitor *mon, void *arg)
{
	struct pfm_summary *summary = arg;
	struct pfarg_status *status = summary->status;

	if (pfm_context_of(mon)->gated)
		status->started = mon->setup->pmu->ops->get_gate(mon->task);
	else if (pfm_context_of(mon)->sole)
		status->started = mon->started;
	status->active_set = mon->set->regs.id;
	status->tasks += !!mon->task;
	pfm_add_results(mon, summary);
}

void pfm_get_status(struct pfm_context *ctx, struct pfarg_status *status)
{
	struct pfm_summary summary = { status, ctx->totals };
	struct pfm_monitor *mon;

	*status = (struct pfarg_status){
		.state		= ctx->loaded ? PFM_CTX_LOADED : PFM_CTX_UNLOADED,
		.started	= ctx->started,
		.active_set	= ctx->set_id,
		.missed_tasks	= ctx->missed_tasks,
		.outages	= ctx->outages,
		.lost_records	= atomic_long_read(&ctx->stream.lost_records),
	};

	pfm_for_each_monitor(mon, &ctx->claim)
		pfm_edit(mon, pfm_add_status, &summary);
	/* Its own monitor keeps its results from one session to the next. */
	if (!ctx->sole && ctx->own.setup)
		pfm_add_results(&ctx->own, &summary);
	if (ctx->sole && status->masked & PFM_MASK_RESTART)
		status->state = PFM_CTX_MASKED;

	status->gaps = summary.totals.gaps;
	status->guest_entries = summary.totals.guest_entries;
	status->displaced_ns = summary.totals.displaced_ns;
	status->usage = summary.totals.usage;
}
