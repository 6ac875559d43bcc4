// SPDX-License-Identifier: GPL-2.0
/*
 * A context as a file.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "context.h"
#include "debug.h"

/* Lends its name to every context, which saves making a dentry for each. */
static struct file *pfm_first_file __ro_after_init;

/* Samples and records are written once, with ids that elsewhere name other tasks. */
static int pfm_check_namespace(const struct pfm_context *ctx, const char *what)
{
	if (task_active_pid_ns(current) != ctx->pid_ns)
		return pfm_refuse(-EXDEV, "%s can only be read in the creator's pid namespace",
				  what);
	return 0;
}

static ssize_t pfm_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	struct pfm_context *ctx = file->private_data;
	ssize_t ret;

	for (;;) {
		if (ctx->flags & PFM_FL_RECORDS)
			ret = pfm_check_namespace(ctx, "records") ?:
			      pfm_read_records(ctx, buf, size);
		else
			ret = pfm_read_message(ctx, buf, size);
		if (ret != -EAGAIN)
			break;

		if (file->f_flags & O_NONBLOCK && !pfm_queue_ready(&ctx->queue))
			break;
		if (wait_event_interruptible(ctx->queue.readers, pfm_queue_ready(&ctx->queue))) {
			ret = ctx->abi->interrupted;
			break;
		}
	}

	pfm_debug("ret=%zd", ret);
	return ret;
}

static long pfm_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	return pfm_refuse(-EINVAL, "a context has no ioctl");
}

static __poll_t pfm_poll(struct file *file, poll_table *table)
{
	struct pfm_context *ctx = file->private_data;

	poll_wait(file, &ctx->queue.readers, table);
	return pfm_queue_ready(&ctx->queue) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int pfm_fasync(int fd, struct file *file, int on)
{
	struct pfm_context *ctx = file->private_data;

	return fasync_helper(fd, file, on, &ctx->queue.fasync);
}

static int pfm_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct pfm_context *ctx = file->private_data;

	if (vma->vm_pgoff == PFM_VIEW_OFFSET >> PAGE_SHIFT)
		return pfm_map_view(ctx, vma);
	if (!ctx->buffer_file)
		return pfm_refuse(-EINVAL, "the context has no buffer to map");
	return pfm_check_namespace(ctx, "samples") ?: pfm_map_area(ctx->buffer_file, vma);
}

static int pfm_release(struct inode *inode, struct file *file)
{
	struct pfm_context *ctx = file->private_data;

	mutex_lock(&ctx->mutex);
	pfm_debug("last close, loaded=%d", ctx->loaded);
	pfm_unload(ctx);
	mutex_unlock(&ctx->mutex);
	pfm_put_context(ctx);
	return 0;
}

static const char *pfm_mask_text(u32 masked)
{
	switch (masked & ~PFM_MASK_THROTTLED) {
	case PFM_MASK_NOTIFIED:
		return "overflow, waiting for restart";
	case PFM_MASK_NOTIFIED | PFM_MASK_FULL:
		return "buffer full, waiting for restart";
	case PFM_MASK_FULL:
		return "buffer full, no PMD has PFM_REGFL_OVFL_NOTIFY";
	default:
		return masked ? "throttled" : "no";
	}
}

static void pfm_show_target(struct seq_file *m, const struct pfm_context *ctx)
{
	seq_puts(m, "pfm_target:\t");
	if (!ctx->loaded)
		seq_puts(m, "none\n");
	else if (pfm_is_pattern(ctx))
		seq_puts(m, "followed tasks\n");
	else if (ctx->monitor.task)
		seq_printf(m, "thread %d\n", task_pid_vnr(ctx->monitor.task));
	else
		seq_printf(m, "cpu %d\n", ctx->monitor.cpu);
}

