// SPDX-License-Identifier: GPL-2.0
/*
 * The processor, from CPUID and a few errata. perf says whether its PMU works, and what each
 * type of core is called.
 */
#include <linux/smp.h>

#include "../../extras.h"
#include "module.h"

#define INTEL_TYPE_LEAF		0x1a
#define INTEL_CORE_TYPE		0x40	/* in its top byte */
#define INTEL_COUNTERS_LEAF	0x23
#define AMD_COUNTERS_LEAF	0x80000022

/* Intel's family 6 by model, for the errata that perf keeps to itself */
static const u8 pfm_core2[] = { 0x0f, 0x16, 0x17, 0x1d, 0 };
static const u8 pfm_nehalem[] = { 0x1a, 0x1e, 0x1f, 0x2e, 0 };
static const u8 pfm_westmere_and_phi[] = { 0x25, 0x2c, 0x2f, 0x57, 0x85, 0 };
static const u8 pfm_bridges[] = { 0x2a, 0x2d, 0x3a, 0x3e, 0 };
static const u8 pfm_haswell[] = { 0x3c, 0x3f, 0x45, 0x46, 0 };
static const u8 pfm_broadwell[] = { 0x3d, 0x47, 0x4f, 0x56, 0 };

/* By type, what CPUID calls it; and for each CPU, one more than its type */
static u32 pfm_x86_type_ids[PFM_MAX_TYPES];
static DEFINE_PER_CPU(u8, pfm_x86_type_plus_one);

static bool pfm_x86_is(const u8 *models)
{
	return pfm_x86.intel && boot_cpu_data.x86 == 6 && boot_cpu_data.x86_model &&
	       strchr((const char *)models, boot_cpu_data.x86_model);
}

bool pfm_x86_siblings_share_extras(void)
{
	return (pfm_x86_is(pfm_nehalem) || pfm_x86_is(pfm_westmere_and_phi)) &&
	       __max_threads_per_core > 1;
}

/*
 * The rules that a program cannot take from Intel's tables: those of Core 2, which has none, and
 * that of the offcore responses on a big core, which perf's cache events stand for.
 */
bool pfm_x86_find_rule(unsigned int type, u64 event, bool pebs, struct pfm_x86_rule *rule)
{
	const struct pfm_x86_extra *extra = pfm_x86_extra_of(type, event);
	u8 code = event & ARCH_PERFMON_EVENTSEL_EVENT;

	*rule = (struct pfm_x86_rule){ PFM_X86_GENERAL };
	rule->corrupts_sibling = pfm_x86.has_sibling_erratum && code >= 0xd0 && code <= 0xd3;
	if (extra && pfm_x86_is_offcore(extra) &&
	    pfm_x86_types[type].counters & BIT_ULL(PFM_X86_SLOTS)) {
		rule->counters = GENMASK_ULL(3, 0);
		return true;
	}
	if (!pfm_x86_is(pfm_core2))
		return rule->corrupts_sibling;

	switch (code) {
	case 0x10: case 0x14: case 0x18: case 0xa1: case 0xc9: case 0xcb:
		rule->counters = BIT_ULL(0);
		return true;
	case 0x11: case 0x12: case 0x13: case 0x19:
		rule->counters = BIT_ULL(1);
		return true;
	default:
		return false;
	}
}

static u32 pfm_x86_type_id(void)
{
	return boot_cpu_has(X86_FEATURE_HYBRID_CPU) ? cpuid_eax(INTEL_TYPE_LEAF) : 0;
}

/* On the CPU itself */
static void pfm_x86_note_cpu(void *unused)
{
	for (unsigned int type = 0; type < PFM_MAX_TYPES && pfm_x86_types[type].perf; type++) {
		if (pfm_x86_type_ids[type] == pfm_x86_type_id())
			this_cpu_write(pfm_x86_type_plus_one, type + 1);
	}
}

int pfm_x86_core_type(unsigned int cpu)
{
	if (pfm_x86_nr_types == 1 && !boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		return 0;

	/* A CPU that has just come up asks for itself. */
	if (!per_cpu(pfm_x86_type_plus_one, cpu) && irqs_disabled() && cpu == smp_processor_id())
		pfm_x86_note_cpu(NULL);
	return per_cpu(pfm_x86_type_plus_one, cpu) - 1;
}

/* Returns the counters of the current CPU. */
static u64 pfm_x86_intel_counters(void)
{
	union cpuid10_eax eax = { .full = cpuid_eax(0xa) };
	union cpuid10_edx edx = { .full = cpuid_edx(0xa) };
	bool big = pfm_x86_type_id() >> 24 == INTEL_CORE_TYPE;
	u32 general = BIT(eax.split.num_counters) - 1, fixed = 0, leaves = 0, unused;

	if (pfm_x86.version >= 2)
		fixed = BIT(edx.split.num_counters_fixed) - 1;
	if (boot_cpu_data.cpuid_level >= INTEL_COUNTERS_LEAF && pfm_x86_type_id())
		cpuid_count(INTEL_COUNTERS_LEAF, 0, &leaves, &unused, &unused, &unused);

	/* Alder Lake lists what its types have in common, and a P-core has more. */
	if (leaves & BIT(1)) {
		cpuid_count(INTEL_COUNTERS_LEAF, 1, &general, &fixed, &unused, &unused);
	} else if (big && general == GENMASK(5, 0) && fixed == GENMASK(2, 0)) {
		general = GENMASK(7, 0);
		fixed = GENMASK(3, 0);
	}

	/* Microcode uses this counter for TSX unless transactions are aborted. */
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT))
		general &= ~BIT(3);
	return (general & PFM_X86_GENERAL) | ((u64)fixed << PFM_X86_FIRST_FIXED & PFM_X86_FIXED);
}

