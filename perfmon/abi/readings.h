/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moving the elements of a read between user space and the core. Programs read in
 * their loops, so this is inline, and moves only the fields that matter.
 */
#ifndef _PERFMON_ABI_READINGS_H
#define _PERFMON_ABI_READINGS_H

#include <linux/uaccess.h>

#include "../host/reason.h"
#include "../session/read.h"

/**
 * struct pfm_read_layout - the elements of one generation's read
 * @size: of one.
 * @fetch: get its name. Like @store, this runs inside user_access_begin(), and
 *	returns false for a fault.
 * @store: give it the answer.
 * @refuse: optional; mark it as the one that was refused.
 */
struct pfm_read_layout {
	size_t size;
	bool (*fetch)(struct pfm_reading *reading, const void __user *element);
	bool (*store)(void __user *element, const struct pfm_reading *reading);
	void (*refuse)(void __user *element);
};

static __always_inline int pfm_read_elements(struct pfm_context *ctx,
					     const struct pfm_read_layout *layout,
					     void __user *elements, unsigned int count)
{
	struct pfm_reading first[PFM_READ_BATCH] __uninitialized;
	void __user *element = elements;

	while (count) {
		unsigned int batch = min(count, PFM_READ_BATCH);
		struct pfm_reading *reading = first, *end = first + batch, *answered;
		const void __user *next = element;

		if (!user_access_begin(element, batch * layout->size))
			return pfm_bad_address();
		do {
			if (!layout->fetch(reading, next))
				goto fault;
			next += layout->size;
		} while (++reading < end);
		user_access_end();

		answered = pfm_read_pmds(ctx, first, end);

		if (!user_access_begin(element, batch * layout->size))
			return pfm_bad_address();
		for (reading = first; reading < answered; element += layout->size) {
			if (!layout->store(element, reading++))
				goto fault;
		}
		user_access_end();

		if (unlikely(answered != end)) {
			if (layout->refuse)
				layout->refuse(element);
			return pfm_blame_element(-EINVAL, (element - elements) / layout->size);
		}
		count -= batch;
	}
	return 0;

fault:
	user_access_end();
	return pfm_bad_address();
}

#endif /* _PERFMON_ABI_READINGS_H */
