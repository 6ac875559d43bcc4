// SPDX-License-Identifier: MIT
/*
 * From an event's name to its encoding. Only this file needs libpfm4.
 */
#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include "codes.h"
#include "internal.h"
#include "names.h"
#include "suggest.h"
#include "terms.h"
#include "x86.h"

#define NAME_SIZE sizeof(((struct pfm_event *)0)->name)

/* perf's name, then what the processors call it. Any of them works anywhere. */
static const char *const synonyms[NR_BASICS][4] = {
	{ "INSTRUCTIONS", "INSTRUCTIONS_RETIRED", "INSTRUCTION_RETIRED", "RETIRED_INSTRUCTIONS" },
	{ "CYCLES", "UNHALTED_CORE_CYCLES", "CYCLES_NOT_IN_HALT", "CPU_CLK_UNHALTED" },
	{ "BRANCHES", "BRANCH_INSTRUCTIONS_RETIRED", "RETIRED_BRANCH_INSTRUCTIONS",
	  "BR_INST_RETIRED:ALL_BRANCHES" },
};

/* perf's other names for them */
static const char *const long_names[NR_BASICS] = { "", "CPU-CYCLES", "BRANCH-INSTRUCTIONS" };

#define NR_COLUMNS	ARRAY_SIZE(*synonyms)

/* It has no name if libpfm4 has no table for this processor. */
static pfm_pmu_info_t host_pmu;

/* libpfm4 lists a model's own PMU and the architectural one; take the richer. */
static void find_host_pmu(void)
{
	int id;

	if (pfm_initialize() != PFM_SUCCESS)
		return;
	pfm_for_all_pmus(id) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm_get_pmu_info(id, &pmu) == PFM_SUCCESS && pmu.is_present &&
		    pmu.type == PFM_PMU_TYPE_CORE && pmu.nevents > host_pmu.nevents)
			host_pmu = pmu;
	}
}

static void initialize(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_host_pmu);
}

static const struct basic_event *basic_event(enum basic which)
{
	return pfm_basic_event(which, pfm_x86_is_intel(host_pmu.name));
}

static bool describe(int index, pfm_event_info_t *event)
{
	*event = (pfm_event_info_t){ .size = sizeof(*event) };
	return index >= 0 && pfm_get_event_info(index, PFM_OS_NONE, event) == PFM_SUCCESS;
}

static bool describe_basic(enum basic which, pfm_event_info_t *event)
{
	const struct basic_event *basic;

	if (which == NR_BASICS)
		return false;
	basic = basic_event(which);
	*event = (pfm_event_info_t){
		.name = basic->name, .desc = basic->description, .code = basic->code, .idx = which,
	};
	return true;
}

bool pfm_next_event(pfm_event_info_t *event)
{
	initialize();
	if (!host_pmu.name)
		return describe_basic(event->name ? event->idx + 1 : 0, event);
	return describe(event->name ? pfm_get_event_next(event->idx) : host_pmu.first_event, event);
}

int pfm_next_umask(const pfm_event_info_t *event, int *position, pfm_event_attr_info_t *umask)
{
	while (*position < event->nattrs) {
		*umask = (pfm_event_attr_info_t){ .size = sizeof(*umask) };
		if (!pfm_get_event_attr_info(event->idx, (*position)++, PFM_OS_NONE, umask) &&
		    umask->type == PFM_ATTR_UMASK)
			return 1;
	}
	return 0;
}

/* The length of the part before any unit mask or modifier */
static int stem_length(const char *name)
{
	const char *pmu_end = strstr(name, "::");
	const char *event = pmu_end ? pmu_end + 2 : name;

	return event - name + strcspn(event, ":.");
}

static int refuse_unknown(const char *name)
{
	struct suggestions near = { .word = name, .length = stem_length(name) };
	pfm_event_info_t event = {};
	char hint[PFM_MAX_REASON];

	/* A name of perf's is near to many events that mean something else. */
	if (memchr(name, '-', near.length))
		return pfm_refuse(ENOENT, "unknown event '%s'", name);

	for (size_t i = 0; i < NR_BASICS; i++)
		pfm_suggest(&near, synonyms[i][0]);
	while (pfm_next_event(&event))
		pfm_suggest(&near, event.name);
	pfm_suggestions_format(&near, hint, sizeof(hint));
	return pfm_refuse(ENOENT, "unknown event '%s'%s%s", name, host_pmu.name ? "" :
			  "; libpfm4 has no table for this processor, so give a code such as r00c0",
			  hint);
}

static int refuse_attributes(const char *name, int error)
{
	char stem[NAME_SIZE], list[PFM_MAX_REASON] = "";
	pfm_event_attr_info_t umask;
	pfm_event_info_t event;
	int position = 0;
	size_t used = 0;

	snprintf(stem, sizeof(stem), "%.*s", stem_length(name), name);
	describe(pfm_find_event(stem), &event);
	while (used < sizeof(list) && pfm_next_umask(&event, &position, &umask))
		used += snprintf(list + used, sizeof(list) - used, "%s %s",
				 used ? "," : "; its unit masks are", umask.name);
	return pfm_refuse(EINVAL, "%s: %s%s%s", name, pfm_strerror(error), list,
			  used < sizeof(list) ? "" : "...");
}

