// SPDX-License-Identifier: GPL-2.0
/*
 * Learning what perf's tables say, by creating events that are never enabled. That works only
 * while the PMU is not ours, so it is done once, at the start.
 */
#include "../../constraints.h"
#include "module.h"

/* The events that have an extra register on any processor */
static const u16 pfm_x86_extra_events[] = {
	0x01b7, 0x02b7, 0x01bb, 0x012a, 0x012b, 0x0127, 0x0227,		/* responses */
	0x01cd, 0x100b, 0x05d0,						/* load latency */
	0x01c6, 0x02c6, 0x03c6, 0x40ad, 0x04c2,				/* front end */
};

/* Most errors are answers, but not this one. pfm_x86_probe() serialises it. */
static bool pfm_x86_lacked_memory;

/* For perf_event_release_kernel(); or an error pointer */
struct perf_event *pfm_x86_try_event(int cpu, u32 type, u64 config, u64 extra)
{
	struct perf_event_attr attr = {
		.type		= type,
		.size		= sizeof(attr),
		.config		= config,
		.config1	= extra,
		.disabled	= 1,
	};
	struct perf_event *event;

	if (pfm_x86_lacked_memory)
		return ERR_PTR(-ENOMEM);

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	pfm_x86_lacked_memory = event == ERR_PTR(-ENOMEM);
	return event;
}

/* Returns -ENOMEM if an answer is missing from those since the last call. */
int pfm_x86_end_survey(void)
{
	int err = pfm_x86_lacked_memory ? -ENOMEM : 0;

	pfm_x86_lacked_memory = false;
	return err;
}

/* Returns 0 and what perf has made of the event, or perf's error. */
static int pfm_x86_ask_perf(int cpu, u32 type, u64 config, u64 extra, u64 *code,
			    struct hw_perf_event_extra *reg)
{
	struct perf_event *event = pfm_x86_try_event(cpu, type, config, extra);

	if (IS_ERR(event))
		return PTR_ERR(event);
	*code = event->hw.config & ~PFM_X86_EVENT_CONTROL;
	*reg = event->hw.extra_reg;
	perf_event_release_kernel(event);
	return 0;
}

static struct pfm_x86_alias pfm_x86_ask_alias(int cpu, u32 type, u64 config)
{
	struct hw_perf_event_extra reg;
	u64 code;

	if (pfm_x86_ask_perf(cpu, type, config, 0, &code, &reg))
		return (struct pfm_x86_alias){};
	return (struct pfm_x86_alias){ code, reg.config };
}

/* Those of the @count bits from @first that perf accepts in the extra register of @event */
static u64 pfm_x86_valid_bits(int cpu, u32 type, u16 event, unsigned int first, unsigned int count)
{
	u64 bits = GENMASK_ULL(first + count - 1, first), code;
	struct hw_perf_event_extra reg;

	if (!pfm_x86_ask_perf(cpu, type, event, bits, &code, &reg))
		return bits;
	if (count == 1)
		return 0;
	return pfm_x86_valid_bits(cpu, type, event, first, count / 2) |
	       pfm_x86_valid_bits(cpu, type, event, first + count / 2, count / 2);
}

static void pfm_x86_survey_extra(struct pfm_x86_type *type, int cpu, u16 event)
{
	struct pfm_x86_extra *extra = &type->extras[type->nr_extras];
	struct hw_perf_event_extra reg = {};
	u64 code;
	int err = pfm_x86_ask_perf(cpu, type->perf->type, event, 0, &code, &reg);

	/* That error is for a register which a hypervisor does not offer. */
	if (err != -ENXIO && !reg.reg)
		return;

	*extra = (struct pfm_x86_extra){ event, reg.reg, 0, PFM_X86_FIRST_EXTRA + reg.idx };
	if (!err && reg.idx < PFM_X86_MAX_EXTRAS && !pfm_x86_siblings_share_extras())
		extra->valid = pfm_x86_valid_bits(cpu, type->perf->type, event, 0, 64);
	type->nr_extras++;
}

/* perf refuses a metric that it has, unless the slots lead its group. It takes any other code. */
static void pfm_x86_survey_metrics(struct pfm_x86_type *type, int cpu)
{
	struct hw_perf_event_extra reg;
	unsigned int num;
	u64 code;

	pfm_for_each_reg(num, PFM_X86_METRICS) {
		if (pfm_x86_ask_perf(cpu, type->perf->type, pfm_x86_pseudo_code(num), 0, &code,
				     &reg) == -EINVAL)
			type->counters |= BIT_ULL(num);
	}
}

/* @cpu is of that @type. */
void pfm_x86_survey_events(struct pfm_x86_type *type, int cpu)
{
	BUILD_BUG_ON(ARRAY_SIZE(pfm_x86_extra_events) > ARRAY_SIZE(type->extras));

	for (int id = 0; id < PERF_COUNT_HW_MAX; id++)
		type->generic[id] = pfm_x86_ask_alias(cpu, PERF_TYPE_HARDWARE, id);
	pfm_x86_for_each_cache_event(cache, op, result)
		type->caches[cache][op][result] = pfm_x86_ask_alias(cpu, PERF_TYPE_HW_CACHE,
								    cache | op << 8 | result << 16);
	for (int i = 0; pfm_x86.intel && i < ARRAY_SIZE(pfm_x86_extra_events); i++)
		pfm_x86_survey_extra(type, cpu, pfm_x86_extra_events[i]);
	if (type->counters & BIT_ULL(PFM_X86_SLOTS))
		pfm_x86_survey_metrics(type, cpu);
}
