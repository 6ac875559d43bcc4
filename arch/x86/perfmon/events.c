// SPDX-License-Identifier: GPL-2.0
/*
 * Events: which would count the wrong thing, and where each can count. perf's tables
 * know, for each processor, which need a particular counter or a further register.
 */
#include <linux/slab.h>

#include "events.h"

#define EVENTSEL_LEVELS		(ARCH_PERFMON_EVENTSEL_USR | ARCH_PERFMON_EVENTSEL_OS)
#define INTEL_CYCLES		0x003c
#define INTEL_INSTRUCTIONS	0x00c0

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

/* Returns its index, or -1. */
static int pfm_x86_find_architectural(u64 selector)
{
	for (int i = 0; i < ARRAY_SIZE(pfm_x86_architectural_events); i++) {
		if ((selector & INTEL_ARCH_EVENT_MASK) == pfm_x86_architectural_events[i].code)
			return i;
	}
	return -1;
}

static bool pfm_x86_is_absent(int architectural)
{
	return architectural >= 0 && pfm_x86.absent_events & BIT(architectural);
}

static int pfm_x86_check_present(unsigned int num, u64 selector)
{
	int i = pfm_x86.absent_events ? pfm_x86_find_architectural(selector) : -1;

	if (!pfm_x86_is_absent(i))
		return 0;
	return pfm_refuse(-EINVAL,
			  "pmc%u: this processor says that it cannot count %s (event %#llx)",
			  num, pfm_x86_architectural_events[i].name,
			  selector & INTEL_ARCH_EVENT_MASK);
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

static int pfm_x86_check_counter(const struct pfm_pmu *pmu, const struct event_constraint *c,
				 unsigned int num, u64 selector)
{
	if (!c)
		return 0;
	if (!(c->idxmsk64 & BIT_ULL(num)))
		return pfm_refuse(-EINVAL,
				  "pmc%u: event %#llx only counts on the general counters %#llx",
				  num, selector & AMD64_RAW_EVENT_MASK_NB,
				  c->idxmsk64 & pmu->counter_mask & PFM_X86_GENERAL);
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

/* Returns NULL if any general counter will do, as far as perf knows. */
static const struct event_constraint *pfm_x86_constraint(u64 selector)
{
	const struct event_constraint *c;
	struct perf_event *probe;

	if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
		return pfm_x86_lookup(pfm_x86_table(event_constraints), selector);
	if (boot_cpu_data.x86 != 0x15 || !boot_cpu_has(X86_FEATURE_PERFCTR_CORE))
		return NULL;

	/* With these counters the constraints are a function of the selector alone. */
	probe = kzalloc(sizeof(*probe), GFP_KERNEL | __GFP_NOFAIL);
	probe->hw.config = selector;
	c = x86_pmu.get_event_constraints(NULL, 0, probe);
	kfree(probe);
	return c;
}

static int pfm_x86_check_amd_event(unsigned int num, u64 selector)
{
	u64 code = selector & AMD64_EVENTSEL_EVENT;

	if (x86_pmu.flags & PMU_FL_PAIR && code == AMD_FLOPS_EVENT)
		return pfm_refuse(-EINVAL,
				  "pmc%u: event %#llx needs a merged pair of counters, which is not supported",
				  num, code);
	if (x86_pmu.amd_nb_constraints &&
	    (code & AMD_NORTHBRIDGE_EVENTS) == AMD_NORTHBRIDGE_EVENTS)
		return pfm_refuse(-EINVAL,
				  "pmc%u: event %#llx is the northbridge's, whose counters all cores share",
				  num, code);
	return 0;
}

static int pfm_x86_check_intel_event(unsigned int num, u64 selector)
{
	if (pfm_x86.coarse_pdir && (selector & INTEL_ARCH_EVENT_MASK) == INST_RETIRED_PREC_DIST)
		return pfm_refuse(-EINVAL,
				  "pmc%u: event 0x1c0 is inexact on this processor (erratum BDM55); use 0xc0",
				  num);
	return pfm_x86_check_present(num, selector) ?: pfm_x86_check_extra_register(num, selector);
}

static int pfm_x86_check_selector(const struct pfm_pmu *pmu, unsigned int num, u64 *value)
{
	int err;

	/* The pin has no bearing on the count, and is not the user's to drive. */
	*value &= ~ARCH_PERFMON_EVENTSEL_PIN_CONTROL;

	/* Asking for both is asking for all, which works with SVM off too. */
	if ((*value & AMD_GUEST_AND_HOST) == AMD_GUEST_AND_HOST)
		*value &= ~AMD_GUEST_AND_HOST;

	if (!(*value & ARCH_PERFMON_EVENTSEL_ENABLE))
		return 0;
	if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
		err = pfm_x86_check_intel_event(num, *value);
	else
		err = pfm_x86_check_amd_event(num, *value);
	return err ?: pfm_x86_check_counter(pmu, pfm_x86_constraint(*value), num, *value);
}

int pfm_x86_check_pmc(const struct pfm_pmc_check *check, struct pfarg_pmc *req)
{
	bool has_pebs = check->format && !check->format->record;
	unsigned int num = req->reg_num;

	/* The format checks these two against each other, at start. */
	if (check->started && (num == PFM_X86_PEBS_ENABLE || (!num && has_pebs)))
		return pfm_refuse(-EBUSY, "pmc%u: cannot change while the context is started", num);

	if (num < PFM_X86_MAX_GENERAL)
		return pfm_x86_check_selector(check->set->pmu, num, &req->reg_value);
	if (num == PFM_X86_PEBS_ENABLE && req->reg_value && !has_pebs)
		return pfm_refuse(-EINVAL, "pmc%u: PEBS needs a context with a PEBS format", num);
	return 0;
}

/* What fixed counter @n counts. From the third on, these codes are only names. */
static u64 pfm_x86_fixed_code(unsigned int n)
{
	return n == 0 ? INTEL_INSTRUCTIONS : n == 1 ? INTEL_CYCLES : (n + 1) << 8;
}

static u64 pfm_x86_fixed_event(unsigned int n, u64 control)
{
	u64 field = control >> n * INTEL_FIXED_BITS_STRIDE;

	return pfm_x86_fixed_code(n) | ARCH_PERFMON_EVENTSEL_ENABLE | ARCH_PERFMON_EVENTSEL_INT |
	       (field & INTEL_FIXED_0_KERNEL ? ARCH_PERFMON_EVENTSEL_OS : 0) |
	       (field & INTEL_FIXED_0_USER ? ARCH_PERFMON_EVENTSEL_USR : 0) |
	       (field & INTEL_FIXED_0_ANYTHREAD ? ARCH_PERFMON_EVENTSEL_ANY : 0);
}

u64 pfm_x86_event(const struct pfm_registers *set, unsigned int num)
{
	u64 event = num < PFM_X86_FIRST_FIXED ? set->pmcs[num] :
		    pfm_x86_fixed_event(num - PFM_X86_FIRST_FIXED, set->pmcs[PFM_X86_FIXED_CTRL]);

	/* A PEBS counter interrupts through its buffer instead. */
	if (set->precise_pmds & BIT_ULL(num))
		return (event & ~ARCH_PERFMON_EVENTSEL_INT) | PFM_X86_EVENT_PEBS |
		       (pfm_x86.pebs_adaptive ? ICL_EVENTSEL_ADAPTIVE : 0);
	if (!(event & ARCH_PERFMON_EVENTSEL_ENABLE) || !(event & EVENTSEL_LEVELS))
		return 0;

	/* Its selector depends on whether SVM is on, so each start and interrupt has to look. */
	if (event & AMD64_EVENTSEL_HOSTONLY)
		return event | PFM_EVENT_ALONE;
	if (event & (ARCH_PERFMON_EVENTSEL_OS | ARCH_PERFMON_EVENTSEL_ANY))
		return event;
	return event | PFM_EVENT_USER_ONLY;
}

static u64 pfm_x86_fixed_counter_for(u64 event)
{
	u64 code = event & ~(EVENTSEL_LEVELS | ARCH_PERFMON_EVENTSEL_ANY |
			     ARCH_PERFMON_EVENTSEL_ENABLE | ARCH_PERFMON_EVENTSEL_INT |
			     PFM_EVENT_USER_ONLY);

	return code == pfm_x86_fixed_code(0) ? BIT_ULL(PFM_X86_FIRST_FIXED) :
	       code == pfm_x86_fixed_code(1) ? BIT_ULL(PFM_X86_FIRST_FIXED + 1) : 0;
}

/*
 * perf's tables for Intel list the exceptions, and lack some. So an event that is neither
 * there nor architectural stays where it is, unless the program knows better.
 */
u64 pfm_x86_counters_for(const struct pfm_pmu *pmu, unsigned int num, u64 event, bool vouched)
{
	int architectural = pfm_x86_find_architectural(event);
	const struct event_constraint *c;
	u64 counters = 0;

	if (event & PFM_X86_EVENT_PEBS || num > PFM_X86_FIRST_FIXED + 1)
		return BIT_ULL(num);

	c = pfm_x86_constraint(event & ~PFM_X86_EVENT_FLAGS);
	if (c)
		counters = c->idxmsk64;
	else if (vouched || boot_cpu_data.x86_vendor != X86_VENDOR_INTEL || architectural >= 0)
		counters = PFM_X86_GENERAL;

	counters &= pfm_x86_is_absent(architectural) ? 0 : PFM_X86_GENERAL;
	return (counters | BIT_ULL(num) | pfm_x86_fixed_counter_for(event)) & pmu->counter_mask;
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
