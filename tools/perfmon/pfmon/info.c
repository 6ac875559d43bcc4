// SPDX-License-Identifier: GPL-2.0
/*
 * Describing the machine and its events.
 */
#include <inttypes.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "../lib/names.h"
#include "../lib/x86.h"
#include "context.h"
#include "info.h"
#include "itanium.h"
#include "parse.h"
#include "proc.h"
#include "sampling.h"

void info_version(const char *unused)
{
	printf("pfmon version %s\n", VERSION);
}

static void show_sysfs(FILE *file, const char *prefix, const char *label, const char *name)
{
	char *text = read_text("/sys/kernel/perfmon/%s", name);

	fprintf(file, "%s%s: %s\n", prefix, label, text ?: "none");
	free(text);
}

void info_host(FILE *file, const char *prefix)
{
	struct utsname host;

	uname(&host);
	fprintf(file, "%shost: ", prefix);
	text_print(file, host.nodename);
	fprintf(file, "\n%skernel: %s %s %s\n", prefix, host.sysname, host.release, host.machine);
	fprintf(file, "%sCPUs online: %ld\n", prefix, sysconf(_SC_NPROCESSORS_ONLN));
	fprintf(file, "%smemory: %lld MiB\n", prefix,
		(long long)sysconf(_SC_PHYS_PAGES) * getpagesize() >> 20);
	fprintf(file, "%spfmon version: %s\n", prefix, VERSION);
	fprintf(file, "%slibpfm version: %d.%d\n", prefix, PFM_MAJ_VERSION(pfm_get_version()),
		PFM_MIN_VERSION(pfm_get_version()));
	show_sysfs(file, prefix, "kernel perfmon version", "version");
	show_sysfs(file, prefix, "PMU", "pmu_desc/model");
}

static bool next_event(pfm_event_info_t *event)
{
	if (itanium_counters())
		return itanium_next_event(event);
	if (!event->name)
		events_init_library();
	return pfm_next_event(event);
}

void info_machine(const char *unused)
{
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
	pfm_event_info_t event = {};
	struct timespec resolution;

	info_host(stdout, "");
	context_probe();
	printf("counters per set: %d general, %d fixed\n",
	       __builtin_popcountll(available.set_avail_pmds[0] & GENERAL_PMDS),
	       __builtin_popcountll(available.set_avail_pmds[0] & ~GENERAL_PMDS));
	if (next_event(&event) && !pfm_get_pmu_info(event.pmu, &pmu))
		printf("events: %d, for %s (%s)\n", pmu.nevents, pmu.desc, pmu.name);
	else
		puts("events: instructions, cycles, branches and raw codes; libpfm4 has no table");
	sampling_list_modules();
	clock_getres(CLOCK_MONOTONIC, &resolution);
	printf("clock resolution: %ld ns\n", resolution.tv_nsec);
}

/* @pattern is a regular expression, an event's code, or NULL for all. */
static void for_matching_events(const char *pattern, void (*show)(const pfm_event_info_t *))
{
	pfm_event_info_t event = {};
	bool found = false, by_code;
	uint64_t code;
	regex_t regex;

	pattern = pattern ?: "";
	by_code = parse_number(pattern, 0, &code);
	options_regex(&regex, pattern);
	while (next_event(&event)) {
		if (by_code ? event.code != code : regexec(&regex, event.name, 0, NULL, 0))
			continue;
		show(&event);
		found = true;
	}
	regfree(&regex);
	if (!found)
		die_usage("no event matches '%s'", pattern);
}

static void show_name(const pfm_event_info_t *event)
{
	puts(event->name);
}

static void show_umasks(const pfm_event_info_t *event)
{
	pfm_event_attr_info_t umask;
	int position = 0, count;

	for (count = 0; pfm_next_umask(event, &position, &umask); count++)
		printf("%s:%s\n", event->name, umask.name);
	if (!count)
		show_name(event);
}

/* An event that needs a unit mask is tried with its first. */
static void show_counters(const pfm_event_info_t *event)
{
	uint64_t present = available.set_avail_pmds[0];
	pfm_event_attr_info_t umask;
	struct pfm_event parsed;
	int position = 0, error;

	error = events_encode(event->name, PFM_LEVEL_USER, &parsed);
	if (error && pfm_next_umask(event, &position, &umask)) {
		char *name = xasprintf("%s:%s", event->name, umask.name);

		error = pfm_event_parse(name, PFM_LEVEL_USER, &parsed);
		free(name);
	}
	if (error) {
		printf("Counters : none: %s\n", pfm_reason());
		return;
	}
	printf("Counters : [");
	for (int pmd = 0; pmd < PFM_MAX_EVENTS; pmd++)
		if (parsed.pmds & present & BIT_ULL(pmd))
			printf(" %d", pmd);
	printf(" ]\nPEBS     : %s\n", parsed.pebs_pmds ? "yes" : "no");
}

static void show_details(const pfm_event_info_t *event)
{
	pfm_event_attr_info_t umask;
	int position = 0;

	printf("Name     : %s\nCode     : 0x%" PRIx64 "\n", event->name, event->code);
	show_counters(event);
	printf("Desc     : %s\n", event->desc);
	for (int i = 0; pfm_next_umask(event, &position, &umask); i++)
		printf("Umask-%02d : 0x%02" PRIx64 " : [%s] : %s\n", i, umask.code, umask.name,
		       umask.desc);
	putchar('\n');
}

void info_list_events(const char *pattern)
{
	for_matching_events(pattern, show_name);
}

void info_list_umasks(const char *pattern)
{
	for_matching_events(pattern, show_umasks);
}

void info_events(const char *pattern)
{
	context_probe();
	for_matching_events(pattern, show_details);
}
