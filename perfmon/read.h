/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading PMDs without stopping them. Inline, as programs do it in their loops.
 */
#ifndef _PERFMON_READ_H
#define _PERFMON_READ_H

#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "context.h"
#include "monitor.h"

#define PFM_READ_BATCH	16U

/* One element of a read: the name asks, and the other fields answer. */
struct pfm_reading {
	union {
		struct {
			u16	num;
			u16	set_id;
		};
		u32	name;	/* as a struct pfarg_pmd begins */
	};
	u64	value;
	u64	last_reset;
	u64	switch_left;
};

/* @end moves back to the first element that cannot be read. */
struct pfm_readings {
	struct pfm_reading	*first;
	struct pfm_reading	*end;
};

/* @counting says that the hardware is ahead of @set. */
static __always_inline void pfm_read_pmd(const struct pfm_set *set, unsigned long num,
					 bool counting, struct pfm_reading *reading)
{
	const struct pfm_pmd *pmd = &set->pmds[num];
	u64 value = READ_ONCE(pmd->value);

	reading->last_reset = READ_ONCE(pmd->last_reset);
	reading->switch_left = READ_ONCE(pmd->switch_left);
	if (counting)
		value = pfm_counter_base(value, pfm_pmu->low_bits) +
			static_call(pfm_arch_read)(num);
	reading->value = value;
}

/* Returns the reading that is to be taken next, which an NMI may have spoilt. */
static __always_inline struct pfm_reading *pfm_read_until_nmi(struct pfm_monitor *mon,
							      struct pfm_reading *reading,
							      struct pfm_readings *readings)
{
	unsigned int interrupts = READ_ONCE(mon->interrupts);
	const struct pfm_set *counting;

	barrier();
	counting = pfm_running() == mon ? READ_ONCE(mon->set) : NULL;
	do {
		bool ahead = likely(counting && counting->id == reading->set_id);
		const struct pfm_set *set = ahead ? counting : pfm_find_set(mon, reading->set_id);
		unsigned long num = reading->num;

		if (unlikely(!set || !pfm_has_reg(set->used_pmds, num))) {
			readings->end = reading;
			break;
		}

		pfm_read_pmd(set, array_index_nospec(num, PFM_NR_REGS), ahead, reading);
		barrier();
	} while (likely(interrupts == READ_ONCE(mon->interrupts)) && ++reading < readings->end);
	return reading;
}

/* An NMI may move a counter's base, or switch sets. */
static __always_inline void pfm_take_readings(struct pfm_monitor *mon, void *arg)
{
	struct pfm_readings *readings = arg;
	struct pfm_reading *reading = readings->first;

	do
		reading = pfm_read_until_nmi(mon, reading, readings);
	while (unlikely(reading < readings->end));
}

/* follow.c */
void pfm_add_follower_events(struct pfm_context *ctx, struct pfm_readings *readings);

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

/*
 * Read up to %PFM_READ_BATCH PMDs in one visit to the monitor, moving only the
 * fields that matter. @index is that of the first of the @elements.
 */
static __always_inline int pfm_read_batch(struct pfm_context *ctx,
					  const struct pfm_read_layout *layout,
					  void __user *elements, unsigned int count,
					  unsigned int index)
{
	struct pfm_reading first[PFM_READ_BATCH] __uninitialized;
	struct pfm_reading *end = first + count, *reading = first;
	struct pfm_readings readings = { first, end };
	void __user *element = elements;

	if (!user_access_begin(elements, count * layout->size))
		return pfm_bad_address();
	do {
		if (!layout->fetch(reading, element))
			goto fault;
		element += layout->size;
	} while (++reading < end);
	user_access_end();

	mutex_lock(&ctx->mutex);
	pfm_call(&ctx->monitor, pfm_take_readings, &readings);
	if (unlikely(ctx->nr_followers))
		pfm_add_follower_events(ctx, &readings);
	if (unlikely(readings.end != end))
		pfm_refuse_read(ctx, readings.end->num, readings.end->set_id);
	mutex_unlock(&ctx->mutex);

	if (!user_access_begin(elements, count * layout->size))
		return pfm_bad_address();
	for (element = elements, reading = first; reading < readings.end; reading++) {
		if (!layout->store(element, reading))
			goto fault;
		element += layout->size;
	}
	user_access_end();
	if (likely(reading == end))
		return 0;

	if (layout->refuse)
		layout->refuse(element);
	return pfm_blame_element(-EINVAL, index + (reading - first));

fault:
	user_access_end();
	return pfm_bad_address();
}

/* Define the command @name, which reads any number of elements of @layout. */
#define PFM_DEFINE_READ(name, layout)							\
static noinline int name##_in_batches(struct pfm_context *ctx, void __user *arg,	\
				      unsigned int count)				\
{											\
	int err = 0;									\
											\
	for (unsigned int done = 0; done < count && !err; done += PFM_READ_BATCH)	\
		err = pfm_read_batch(ctx, &(layout), arg + done * (layout).size,	\
				     min(count - done, PFM_READ_BATCH), done);		\
	return err;									\
}											\
											\
static __always_inline int name(struct pfm_context *ctx, void __user *arg,		\
				unsigned int count)					\
{											\
	return likely(count && count <= PFM_READ_BATCH) ?				\
	       pfm_read_batch(ctx, &(layout), arg, count, 0) :				\
	       name##_in_batches(ctx, arg, count);					\
}

#endif /* _PERFMON_READ_H */
