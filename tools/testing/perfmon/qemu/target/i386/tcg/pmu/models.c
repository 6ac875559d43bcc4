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

#define SELECT_ANY_THREAD	BIT_ULL(21)

const struct pmu_rate pmu_cycle_rate = CYCLES;

static const struct pmu_event core2_events[] = {
	{ 0x003c, CYCLES },
	{ 0x013c, REFERENCE_CYCLES },
	{ 0x00c0, INSTRUCTIONS, .pebs = true },
	{ 0x00c4, BRANCHES },
	{}
};

static const struct pmu_model models[] = {
	{
		.name		= "core2",
		.vendor		= &pmu_intel,
		.version	= 2,
		.general	= 2,
		.fixed		= 3,
		.width		= 40,
		.select_bits	= UINT32_MAX & ~SELECT_ANY_THREAD,
		.pebs_counters	= BIT_ULL(0),
		.capabilities	= CAP_PEBS_TRAP | CAP_PEBS_REGISTERS,
		.events		= core2_events,
		.fixed_events	= {
			{ .rate = INSTRUCTIONS },
			{ .rate = CYCLES },
			{ .rate = REFERENCE_CYCLES },
		},
	},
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
