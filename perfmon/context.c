// SPDX-License-Identifier: GPL-2.0
/*
 * Creating and freeing a context, and starting, stopping and restarting it.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "context.h"
#include "debug.h"
#include "monitor.h"

static struct kmem_cache *pfm_context_cache __ro_after_init;

static int pfm_check_flags(u32 flags, bool has_buffer)
{
	const u32 per_thread = PFM_FL_NOTIFY_BLOCK | PFM_FL_PATTERN |
			       PFM_FL_START_ON_EXEC | PFM_FL_LIMIT_WAIT;

	if (flags & ~PFM_FL_ALL)
		return pfm_refuse(-EINVAL, "unknown context flags %#x", flags & ~PFM_FL_ALL);
	if (flags & PFM_FL_SYSTEM_WIDE && flags & per_thread)
		return pfm_refuse(-EINVAL, "a system-wide context cannot have the flags %#x",
				  flags & per_thread);
	if (flags & PFM_FL_AWAIT_CPU && !(flags & PFM_FL_SYSTEM_WIDE))
		return pfm_refuse(-EINVAL, "PFM_FL_AWAIT_CPU needs PFM_FL_SYSTEM_WIDE");
	if (flags & PFM_FL_GIVE_WAY && !(flags & PFM_FL_RECORDS))
		return pfm_refuse(-EINVAL, "PFM_FL_GIVE_WAY needs PFM_FL_RECORDS");
	if (flags & PFM_FL_PATTERN && flags & PFM_FL_NOTIFY_BLOCK)
		return pfm_refuse(-EINVAL,
				  "a context that follows tasks cannot have PFM_FL_NOTIFY_BLOCK");
	if (flags & PFM_FL_PATTERN && has_buffer && !(flags & PFM_FL_RECORDS))
		return pfm_refuse(-EINVAL, "the samples of followed tasks need PFM_FL_RECORDS");
	return 0;
}

/* Followers copy only the header of their pattern's buffer, so the rest can go. */
static int pfm_keep_header(struct pfm_buffer *buf)
{
	void *header = kmemdup(buf->data, buf->start, GFP_KERNEL_ACCOUNT);

	kvfree(buf->data);
	buf->data = header;
	return header ? 0 : pfm_no_memory();
}

static int pfm_create_buffer(struct pfm_context *ctx, const void *arg)
{
	struct pfm_buffer *buf = &ctx->monitor.buffer;
	struct file *area;
	u64 size;
	int err;

	err = buf->format->validate(arg, &size);
	if (err)
		return err;

	if (!pfm_is_pattern(ctx)) {
		area = pfm_create_area(size, true);
		if (IS_ERR(area))
			return PTR_ERR(area);
		ctx->buffer_file = area;
		buf->data = pfm_area_data(area);
	} else if (size <= PFM_MAX_FOLLOWED_BUFFER) {
		buf->data = kvzalloc(size, GFP_KERNEL_ACCOUNT);
		if (!buf->data)
			return pfm_no_memory();
		ctx->max_locked = pfm_max_locked();
	} else {
		return pfm_refuse(-EINVAL,
				  "a followed task's buffer cannot be larger than %u bytes",
				  PFM_MAX_FOLLOWED_BUFFER);
	}

	buf->size = size;
	buf->format->init(buf, arg);
	buf->used = buf->start;
	buf->format->publish(buf);
	pfm_debug("sampling buffer rsize=%llu size=%llu bytes hdr_size=%zu hdr_version=%u",
		  size, PAGE_ALIGN(size), buf->start, buf->format->version);
	return pfm_is_pattern(ctx) ? pfm_keep_header(buf) : 0;
}

/* The first status register controls the PMU as a whole, and is no context's. */
static void pfm_trace_registers(void)
{
	u64 pmcs = pfm_v20_pmcs() & ~(pfm_pmu->status_mask & -pfm_pmu->status_mask);
	unsigned int num;

	pfm_for_each_reg(num, pmcs)
		pfm_debug("pmc[%u]=0x%llx", num, pfm_pmu->pmcs[num].dfl);
	pfm_debug("all_pmcs=%#llx all_pmds=%#llx", pmcs, pfm_pmu->pmd_mask);
}

static struct pfm_context *pfm_alloc_context(const struct pfm_abi *abi, u32 flags,
					     const struct pfm_format *format)
{
	struct pfm_context *ctx = kmem_cache_alloc(pfm_context_cache, GFP_KERNEL);

	if (!ctx)
		return NULL;

	/* With a constant size this is inline, unlike the allocator's. */
	memset(ctx, 0, sizeof(*ctx));
	ctx->flags = flags;
	ctx->abi = abi;
	ctx->cred = pfm_get_current_cred();
	ctx->pid_ns = get_pid_ns(task_active_pid_ns(current));
	ctx->needs = flags & PFM_FL_SYSTEM_WIDE ? PFM_NEED_CPU : 0;
	refcount_set(&ctx->refs, 1);
	mutex_init(&ctx->mutex);
	INIT_LIST_HEAD(&ctx->followers);
	init_waitqueue_head(&ctx->task_wait);
	pfm_init_queue(&ctx->queue);
	pfm_init_monitor(&ctx->monitor, ctx);
	ctx->monitor.buffer.format = format;
	return ctx;
}

/**
 * pfm_create_context - make a context with one set, for the current user
 * @abi: the interface that asks.
 * @flags: PFM_FL_*.
 * @format: NULL for no buffer. Its reference is taken over, even on failure.
 * @format_arg: the format's argument.
 *
 * The caller holds the PMU description.
 *
 * Return: the context, or an error pointer.
 */
