// SPDX-License-Identifier: MIT
/*
 * Which counters can count an event.
 */
#include <cpuid.h>
#include <stdatomic.h>
#include <string.h>

#include "internal.h"
#include "x86.h"

#define INSTRUCTIONS	0x00c0
#define CYCLES		0x003c

/* Events from @first to @last work on @pmds only. A list ends with no @pmds. */
struct constraint {
	uint8_t first, last;
	uint16_t pmds;
};

static const struct constraint core2[] = {
	{ 0x10, 0x10, 0x1 }, { 0x11, 0x13, 0x2 }, { 0x14, 0x14, 0x1 }, { 0x18, 0x18, 0x1 },
	{ 0x19, 0x19, 0x2 }, { 0xa1, 0xa1, 0x1 }, { 0xc9, 0xc9, 0x1 }, { 0xcb, 0xcb, 0x1 },
	{}
};

static const struct constraint icelake[] = {
	{ 0x03, 0x0a, 0xf }, { 0x1f, 0x28, 0xf }, { 0x32, 0x32, 0xf }, { 0x48, 0x56, 0xf },
	{ 0x60, 0x8b, 0xf }, { 0xa3, 0xa3, 0xf }, { 0xa8, 0xb0, 0xf }, { 0xb7, 0xbd, 0xf },
	{ 0xd0, 0xe6, 0xf }, { 0xef, 0xf4, 0xf },
	{}
};

static const struct model {
	const char *pmu;
	const struct constraint *constraints;
} models[] = {
	{ "core", core2 },
	{ "icl", icelake },
	{ "icx", icelake },
};

/* Whether events have been parsed for an Intel processor that is not in that table */
static atomic_bool lacks_constraints;

/* Event 0 does not exist: its unit mask names a fixed counter, from 1. */
static uint64_t fixed_pmds(uint64_t code)
{
	static const uint16_t codes[][2] = {
		{ 0x0100, INSTRUCTIONS }, { 0x0200, CYCLES }, { 0x0300 }, { 0x0400 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (code && (code == codes[i][0] || code == codes[i][1]))
			return BIT_ULL(FIRST_FIXED_PMD + i);
	return 0;
}

bool pfm_x86_is_intel(const char *pmu)
{
	unsigned int vendor = 0;

	if (pmu)
		return strncmp(pmu, "amd64", strlen("amd64"));
	__get_cpuid_max(0, &vendor);
	return vendor == signature_INTEL_ebx;
}

void pfm_x86_constrain(struct pfm_event *event, const char *pmu, int precise)
{
	uint64_t number = event->select & SELECT_EVENT, code = event->select & SELECT_CODE;
	bool intel = pfm_x86_is_intel(pmu), listed = false;

	event->pmds = intel && !number ? 0 : GENERAL_PMDS;

	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++) {
		if (!pmu || strcmp(model->pmu, pmu))
			continue;
		listed = true;
		for (const struct constraint *rule = model->constraints; rule->pmds; rule++)
			if (number >= rule->first && number <= rule->last)
				event->pmds = rule->pmds;
	}
	if (!intel)
		return;
	if (!listed)
		lacks_constraints = true;
	event->pmds |= fixed_pmds(code);
	/* libpfm4 marks only one of the two names for instructions. */
	if (precise || code == INSTRUCTIONS)
		event->pebs_pmds = event->pmds & PEBS_PMDS;
}

/* On such processors many events count only on the first four general counters. */
uint64_t pfm_x86_trusted_pmds(void)
{
	return lacks_constraints ? ~GENERAL_PMDS | 0xf : UINT64_MAX;
}
