// SPDX-License-Identifier: GPL-2.0
/*
 * Passing resources between perf and perfmon on one CPU.
 *
 * perfmon takes a resource when a monitor needs it, and keeps it until perf asks,
 * so that switching between monitors, or to a task that nobody measures, costs
 * nothing here. Unless noted, this runs on the CPU itself with interrupts off.
 */
#include <linux/rcupdate.h>

#include "counters.h"

/* The constraints of the events being scheduled, less perfmon's resources */
struct pfm_x86_constraints {
	struct event_constraint	*list[X86_PMC_IDX_MAX];
	struct event_constraint	copies[X86_PMC_IDX_MAX];
};

static DEFINE_PER_CPU(struct pfm_x86_constraints, pfm_x86_constraints);

static bool pfm_x86_is_cpu_wide(const struct perf_event *event)
{
	return !(event->attach_state & PERF_ATTACH_TASK);
}

/* What @event holds when perf has put it at index @idx */
static u64 pfm_x86_resources_of(struct perf_event *event, int idx)
{
	u64 resources = event->attr.precise_ip ? PFM_X86_PEBS : 0;

	if (idx >= 0 && idx < PFM_X86_MAX_GENERAL)
		resources |= (is_counter_pair(&event->hw) ? 3ULL : 1ULL) << idx;
	else if (idx >= INTEL_PMC_IDX_FIXED && idx < INTEL_PMC_IDX_FIXED + PFM_X86_MAX_FIXED)
		resources |= BIT_ULL(idx - INTEL_PMC_IDX_FIXED + PFM_X86_FIRST_FIXED);
	return resources;
}

static u64 pfm_x86_held(struct cpu_hw_events *cpuc, bool cpu_wide_only)
{
	int count = READ_ONCE(cpuc->n_events);
	u64 resources = 0;

	for (int i = 0; i < count; i++) {
		struct perf_event *event = READ_ONCE(cpuc->event_list[i]);

		if (event && (!cpu_wide_only || pfm_x86_is_cpu_wide(event)))
			resources |= pfm_x86_resources_of(event, READ_ONCE(cpuc->assign[i]));
	}
	return resources;
}

/* A snapshot, from any CPU. RCU keeps an event that is being removed. */
u64 pfm_x86_kept_by_perf(int cpu)
{
	struct cpu_hw_events *cpuc = per_cpu_ptr(&cpu_hw_events, cpu);

	if (!READ_ONCE(cpuc->n_events))
		return 0;

	guard(rcu)();
	/* That CPU may be rescheduling; pfm_x86_claim() says why that is safe. */
	return data_race(pfm_x86_held(cpuc, true));
}

static u64 pfm_x86_reserved_on(int cpu)
{
	return READ_ONCE(pfm_x86_thread_reserved) |
	       READ_ONCE(per_cpu(pfm_x86_cpu.reserved, cpu));
}

/* Those of the counters in @c on which @event avoids @resources */
static u64 pfm_x86_allowed(const struct perf_event *event,
			   const struct event_constraint *c, u64 resources)
{
	u64 taken = pfm_x86_global_bits(resources);

	if (event->attr.precise_ip && resources & PFM_X86_PEBS)
		return 0;
	if (c->flags & PERF_X86_EVENT_PAIR)
		taken |= taken >> 1;
	return c->idxmsk64 & ~taken;
}

/* At creation, in any context: refuse a CPU-wide event that could never run. */
int pfm_x86_admit(struct perf_event *event, struct event_constraint *constraint)
{
	if (!pfm_x86_is_cpu_wide(event) || event->cpu < 0 ||
	    pfm_x86_allowed(event, constraint, pfm_x86_reserved_on(event->cpu)))
		return 0;
	return -EBUSY;
}

