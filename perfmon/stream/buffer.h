/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_STREAM_BUFFER_H
#define _PERFMON_STREAM_BUFFER_H

#include "../counters/setup.h"

/**
 * struct pfm_samples - where the samples of a context go; never changes
 * @buffer: the buffer of its sole monitor. For several, only the header that they copy.
 * @file: owns the memory of @buffer, if that can be mapped.
 * @user: who is charged for the copies.
 * @max_locked: the pages that @user may lock for them.
 */
struct pfm_samples {
	struct pfm_buffer	buffer;
	struct file		*file;
	struct user_struct	*user;
	unsigned long		max_locked;
};

int pfm_create_buffer(struct pfm_samples *samples, const struct pfm_setup *setup, const void *arg,
		      bool template);
void pfm_free_buffer(struct pfm_samples *samples);
int pfm_copy_buffer(struct pfm_buffer *copy, const struct pfm_samples *samples, bool may_shrink);
void pfm_free_buffer_copy(struct pfm_buffer *copy, const struct pfm_samples *samples);

#endif /* _PERFMON_STREAM_BUFFER_H */
