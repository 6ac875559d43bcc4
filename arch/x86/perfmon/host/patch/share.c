// SPDX-License-Identifier: GPL-2.0
/*
 * Passing resources between perf and perfmon on one CPU.
 *
 * perfmon acquires a resource when a monitor needs it, and keeps it until perf asks,
 * so that switching between monitors, or to a task that nobody measures, costs
 * nothing here. Unless noted, this runs on the CPU itself with interrupts off.
 */
#include <kunit/visibility.h>
#include <asm/tlbflush.h>

#include "../../counters.h"
#include "foreign.h"
#include "pebs.h"
#include "share.h"
#include "tables.h"
#include "user.h"

/* The constraints of the events being scheduled, less perfmon's resources */
struct pfm_x86_constraints {
	struct event_constraint	*list[X86_PMC_IDX_MAX];
	struct event_constraint	copies[X86_PMC_IDX_MAX];
};

static DEFINE_PER_CPU(struct pfm_x86_constraints, pfm_x86_constraints);

/* Those of the counters in @c on which @event avoids @resources */
static u64 pfm_x86_allowed(struct perf_event *event, const struct event_constraint *c,
			   u64 resources)
{
	u64 taken = pfm_x86_global_bits(resources);

	if (pfm_x86_besides_counter(event) & resources)
		return 0;
	if (c->flags & PERF_X86_EVENT_PAIR)
		taken |= taken >> 1;
	return c->idxmsk64 & ~taken;
}

/* At creation, in any context: refuse a CPU-wide event that could never run. */
int pfm_x86_admit(struct perf_event *event, struct event_constraint *constraint)
{
	if (!pfm_x86_is_cpu_wide(event) || event->cpu < 0 ||
	    pfm_x86_allowed(event, constraint, pfm_reserved_counters(event->cpu, false)))
		return 0;
	return -EBUSY;
}

/* Make event @i of perf avoid @resources, and put it at @place in the list. */
static int pfm_x86_narrow(struct cpu_hw_events *cpuc, int i, u64 resources, int place)
{
	struct pfm_x86_constraints *narrowed = this_cpu_ptr(&pfm_x86_constraints);
	struct event_constraint *c = &narrowed->copies[place];

	*c = *cpuc->event_constraint[i];
	c->idxmsk64 = pfm_x86_allowed(cpuc->event_list[i], c, resources);
	c->weight = hweight64(c->idxmsk64);
	narrowed->list[place] = c;
	return c->weight;
}

static bool pfm_x86_cpu_wide_events_avoid(struct cpu_hw_events *cpuc, int n, u64 resources)
{
	int count = 0;

	for (int i = 0; i < n; i++) {
		if (pfm_x86_is_cpu_wide(cpuc->event_list[i]) &&
		    !pfm_x86_narrow(cpuc, i, resources, count++))
			return false;
	}
	return !count || !perf_assign_events(this_cpu_ptr(&pfm_x86_constraints)->list, count, 1,
					     X86_PMC_IDX_MAX, X86_PMC_IDX_MAX, NULL);
}

/*
 * A task's events avoid the live monitors. CPU-wide ones avoid every session if they
 * can, and otherwise only those that do not yield.
 */
struct event_constraint **pfm_x86_constrain(struct cpu_hw_events *cpuc, int n, int *min_weight)
{
	u64 incoming, live, reserved, yielding;

	/* A trial, which belongs to no CPU */
	if (cpuc->is_fake)
		return cpuc->event_constraint;

	incoming = this_cpu_read(pfm_x86_cpu.incoming);
	live = pfm_counters_in_use() | incoming;
	reserved = pfm_reserved_counters(smp_processor_id(), false) | (incoming ? live : 0);
	yielding = pfm_reserved_counters(smp_processor_id(), true) & ~reserved;
	if (yielding && pfm_x86_cpu_wide_events_avoid(cpuc, n, reserved | yielding))
		reserved |= yielding;

	for (int i = 0; i < n; i++) {
		u64 avoided = pfm_x86_is_cpu_wide(cpuc->event_list[i]) ? reserved : live;

		*min_weight = min(*min_weight, pfm_x86_narrow(cpuc, i, avoided, i));
	}
	return this_cpu_ptr(&pfm_x86_constraints)->list;
}

/* An NMI may change our bits between the computing and the writing. */
void pfm_x86_write_shared(unsigned int msr, u64 perf_bits)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	u64 *ours = &cpu->fixed;
	u64 seen;

	if (msr == MSR_CORE_PERF_FIXED_CTR_CTRL) {
		/* perf notes this only afterwards, and a write of ours may come first. */
		this_cpu_write(cpu_hw_events.active_fixed_ctrl_val, perf_bits);
	} else {
		ours = &cpu->enabled;
		cpu->perf_ctrl = perf_bits;
		perf_bits &= ~pfm_x86_control_bits(cpu->taken);
		WRITE_ONCE(cpu->idle_ctrl, perf_bits);

		/* perf may have moved it, even for an event that it then could not schedule. */
		if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && cpu->pebs_enable)
			this_cpu_write(cpu_debug_store.pebs_interrupt_threshold,
				       READ_ONCE(cpu->pebs_threshold));
	}

	do {
		seen = READ_ONCE(*ours);
		wrmsrq(msr, perf_bits | seen);
	} while (seen != READ_ONCE(*ours));
}

