// SPDX-License-Identifier: MIT
/*
 * perf's spellings of events. Their meaning comes from sysfs, where perf finds it too.
 */
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codes.h"
#include "internal.h"
#include "terms.h"

#define PMU_DIRECTORY	"/sys/bus/event_source/devices/cpu"
#define PMU_PREFIX	"CPU/"
#define TEXT_SIZE	128

static const char *const generic_events[] = {
	"BRANCH-MISSES", "BUS-CYCLES", "CACHE-MISSES", "CACHE-REFERENCES", "REF-CYCLES",
	"STALLED-CYCLES-BACKEND", "STALLED-CYCLES-FRONTEND",
};

static bool is_generic(const char *name)
{
	size_t length = strcspn(name, ":");

	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++)
		if (pfm_has_stem(name, length, generic_events[i]))
			return true;
	return false;
}

static bool is_cache_event(const char *name)
{
	return !fnmatch("@(L1-[DI]CACHE|LLC|[DI]TLB|BRANCH|NODE)-@(LOAD|STORE|PREFETCH)*", name,
			FNM_EXTMATCH);
}

bool pfm_is_perf_spelling(const char *name)
{
	return strchr(name, '/') ||
	       (strchr(name, '-') && (is_generic(name) || is_cache_event(name)));
}

char *pfm_next_name(char **list)
{
	char *name = *list, *end = name;

	for (bool inside = false; *end && (inside || *end != ','); end++)
		inside ^= *end == '/';
	*list = *end ? end + 1 : NULL;
	*end = '\0';
	return name;
}

/* The one line of the file that @directory has for @word */
static bool read_definition(const char *directory, const char *word, char *text)
{
	char path[sizeof(PMU_DIRECTORY) + 2 * TEXT_SIZE];
	FILE *file;
	bool found;

	snprintf(path, sizeof(path), PMU_DIRECTORY "/%s/%s", directory, word);
	for (char *c = path; *c; c++)
		*c = *c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c;
	file = fopen(path, "re");
	if (!file)
		return false;
	found = fscanf(file, "%127s", text) == 1;
	fclose(file);
	return found;
}

/* Spread @value over @ranges, such as "0-7,32-35". Returns false if it does not fit. */
static bool deposit(uint64_t *code, const char *ranges, uint64_t value)
{
	char *end;

	do {
		unsigned long bit = strtoul(ranges, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : bit;

		for (; bit <= last && bit < 64; bit++, value >>= 1)
			*code = (*code & ~BIT_ULL(bit)) | (value & 1) << bit;
		ranges = end + 1;
	} while (*end == ',');
	return !value;
}

static bool parse_value(const char *text, uint64_t *value)
{
	char *end;

	/* As in perf, a leading zero does not make it octal. */
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

static int apply_field(const char *name, const char *field, const char *text, uint64_t *code)
{
	char format[TEXT_SIZE] = "config:0-63";
	uint64_t value = 1;

	if (strcasecmp(field, "config") && !read_definition("format", field, format))
		return pfm_refuse(ENOENT, "%s: this processor has no event or field '%s'", name,
				  field);
	if (strncmp(format, "config:", strlen("config:")))
		return pfm_refuse(EOPNOTSUPP, "%s needs an extra register, which perfmon lacks",
				  name);
	if (text && !parse_value(text, &value))
		return pfm_refuse(EINVAL, "%s: '%s' is not a number", name, text);
	if (!deposit(code, format + strlen("config:"), value))
		return pfm_refuse(EINVAL, "%s: %s is too large for %s", name, text, field);
	return 0;
}

/* A term is FIELD=VALUE, a one-bit FIELD, or with @aliases an event that stands for terms. */
static int apply_terms(const char *name, char *terms, bool aliases, uint64_t *code)
{
	char alias[TEXT_SIZE];
	int error = 0;

	while (terms && !error) {
		char *value = strsep(&terms, ","), *field = strsep(&value, "=");

		if (!value && aliases && read_definition("events", field, alias))
			error = apply_terms(name, alias, false, code);
		else
			error = apply_field(name, field, value, code);
	}
	return error;
}

static int encode_generic(struct pfm_event *event, unsigned int levels)
{
	int length = strcspn(event->name, ":");
	char word[TEXT_SIZE], terms[TEXT_SIZE];
	uint64_t code = 0;

	snprintf(word, sizeof(word), "%.*s", length, event->name);
	if (!read_definition("events", word, terms))
		return pfm_refuse(ENOENT, "Linux knows no %s event on this processor", word);
	return apply_terms(event->name, terms, false, &code) ?:
	       pfm_encode(event, code, event->name + length, levels);
}

static void drop_spaces(char *text)
{
	char *end = text;

	for (; *text; text++)
		if (*text != ' ')
			*end++ = *text;
	*end = '\0';
}

static int encode_terms(struct pfm_event *event, unsigned int levels)
{
	const char *first = event->name + strlen(PMU_PREFIX), *end;
	char terms[TEXT_SIZE];
	uint64_t code = 0;

	drop_spaces(event->name);
	if (strncmp(event->name, PMU_PREFIX, strlen(PMU_PREFIX)))
		return pfm_refuse(EINVAL, "%s is not an event of the processor's own PMU, cpu",
				  event->name);
	end = strchr(first, '/');
	if (!end)
		return pfm_refuse(EINVAL, "%s lacks its closing slash", event->name);

	snprintf(terms, sizeof(terms), "%.*s", (int)(end - first), first);
	return apply_terms(event->name, terms, true, &code) ?:
	       pfm_encode(event, code, end + 1, levels);
}

int pfm_encode_perf_spelling(struct pfm_event *event, unsigned int levels)
{
	if (strchr(event->name, '/'))
		return encode_terms(event, levels);
	if (is_generic(event->name))
		return encode_generic(event, levels);
	return pfm_refuse(EOPNOTSUPP,
			  "%s: perf's cache events are not supported; give the processor's own event",
			  event->name);
}
