// SPDX-License-Identifier: GPL-2.0
/*
 * Putting the events into contexts.
 */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arch/itanium.h"
#include "arch/x86.h"
#include "counters/context.h"
#include "util/proc.h"

#define DEFAULT_TURN_MS	2
#define MAX_WAIT_NS	(100 * NSEC_PER_MSEC)	/* for PFM_FL_LIMIT_WAIT */

struct pfarg_setinfo available;
struct pfarg_pmu processor;
bool context_is_mock;
struct buffer_request buffer_request;
struct live_sets live_sets;
unsigned int nr_split_types;

static const struct counter_options *options;

uint64_t context_turn_ns(void)
{
	return (options->switch_timeout_ms ?: DEFAULT_TURN_MS) * NSEC_PER_MSEC;
}

void context_request_buffer(const char *format, size_t size, const void *argument,
			    size_t argument_size)
{
	buffer_request.format = format;
	buffer_request.size = size;
	buffer_request.argument_size = argument_size;
	memcpy(buffer_request.argument, argument, argument_size);
}

int context_open(unsigned int flags, const char *format, const void *argument, size_t size)
{
	struct pfarg_ctx ctx = { .ctx_flags = flags, .ctx_max_wait = MAX_WAIT_NS };
	int fd = pfm_create_context(&ctx, format, argument, size);

	if (fd < 0)
		die_refused("cannot create a context");
	return fd;
}

void *context_map(int fd, size_t size)
{
	void *buffer = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (buffer == MAP_FAILED)
		die_errno("cannot map the sampling buffer");
	return buffer;
}

void context_probe(bool on_cpus)
{
	int fd = context_open(on_cpus ? PFM_FL_SYSTEM_WIDE : 0, NULL, NULL, 0);

	if (pfm_getinfo_evtsets(fd, &available, 1) || pfm_get_pmu(&processor))
		die_refused("cannot find the available registers");
	close(fd);

	if (itanium_counters()) {
		available.set_avail_pmds[0] &= itanium_counters();
		available.set_all_pmds &= itanium_counters();
		context_is_mock = !access("/sys/module/perfmon_mock", F_OK);
	}
}

static void assign_set(unsigned int id)
{
	const struct set_options *given = &options->sets[id];
	struct event_set *set = &event_sets[id];
	struct pfm_event hw[PFM_MAX_EVENTS];
	struct pfarg_setinfo info = available;
	uint64_t pmds = 0;
	int nr_pmcs;

	refuse_if(itanium_counters() && (given->thresholds || given->inverts || given->edges ||
					 given->guests || given->hosts),
		  "the counter, inv, edge, guest and host masks are for x86 only");
	info.set_id = id;
	for (unsigned int i = 0; i < set->nr_events; i++)
		hw[i] = set->events[i].hw;
	itanium_check_set(given->matchers, hw, set->nr_events);
	nr_pmcs = pfm_events_place(hw, set->nr_events, &info, set->pmcs, PFM_MAX_EVENT_PMCS);
	if (nr_pmcs < 0) {
		/* If they fit the PMU as such, the load will say who has the counter. */
		info.set_avail_pmcs[0] = info.set_all_pmcs;
		info.set_avail_pmds[0] = info.set_all_pmds;
		nr_pmcs = pfm_events_place(hw, set->nr_events, &info, set->pmcs,
					   PFM_MAX_EVENT_PMCS);
	}
	if (nr_pmcs < 0)
		die_usage("%s%s", pfm_reason(), set->nr_events > 1 && !options->one_set ?
			  "; sets given by several -e take turns" : "");
	set->nr_pmcs = nr_pmcs;
	for (unsigned int i = 0; i < set->nr_events; i++) {
		set->events[i].hw.pmd = hw[i].pmd;
		pmds |= BIT_ULL(hw[i].pmd);
	}
	itanium_add_matchers(given->matchers, set->pmcs, &set->nr_pmcs);
	if (set->events->pebs)
		set->pmcs[set->nr_pmcs++] = x86_pebs_enable(id, pmds);
}

