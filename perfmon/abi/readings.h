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
#include "shortcut.h"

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

/* These two return false for a fault. */
static __always_inline bool pfm_fetch_readings(const struct pfm_read_layout *layout,
					       struct pfm_reading *reading,
					       const void __user *element, size_t count)
{
	if (!user_access_begin(element, count * layout->size))
		return false;
	for (; count && layout->fetch(reading++, element); count--)
		element += layout->size;
	user_access_end();
	return !count;
}

static __always_inline bool pfm_store_readings(const struct pfm_read_layout *layout,
					       const struct pfm_reading *reading,
					       void __user *element, size_t count)
{
	if (!user_access_begin(element, count * layout->size))
		return false;
	for (; count && layout->store(element, reading++); count--)
		element += layout->size;
	user_access_end();
	return !count;
}

static __always_inline int pfm_read_elements(struct pfm_context *ctx,
					     const struct pfm_read_layout *layout,
					     void __user *elements, unsigned int count)
{
	struct pfm_reading readings[PFM_READ_BATCH] __uninitialized;

	for (unsigned int done = 0; done < count; done += PFM_READ_BATCH) {
		unsigned int batch = min(count - done, PFM_READ_BATCH), answered;
		void __user *first = elements + done * layout->size;

		if (!pfm_fetch_readings(layout, readings, first, batch))
			return pfm_bad_address();
		answered = pfm_read_pmds(ctx, readings, readings + batch) - readings;
		if (!pfm_store_readings(layout, readings, first, answered))
			return pfm_bad_address();

		if (unlikely(answered != batch)) {
			if (layout->refuse)
				layout->refuse(first + answered * layout->size);
			return pfm_blame_element(-EINVAL, done + answered);
		}
	}
	return 0;
}

/* One batch, by the shortcut. Returns false if the dispatcher has to do it. */
static __always_inline bool pfm_read_by_shortcut(int fd, const struct pfm_read_layout *layout,
						 void __user *elements, unsigned int count)
{
	struct pfm_reading readings[PFM_READ_BATCH] __uninitialized;

	if (count - 1 >= PFM_READ_BATCH || !pfm_fetch_readings(layout, readings, elements, count))
		return false;

	scoped_guard(irq) {
		struct pfm_monitor *mon = pfm_live_monitor(pfm_peek_file(fd));

		if (unlikely(!mon) || !pfm_read_live(container_of(mon, struct pfm_context, own),
						     mon->live, readings, readings + count))
			return false;
	}
	return pfm_store_readings(layout, readings, elements, count);
}

#endif /* _PERFMON_ABI_READINGS_H */
