// SPDX-License-Identifier: GPL-2.0
/*
 * The core's hooks sleep, and a probe cannot. So it leaves a note, and the task calls the
 * hook before it returns to user mode, or later in its exit.
 */
#include <linux/binfmts.h>
#include <linux/file.h>
#include <linux/kref.h>
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "pending.h"

#define PFM_GFP_PROBE	(GFP_ATOMIC | __GFP_NOWARN)

/**
 * struct pfm_fork - a fork that has yet to be told of
 * @node: among the parent's.
 * @refs: held by both tasks. Whichever comes first calls the hook, and the other waits.
 * @mutex: held for that.
 * @parent: NULL once that is done. Until then neither task can be gone.
 * @child: see above.
 * @clone_flags: for the hook.
 */
struct pfm_fork {
	struct list_head	node;
	struct kref		refs;
	struct mutex		mutex;		/* see above */
	struct task_struct	*parent;
	struct task_struct	*child;
	u64			clone_flags;
};

/* A move to another cgroup, of @task or its whole @process */
struct pfm_move {
	struct list_head	node;
	struct task_struct	*task;
	bool			process;
};

static void pfm_free_fork(struct kref *refs)
{
	kfree(container_of(refs, struct pfm_fork, refs));
}

static void pfm_finish_fork(struct pfm_fork *fork)
{
	scoped_guard(mutex, &fork->mutex) {
		if (fork->parent)
			__pfm_task_fork(fork->parent, fork->child, fork->clone_flags);
		fork->parent = NULL;
	}
	kref_put(&fork->refs, pfm_free_fork);
}

static void pfm_finish_forks(struct pfm_pending *pending)
{
	struct pfm_fork *fork, *next;

	if (pending->birth)
		pfm_finish_fork(pending->birth);
	pending->birth = NULL;

	list_for_each_entry_safe(fork, next, &pending->children, node) {
		list_del(&fork->node);
		pfm_finish_fork(fork);
	}
	for (; pending->lost_children; pending->lost_children--)
		pfm_task_lost_child(pending->lost_flags);
}

static void pfm_finish_moves(struct pfm_pending *pending)
{
	struct pfm_move *move, *next;

	list_for_each_entry_safe(move, next, &pending->moves, node) {
		list_del(&move->node);
		__pfm_cgroup_attach(move->task, move->process);
		put_task_struct(move->task);
		kfree(move);
	}
}

static unsigned long pfm_rest_of_area(unsigned long start)
{
	struct vm_area_struct *vma;
	unsigned long length;

	if (mmap_read_lock_killable(current->mm))
		return 0;
	vma = vma_lookup(current->mm, start);
	length = vma ? vma->vm_end - start : 0;
	mmap_read_unlock(current->mm);
	return length;
}

/* A task that is killed meanwhile can come here with no address space. */
static void pfm_finish_program(struct pfm_pending *pending)
{
	unsigned long length = pending->map_length;
	struct pfm_exec exec = pending->exec;

	pending->map_length = 0;
	if (length == PFM_REST_OF_AREA && current->mm)
		length = pfm_rest_of_area(pending->map_start);
	if (length && current->mm)
		__pfm_task_map(pending->map_start, length, PROT_EXEC, pending->many_maps);
	if (!exec.file)
		return;

	if (current->mm)
		pfm_task_began(&exec);
	WRITE_ONCE(pending->exec.file, NULL);
	fput(exec.file);
}

bool pfm_awaits_exec_hook(const struct task_struct *task)
{
	return task->in_execve || READ_ONCE(pfm_find_entry(task)->pending.exec.file);
}

static void pfm_run_pending(struct callback_head *work)
{
	struct pfm_entry *entry = container_of(work, struct pfm_entry, thread.work);
	struct pfm_pending *pending = &entry->pending;

	/* Whatever is asked for after this queues the work again. */
	xchg(&work->func, NULL);

	pfm_finish_forks(pending);
	pfm_finish_moves(pending);
	pfm_finish_program(pending);
	if (pending->exiting) {
		pending->exiting = false;
		__pfm_task_exit();
	} else {
		pfm_task_work(&entry->thread);
	}
	module_put(THIS_MODULE);
}

static bool pfm_queue_work_locked(struct pfm_entry *entry)
{
	struct callback_head *work = &entry->thread.work;

	if (cmpxchg(&work->func, NULL, pfm_run_pending))
		return true;
	if (try_module_get(THIS_MODULE)) {
		if (!task_work_add(entry->task, work, TWA_RESUME))
			return true;
		module_put(THIS_MODULE);
	}
	WRITE_ONCE(work->func, NULL);
	return false;
}