void context_assign(const struct counter_options *wanted)
{
	options = wanted;
	nr_split_types = options->split_types ? processor.nr_types : 0;
	for (unsigned int id = 0; id < nr_event_sets; id++)
		assign_set(id);
	live_sets = (struct live_sets){ 0, options->set_per_run ? 1 : nr_event_sets };
}

static uint64_t counting_pmds(void)
{
	uint64_t pmds = 0;

	for_each_event(event)
		pmds |= event->long_period ? 0 : BIT_ULL(event->hw.pmd);
	return pmds;
}

uint64_t context_stored_pmds(void)
{
	return counting_pmds() | event_sets->extra_pmds;
}

static struct pfarg_pmd event_pmd(const struct event *event)
{
	struct pfarg_pmd pmd = pfm_event_pmd(&event->hw, event->set);

	if (!event->long_period)
		return pmd;
	pmd.reg_flags |= (options->saturate ? 0 : PFM_REGFL_OVFL_NOTIFY) |
			 (event->random_mask ? PFM_REGFL_RANDOM : 0);
	pmd.reg_value = -event_reload(event, event->long_period);
	pmd.reg_long_reset = pmd.reg_value;
	pmd.reg_short_reset = -event_reload(event, event->short_period);
	pmd.reg_random_mask = event->random_mask;
	pmd.reg_random_seed = event->random_seed;
	pmd.reg_smpl_pmds[0] = context_stored_pmds();
	pmd.reg_reset_pmds[0] = options->reset_non_smpl ? counting_pmds() : 0;
	return pmd;
}

static void describe_register(FILE *file, const char *kind, unsigned int number)
{
	char *name = read_text("/sys/kernel/perfmon/pmu_desc/%s%u/name", kind, number);

	fprintf(file, "[%s(%s%u)", name ?: "", kind, number);
	free(name);
}

static void describe_set(FILE *file, const char *prefix, unsigned int id)
{
	const struct event_set *set = &event_sets[id];
	const struct event *event, *end = set->events + set->nr_events;

	for (const struct pfarg_pmc *pmc = set->pmcs; pmc < set->pmcs + set->nr_pmcs; pmc++) {
		fputs(prefix, file);
		describe_register(file, "pmc", pmc->reg_num);
		fprintf(file, "=0x%" PRIx64, pmc->reg_value);
		if (pmc->reg_flags & PFM_REGFL_EXTRA)
			fprintf(file, " extra=0x%" PRIx64, pmc->reg_extra);
		for (uint64_t types = pmc->reg_types; types; types &= types - 1)
			fprintf(file, " %s", processor.types[__builtin_ctzll(types)].name);
		fputc(']', file);
		for (event = set->events; event < end; event++)
			if (x86_pmc_of(event->hw.pmd) == pmc->reg_num)
				fprintf(file, " %s", event->hw.name);
		fputc('\n', file);
	}
	for (event = set->events; event < end; event++) {
		fputs(prefix, file);
		describe_register(file, "pmd", event->hw.pmd);
		fprintf(file, "] %s at %s level\n", event->hw.name, levels_name(event->hw.levels));
	}
	fprintf(file, "%spmd setup for event set%u:\n", prefix, id);
	for (event = set->events; event < end; event++) {
		struct pfarg_pmd pmd = event_pmd(event);

		fprintf(file, "%s[pmd%u set=%u ival=0x%" PRIx64 " long_rate=0x%" PRIx64, prefix,
			pmd.reg_num, id, pmd.reg_value, pmd.reg_long_reset);
		fprintf(file, " short_rate=0x%" PRIx64 " mask=0x%" PRIx64, pmd.reg_short_reset,
			pmd.reg_random_mask);
		fprintf(file, " seed=%u randomize=%c]\n", pmd.reg_random_seed,
			pmd.reg_random_mask ? 'y' : 'n');
	}
}

