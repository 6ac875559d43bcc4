// SPDX-License-Identifier: GPL-2.0
/*
 * What perf holds of a CPU's PMU.
 *
 * Sessions are placed around its CPU-wide events, such as the NMI watchdog, so a
 * context never hides its thread from one of those. A task's events give way while a
 * monitor is live on their CPU; share.c does that.
 */
#include <linux/rcupdate.h>

#include "foreign.h"

/* What perf held on all CPUs of each type. The claim mutex guards this. */
static u64 pfm_x86_surveys[PFM_MAX_TYPES];
/* Bitmap of the types whose survey still holds; any CPU may clear it. */
static unsigned long pfm_x86_surveyed;

/* perf has chosen between the offcore registers by the time that it looks for a counter. */
u64 pfm_x86_besides_counter(struct perf_event *event)
{
	const struct hw_perf_event_extra *extra = &event->hw.extra_reg;
	/* Where records hold a group's counts, reading any member empties the window. */
	bool pebs = event->attr.precise_ip || is_pebs_counter_event_group(event);

	return (pebs ? PFM_X86_PEBS : 0) |
	       (extra->reg ? BIT_ULL(PFM_X86_FIRST_EXTRA + extra->idx) : 0);
}

/* What @event holds when perf has put it at index @idx */
static u64 pfm_x86_resources_of(struct perf_event *event, int idx)
{
	u64 resources = pfm_x86_besides_counter(event);

	if (idx >= 0 && idx < X86_PMC_IDX_MAX)
		resources |= pfm_x86_from_perf((is_counter_pair(&event->hw) ? 3ULL : 1ULL) << idx);
	return resources;
}

/* Returns the resources of the events, and in @holder one event that has any of @wanted. */
static u64 pfm_x86_scan(struct cpu_hw_events *cpuc, bool cpu_wide_only, u64 wanted,
			struct perf_event **holder)
{
	int count = READ_ONCE(cpuc->n_events);
	u64 held = 0;

	for (int i = 0; i < count; i++) {
		struct perf_event *event = READ_ONCE(cpuc->event_list[i]);
		u64 resources;

		if (!event || (cpu_wide_only && !pfm_x86_is_cpu_wide(event)))
			continue;
		resources = pfm_x86_resources_of(event, READ_ONCE(cpuc->assign[i]));
		if (resources & wanted)
			*holder = event;
		held |= resources;
	}
	return held;
}

u64 pfm_x86_held_by_perf(struct cpu_hw_events *cpuc, bool cpu_wide_only)
{
	return pfm_x86_scan(cpuc, cpu_wide_only, 0, NULL);
}

/*
 * A snapshot; the caller's RCU lock keeps an event that is being removed. One that is
 * being scheduled can slip past, and is met in pfm_x86_acquire().
 */
static u64 pfm_x86_scan_cpus(int only, unsigned int type, u64 wanted, struct perf_event **holder)
{
	u64 held = 0;
	int cpu;

	for_each_cpu(cpu, only < 0 ? cpu_online_mask : cpumask_of(only)) {
		struct cpu_hw_events *cpuc = per_cpu_ptr(&cpu_hw_events, cpu);

		if (!READ_ONCE(cpuc->n_events) || pfm_x86_core_type(cpu) != type)
			continue;
		/* A wrong answer is put right when a monitor acquires its counters. */
		held |= data_race(pfm_x86_scan(cpuc, true, wanted, holder));
	}
	return held;
}

/* Only the hooks hear of a change, so while they are off every load looks at every CPU. */
u64 pfm_x86_foreign(int cpu, unsigned int type)
{
	if (cpu >= 0 || !pfm_hooks_on()) {
		guard(rcu)();
		return pfm_x86_scan_cpus(cpu, type, 0, NULL);
	}

	if (!test_bit(type, &pfm_x86_surveyed) && !test_and_set_bit(type, &pfm_x86_surveyed)) {
		guard(rcu)();
		pfm_x86_surveys[type] = pfm_x86_scan_cpus(-1, type, 0, NULL);
	}
	return pfm_x86_surveys[type];
}

/* perf may have changed its events on this CPU, or the hooks have gone off. */
void pfm_x86_forget_surveys(void)
{
	/* Either this sees a survey's bit, or that survey sees the change. */
	smp_mb();
	if (READ_ONCE(pfm_x86_surveyed))
		WRITE_ONCE(pfm_x86_surveyed, 0);
}

void pfm_x86_name_foreign(int cpu, unsigned int type, unsigned int counter, char *name,
			  size_t size)
{
	struct perf_event *event = NULL;
	struct task_struct *owner;

	guard(rcu)();
	pfm_x86_scan_cpus(cpu, type, BIT_ULL(counter), &event);
	owner = event ? READ_ONCE(event->owner) : NULL;

	/* The kernel's own events have a tombstone for an owner. */
	if (IS_ERR(owner) && event->attr.pinned && event->attr.sample_period)
		strscpy(name, "the NMI watchdog", size);
	else if (IS_ERR_OR_NULL(owner))
		strscpy(name, "a CPU-wide perf event", size);
	else
		snprintf(name, size, "a CPU-wide perf event of process %d", task_tgid_vnr(owner));
}
