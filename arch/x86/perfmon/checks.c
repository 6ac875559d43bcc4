// SPDX-License-Identifier: GPL-2.0
/*
 * Refusing an event that would count the wrong thing. perf's tables know, for
 * each processor, which events need a particular counter or a further register.
 */
#include <linux/slab.h>

#include "../events/perf_event.h"
#include "glue.h"

#define AMD_GUEST_AND_HOST	(AMD64_EVENTSEL_GUESTONLY | AMD64_EVENTSEL_HOSTONLY)
#define AMD_FLOPS_EVENT		0x003
#define AMD_NORTHBRIDGE_EVENTS	0x0e0

/* perf keeps these by core type on some processors whose cores are all alike. */
#define pfm_x86_table(name)	hybrid(pfm_x86.perf_pmu, name)

/* In the order of CPUID leaf 0xa */
static const struct {
	u16		code;
	const char	*name;
} pfm_x86_architectural_events[] = {
	{ 0x003c, "core cycles" },
	{ 0x00c0, "instructions" },
	{ 0x013c, "reference cycles" },
	{ 0x4f2e, "last-level cache references" },
	{ 0x412e, "last-level cache misses" },
	{ 0x00c4, "branches" },
	{ 0x00c5, "mispredicted branches" },
	{ 0x01a4, "top-down slots" },
};

static int pfm_x86_check_present(unsigned int num, u64 selector)
{
	unsigned int i;

	pfm_for_each_reg(i, pfm_x86.absent_events &
			    (BIT_ULL(ARRAY_SIZE(pfm_x86_architectural_events)) - 1)) {
		if ((selector & INTEL_ARCH_EVENT_MASK) == pfm_x86_architectural_events[i].code)
			return pfm_refuse(-EINVAL,
					  "pmc%u: this processor says that it cannot count %s (event %#llx)",
					  num, pfm_x86_architectural_events[i].name,
					  selector & INTEL_ARCH_EVENT_MASK);
	}
	return 0;
}

static const struct event_constraint *pfm_x86_lookup(struct event_constraint *table,
						     u64 selector)
{
	struct event_constraint *c;

	if (!table)
		return NULL;
	for_each_event_constraint(c, table) {
		if (constraint_match(c, selector))
			return c;
	}
	return NULL;
}

static int pfm_x86_check_counter(const struct event_constraint *c, unsigned int num,
				 u64 selector)
{
	if (!c)
		return 0;
	if (!(c->idxmsk64 & BIT_ULL(num)))
		return pfm_refuse(-EINVAL,
				  "pmc%u: event %#llx only counts on the general counters %#llx",
				  num, selector & AMD64_RAW_EVENT_MASK_NB,
				  c->idxmsk64 & pfm_pmu->counter_mask & PFM_X86_GENERAL);
	if (c->flags & PERF_X86_EVENT_EXCL && is_ht_workaround_enabled())
		return pfm_refuse(-EINVAL,
				  "pmc%u: by an erratum, event %#llx corrupts the sibling thread's counters",
				  num, selector & AMD64_RAW_EVENT_MASK_NB);
	return 0;
}

static int pfm_x86_check_extra_register(unsigned int num, u64 selector)
{
	const struct extra_reg *extra;

	for (extra = pfm_x86_table(extra_regs); extra && extra->msr; extra++) {
		if ((selector & extra->config_mask) != extra->event)
			continue;
		return pfm_refuse(-EINVAL,
				  "pmc%u: event %#x needs the %s register (%#x), which is not supported",
				  num, extra->event,
				  extra->idx == EXTRA_REG_LDLAT ? "load latency" :
				  extra->idx == EXTRA_REG_FE ? "front-end" : "offcore response",
				  extra->msr);
	}
	return 0;
}

