// SPDX-License-Identifier: GPL-2.0
/*
 * PEBS: moving records from the hardware's window to a sampling buffer.
 *
 * With page-table isolation, hardware can only write to the CPU entry area. perf
 * maps a window there for each CPU, and perfmon uses it while it has the PMU. The
 * window is emptied whenever the counters stop, so it never mixes two monitors.
 */
#include <linux/cpu.h>
#include <asm/intel_ds.h>
#include <uapi/linux/perfmon_pebs.h>

#include "../events/perf_event.h"
#include "glue.h"

/* The core serialises claims and releases. */
static unsigned int pfm_pebs_sessions;

int pfm_pebs_get_windows(void)
{
	if (!pfm_pebs_sessions) {
		reserve_ds_buffers();
		if (!x86_pmu.pebs_active) {
			release_ds_buffers();
			return pfm_refuse(-ENOMEM, "no memory for the PEBS windows");
		}
	}
	pfm_pebs_sessions++;
	return 0;
}

void pfm_pebs_put_windows(void)
{
	if (!--pfm_pebs_sessions)
		release_ds_buffers();
}

bool pfm_pebs_works(void)
{
	return x86_pmu.pebs && !x86_pmu.pebs_broken;
}

void pfm_pebs_restore(struct pfm_monitor *mon)
{
	struct debug_store *ds = this_cpu_ptr(&cpu_debug_store);
	const struct pfm_buffer *buf = &mon->buffer;
	size_t size = pfm_x86_pmu()->pebs_record_size;
	size_t window = ds->pebs_absolute_maximum - ds->pebs_buffer_base -
			PFM_PEBS_SPARE_RECORDS * size;
	size_t until_full = pfm_buffer_full(buf) ? size : buf->limit + size - buf->used;

	ds->pebs_interrupt_threshold = ds->pebs_buffer_base + min(window, until_full);
	ds->pebs_event_reset[0] = buf->private[0] & ~pfm_pmu->pmds[0].rsvd;
}

/* The instruction that entered the kernel is a user event with a kernel state. */
static void pfm_pebs_hide_kernel(struct pfm_pebs_core_smpl_entry *record,
				 struct task_struct *task)
{
	u64 ip = pfm_x86_in_syscall_entry(record->ip) ? record->ecx :
							pfm_x86_user_ip(task, NULL);

	memset(record, 0, sizeof(*record));
	record->ip = ip;
}

/* Returns how many records the hardware made. */
static size_t pfm_pebs_drain(struct pfm_monitor *mon, bool kernel)
{
	struct debug_store *ds = this_cpu_ptr(&cpu_debug_store);
	size_t size = pfm_x86_pmu()->pebs_record_size;
	void *window = (void *)(unsigned long)ds->pebs_buffer_base;
	struct pfm_buffer *buf = &mon->buffer;
	size_t made, kept;

	made = (min(ds->pebs_index, ds->pebs_absolute_maximum) - ds->pebs_buffer_base) / size;
	if (!made)
		return 0;
	kept = min(made, (buf->size - buf->used) / size);

	/* In the window, because user space can watch the buffer. */
	for (void *next = window; !kernel && next < window + kept * size; next += size) {
		struct pfm_pebs_core_smpl_entry *record = next;

		if (unlikely(record->ip >= TASK_SIZE_MAX))
			pfm_pebs_hide_kernel(record, mon->task ?: current);
	}

	memcpy(buf->data + buf->used, window, kept * size);
	buf->used += kept * size;
	buf->count += kept;
	buf->format->publish(buf);

	/* A full window drops records without a trace: own up to one at least. */
	mon->gaps.lost_samples += made - kept + (ds->pebs_index >= ds->pebs_absolute_maximum);
	ds->pebs_index = ds->pebs_buffer_base;
	return made;
}

/* Take the records of counter @num, which has stopped at @offset. */
void pfm_pebs_save(struct pfm_monitor *mon, unsigned int num, s64 offset)
{
	struct pfm_set *set = mon->set;
	struct pfm_pmd *pmd = &set->pmds[num];
	u64 reload = mon->buffer.private[num];
	size_t records = pfm_pebs_drain(mon, set->kernel_pmds & BIT_ULL(num));

	/* Each record took a period, and the event that was spent on arming. */
	pmd->bias -= records * (1 - reload);
	pmd->value = offset;

	/* Being armed cannot be saved: disarm, and overflow again on the next event. */
	if (offset >= 0) {
		pfm_x86_write_pmc(this_cpu_ptr(&pfm_x86_cpu), PFM_X86_PEBS_ENABLE, 0);
		pfm_move_counter(pmd, -1);
	}

	/* To the core a full buffer is an overflow, and the events since its overshoot. */
	if (pfm_buffer_full(&mon->buffer)) {
		pfm_move_counter(pmd, min(pmd->value - reload, ~pmd->long_reset));
		set->pending |= BIT_ULL(num);
		set->wrapped = true;
	}
}
