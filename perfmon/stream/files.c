// SPDX-License-Identifier: GPL-2.0
/*
 * The files that a context's MAP records name, kept so that the reader can open the
 * very file that was mapped: after it was replaced, or in another mount namespace.
 */
#include <linux/cred.h>
#include <linux/memcontrol.h>
#include <linux/mutex.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "../host/kept_file.h"
#include "../host/reason.h"
#include "files.h"

/**
 * struct pfm_file - a file, and who mapped it
 * @kept: the file, or NULL for an empty entry.
 * @dentry: its dentry at the time. Only to be compared.
 * @mapper: the credentials of the task.
 * @dumpable: its user could look into that task.
 */
struct pfm_file {
	struct pfm_kept_file	*kept;
	const struct dentry	*dentry;
	const struct cred	*mapper;
	bool			dumpable;
};

/* Ids count from 1, and the latest ones are in the ring. */
struct pfm_files {
	struct mem_cgroup	*memcg;		/* the creator's */
	struct mutex		mutex;		/* guards the rest */
	u64			last_id;
	struct pfm_file		ring[PFM_MAX_KEPT_FILES];
};

static_assert((PFM_MAX_KEPT_FILES & (PFM_MAX_KEPT_FILES - 1)) == 0);

static struct pfm_file *pfm_file_with_id(struct pfm_files *files, u64 id)
{
	return &files->ring[id & (PFM_MAX_KEPT_FILES - 1)];
}

static bool pfm_has_id(const struct pfm_files *files, u64 id)
{
	return id && files->last_id - id < PFM_MAX_KEPT_FILES;
}

struct pfm_files *pfm_create_files(void)
{
	struct pfm_files *files = kvzalloc(sizeof(*files), GFP_KERNEL_ACCOUNT);

	if (!files)
		return NULL;

	files->memcg = get_mem_cgroup_from_mm(current->mm);
	mutex_init(&files->mutex);
	return files;
}

void pfm_free_files(struct pfm_files *files)
{
	for (u64 id = files->last_id; pfm_has_id(files, id); id--) {
		pfm_drop_file(pfm_file_with_id(files, id)->kept);
		put_cred(pfm_file_with_id(files, id)->mapper);
		cond_resched();
	}
	mem_cgroup_put(files->memcg);
	kvfree(files);
}

/* ptrace's rule for a @tracer who has no CAP_SYS_PTRACE */
static bool pfm_is_peer(const struct cred *tracer, const struct cred *task)
{
	return uid_eq(tracer->fsuid, task->uid) && gid_eq(tracer->fsgid, task->gid) &&
	       uid_eq(tracer->fsuid, task->euid) && gid_eq(tracer->fsgid, task->egid) &&
	       uid_eq(tracer->fsuid, task->suid) && gid_eq(tracer->fsgid, task->sgid) &&
	       tracer->user_ns == task->user_ns &&
	       cap_issubset(task->cap_permitted, tracer->cap_effective);
}

/* The file's directories are not searched, so the caller needs a way to it through its mapper. */
static bool pfm_may_reach(const struct pfm_file *file)
{
	if (!file->dumpable)
		return capable(CAP_SYS_PTRACE);
	return pfm_is_peer(current_cred(), file->mapper) ||
	       ns_capable(file->mapper->user_ns, CAP_SYS_PTRACE);
}

/* Whether the same callers may reach both */
static bool pfm_same_mappers(const struct pfm_file *a, const struct pfm_file *b)
{
	if (a->dumpable != b->dumpable)
		return false;
	return !a->dumpable || a->mapper == b->mapper ||
	       (pfm_is_peer(a->mapper, b->mapper) && pfm_is_peer(b->mapper, a->mapper));
}

/* Only in the newer half, so that the id lasts until its record has been read. */
static u64 pfm_find_file(struct pfm_files *files, const struct pfm_file *new,
			 const struct path *path)
{
	for (u64 id = files->last_id; id && files->last_id - id < PFM_MAX_KEPT_FILES / 2; id--) {
		struct pfm_file *file = pfm_file_with_id(files, id);

		if (file->dentry == new->dentry && pfm_same_mappers(file, new) &&
		    pfm_keeps_file(file->kept, path))
			return id;
	}
	return 0;
}

/* A mapper that is at its own memory limit must not reclaim while others wait for it. */
static struct pfm_kept_file *pfm_keep_for_creator(struct pfm_files *files, const struct path *path)
{
	struct mem_cgroup *before = set_active_memcg(files->memcg);
	struct pfm_kept_file *kept = pfm_keep_file(path);

	set_active_memcg(before);
	return kept;
}

/* Returns the id of the file of @code, or 0 if it cannot be kept. */
u64 pfm_add_file(struct pfm_files *files, const struct pfm_code *code, struct task_struct *mapper)
{
	const struct path *path = file_user_path(code->file);
	struct pfm_file file = { NULL, path->dentry, get_task_cred(mapper), code->dumpable };
	u64 id;

	mutex_lock(&files->mutex);
	id = pfm_find_file(files, &file, path);
	if (!id && d_is_reg(path->dentry))
		file.kept = pfm_keep_for_creator(files, path);
	if (file.kept) {
		id = ++files->last_id;
		swap(file, *pfm_file_with_id(files, id));
	}
	mutex_unlock(&files->mutex);

	if (file.kept)
		pfm_drop_file_later(file.kept);
	put_cred(file.mapper);
	return id;
}

/* Open the file with the caller's rights, or refuse. */
struct file *pfm_open_file(struct pfm_files *files, u64 id)
{
	struct path path = {};
	struct file *opened;
	int err;

	scoped_guard(mutex, &files->mutex) {
		if (!id || id > files->last_id)
			return ERR_PTR(pfm_refuse(-ENOENT, "no file has the id %llu", id));
		if (!pfm_has_id(files, id))
			return ERR_PTR(pfm_refuse(-ESTALE,
						  "file %llu is older than the %u that are kept",
						  id, PFM_MAX_KEPT_FILES));
		if (!pfm_may_reach(pfm_file_with_id(files, id)))
			return ERR_PTR(pfm_refuse(-EACCES,
						  "file %llu was mapped by a task that the caller may not trace",
						  id));
		pfm_get_kept_path(pfm_file_with_id(files, id)->kept, &path);
	}
	if (!path.dentry)
		return ERR_PTR(pfm_refuse(-ESTALE,
					  "the file system of file %llu has been unmounted or made read-only",
					  id));

	/* Not under the mutex, which mapping tasks need: an open can wait for user space. */
	err = path_permission(&path, MAY_READ | MAY_OPEN);
	opened = err ? ERR_PTR(err) : dentry_open(&path, O_RDONLY | O_LARGEFILE, current_cred());
	path_put(&path);
	if (IS_ERR(opened))
		pfm_refuse(PTR_ERR(opened), "file %llu cannot be opened for reading", id);
	return opened;
}
