// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the reader what each followed task did.
 *
 * A task that forks, execs or exits cannot be refused, so these allocations do
 * not fail. What bounds them is that a task waits for the reader before it
 * returns to user mode with the queue over its limit. If it may not wait, its
 * samples are dropped; see also pfm_queue_is_full().
 */
#include <linux/binfmts.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/pid.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "context.h"
#include "monitor.h"
#include "records.h"

#define PFM_GFP_RECORD		(GFP_KERNEL_ACCOUNT | __GFP_NOFAIL)
#define PFM_MAX_ARGS_BYTES	SZ_4K

static bool pfm_has_records(const struct pfm_context *ctx)
{
	return ctx->flags & PFM_FL_RECORDS;
}

static void *pfm_new_record(u32 type, size_t size, u32 pid, u32 tid)
{
	struct pfm_record *record;

	size = ALIGN(size, 8);
	record = kvzalloc(offsetof(struct pfm_record, head) + size, PFM_GFP_RECORD);
	record->head = (struct pfm_rec){ type, size, pid, tid, local_clock() };
	return (void *)record + offsetof(struct pfm_record, head);
}

static void pfm_send(struct pfm_context *ctx, struct pfm_rec *head, bool urgent)
{
	pfm_queue_record(&ctx->queue, container_of(head, struct pfm_record, head));
	if (urgent || pfm_queue_over_limit(&ctx->queue)) {
		pfm_wake_reader(&ctx->queue);
		pfm_signal_reader(&ctx->queue);
	}
}

void pfm_record_task(struct pfm_context *ctx, struct task_struct *task,
		     u32 creator, u32 kind, bool followed)
{
	struct pfm_rec_task *rec;

	if (!pfm_has_records(ctx))
		return;

	/* An exec may have changed its id since it was attached, and will say so itself. */
	rec = pfm_new_record(PFM_REC_TASK, sizeof(*rec), task_tgid_nr_ns(task, ctx->pid_ns),
			     followed ? task->pfm_monitor->tid : task_pid_nr_ns(task, ctx->pid_ns));
	rec->creator = creator;
	rec->ppid = task_ppid_nr_ns(task, ctx->pid_ns);
	rec->kind = kind;
	rec->followed = followed;
	pfm_send(ctx, &rec->head, false);
}

struct pfm_flush {
	struct pfm_rec_samples	*rec;
	size_t			room;
	bool			done;
};

static void pfm_take_samples(struct pfm_monitor *mon, void *data)
{
	struct pfm_flush *flush = data;

	flush->done = mon->buffer.used <= flush->room;
	if (!flush->done)
		return;

	memcpy(flush->rec->buffer, mon->buffer.data, mon->buffer.used);
	flush->rec->head.size = sizeof(*flush->rec) + mon->buffer.used;
	pfm_unmask(mon);
}

static void pfm_drop_samples(struct pfm_monitor *mon, void *unused)
{
	mon->gaps.lost_samples += mon->buffer.count;
	pfm_unmask(mon);
}

static void pfm_flush_samples(struct pfm_monitor *mon)
{
	struct pfm_flush flush;

	/* Hardware may hold samples that the buffer does not show yet. */
	pfm_sync(mon);
	/* An NMI may be adding one, which can wait for the next flush. */
	if (!data_race(mon->buffer.count))
		return;

	/*
	 * More can come until the monitor is pinned. Allow for some, but stay
	 * near the size that the queue will count.
	 */
	for (;;) {
		/* A guess: pfm_take_samples() checks it. */
		flush.room = min(mon->buffer.size, data_race(mon->buffer.used) / 2 * 3);
		flush.rec = pfm_new_record(PFM_REC_SAMPLES, sizeof(*flush.rec) + flush.room,
					   mon->pid, mon->tid);
		pfm_edit(mon, pfm_take_samples, &flush);
		if (flush.done)
			break;
		kvfree(container_of(&flush.rec->head, struct pfm_record, head));
	}
	pfm_send(mon->ctx, &flush.rec->head, true);
}

void pfm_record_samples(struct pfm_monitor *mon)
{
	/* Without NOTIFY, a task keeps its first bufferful until it is detached. */
	if (!mon->buffer.format || (mon->task && !mon->flushes))
		return;

	if (pfm_queue_drops_samples(&mon->ctx->queue))
		pfm_edit(mon, pfm_drop_samples, NULL);
	else
		pfm_flush_samples(mon);
}

static void pfm_take_counts(struct pfm_monitor *mon, void *data)
{
	struct pfm_rec_gaps gaps = { mon->gaps, mon->guest_entries };
	struct pfm_rec_counts *rec = data;
	struct pfm_set *set = pfm_find_set(mon, rec->set);
	unsigned int num, i = 0;

	rec->runs = set->runs;
	rec->duration = set->duration;
	pfm_for_each_reg(num, rec->pmds)
		rec->events[i++] = set->pmds[num].value - set->pmds[num].bias;

	if (memchr_inv(&gaps, 0, sizeof(gaps)))
		memcpy(&rec->events[i], &gaps, sizeof(gaps));
	else
		rec->head.size -= sizeof(gaps);
}

void pfm_record_counts(struct pfm_monitor *mon)
{
	struct pfm_rec_counts *rec;
	struct pfm_set *set;

	if (!pfm_has_records(mon->ctx))
		return;

	pfm_record_samples(mon);
	pfm_for_each_set(set, mon) {
		u64 pmds = set->used_pmds & pfm_pmu->counter_mask;
		size_t size = struct_size(rec, events, hweight64(pmds));

		rec = pfm_new_record(PFM_REC_COUNTS, size + sizeof(struct pfm_rec_gaps),
				     mon->pid, mon->tid);
		rec->set = set->id;
		rec->pmds = pmds;
		pfm_edit(mon, pfm_take_counts, rec);
		pfm_send(mon->ctx, &rec->head, false);
	}
}