static int pfm_x86_check_amd_event(unsigned int num, u64 selector)
{
	u64 code = selector & AMD64_EVENTSEL_EVENT;
	struct perf_event *probe;
	int err;

	if (x86_pmu.flags & PMU_FL_PAIR && code == AMD_FLOPS_EVENT)
		return pfm_refuse(-EINVAL,
				  "pmc%u: event %#llx needs a merged pair of counters, which is not supported",
				  num, code);
	if (x86_pmu.amd_nb_constraints &&
	    (code & AMD_NORTHBRIDGE_EVENTS) == AMD_NORTHBRIDGE_EVENTS)
		return pfm_refuse(-EINVAL,
				  "pmc%u: event %#llx is the northbridge's, whose counters all cores share",
				  num, code);
	if (boot_cpu_data.x86 != 0x15 || !boot_cpu_has(X86_FEATURE_PERFCTR_CORE))
		return 0;

	/* With these counters the constraints are a function of the selector alone. */
	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return pfm_refuse(-ENOMEM, "out of memory");
	probe->hw.config = selector;
	err = pfm_x86_check_counter(x86_pmu.get_event_constraints(NULL, 0, probe), num, selector);
	kfree(probe);
	return err;
}

static int pfm_x86_check_selector(unsigned int num, u64 *value)
{
	/* The pin has no bearing on the count, and is not the user's to drive. */
	*value &= ~ARCH_PERFMON_EVENTSEL_PIN_CONTROL;

	/* Asking for both is asking for all, which works with SVM off too. */
	if ((*value & AMD_GUEST_AND_HOST) == AMD_GUEST_AND_HOST)
		*value &= ~AMD_GUEST_AND_HOST;

	if (!(*value & ARCH_PERFMON_EVENTSEL_ENABLE))
		return 0;
	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL)
		return pfm_x86_check_amd_event(num, *value);

	if (pfm_x86.coarse_pdir && (*value & INTEL_ARCH_EVENT_MASK) == INST_RETIRED_PREC_DIST)
		return pfm_refuse(-EINVAL,
				  "pmc%u: event 0x1c0 is inexact on this processor (erratum BDM55); use 0xc0",
				  num);

	return pfm_x86_check_present(num, *value) ?:
	       pfm_x86_check_extra_register(num, *value) ?:
	       pfm_x86_check_counter(pfm_x86_lookup(pfm_x86_table(event_constraints), *value),
				     num, *value);
}

/* The register is shared, so only the fields of counters that perf keeps are refused. */
static int pfm_x86_check_fixed(u64 value)
{
	unsigned int num;
	u64 enabled = 0;

	pfm_for_each_reg(num, pfm_pmu->pmd_mask & PFM_X86_FIXED) {
		if (value & (pfm_pmu->pmds[num].user_bits | pfm_pmu->pmds[num].kernel_bits))
			enabled |= BIT_ULL(num);
	}
	return pfm_x86_refuse_kept(enabled & ~pfm_x86_available());
}

int pfm_x86_check_pmc(const struct pfm_monitor *mon, struct pfarg_pmc *req)
{
	unsigned int num = req->reg_num;
	u64 *value = &req->reg_value;
	bool drives_pebs = num == PFM_X86_PEBS_ENABLE || (!num && pfm_x86_uses_pebs(mon));

	/* The format checks these two against each other, at start. */
	if (drives_pebs && pfm_past_start(mon))
		return pfm_refuse(-EBUSY, "pmc%u: cannot change while the context is started", num);

	if (num < PFM_X86_MAX_GENERAL)
		return pfm_x86_check_selector(num, value);
	if (num == PFM_X86_FIXED_CTRL)
		return pfm_x86_check_fixed(*value);
	if (*value && !pfm_x86_uses_pebs(mon))
		return pfm_refuse(-EINVAL, "pmc%u: PEBS needs a context with a PEBS format", num);
	return 0;
}

int pfm_x86_check_pebs_event(u64 selector)
{
	const struct event_constraint *c = pfm_x86_lookup(pfm_x86_table(pebs_constraints),
							  selector);

	if (c ? c->idxmsk64 & BIT_ULL(0) : x86_pmu.flags & PMU_FL_PEBS_ALL)
		return 0;
	return pfm_refuse(-EINVAL, "pmc0: event %#llx has no PEBS on this counter",
			  selector & INTEL_ARCH_EVENT_MASK);
}