void context_describe(FILE *file, const char *prefix)
{
	fprintf(file, "%s%u event set(s) defined\n", prefix, nr_event_sets);
	fprintf(file, "%sunavailable_pmcs=0x%x\n", prefix, ~(uint32_t)available.set_avail_pmcs[0]);
	fprintf(file, "%sunavailable_pmds=0x%x\n", prefix, ~(uint32_t)available.set_avail_pmds[0]);
	for (unsigned int id = 0; id < nr_event_sets; id++)
		describe_set(file, prefix, id);
}

/* The live sets, as the kernel takes them */
struct registers {
	struct pfarg_setdesc *sets;
	struct pfarg_pmc *pmcs;
	struct pfarg_pmd *pmds;
	unsigned int nr_sets, nr_pmcs, nr_pmds;
};

static void add_set(struct registers *all, unsigned int id)
{
	const struct event_set *set = &event_sets[live_sets.first + id];

	if (live_sets.count > 1)
		*array_add(all->sets, all->nr_sets) = (struct pfarg_setdesc){
			.set_id = id, .set_flags = PFM_SETFL_TIME_SWITCH,
			.set_timeout = context_turn_ns(),
		};
	for (unsigned int i = 0; i < set->nr_pmcs; i++) {
		struct pfarg_pmc *pmc = array_add(all->pmcs, all->nr_pmcs);

		*pmc = set->pmcs[i];
		pmc->reg_set = id;
	}
	for (unsigned int i = 0; i < set->nr_events; i++) {
		struct pfarg_pmd *pmd = array_add(all->pmds, all->nr_pmds);

		*pmd = event_pmd(&set->events[i]);
		pmd->reg_set = id;
	}
}

static void free_registers(struct registers *all)
{
	free(all->sets);
	free(all->pmcs);
	free(all->pmds);
}

static unsigned int usage_flag(void)
{
	return options->with_usage ? PFM_FL_USAGE : 0;
}

int context_create(unsigned int flags)
{
	int fd = context_open(flags | usage_flag(), buffer_request.format, buffer_request.argument,
			      buffer_request.argument_size);

	for (unsigned int id = 0; id < live_sets.count; id++) {
		struct registers set = {};

		add_set(&set, id);
		if (set.nr_sets && pfm_create_evtsets(fd, set.sets, 1))
			die_refused("cannot create event set %u", id);
		if (pfm_write_pmcs(fd, set.pmcs, set.nr_pmcs))
			die_refused("cannot write PMCs");
		if (pfm_write_pmds(fd, set.pmds, set.nr_pmds))
			die_refused("cannot write PMDs");
		free_registers(&set);
	}
	return fd;
}

int context_open_on(unsigned int flags, const struct pfarg_load *target, unsigned int how)
{
	struct registers all = {};
	struct pfarg_open open;
	int fd;

	for (unsigned int id = 0; id < live_sets.count; id++)
		add_set(&all, id);
	open = (struct pfarg_open){
		.create.ctx = { .ctx_flags = flags | usage_flag(), .ctx_max_wait = MAX_WAIT_NS },
		.create.smpl_size = buffer_request.argument_size,
		.smpl_arg = (uintptr_t)buffer_request.argument,
		.load = *target,
		.sets = (uintptr_t)all.sets, .nr_sets = all.nr_sets,
		.pmcs = (uintptr_t)all.pmcs, .nr_pmcs = all.nr_pmcs,
		.pmds = (uintptr_t)all.pmds, .nr_pmds = all.nr_pmds,
		.flags = how,
	};
	snprintf(open.create.smpl_name, sizeof(open.create.smpl_name), "%s",
		 buffer_request.format ?: "");
	fd = pfm_open(&open);
	free_registers(&all);
	return fd;
}

int context_start_on(unsigned int flags, unsigned int target)
{
	return context_open_on(flags, &(struct pfarg_load){ .load_pid = target }, PFM_OPEN_START);
}

int context_load(int fd, unsigned int target)
{
	return pfm_load_context(fd, &(struct pfarg_load){ .load_pid = target });
}