struct event_constraint **pfm_x86_constrain(struct cpu_hw_events *cpuc, int n,
					    int *min_weight)
{
	struct pfm_x86_constraints *narrowed;
	u64 live, reserved;

	/* A trial, which belongs to no CPU */
	if (cpuc->is_fake)
		return cpuc->event_constraint;

	narrowed = this_cpu_ptr(&pfm_x86_constraints);
	live = this_cpu_read(pfm_x86_cpu.live);
	reserved = live | pfm_x86_reserved_on(smp_processor_id());

	for (int i = 0; i < n; i++) {
		struct perf_event *event = cpuc->event_list[i];
		struct event_constraint *c = &narrowed->copies[i];

		*c = *cpuc->event_constraint[i];
		c->idxmsk64 = pfm_x86_allowed(event, c,
					      pfm_x86_is_cpu_wide(event) ? reserved : live);
		c->weight = hweight64(c->idxmsk64);
		*min_weight = min(*min_weight, c->weight);
		narrowed->list[i] = c;
	}
	return narrowed->list;
}

/* An NMI may change our bits between the computing and the writing. */
void pfm_x86_write_shared(unsigned int msr, u64 perf_bits)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	u64 *ours = &cpu->fixed;
	u64 seen;

	if (msr == MSR_CORE_PERF_FIXED_CTR_CTRL) {
		/* perf notes this only afterwards, and pfm_x86_write_fixed() may come first. */
		this_cpu_write(cpu_hw_events.active_fixed_ctrl_val, perf_bits);
	} else {
		ours = &cpu->enabled;
		cpu->perf_ctrl = perf_bits;
		perf_bits &= ~pfm_x86_global_bits(cpu->taken);
		WRITE_ONCE(cpu->idle_ctrl, perf_bits);

		/* perf may have moved it, even for an event that it then could not schedule. */
		if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && cpu->pebs_enable)
			this_cpu_write(cpu_debug_store.pebs_interrupt_threshold,
				       READ_ONCE(cpu->pebs_threshold));
	}

	do {
		seen = READ_ONCE(*ours);
		wrmsrl(msr, perf_bits | seen);
	} while (seen != READ_ONCE(*ours));
}

/* Likewise, perf's NMI may change its fields. */
void pfm_x86_write_fixed(struct pfm_x86_cpu *cpu, u64 fields)
{
	u64 seen;

	WRITE_ONCE(cpu->fixed, fields);
	do {
		seen = this_cpu_read(cpu_hw_events.active_fixed_ctrl_val);
		wrmsrl(MSR_CORE_PERF_FIXED_CTR_CTRL, seen | fields);
	} while (seen != this_cpu_read(cpu_hw_events.active_fixed_ctrl_val));
}

/* Leave taken resources that are not counting disabled and at zero. */
static void pfm_x86_blank(struct pfm_x86_cpu *cpu, u64 resources)
{
	unsigned int num;
	u64 fields = 0;

	if (cpu->pebs_enable && resources & (PFM_X86_PEBS | BIT_ULL(0)))
		pfm_x86_write_pebs_enable(cpu, 0);

	pfm_for_each_reg(num, resources & PFM_X86_GENERAL)
		pfm_x86_write_selector(cpu, num, 0);
	pfm_for_each_reg(num, (resources & PFM_X86_FIXED) >> PFM_X86_FIRST_FIXED)
		fields |= PFM_X86_FIXED_BITS(num, INTEL_FIXED_BITS_MASK);
	/* Only if need be: while a monitor is live, an NMI can change the other fields. */
	if (READ_ONCE(cpu->fixed) & fields)
		pfm_x86_write_fixed(cpu, cpu->fixed & ~fields);

	pfm_x86_zero_counters(cpu, resources & PFM_X86_COUNTERS);
}

static void pfm_x86_set_taken(struct pfm_x86_cpu *cpu, u64 taken)
{
	WRITE_ONCE(cpu->taken, taken);
	WRITE_ONCE(cpu->idle_ctrl, cpu->perf_ctrl & ~pfm_x86_global_bits(taken));
}