/* Drop the white space around the name, and put it in upper case. */
static int tidy(const char *text, char *name)
{
	size_t length;

	while (isspace((unsigned char)*text))
		text++;
	for (length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
		length--;
	if (!length)
		return pfm_refuse(EINVAL, "an event's name is empty");
	if (length >= NAME_SIZE)
		return pfm_refuse(EINVAL, "an event's name has at most %zu characters",
				  NAME_SIZE - 1);
	for (size_t i = 0; i < length; i++) {
		/* libpfm4 would stop at a comma, and a reason must stay printable. */
		if ((text[i] == ',' && !memchr(text, '/', i)) || text[i] < ' ' || text[i] > '~')
			return pfm_refuse(EINVAL, "an event's name cannot hold the byte 0x%02x",
					  (unsigned char)text[i]);
		name[i] = text[i] >= 'a' && text[i] <= 'z' ? text[i] - 'a' + 'A' : text[i];
	}
	name[length] = '\0';
	return 0;
}

/* Each look-up searches all of libpfm4's events, so the answers are kept. */
static bool is_known(size_t row, size_t column)
{
	static _Atomic enum { UNASKED, NO, YES } answers[NR_BASICS][NR_COLUMNS];
	pfm_event_info_t event;

	if (answers[row][column] == UNASKED)
		answers[row][column] = describe(pfm_find_event(synonyms[row][column]), &event) &&
				       event.pmu == host_pmu.pmu ? YES : NO;
	return answers[row][column] == YES;
}

/* What this processor calls the synonym at @row and @column, or NULL */
static const char *local_name(size_t row, size_t column)
{
	if (column && is_known(row, column))
		return synonyms[row][column];
	for (column = 1; column < NR_COLUMNS; column++)
		if (is_known(row, column))
			return synonyms[row][column];
	return NULL;
}

/*
 * Change a synonym that this processor does not use into one that it does.
 * Returns the event if it is one that libpfm4 lacks here.
 */
static const struct basic_event *localize(char *name)
{
	size_t length = stem_length(name), rest = strlen(name + length) + 1;
	const struct basic_event *basic = NULL;
	const char *local = NULL;

	for (size_t row = 0; row < NR_BASICS; row++) {
		for (size_t column = 0; column < NR_COLUMNS; column++) {
			if (!pfm_has_stem(name, length, synonyms[row][column]) &&
			    (column || !pfm_has_stem(name, length, long_names[row])))
				continue;
			local = local_name(row, column);
			basic = local ? NULL : basic_event(row);
		}
	}
	local = basic ? basic->name : local;
	if (!local || strlen(local) + rest > NAME_SIZE)
		return NULL;
	memmove(name + strlen(local), name + length, rest);
	memcpy(name, local, strlen(local));
	return basic;
}

static bool is_core_pmu(pfm_pmu_t id)
{
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

	return id == host_pmu.pmu || (!pfm_get_pmu_info(id, &pmu) && pmu.type == PFM_PMU_TYPE_CORE);
}

/* libpfm4 wants a colon before each modifier. @copy has room for one more character. */
static const char *split_levels(const char *name, char *copy)
{
	const char *last = strrchr(name, ':');

	if (!last || (strcmp(last, ":UK") && strcmp(last, ":KU")))
		return name;
	sprintf(copy, "%.*s:U:K", (int)(last - name), name);
	return copy;
}

/* Fill in @event's select from libpfm4's tables. */
static int look_up(struct pfm_event *event, unsigned int levels, bool *precise)
{
	int privilege = (levels & PFM_LEVEL_USER ? PFM_PLM3 : 0) |
			(levels & PFM_LEVEL_KERNEL ? PFM_PLM0 : 0);
	uint64_t codes[8];
	pfm_pmu_encode_arg_t encoding = {
		.size = sizeof(encoding), .codes = codes, .count = ARRAY_SIZE(codes),
	};
	char copy[NAME_SIZE + 1];
	pfm_event_info_t info;
	int error;

	if (!host_pmu.name)
		return refuse_unknown(event->name);
	error = pfm_get_os_event_encoding(split_levels(event->name, copy), privilege, PFM_OS_NONE,
					  &encoding);
	if (error == PFM_ERR_NOTFOUND)
		return refuse_unknown(event->name);
	if (error)
		return refuse_attributes(event->name, error);
	if (!describe(encoding.idx, &info) || !is_core_pmu(info.pmu))
		return pfm_refuse(EINVAL, "%s is not an event of the processor's own PMU",
				  event->name);
	if (encoding.count > 1)
		return pfm_refuse(EOPNOTSUPP, "%s needs an extra register, which perfmon lacks",
				  event->name);

	event->select = codes[0];
	*precise = info.is_precise;
	return 0;
}

int pfm_event_parse(const char *name, unsigned int levels, struct pfm_event *event)
{
	const struct basic_event *basic;
	bool precise = true;		/* without a table, that is for the kernel to say */
	int length, error;
	uint64_t code;

	*event = (struct pfm_event){};
	if (tidy(name, event->name))
		return -1;
	initialize();
	basic = localize(event->name);
	length = stem_length(event->name);
	if (pfm_is_perf_spelling(event->name))
		error = pfm_encode_perf_spelling(event, levels);
	else if (basic || pfm_is_raw_code(event->name, length, &code))
		error = pfm_encode(event, basic ? basic->code : code, event->name + length, levels);
	else
		error = look_up(event, levels, &precise);
	if (error)
		return -1;

	event->levels = (event->select & SELECT_USER ? PFM_LEVEL_USER : 0) |
			(event->select & SELECT_KERNEL ? PFM_LEVEL_KERNEL : 0);
	if (!event->levels)
		return pfm_refuse(EINVAL, "%s counts at no privilege level", event->name);
	pfm_x86_constrain(event, host_pmu.name, precise);
	return 0;
}
