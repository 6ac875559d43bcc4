// SPDX-License-Identifier: GPL-2.0
/*
 * Pausing the NMI watchdog, which holds the PMU for perf. Nothing exported does that, so this
 * writes its sysctl: from a worker, which has the root's rights and the first mount namespace.
 */
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/fsnotify_backend.h>
#include <linux/moduleparam.h>
#include <linux/workqueue.h>

#include "../reason.h"
#include "host.h"

#define PFM_WATCHDOG	"/proc/sys/kernel/nmi_watchdog"
#define PFM_RETRIES	100
#define PFM_RETRY_MS	10

static bool pause_watchdog = true;
module_param(pause_watchdog, bool, 0644);
MODULE_PARM_DESC(pause_watchdog, "Turn the NMI watchdog off while there are sessions (default: Y)");

/* While it is paused: the sysctl, and what watches it for the administrator's writes */
static struct file *pfm_sysctl;
static struct fsnotify_group *pfm_watchers;
static struct fsnotify_mark pfm_mark;
static DECLARE_COMPLETION(pfm_mark_freed);
static bool pfm_overruled;

struct pfm_errand {
	struct work_struct	work;
	int			(*fn)(const char *path);
	const char		*path;
	int			result;
};

static void pfm_run_errand(struct work_struct *work)
{
	struct pfm_errand *errand = container_of(work, struct pfm_errand, work);

	scoped_with_init_fs()
		errand->result = errand->fn(errand->path);
}

static int pfm_as_kernel(int (*fn)(const char *path), const char *path)
{
	struct pfm_errand errand = { .fn = fn, .path = path };

	INIT_WORK_ONSTACK(&errand.work, pfm_run_errand);
	queue_work(system_dfl_wq, &errand.work);
	flush_work(&errand.work);
	destroy_work_on_stack(&errand.work);
	return errand.result;
}

static int pfm_first_character(struct file *file)
{
	loff_t offset = 0;
	char text;
	int ret = kernel_read(file, &text, 1, &offset);

	return ret == 1 ? text : ret ?: -EIO;
}

static int pfm_open_and_read(const char *path)
{
	struct file *file = filp_open(path, O_RDONLY, 0);
	int first;

	if (IS_ERR(file))
		return PTR_ERR(file);
	first = pfm_first_character(file);
	fput(file);
	return first;
}

/* Returns the first character of the file at @path, or an error. */
int pfm_read_setting(const char *path)
{
	return pfm_as_kernel(pfm_open_and_read, path);
}

static int pfm_write_sysctl(const char *digit)
{
	loff_t offset = 0;
	int ret = kernel_write(pfm_sysctl, digit, 1, &offset);

	return ret == 1 ? 0 : ret ?: -EIO;
}

static int pfm_note_write(struct fsnotify_mark *mark, u32 mask, struct inode *inode,
			  struct inode *dir, const struct qstr *name, u32 cookie)
{
	WRITE_ONCE(pfm_overruled, true);
	return 0;
}

static void pfm_note_mark_freed(struct fsnotify_mark *mark)
{
	complete(&pfm_mark_freed);
}

static const struct fsnotify_ops pfm_watcher_ops = {
	.handle_inode_event	= pfm_note_write,
	.free_mark		= pfm_note_mark_freed,
};

static void pfm_unwatch_sysctl(void)
{
	fsnotify_destroy_mark(&pfm_mark, pfm_watchers);
	fsnotify_put_mark(&pfm_mark);
	fsnotify_wait_marks_destroyed();
	wait_for_completion(&pfm_mark_freed);
	fsnotify_put_group(pfm_watchers);
}

/* A write of 0 over our 0 changes nothing that could be read, so watch for it. */
static int pfm_watch_and_turn_off(void)
{
	int err;

	pfm_watchers = fsnotify_alloc_group(&pfm_watcher_ops, 0);
	if (IS_ERR(pfm_watchers))
		return PTR_ERR(pfm_watchers);

	reinit_completion(&pfm_mark_freed);
	fsnotify_init_mark(&pfm_mark, pfm_watchers);
	pfm_mark.mask = FS_MODIFY;
	err = fsnotify_add_inode_mark(&pfm_mark, file_inode(pfm_sysctl), 0) ?:
	      pfm_write_sysctl("0");
	if (err)
		pfm_unwatch_sysctl();

	/* That write was our own. */
	WRITE_ONCE(pfm_overruled, false);
	return err;
}

static int pfm_turn_off(const char *path)
{
	struct file *file = filp_open(path, O_RDWR, 0);
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);

	pfm_sysctl = file;
	err = pfm_watch_and_turn_off();
	if (err) {
		pfm_sysctl = NULL;
		fput(file);
	}
	return err;
}

/* Write @digit, or with NULL read. There is no caller to refuse, so wait for memory. */
static int pfm_insist(const char *digit)
{
	for (unsigned int retries = 0;; retries++) {
		int ret = digit ? pfm_write_sysctl(digit) : pfm_first_character(pfm_sysctl);

		if (ret != -ENOMEM || retries == PFM_RETRIES)
			return ret;
		msleep(PFM_RETRY_MS);
	}
}

/* Turned on while the PMU was ours, it says 1 and does not run. */
static int pfm_turn_back_on(const char *unused)
{
	bool wanted;

	pfm_unwatch_sysctl();
	wanted = !READ_ONCE(pfm_overruled) || pfm_insist(NULL) != '0';
	if (!wanted)
		pr_info("perfmon: leaving the NMI watchdog off, as it was set so meanwhile\n");
	else if (!pfm_insist("0") && !pfm_insist("1"))
		pr_info_ratelimited("perfmon: the NMI watchdog is on again\n");
	else
		pr_err("perfmon: cannot turn the NMI watchdog on again\n");

	fput(pfm_sysctl);
	pfm_sysctl = NULL;
	return 0;
}

void pfm_restore_watchdog(void)
{
	if (pfm_sysctl)
		pfm_as_kernel(pfm_turn_back_on, NULL);
}

/* Returns 1 if it has paused the watchdog, 0 if that is not running, or a refusal. */
int pfm_pause_watchdog(void)
{
	int ret = pfm_read_setting(PFM_WATCHDOG);

	if (ret == -ENOMEM)
		return pfm_no_memory();
	if (ret != '1')
		return 0;
	if (!READ_ONCE(pause_watchdog))
		return pfm_refuse(-EBUSY,
				  "the NMI watchdog has the PMU, and perfmon.pause_watchdog is off");

	/* It has been turned on again since the last pause. */
	pfm_restore_watchdog();
	ret = pfm_as_kernel(pfm_turn_off, PFM_WATCHDOG);
	if (ret == -ENOMEM)
		return pfm_no_memory();
	if (ret)
		return pfm_refuse(-EBUSY, "the NMI watchdog has the PMU, and cannot be turned off");

	pr_info_ratelimited("perfmon: the NMI watchdog is off while there are sessions\n");
	return 1;
}