/* Take whatever the live monitor still lacks. It is not counting. */
void pfm_x86_take(struct pfm_x86_cpu *cpu)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	u64 wanted;
	unsigned int idx;

	/* Rare: perf has switched the last task's events out by now. */
	if (pfm_x86_held(cpuc, false) & cpu->live)
		perf_pmu_resched(cpuc->pmu);

	if (!cpu->taken) {
		if (pfm_x86.global_ctrl)
			rdmsrl(pfm_x86.global_ctrl, cpu->perf_ctrl);
		perf_events_lapic_init();
	}

	wanted = cpu->live & ~cpu->taken;
	pfm_x86_set_taken(cpu, cpu->taken | wanted);
	pfm_x86_stop(cpu);
	pfm_x86_blank(cpu, wanted);
	pfm_x86_acknowledge(pfm_x86_status_bits(wanted));

	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && wanted & PFM_X86_PEBS)
		pfm_pebs_take();

	/* Or perf would zero them when it next lets a task read its counters. */
	pfm_for_each_reg(idx, pfm_x86_global_bits(wanted))
		__clear_bit(idx, cpuc->dirty);
}

static void pfm_x86_give(struct pfm_x86_cpu *cpu, u64 resources)
{
	pfm_x86_blank(cpu, resources);
	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && resources & PFM_X86_PEBS)
		pfm_pebs_give();
	pfm_x86_set_taken(cpu, cpu->taken & ~resources);
}

/* perf is disabled, and about to program the counters that it has chosen. */
void pfm_x86_yield(struct cpu_hw_events *cpuc)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	u64 asked = cpu->taken ? cpu->taken & pfm_x86_held(cpuc, false) : 0;

	if (asked)
		pfm_x86_give(cpu, asked);
}

/* Put everything back as perf left it. No monitor needs anything. */
void pfm_x86_give_all(void)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	if (!cpu->taken)
		return;

	pfm_x86_give(cpu, cpu->taken);
	pfm_x86_stop(cpu);
}

/*
 * Run an erratum's @workaround, which wipes the general counters. perf calls it
 * with the PMU disabled, and only puts its own counters back.
 */
void pfm_x86_survive(void (*workaround)(void))
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	u64 ours = cpu->taken & PFM_X86_GENERAL;
	s64 offsets[PFM_X86_MAX_GENERAL];
	unsigned int num;

	WRITE_ONCE(cpu->in_flux, true);
	barrier();
	pfm_for_each_reg(num, ours)
		offsets[num] = pfm_x86_read_hardware(num);

	workaround();

	pfm_for_each_reg(num, ours) {
		pfm_x86_write_selector(cpu, num, cpu->selectors[num]);
		wrmsrl(pfm_x86.addresses[num], offsets[num] & pfm_x86.counter_bits);
	}
	barrier();
	WRITE_ONCE(cpu->in_flux, false);
}

/* Stop our counters, and with them PEBS, for as long as a guest runs. */
void pfm_x86_guest_msrs(struct perf_guest_switch_msr *msrs, int count)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	u64 taken = pfm_x86_global_bits(cpu->taken);

	for (int i = 0; i < count; i++) {
		if (msrs[i].msr == MSR_CORE_PERF_GLOBAL_CTRL) {
			msrs[i].host = (msrs[i].host & ~taken) | READ_ONCE(cpu->enabled);
			msrs[i].guest &= ~taken;
			pfm_count_guest_entry();
		} else if (msrs[i].msr == MSR_IA32_PEBS_ENABLE) {
			msrs[i].host |= READ_ONCE(cpu->pebs_enable);
		} else if (msrs[i].msr == MSR_PEBS_DATA_CFG && cpu->taken & PFM_X86_PEBS) {
			/* The guest has no PEBS meanwhile, so KVM need not switch this. */
			msrs[i].host = PFM_PEBS_GROUPS;
			msrs[i].guest = PFM_PEBS_GROUPS;
		}
	}
}
