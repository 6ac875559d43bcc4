/* SPDX-License-Identifier: MIT */
#ifndef LIBPERFMON_CODES_H
#define LIBPERFMON_CODES_H

#include <stdbool.h>

#include <perfmon/events.h>

enum basic { BASIC_INSTRUCTIONS, BASIC_CYCLES, BASIC_BRANCHES, NR_BASICS };

struct basic_event {
	const char *name;
	uint64_t code;
	const char *description;
};

/* @intel is false for AMD. */
const struct basic_event *pfm_basic_event(enum basic which, bool intel);

/* Whether the first @length characters of @name are all of @stem */
bool pfm_has_stem(const char *name, size_t length, const char *stem);

/* Whether the first @length characters of @name are a raw code, such as R00C0 */
bool pfm_is_raw_code(const char *name, int length, uint64_t *code);

/* Fill in @event's select, from @code and the @modifiers that end its name. */
int pfm_encode(struct pfm_event *event, uint64_t code, const char *modifiers, unsigned int levels);

#endif /* LIBPERFMON_CODES_H */
