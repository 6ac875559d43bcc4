/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the perfmon core asks of a sampling format.
 */
#ifndef _LINUX_PERFMON_FORMAT_H
#define _LINUX_PERFMON_FORMAT_H

#include <linux/kobject.h>
#include <linux/list.h>
#include <linux/module.h>
#include <linux/perfmon.h>
#include <linux/perfmon_backport.h>
#include <linux/uuid.h>

struct pfm_format;
struct pfm_monitor;
struct pfm_set;
struct pt_regs;

/**
 * struct pfm_buffer - a sampling buffer
 * @format: its layout.
 * @data: the memory, which user space can read. Never trust what it holds.
 * @size: of @data.
 * @start: offset of the first sample; the header lies before it.
 * @used: offset of the next sample.
 * @limit: the buffer is full when @used is past this.
 * @count: samples in it.
 * @overflows: times that it has been full.
 * @private: for the format. A followed task's buffer gets a copy.
 */
struct pfm_buffer {
	const struct pfm_format	*format;
	void			*data;
	size_t			size;
	size_t			start;
	size_t			used;
	size_t			limit;
	u64			count;
	u64			overflows;
	u64			private[2];
};

static inline bool pfm_buffer_full(const struct pfm_buffer *buf)
{
	return buf->used > buf->limit;
}

/**
 * struct pfm_sample - one overflow of one counter
 * @set: the event set, with every PMD up to date and none reset yet.
 * @task: the thread that it belongs to; not always the current one.
 * @regs: the interrupted registers, or NULL if the core found the overflow
 *	before the interrupt came.
 * @ip: where it happened; a user address unless @kernel.
 * @time: from local_clock().
 * @pid: the process, in the namespace of the context.
 * @tid: the thread, likewise.
 * @pmd: the counter.
 * @kernel: the reader may see kernel addresses.
 */
struct pfm_sample {
	const struct pfm_set	*set;
	struct task_struct	*task;
	struct pt_regs		*regs;
	u64			ip;
	u64			time;
	u32			pid;
	u32			tid;
	unsigned int		pmd;
	bool			kernel;
};

/**
 * struct pfm_format - a layout for sampling buffers
 * @name: what programs ask for. A module declares MODULE_ALIAS_PFM_FORMAT().
 * @uuid: what perfmon 2.0 programs ask for instead; null for a native format.
 * @version: major << 16 | minor.
 * @arg_size: of its argument, at most %PFM_MAX_SMPL_ARG.
 * @owner: the module.
 * @validate: check the argument, and give the size of the buffer. May sleep.
 * @init: set start and limit, and write the header into zeroed memory. A buffer
 *	that is not full must have room for the largest sample.
 * @record: store a sample at used, advance used and count, and publish. NULL
 *	for a precise format, which the architecture fills.
 * @publish: copy used, count and overflows to the header.
 * @check_pmd: optional; refuse a write of a PMD's value and resets.
 * @check_sets: optional; refuse to start with the sets of a monitor.
 * @node: private to the core.
 * @kobj: private to the core.
 *
 * @record and @publish run in NMI context: no lock, no allocation, no fault that
 * sleeps. The checks refuse with pfm_refuse().
 */
struct pfm_format {
	const char	*name;
	uuid_t		uuid;
	u32		version;
	u32		arg_size;
	struct module	*owner;

	int (*validate)(const void *arg, u64 *size);
	void (*init)(struct pfm_buffer *buf, const void *arg);
	void (*record)(struct pfm_buffer *buf, const struct pfm_sample *sample);
	void (*publish)(struct pfm_buffer *buf);
	int (*check_pmd)(const struct pfarg_pmd *req);
	int (*check_sets)(const struct pfm_monitor *mon);

	struct list_head	node;
	struct kobject		*kobj;
};

#define MODULE_ALIAS_PFM_FORMAT(name)	MODULE_ALIAS("perfmon-format-" name)

int pfm_register_format(struct pfm_format *format);
void pfm_unregister_format(struct pfm_format *format);

/* Leave the caller a reason, and return @err. Only in the caller's own context. */
__printf(2, 3) __cold int pfm_refuse(int err, const char *fmt, ...);

/* For formats that add up to @extra bytes to each entry of the default one */
int pfm_dfl_validate(const void *arg, u64 *size, size_t extra);
void pfm_dfl_init(struct pfm_buffer *buf, const void *arg, size_t extra);
void *pfm_dfl_add_entry(struct pfm_buffer *buf, const struct pfm_sample *sample);
void pfm_dfl_publish(struct pfm_buffer *buf);

struct perf_callchain_entry;
void pfm_walk_stack(const struct pfm_sample *sample,
		    struct perf_callchain_entry *chain, unsigned int max);

#endif /* _LINUX_PERFMON_FORMAT_H */
