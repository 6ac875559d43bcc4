// SPDX-License-Identifier: GPL-2.0
/*
 * Which of perf and perfmon gets a resource that both want.
 *
 * Whoever wants a whole CPU is served in order of arrival. A session cannot have
 * what a CPU-wide event holds, such as the NMI watchdog's counter, and later
 * CPU-wide events have to fit around what the sessions have reserved. So a
 * context never hides its thread from a CPU-wide event that was running.
 *
 * A task's events only give way while a monitor is live on their CPU; share.c
 * does that.
 */
#include <linux/cpu.h>
#include <linux/smp.h>

#include "../events/perf_event.h"
#include "glue.h"

/* The core serialises claims and releases. perf reads the bitmap without a lock. */
u64 pfm_x86_thread_reserved __read_mostly;
static unsigned int pfm_x86_thread_users[PFM_X86_NR_PMDS + 1];
static unsigned int pfm_x86_claimed_resources;

static u64 pfm_x86_kept_anywhere(void)
{
	u64 kept = 0;
	int cpu;

	for_each_online_cpu(cpu)
		kept |= pfm_x86_kept_by_perf(cpu);
	return kept;
}

u64 pfm_x86_available(void)
{
	return ~pfm_x86_kept_anywhere();
}

int pfm_x86_refuse_kept(u64 resources)
{
	if (resources & PFM_X86_COUNTERS)
		return pfm_refuse(-EBUSY,
				  "pmd%u: in use by a CPU-wide perf event or the NMI watchdog",
				  (unsigned int)__ffs64(resources));
	if (resources)
		return pfm_refuse(-EBUSY, "PEBS is in use by a CPU-wide perf event");
	return 0;
}

static __always_inline void pfm_x86_book(int cpu, u64 resources, bool add)
{
	u64 *reserved = cpu < 0 ? &pfm_x86_thread_reserved :
				  per_cpu_ptr(&pfm_x86_cpu.reserved, cpu);
	u64 changed = cpu < 0 ? 0 : resources;
	unsigned int num;

	pfm_for_each_reg(num, resources) {
		pfm_x86_claimed_resources += add ? 1 : -1;
		if (cpu < 0 && (add ? !pfm_x86_thread_users[num]++ : !--pfm_x86_thread_users[num]))
			changed |= BIT_ULL(num);
	}
	WRITE_ONCE(*reserved, *reserved ^ changed);
}

/*
 * An event that is being scheduled at this moment can slip past the check. That
 * does no harm: pfm_x86_take() has perf move it before a counter is touched.
 */
int pfm_x86_claim(const struct pfm_monitor *mon, int cpu, u64 *resources,
		  struct task_struct *task)
{
	u64 kept = cpu < 0 ? pfm_x86_kept_anywhere() : pfm_x86_kept_by_perf(cpu);
	bool pebs = pfm_x86_uses_pebs(mon) && !(mon->claimed & PFM_X86_PEBS);
	int err;

	if (pebs)
		*resources |= PFM_X86_PEBS;

	err = pfm_x86_refuse_kept(*resources & kept);
	if (!err && pebs)
		err = pfm_pebs_get_windows();
	if (!err)
		pfm_x86_book(cpu, *resources, true);
	return err;
}

static bool pfm_x86_has_taken(int cpu, void *unused)
{
	return READ_ONCE(per_cpu(pfm_x86_cpu.taken, cpu));
}

static void pfm_x86_clean_cpu(void *unused)
{
	pfm_x86_give_all();
}

void pfm_x86_release(const struct pfm_monitor *mon, int cpu)
{
	u64 resources = mon->claimed;

	pfm_x86_book(cpu, resources, false);

	/* The hooks in perf are about to go, and the description may follow. */
	if (!pfm_x86_claimed_resources)
		on_each_cpu_cond(pfm_x86_has_taken, pfm_x86_clean_cpu, NULL, true);

	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && resources & PFM_X86_PEBS)
		pfm_pebs_put_windows();
}