static u64 pfm_x86_amd_counters(void)
{
	if (pfm_x86.version >= 2)
		return BIT_ULL(cpuid_ebx(AMD_COUNTERS_LEAF) & 0xf) - 1;
	return boot_cpu_has(X86_FEATURE_PERFCTR_CORE) ? GENMASK_ULL(5, 0) : GENMASK_ULL(3, 0);
}

static void pfm_x86_read_type(void *data)
{
	struct pfm_x86_type *type = data;

	pfm_x86_type_ids[type - pfm_x86_types] = pfm_x86_type_id();
	type->counters = pfm_x86.intel ? pfm_x86_intel_counters() : pfm_x86_amd_counters();
}

/* Add the type of @cpu to the *@count that are known, if perf has it and it is new. */
static void pfm_x86_add_type(int cpu, unsigned int *count)
{
	struct perf_event *event = pfm_x86_try_event(cpu, PERF_TYPE_HARDWARE,
						     PERF_COUNT_HW_INSTRUCTIONS, 0);
	struct pfm_x86_type *type = pfm_x86_types;

	if (IS_ERR(event))
		return;

	while (type < pfm_x86_types + *count && type->perf != event->pmu)
		type++;
	if (type == pfm_x86_types + *count && *count < PFM_MAX_TYPES &&
	    !smp_call_function_single(cpu, pfm_x86_read_type, type, true)) {
		type->perf = event->pmu;
		type->name = event->pmu->name;
		pfm_x86_survey_events(type, cpu);
		++*count;
	}
	perf_event_release_kernel(event);
}

/* As in a patched kernel, a type with fewer counters comes first. */
static int pfm_x86_find_types(void)
{
	unsigned int count = 0;
	int cpu, err;

	for_each_online_cpu(cpu) {
		if (!count || boot_cpu_has(X86_FEATURE_HYBRID_CPU))
			pfm_x86_add_type(cpu, &count);
	}
	err = pfm_x86_end_survey();
	if (err) {
		memset(pfm_x86_types, 0, count * sizeof(*pfm_x86_types));
		return err;
	}

	if (count > 1 && pfm_x86_types[0].counters > pfm_x86_types[1].counters) {
		static struct pfm_x86_type first;

		first = pfm_x86_types[0];
		pfm_x86_types[0] = pfm_x86_types[1];
		pfm_x86_types[1] = first;
		swap(pfm_x86_type_ids[0], pfm_x86_type_ids[1]);
	}
	on_each_cpu(pfm_x86_note_cpu, NULL, true);
	pfm_x86_nr_types = count;
	return count ? 0 : -ENODEV;
}

static const char *pfm_x86_probe_intel(void)
{
	union cpuid10_eax eax = { .full = cpuid_eax(0xa) };

	/* Linux reserves a counter by its old address, and perf uses the new one there. */
	if (eax.split.version_id >= 6)
		return "a module cannot keep perf off this PMU; it needs the patched kernel";

	pfm_x86.version = eax.split.version_id;
	pfm_x86.width = eax.split.bit_width;
	for (unsigned int num = 0; num < PFM_X86_MAX_GENERAL; num++) {
		pfm_x86.selectors[num] = MSR_ARCH_PERFMON_EVENTSEL0 + num;
		pfm_x86.addresses[num] = MSR_ARCH_PERFMON_PERFCTR0 + num;
	}

	pfm_x86.has_sibling_erratum = (pfm_x86_is(pfm_bridges) || pfm_x86_is(pfm_haswell)) &&
				      __max_threads_per_core > 1;
	pfm_x86.min_period = pfm_x86_is(pfm_nehalem) || pfm_x86_is(pfm_haswell) ? 32 : 0;
	pfm_x86.min_pdir_period = pfm_x86_is(pfm_haswell) || pfm_x86_is(pfm_broadwell) ? 128 :
				  pfm_x86.min_period;
	pfm_x86.coarse_pdir = pfm_x86_is(pfm_broadwell);
	pfm_x86.no_pebs = "a module cannot give it memory; that needs the patched kernel";
	return NULL;
}

static const char *pfm_x86_probe_amd(void)
{
	bool extended = boot_cpu_has(X86_FEATURE_PERFCTR_CORE);

	if (boot_cpu_data.x86 == 0x15)
		return "a module does not know where each event of family 15h can count";

	pfm_x86.version = boot_cpu_has(X86_FEATURE_PERFMON_V2) ? 2 : 0;
	pfm_x86.width = 48;
	for (unsigned int num = 0; num < PFM_X86_MAX_GENERAL; num++) {
		unsigned int step = extended ? 2 * num : num;

		pfm_x86.selectors[num] = (extended ? MSR_F15H_PERF_CTL : MSR_K7_EVNTSEL0) + step;
		pfm_x86.addresses[num] = (extended ? MSR_F15H_PERF_CTR : MSR_K7_PERFCTR0) + step;
	}
	pfm_x86.has_pairs = extended && boot_cpu_data.x86 >= 0x17;
	pfm_x86.has_northbridge = !extended;
	return NULL;
}

int pfm_x86_host_probe(const char **why)
{
	*why = pfm_x86.intel ? pfm_x86_probe_intel() : pfm_x86_probe_amd();
	if (*why)
		return -ENODEV;

	*why = "this machine has no PMU, or a broken one";
	return pfm_x86_find_types();
}
