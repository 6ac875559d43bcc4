// SPDX-License-Identifier: GPL-2.0
/*
 * Event names and counter assignment, for processors that libpfm4 is told to assume.
 */
#include <errno.h>

#include "../lib/terms.h"
#include "../lib/x86.h"
#include "unit.h"

static const struct pfarg_setinfo core2 = { .set_avail_pmcs = { 0x30003 },
					    .set_avail_pmds = { 0x70003 } };
static const struct pfarg_setinfo icelake = { .set_avail_pmcs = { 0x100ff },
					      .set_avail_pmds = { 0xf00ff } };
static const struct pfarg_setinfo zen = { .set_avail_pmcs = { 0x3f }, .set_avail_pmds = { 0x3f } };

static void assume(const char *pmu)
{
	setenv("LIBPFM_FORCE_PMU", pmu, true);
}

/* Gives "NAME@PMD ... pmcN=VALUE ...", or the reason for a refusal. */
static const char *place(const struct pfarg_setinfo *available, const char *list)
{
	struct pfm_event events[PFM_MAX_EVENTS];
	struct pfarg_pmc pmcs[PFM_MAX_EVENTS];
	char *rest = xstrdup(list), *text = "";
	int count = 0, nr_pmcs;

	while (rest)
		if (pfm_event_parse(pfm_next_name(&rest), PFM_LEVEL_USER, &events[count++]))
			return pfm_reason();
	nr_pmcs = pfm_events_assign(events, count, available, pmcs);
	if (nr_pmcs < 0)
		return pfm_reason();
	for (int i = 0; i < count; i++)
		text = xasprintf("%s%s@%u ", text, events[i].name, events[i].pmd);
	for (int i = 0; i < nr_pmcs; i++)
		text = xasprintf("%spmc%u=%#lx ", text, pmcs[i].reg_num, pmcs[i].reg_value);
	return text;
}

TEST(core2_prefers_fixed_counters)
{
	assume("core");
	CHECK_TEXT(place(&core2, " Instructions ,cycles:k,branches\r\n"),
		   "INSTRUCTIONS_RETIRED@16 UNHALTED_CORE_CYCLES:K@17 BRANCH_INSTRUCTIONS_RETIRED@0 pmc0=0x5100c4 pmc16=0x12 ");
	CHECK_TEXT(place(&core2, "instructions,instructions:u:k"),
		   "INSTRUCTIONS_RETIRED@16 INSTRUCTIONS_RETIRED:U:K@0 pmc0=0x5300c0 pmc16=0x2 ");
	CHECK_TEXT(place(&core2, "unhalted_reference_cycles"),
		   "UNHALTED_REFERENCE_CYCLES@18 pmc16=0x200 ");
}

TEST(raw_codes_need_no_table)
{
	assume("core");
	CHECK_TEXT(place(&core2, "r00c0, Rc4:k,r1d30014:u:k"),
		   "R00C0@16 RC4:K@1 R1D30014:U:K@0 pmc1=0x5200c4 pmc0=0x1d30014 pmc16=0x2 ");
	CHECK_TEXT(place(&core2, "r5b00c4"), "R5B00C4@0 pmc0=0x5100c4 ");
	CHECK_TEXT(place(&core2, "r00c4:p"), "R00C4:P: this event takes only :u and :k");
	CHECK_TEXT(place(&core2, "r00c4:"), "R00C4:: this event takes only :u and :k");
	CHECK_TEXT(place(&core2, "r0"), "no available counter can count R0");
	CHECK(!strncmp(place(&core2, "read"), "unknown event 'READ'", 20));
	CHECK_TEXT(place(&core2, "r10000000000000000"), "unknown event 'R10000000000000000'");
}

TEST(perfs_names_and_levels)
{
	assume("core");
	CHECK_TEXT(place(&core2, "Cpu-Cycles:uk,branch-instructions:KU,cpu/config=0x14/k"),
		   "UNHALTED_CORE_CYCLES:UK@17 BRANCH_INSTRUCTIONS_RETIRED:KU@1 CPU/CONFIG=0X14/K@0 pmc1=0x5300c4 pmc0=0x520014 pmc16=0x30 ");
	CHECK_TEXT(place(&core2, "LLC-load-misses"),
		   "LLC-LOAD-MISSES: perf's cache events are not supported; give the processor's own event");
	CHECK(errno == EOPNOTSUPP);
	CHECK_TEXT(place(&core2, "cpu-clock"), "unknown event 'CPU-CLOCK'");
	CHECK_TEXT(place(&core2, "cpu/config=1,cycles"),
		   "CPU/CONFIG=1,CYCLES lacks its closing slash");
	CHECK_TEXT(place(&core2, "cpu/config=-1/"), "CPU/CONFIG=-1/: '-1' is not a number");
	CHECK_TEXT(place(&core2, "msr/tsc/"),
		   "MSR/TSC/ is not an event of the processor's own PMU, cpu");
}

