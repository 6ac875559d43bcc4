// SPDX-License-Identifier: GPL-2.0
/* The PMUs that pmu-model can name, and the events that they count. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "intel.h"

/* Events for each plain instruction, and for each branch. */
#define INSTRUCTIONS		{ 1, 1 }
#define BRANCHES		{ 0, 1 }
#define CYCLES			{ 1, 3 }
#define REFERENCE_CYCLES	{ 2, 6 }
#define SLOTS			{ 5, 15 }

#define INTEL_SELECT_BITS	(UINT32_MAX & ~SELECT_ANY_THREAD)
#define AMD_SELECT_BITS		0x0000030fffd7ffff

const struct pmu_rate pmu_cycle_rate = CYCLES;

static const struct pmu_event core2_events[] = {
	{ 0x003c, CYCLES },
	{ 0x013c, REFERENCE_CYCLES },
	{ 0x00c0, INSTRUCTIONS, .pebs = true },
	{ 0x00c4, BRANCHES },
	{}
};

static const struct pmu_event icelake_events[] = {
	{ 0x003c, CYCLES, .pebs = true },
	{ 0x013c, REFERENCE_CYCLES, .pebs = true },
	{ 0x00c0, INSTRUCTIONS, .pebs = true },
	{ 0x00c4, BRANCHES, .pebs = true },
	{ 0x01a4, SLOTS, .pebs = true },
	{}
};

static const struct pmu_event zen_events[] = {
	{ 0x0076, CYCLES },
	{ 0x00c0, INSTRUCTIONS },
	{ 0x00c2, BRANCHES },
	{}
};

#define ZEN					\
	.vendor		= &pmu_amd,		\
	.general	= 6,			\
	.width		= 48,			\
	.select_bits	= AMD_SELECT_BITS,	\
	.events		= zen_events

#define CORE2								\
	.vendor		= &pmu_intel,					\
	.version	= 2,						\
	.general	= 2,						\
	.fixed		= 3,						\
	.width		= 40,						\
	.select_bits	= INTEL_SELECT_BITS,				\
	.pebs_counters	= BIT_ULL(0),					\
	.capabilities	= CAP_PEBS_TRAP | CAP_PEBS_REGISTERS,		\
	.events		= core2_events,					\
	.fixed_events	= {						\
		{ .rate = INSTRUCTIONS },				\
		{ .rate = CYCLES },					\
		{ .rate = REFERENCE_CYCLES },				\
	}

static const struct pmu_model models[] = {
	{ CORE2, .name = "core2" },
	{ CORE2, .name = "guest", .defect = PMU_NEVER_MASKS, .access_ns = 20000 },
	{
		.name		= "icelake",
		.vendor		= &pmu_intel,
		.version	= 5,
		.general	= 8,
		.fixed		= 4,
		.width		= 48,
		.select_bits	= INTEL_SELECT_BITS | SELECT_ADAPTIVE,
		.pebs_counters	= 0xf000000ff,
		.capabilities	= CAP_PEBS_TRAP | CAP_PEBS_REGISTERS | CAP_PEBS_FORMAT(4) |
				  CAP_PEBS_ADAPTIVE | CAP_FULL_WIDTH_WRITES,
		.events		= icelake_events,
		.fixed_events	= {
			{ .rate = INSTRUCTIONS, .pebs = true },
			{ .rate = CYCLES, .pebs = true },
			{ .rate = REFERENCE_CYCLES, .pebs = true },
			{ .rate = SLOTS, .pebs = true },
		},
		.extras		= {
			{ 0x1a6, 0x3fffffbfff },	/* offcore response 0 */
			{ 0x1a7, 0x3fffffbfff },	/* offcore response 1 */
			{ 0x3f6, 0xffff },		/* load latency */
			{ 0x3f7, 0x7fff17 },		/* front end */
		},
	},
	{ ZEN, .name = "zen", .version = 2 },
	{ ZEN, .name = "zen-legacy", .version = 1 },
	{ ZEN, .name = "broken", .version = 1, .defect = PMU_IGNORES_WRITES },
	{ ZEN, .name = "mute", .version = 1, .defect = PMU_NEVER_INTERRUPTS },
};

const struct pmu_model *pmu_find_model(const char *name, Error **errp)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (int i = 0; i < ARRAY_SIZE(models); i++) {
		if (!g_ascii_strcasecmp(name, models[i].name))
			return &models[i];
		g_string_append_printf(names, " %s", models[i].name);
	}
	error_setg(errp, "unknown pmu-model '%s'; choose from:%s", name, names->str);
	return NULL;
}

const struct pmu_event *pmu_find_event(const struct pmu_model *model, uint64_t select)
{
	for (const struct pmu_event *event = model->events; event->code; event++)
		if (event->code == (select & SELECT_CODE))
			return event;
	return NULL;
}