/* Queued work holds the module. Returns false if that is going, or the task has gone. */
static bool pfm_queue_work(struct pfm_entry *entry)
{
	unsigned long flags;
	bool queued;

	raw_spin_lock_irqsave(&entry->work_lock, flags);
	queued = pfm_queue_work_locked(entry);
	raw_spin_unlock_irqrestore(&entry->work_lock, flags);
	return queued;
}

void pfm_ask_thread(struct task_struct *task)
{
	pfm_queue_work(container_of(pfm_thread_of(task), struct pfm_entry, thread));
}

static atomic_t pfm_nr_losses;

static void pfm_finish_losses(struct work_struct *work)
{
	pfm_lose_records(atomic_xchg(&pfm_nr_losses, 0));
}

static DECLARE_WORK(pfm_loss_work, pfm_finish_losses);

/* There is no memory to note what a task has done, so the listeners miss a record. */
void pfm_put_off_loss(void)
{
	atomic_inc(&pfm_nr_losses);
	queue_work(system_dfl_wq, &pfm_loss_work);
}

void pfm_put_off_fork(struct pfm_entry *entry, struct task_struct *child, u64 clone_flags)
{
	struct pfm_entry *of_child;
	struct pfm_fork *fork;

	if (!pfm_queue_work(entry))
		return;

	of_child = pfm_make_entry(child, PFM_GFP_PROBE);
	fork = of_child ? kmalloc(sizeof(*fork), PFM_GFP_PROBE) : NULL;
	if (!fork || !pfm_queue_work(of_child)) {
		entry->pending.lost_children++;
		entry->pending.lost_flags = clone_flags;
		pfm_put_off_loss();
		kfree(fork);
		return;
	}

	*fork = (struct pfm_fork){ .parent = current, .child = child, .clone_flags = clone_flags };
	mutex_init(&fork->mutex);
	kref_init(&fork->refs);
	kref_get(&fork->refs);
	list_add_tail(&fork->node, &entry->pending.children);
	of_child->pending.birth = fork;
	WRITE_ONCE(of_child->seen, true);
}

void pfm_put_off_exec(struct pfm_entry *entry, struct linux_binprm *bprm)
{
	struct mm_struct *mm = current->mm;

	if (pfm_queue_work(entry) && !entry->pending.exec.file)
		entry->pending.exec = (struct pfm_exec){
			.file	= get_file(bprm->file),
			.args	= mm->arg_start,
			.size	= mm->arg_end - mm->arg_start,
			.argc	= bprm->argc,
			.mapped	= true,
		};
}

void pfm_put_off_map(struct pfm_entry *entry, unsigned long start, unsigned long length, bool many)
{
	entry->pending.map_start = start;
	entry->pending.map_length = length;
	entry->pending.many_maps = many;
	pfm_queue_work(entry);
}

/* For a move that finds no memory. Whoever sets its task has it, until a worker has read it. */
static struct pfm_move pfm_spare_move;

static void pfm_finish_spare_move(struct work_struct *work)
{
	bool process = pfm_spare_move.process;
	struct task_struct *task = xchg(&pfm_spare_move.task, NULL);

	/* Every CPU looks at its task, so this also serves moves that found the spare taken. */
	__pfm_cgroup_attach(task, process);
	put_task_struct(task);
}

static DECLARE_WORK(pfm_spare_work, pfm_finish_spare_move);

static void pfm_use_spare_move(struct task_struct *task, bool process)
{
	if (cmpxchg(&pfm_spare_move.task, NULL, task))
		return pfm_put_off_loss();

	get_task_struct(task);
	pfm_spare_move.process = process;
	queue_work(system_dfl_wq, &pfm_spare_work);
}

void pfm_put_off_move(struct task_struct *task, bool process)
{
	struct pfm_entry *entry = pfm_make_entry(current, PFM_GFP_PROBE);
	struct pfm_move *move = NULL;

	if (entry && pfm_queue_work(entry))
		move = kmalloc(sizeof(*move), PFM_GFP_PROBE);
	if (!move)
		return pfm_use_spare_move(task, process);

	move->task = get_task_struct(task);
	move->process = process;
	list_add_tail(&move->node, &entry->pending.moves);
}

void pfm_put_off_exit(struct pfm_entry *entry)
{
	entry->pending.exiting = true;
	pfm_queue_work(entry);
}

/* No probe is left. */
void pfm_exit_pending(void)
{
	flush_work(&pfm_spare_work);
	flush_work(&pfm_loss_work);
}