/* The hooks may have been off, so nothing is known. */
static void pfm_x86_begin_sharing(struct pfm_x86_cpu *cpu)
{
	perf_events_lapic_init();
	if (!cpu->has_reader && this_cpu_read(cpu_tlbstate.cr4) & X86_CR4_PCE)
		pfm_x86_expose(true);
}

/* Zero one further register of the counter at @idx, if perf's @notes say that it is set. */
static void pfm_x86_clear_config(u64 *notes, unsigned int idx, u32 general_msr, u32 fixed_msr)
{
	if (!notes || !notes[idx])
		return;

	wrmsrq((idx < INTEL_PMC_IDX_FIXED ? general_msr : fixed_msr) +
	       idx % INTEL_PMC_IDX_FIXED * MSR_IA32_PMC_V6_STEP, 0);
	notes[idx] = 0;
}

/* perf leaves a counter set to be reloaded when others overflow, or to make PEBS records. */
static void pfm_x86_clear_configs(struct cpu_hw_events *cpuc, unsigned int idx)
{
	pfm_x86_clear_config(pfm_x86_cfg_b_notes(cpuc), idx, MSR_IA32_PMC_V6_GP0_CFG_B,
			     MSR_IA32_PMC_V6_FX0_CFG_B);
	pfm_x86_clear_config(pfm_x86_cfg_c_notes(cpuc), idx, MSR_IA32_PMC_V6_GP0_CFG_C,
			     MSR_IA32_PMC_V6_FX0_CFG_C);
}

bool pfm_x86_acquire(u64 resources, bool insist)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	unsigned int idx;

	if (!pfm_x86_cpu_has(resources))
		return false;

	/* Rare: perf has switched the last task's events out by now. */
	if (pfm_x86_held_by_perf(cpuc, false) & resources) {
		if (!insist && pfm_x86_held_by_perf(cpuc, true) & resources)
			return false;
		cpu->incoming = resources;
		perf_pmu_resched(cpuc->pmu);
		cpu->incoming = 0;
	}

	if (!cpu->taken)
		pfm_x86_begin_sharing(cpu);
	pfm_x86_take(resources);
	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && resources & PFM_X86_PEBS)
		pfm_pebs_acquire();

	pfm_for_each_reg(idx, pfm_x86_global_bits(resources)) {
		/* Or perf would zero it when it next lets a task read its counters. */
		__clear_bit(idx, cpuc->dirty);
		pfm_x86_clear_configs(cpuc, idx);
	}
	return true;
}

void pfm_x86_release(u64 resources)
{
	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && resources & PFM_X86_PEBS)
		pfm_pebs_release();
	pfm_x86_give_back(resources);
}

/* perf is disabled, and about to program the counters that it has chosen. */
void pfm_x86_yield(struct cpu_hw_events *cpuc)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	u64 asked = cpuc->n_added ? cpu->taken : 0;

	pfm_x86_forget_surveys();
	if (asked)
		asked &= pfm_x86_held_by_perf(cpuc, false);
	if (asked)
		pfm_surrender_counters(asked);
}

static void pfm_x86_restore_after(void *workaround)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	u64 ours = cpu->taken & PFM_X86_GENERAL;
	s64 offsets[PFM_X86_MAX_GENERAL];
	unsigned int counter;

	pfm_x86_read(ours, offsets);
	(*(void (**)(void))workaround)();
	pfm_for_each_reg(counter, ours) {
		pfm_x86_write_selector(cpu, counter, cpu->selectors[counter]);
		pfm_x86_write(counter, offsets[counter]);
	}
}

/*
 * Run an erratum's @workaround, which wipes the general counters. perf calls it
 * with the PMU disabled, and only puts its own counters back.
 */
void pfm_x86_preserve_counters(void (*workaround)(void))
{
	pfm_without_interrupts(pfm_x86_restore_after, &workaround);
}

/* Stop our counters, and with them PEBS, for as long as a guest runs. */
void pfm_x86_guest_msrs(struct perf_guest_switch_msr *msrs, int count)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	u64 taken = pfm_x86_control_bits(cpu->taken);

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

#if IS_ENABLED(CONFIG_PERFMON_KUNIT_TEST)
/* The test is a module, and perf exports this to KVM's alone. */
struct perf_guest_switch_msr *pfm_x86_ask_as_kvm(int *count, void *guest)
{
	return perf_guest_get_msrs(count, guest);
}
EXPORT_SYMBOL_IF_KUNIT(pfm_x86_ask_as_kvm);
#endif
