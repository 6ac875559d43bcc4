// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling buffers: the one that a context maps, or those that its monitors empty
 * into records.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "../host/debug.h"
#include "../host/memory.h"
#include "../host/reason.h"
#include "buffer.h"

/* Copies have their full size while all buffers take at most a quarter of the limits. */
#define PFM_AMPLE_SHARE	4

static int pfm_alloc_buffer(struct pfm_samples *samples, u64 size, bool template)
{
	struct file *area;

	if (template) {
		if (size > PFM_MAX_FOLLOWED_BUFFER)
			return pfm_refuse(-EINVAL,
					  "the buffer of a followed task or a CPU's records cannot be larger than %u bytes",
					  PFM_MAX_FOLLOWED_BUFFER);
		samples->user = current_user();
		samples->max_locked = pfm_max_locked();
		samples->buffer.data = kvzalloc(size, GFP_KERNEL_ACCOUNT);
		return samples->buffer.data ? 0 : pfm_no_memory();
	}

	area = pfm_create_area(size, true);
	if (IS_ERR(area))
		return PTR_ERR(area);
	samples->file = area;
	samples->buffer.data = pfm_area_data(area);
	return 0;
}

static int pfm_keep_only_header(struct pfm_buffer *buf)
{
	void *header = kmemdup(buf->data, buf->start, GFP_KERNEL_ACCOUNT);

	kvfree(buf->data);
	buf->data = header;
	return header ? 0 : pfm_no_memory();
}

/* The context keeps the caller's credentials. Even on failure, call pfm_free_buffer(). */
int pfm_create_buffer(struct pfm_samples *samples, const struct pfm_setup *setup, const void *arg,
		      bool template)
{
	struct pfm_buffer *buf = &samples->buffer;
	u64 size;
	int err;

	err = setup->format->validate(setup->pmu, arg, &size);
	if (!err)
		err = pfm_alloc_buffer(samples, size, template);
	if (err)
		return err;

	buf->format = setup->format;
	buf->size = size;
	buf->format->init(setup->pmu, buf, arg);
	buf->used = buf->start;
	buf->format->publish(buf);
	pfm_debug("sampling buffer rsize=%llu size=%llu bytes hdr_size=%zu hdr_version=%u",
		  size, PAGE_ALIGN(size), buf->start, buf->format->version);
	return template ? pfm_keep_only_header(buf) : 0;
}

void pfm_free_buffer(struct pfm_samples *samples)
{
	if (samples->file)
		fput(samples->file);
	else
		kvfree(samples->buffer.data);
}

/*
 * A buffer that is flushed works at any size, so it @may_shrink to let many share the
 * limits. Returns 0, -EDQUOT or -ENOMEM, and leaves no reason.
 */
int pfm_copy_buffer(struct pfm_buffer *copy, const struct pfm_samples *samples, bool may_shrink)
{
	const struct pfm_buffer *template = &samples->buffer;
	size_t size = template->size, headroom = size - template->limit;

	if (!pfm_charge_buffer(samples->user, size, samples->max_locked, PFM_AMPLE_SHARE)) {
		if (may_shrink)
			size = min_t(size_t, size, PAGE_ALIGN(template->start + headroom));
		if (!pfm_charge_buffer(samples->user, size, samples->max_locked, 1))
			return -EDQUOT;
	}

	*copy = *template;
	copy->size = size;
	copy->limit = size - headroom;
	copy->data = kvzalloc(size, GFP_KERNEL_ACCOUNT);
	if (!copy->data) {
		pfm_refund_buffer(samples->user, size);
		return -ENOMEM;
	}
	memcpy(copy->data, template->data, copy->start);
	return 0;
}

void pfm_free_buffer_copy(struct pfm_buffer *copy, const struct pfm_samples *samples)
{
	pfm_refund_buffer(samples->user, copy->size);
	kvfree(copy->data);
}