/* A path too long to give is left empty. */
static const char *pfm_path(struct file *file, char *page)
{
	const char *path = d_path(file_user_path(file), page, PATH_MAX);

	return IS_ERR(path) ? "" : path;
}

/* Fetch the new program's arguments from its stack; return their size. */
static size_t pfm_copy_args(struct linux_binprm *bprm, char *args, u32 *argc)
{
	size_t room = min_t(size_t, bprm->exec - bprm->p, PFM_MAX_ARGS_BYTES);
	size_t size = 0;

	room -= copy_from_user(args, (const char __user *)bprm->p, room);
	if (room)
		args[room - 1] = '\0';
	for (*argc = 0; *argc < bprm->argc && size < room; ++*argc)
		size += strlen(args + size) + 1;
	return size;
}

void pfm_record_exec(struct pfm_monitor *mon, u32 old_tid,
		     struct linux_binprm *bprm)
{
	size_t path_size, args_size;
	struct pfm_rec_exec *rec;
	const char *path;
	char *page, *args;
	u32 argc;

	if (!pfm_has_records(mon->ctx))
		return;

	page = kmalloc(PATH_MAX, PFM_GFP_RECORD);
	args = kmalloc(PFM_MAX_ARGS_BYTES, PFM_GFP_RECORD);
	path = pfm_path(bprm->file, page);
	path_size = strlen(path) + 1;
	args_size = pfm_copy_args(bprm, args, &argc);

	rec = pfm_new_record(PFM_REC_EXEC, sizeof(*rec) + path_size + args_size,
			     mon->pid, mon->tid);
	rec->old_tid = old_tid;
	rec->argc = argc;
	memcpy(rec->strings, path, path_size);
	memcpy(rec->strings + path_size, args, args_size);
	pfm_send(mon->ctx, &rec->head, false);

	kfree(args);
	kfree(page);
}

static const char *pfm_special_name(struct vm_area_struct *vma)
{
	return !vma->vm_file && vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;
}

static void pfm_send_map(struct pfm_monitor *mon, const char *path, u64 start, u64 end, u64 offset)
{
	size_t path_size = strlen(path) + 1;
	struct pfm_rec_map *rec;

	rec = pfm_new_record(PFM_REC_MAP, sizeof(*rec) + path_size, mon->pid, mon->tid);
	rec->start = start;
	rec->length = end - start;
	rec->offset = offset;
	memcpy(rec->path, path, path_size);
	pfm_send(mon->ctx, &rec->head, false);
}

bool pfm_wants_maps(const struct pfm_context *ctx)
{
	return pfm_has_records(ctx) && ctx->monitor.buffer.format;
}

/* Find the first from @start to @end. mmap_lock can wait for user space, so hold no mutex. */
bool pfm_find_code(struct pfm_code *code, unsigned long start, unsigned long end)
{
	VMA_ITERATOR(vmi, current->mm, start);
	struct vm_area_struct *vma;
	bool found = false;

	if (start >= end || mmap_read_lock_killable(current->mm))
		return false;
	for_each_vma_range(vmi, vma, end) {
		found = vma->vm_flags & VM_EXEC;
		if (!found)
			continue;

		*code = (struct pfm_code){ max(start, vma->vm_start), min(end, vma->vm_end) };
		if (vma->vm_file) {
			code->file = get_file(vma->vm_file);
			code->offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + code->start -
				       vma->vm_start;
		} else {
			code->name = pfm_special_name(vma) ?: PFM_MAP_ANONYMOUS;
		}
		break;
	}
	mmap_read_unlock(current->mm);
	return found;
}

void pfm_record_map(struct pfm_monitor *mon, const struct pfm_code *code)
{
	char *page;

	/* Earlier samples belong to whatever lay at these addresses before. */
	pfm_record_samples(mon);

	page = kmalloc(PATH_MAX, PFM_GFP_RECORD);
	pfm_send_map(mon, code->name ?: pfm_path(code->file, page), code->start, code->end,
		     code->offset);
	kfree(page);
}

/* @mon has been detached from @task. */
void pfm_record_exit(struct pfm_monitor *mon, struct task_struct *task, u32 why)
{
	struct pfm_rec_exit *rec;

	if (!pfm_has_records(mon->ctx))
		return;

	pfm_record_counts(mon);
	rec = pfm_new_record(PFM_REC_EXIT, sizeof(*rec), mon->pid, mon->tid);
	rec->why = why;
	rec->status = why == PFM_EXIT_EXITED ? task->exit_code : 0;
	rec->gaps = mon->gaps;
	get_task_comm(rec->name, task);
	pfm_send(mon->ctx, &rec->head, true);
}

void pfm_record_end(struct pfm_context *ctx)
{
	if (pfm_has_records(ctx))
		pfm_send(ctx, pfm_new_record(PFM_MSG_END, sizeof(struct pfm_rec), 0, 0),
			 true);
}

int pfm_report(struct pfm_context *ctx)
{
	struct pfm_monitor *mon;

	if (!pfm_has_records(ctx))
		return pfm_refuse(-EINVAL, "the context was not created with PFM_FL_RECORDS");
	if (pfm_queue_over_limit(&ctx->queue))
		return pfm_refuse(-EAGAIN, "the queue is over its limit; read the records first");

	pfm_for_each_follower(mon, ctx) {
		pfm_record_counts(mon);
		cond_resched();
	}
	pfm_wake_reader(&ctx->queue);
	return 0;
}