static void pfm_show_fdinfo(struct seq_file *m, struct file *file)
{
	static const char * const states[] = {
		[PFM_CTX_UNLOADED]	= "unloaded",
		[PFM_CTX_LOADED]	= "loaded",
		[PFM_CTX_MASKED]	= "masked",
	};
	struct pfm_context *ctx = file->private_data;
	const struct pfm_format *format = ctx->monitor.buffer.format;
	struct pfarg_status status;

	guard(mutex)(&ctx->mutex);
	pfm_get_status(ctx, &status);

	seq_printf(m, "pfm_state:\t%s\n", states[status.state]);
	seq_printf(m, "pfm_started:\t%u\n", status.started);
	seq_printf(m, "pfm_masked:\t%s\n", pfm_mask_text(status.masked));
	seq_printf(m, "pfm_flags:\t0x%x\n", ctx->flags);
	pfm_show_target(m, ctx);
	seq_printf(m, "pfm_tasks:\t%u\n", status.tasks);
	seq_printf(m, "pfm_missed_tasks:\t%u\n", status.missed_tasks);
	seq_printf(m, "pfm_sets:\t%u\n", ctx->monitor.nr_sets);
	seq_printf(m, "pfm_active_set:\t%u\n", status.active_set);
	seq_printf(m, "pfm_format:\t%s\n", format ? format->name : "none");
	seq_printf(m, "pfm_masked_ns:\t%llu\n", status.gaps.masked_ns);
	seq_printf(m, "pfm_throttled_ns:\t%llu\n", status.gaps.throttled_ns);
	seq_printf(m, "pfm_throttles:\t%llu\n", status.gaps.throttles);
	seq_printf(m, "pfm_lost_samples:\t%llu\n", status.gaps.lost_samples);
	seq_printf(m, "pfm_outages:\t%llu\n", status.outages);
	seq_printf(m, "pfm_guest_entries:\t%llu\n", status.guest_entries);
}

const struct file_operations pfm_file_ops = {
	.read		= pfm_read,
	.unlocked_ioctl	= pfm_ioctl,
	.compat_ioctl	= pfm_ioctl,
	.poll		= pfm_poll,
	.fasync		= pfm_fasync,
	.mmap		= pfm_mmap,
	.release	= pfm_release,
	.show_fdinfo	= pfm_show_fdinfo,
};

/**
 * pfm_create_file - make a context, and reserve a descriptor for it
 * @abi: the interface that asks.
 * @flags: PFM_FL_*.
 * @format: NULL for no buffer. Its reference is taken over, even on failure.
 * @format_arg: the format's argument.
 * @fd: gets the descriptor. Installing it is the caller's last step.
 *
 * Return: the file, or an error pointer.
 */
struct file *pfm_create_file(const struct pfm_abi *abi, u32 flags,
			     const struct pfm_format *format,
			     const void __user *format_arg, int *fd)
{
	u64 arg[PFM_MAX_SMPL_ARG / sizeof(u64)] __uninitialized;
	struct pfm_context *ctx;
	struct file *file;

	if (format && copy_from_user(arg, format_arg, format->arg_size)) {
		pfm_put_format(format);
		return ERR_PTR(pfm_bad_address());
	}

	ctx = pfm_create_context(abi, flags, format, arg);
	if (IS_ERR(ctx))
		return ERR_CAST(ctx);

	*fd = get_unused_fd_flags(O_CLOEXEC);
	if (*fd >= 0) {
		ctx->first_fd = *fd;
		file = alloc_file_clone(pfm_first_file, O_RDONLY, &pfm_file_ops);
		if (!IS_ERR(file)) {
			file->private_data = ctx;
			return file;
		}
		put_unused_fd(*fd);
	} else {
		file = ERR_PTR(*fd);
	}

	pfm_put_context(ctx);
	pfm_refuse(PTR_ERR(file), "no descriptor can be opened");
	return file;
}

static int __init pfm_file_init(void)
{
	static const struct file_operations no_ops;

	pfm_first_file = anon_inode_getfile("[pfmfd]", &no_ops, NULL, O_RDONLY);
	if (IS_ERR(pfm_first_file))
		panic("perfmon: cannot create its file\n");
	return 0;
}
device_initcall(pfm_file_init);