struct pfm_context *pfm_create_context(const struct pfm_abi *abi, u32 flags,
				       const struct pfm_format *format,
				       const void *format_arg)
{
	struct pfm_context *ctx;
	int err;

	err = pfm_check_flags(flags, format) ?: pfm_permit_create(flags);
	if (err)
		goto put_format;

	ctx = pfm_alloc_context(abi, flags, format);
	if (!ctx) {
		err = pfm_no_memory();
		goto put_format;
	}
	pfm_hold_pmu();

	err = pfm_create_set(ctx, 0, 0, 0);
	if (!err && format)
		err = pfm_create_buffer(ctx, format_arg);
	if (err) {
		pfm_put_context(ctx);
		return ERR_PTR(err);
	}

	pfm_debug("flags=%#x system=%d notify_block=%d no_msg=%d", flags,
		  !!(flags & PFM_FL_SYSTEM_WIDE), !!(flags & PFM_FL_NOTIFY_BLOCK),
		  !!(flags & PFM_FL_OVFL_NO_MSG));
	if (pfm_debugging())
		pfm_trace_registers();
	return ctx;

put_format:
	pfm_put_format(format);
	return ERR_PTR(err);
}

/* May sleep. The file unloads the context before it lets go. */
void pfm_put_context(struct pfm_context *ctx)
{
	struct pfm_monitor *mon = &ctx->monitor;

	if (!refcount_dec_and_test(&ctx->refs))
		return;

	pfm_debug("free context");
	pfm_clear_queue(&ctx->queue);
	kfree(ctx->queue.messages);
	if (ctx->buffer_file)
		fput(ctx->buffer_file);
	else if (mon->buffer.data)
		kvfree(mon->buffer.data);
	pfm_put_format(mon->buffer.format);

	if (mon->nr_sets > 1)
		pfm_refund_pages(ctx->cred->user, mon->nr_sets - 1);
	pfm_free_sets(mon);
	pfm_put_pmu();

	put_pid_ns(ctx->pid_ns);
	put_cred(ctx->cred);
	kmem_cache_free(pfm_context_cache, ctx);
}

bool pfm_is_system_wide(const struct pfm_monitor *mon)
{
	return mon->ctx->flags & PFM_FL_SYSTEM_WIDE;
}

bool pfm_takes_all_threads(const struct pfm_monitor *mon)
{
	return mon->ctx->flags & PFM_FL_ALL_THREADS;
}

static __always_inline void pfm_call_all(struct pfm_context *ctx, pfm_call_fn fn)
{
	struct pfm_monitor *mon;

	pfm_call(&ctx->monitor, fn, NULL);
	pfm_for_each_follower(mon, ctx)
		pfm_call(mon, fn, NULL);
}

int pfm_start(struct pfm_context *ctx)
{
	int err = likely(ctx->checked) ? 0 : pfm_check_setup(ctx);

	if (!err)
		pfm_call_all(ctx, pfm_start_monitor);
	return err;
}

static void pfm_switch_to_set(struct pfm_monitor *mon, void *set_id)
{
	struct pfm_set *set = pfm_find_set(mon, *(u16 *)set_id);

	if (set != mon->set)
		pfm_begin_turn(mon, set);
}

int pfm_start_with_set(struct pfm_context *ctx, u16 set_id)
{
	struct pfm_set *set = pfm_find_set(&ctx->monitor, set_id);
	int err = set ? pfm_check_setup(ctx) : pfm_no_such_set(set_id);
	struct pfm_monitor *mon;

	if (err)
		return err;

	if (!pfm_is_pattern(ctx))
		pfm_edit(&ctx->monitor, pfm_switch_to_set, &set_id);
	pfm_for_each_follower(mon, ctx)
		pfm_edit(mon, pfm_switch_to_set, &set_id);
	return pfm_start(ctx);
}

void pfm_stop(struct pfm_context *ctx)
{
	pfm_call_all(ctx, pfm_stop_monitor);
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
	bool restart = ctx->buffer_file;

	if (!ctx->loaded)
		return pfm_refuse(-EBUSY, "the context is not loaded");

	pfm_edit(&ctx->monitor, pfm_restart_monitor, &restart);
	if (!restart)
		return pfm_refuse(-EBUSY, "the context is not masked");

	if (ctx->flags & PFM_FL_NOTIFY_BLOCK)
		wake_up_all(&ctx->task_wait);
	return 0;
}

static void pfm_add_status(struct pfm_monitor *mon, void *arg)
{
	struct pfarg_status *status = arg;

	if (mon == &mon->ctx->monitor)
		status->started = mon->started == PFM_STARTED_BY_THREAD ?
				  pfm_pmu->arch->thread_started(mon->task) : mon->started;
	status->masked |= mon->masked;
	status->active_set = mon->set ? mon->set->id : 0;
	status->outages += mon->outages;
	status->guest_entries += mon->guest_entries;
	pfm_add_gaps(&status->gaps, &mon->gaps);
}

void pfm_get_status(struct pfm_context *ctx, struct pfarg_status *status)
{
	struct pfm_monitor *mon;

	*status = (struct pfarg_status){
		.tasks		= ctx->nr_followers + !!ctx->monitor.task,
		.missed_tasks	= ctx->missed_tasks,
	};

	pfm_edit(&ctx->monitor, pfm_add_status, status);
	if (!ctx->loaded)
		status->state = PFM_CTX_UNLOADED;
	else if (status->masked & PFM_MASK_RESTART)
		status->state = PFM_CTX_MASKED;
	else
		status->state = PFM_CTX_LOADED;

	pfm_for_each_follower(mon, ctx)
		pfm_edit(mon, pfm_add_status, status);
}

static int __init pfm_context_init(void)
{
	pfm_context_cache = KMEM_CACHE(pfm_context, SLAB_ACCOUNT | SLAB_PANIC);
	return 0;
}
subsys_initcall(pfm_context_init);