TEST(a_threshold_needs_a_general_counter)
{
	assume("core");
	CHECK_TEXT(place(&core2, "instructions:c=2"), "INSTRUCTIONS_RETIRED:C=2@0 pmc0=0x25100c0 ");
}

TEST(a_constrained_event_moves_another)
{
	assume("core");
	CHECK_TEXT(place(&core2, "branches,fp_comp_ops_exe"),
		   "BRANCH_INSTRUCTIONS_RETIRED@1 FP_COMP_OPS_EXE@0 pmc1=0x5100c4 pmc0=0x510010 ");
	CHECK_TEXT(place(&core2, "mul,div"),
		   "too many events: no counter is left for DIV (this PMU has 2 general and 3 fixed)");
	CHECK(errno == ENOSPC);
}

TEST(unavailable_registers_are_avoided)
{
	struct pfarg_setinfo available = core2;

	assume("core");
	available.set_avail_pmcs[0] = 0x2;
	CHECK_TEXT(place(&available, "cycles"), "UNHALTED_CORE_CYCLES@1 pmc1=0x51003c ");
	CHECK_TEXT(place(&available, "unhalted_reference_cycles"),
		   "no available counter can count UNHALTED_REFERENCE_CYCLES");
}

TEST(icelake_events)
{
	assume("icl");
	CHECK_TEXT(place(&icelake, "branches,topdown:slots"),
		   "BR_INST_RETIRED:ALL_BRANCHES@0 TOPDOWN:SLOTS@19 pmc0=0x5100c4 pmc16=0x2000 ");
	CHECK_TEXT(place(&icelake, "ocr:demand_data_rd_l3_miss"),
		   "OCR:DEMAND_DATA_RD_L3_MISS needs an extra register, which perfmon lacks");
	CHECK(errno == EOPNOTSUPP);
}

TEST(amd_events)
{
	assume("amd64_fam17h_zen2");
	CHECK_TEXT(place(&zen, "instructions_retired,cycles,branches"),
		   "RETIRED_INSTRUCTIONS@0 CYCLES_NOT_IN_HALT@1 RETIRED_BRANCH_INSTRUCTIONS@2 pmc0=0x5100c0 pmc1=0x510076 pmc2=0x5100c2 ");
}

TEST(bad_names)
{
	assume("core");
	CHECK_TEXT(place(&core2, "cylces"),
		   "unknown event 'CYLCES'; did you mean CYCLES, SB_DRAIN_CYCLES or CYCLES_DIV_BUSY?");
	CHECK(errno == ENOENT);
	CHECK_TEXT(place(&core2, "qqqqqq"), "unknown event 'QQQQQQ'");
	CHECK_TEXT(place(&core2, "cycles,"), "an event's name is empty");
	CHECK_TEXT(place(&core2, "a\033b"), "an event's name cannot hold the byte 0x1b");
	CHECK_TEXT(place(&core2, "inst_retired:no"),
		   "INST_RETIRED:NO: invalid event attribute; its unit masks are ANY_P, LOADS, STORES, OTHER");
}

static bool can_be_placed(const struct pfm_event *events, int count, uint64_t vacant)
{
	if (!count)
		return true;
	for (uint64_t pmds = events->pmds & vacant; pmds; pmds &= pmds - 1)
		if (can_be_placed(events + 1, count - 1, vacant & ~(pmds & -pmds)))
			return true;
	return false;
}

TEST(assignment_succeeds_whenever_one_exists)
{
	int successes = 0;

	for (int round = 0; round < 5000; round++) {
		struct pfm_event events[6] = {};
		struct pfarg_pmc pmcs[ARRAY_SIZE(events)];
		int count = 1 + random() % ARRAY_SIZE(events);
		uint64_t vacant = core2.set_avail_pmds[0];
		bool placed;

		for (int i = 0; i < count; i++)
			events[i].pmds = random();
		placed = pfm_events_assign(events, count, &core2, pmcs) >= 0;
		CHECK(placed == can_be_placed(events, count, vacant));
		for (int i = 0; placed && i < count; i++) {
			CHECK(events[i].pmds & vacant & BIT_ULL(events[i].pmd));
			vacant &= ~BIT_ULL(events[i].pmd);
		}
		successes += placed;
	}
	CHECK(successes > 1000 && successes < 4500);
}
