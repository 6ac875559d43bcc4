// SPDX-License-Identifier: MIT
/*
 * Events that need no table: raw codes, and the three whose codes are the same
 * on all of a vendor's processors.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "codes.h"
#include "x86.h"

#define MAX_DIGITS	16

/* As in perf, a raw code does not decide these. */
#define SELECT_CONTROL	(SELECT_USER | SELECT_KERNEL | SELECT_PIN | SELECT_INTERRUPT | \
			 SELECT_ENABLE)

const struct basic_event *pfm_basic_event(enum basic which, bool intel)
{
	static const struct basic_event of_intel[NR_BASICS] = {
		{ "INSTRUCTIONS_RETIRED", 0xc0, "Instructions that completed" },
		{ "UNHALTED_CORE_CYCLES", 0x3c, "Cycles in which the core was not halted" },
		{ "BRANCH_INSTRUCTIONS_RETIRED", 0xc4, "Branches that completed" },
	}, of_amd[NR_BASICS] = {
		{ "RETIRED_INSTRUCTIONS", 0xc0, "Instructions that completed" },
		{ "CYCLES_NOT_IN_HALT", 0x76, "Cycles in which the core was not halted" },
		{ "RETIRED_BRANCH_INSTRUCTIONS", 0xc2, "Branches that completed" },
	};

	return &(intel ? of_intel : of_amd)[which];
}

bool pfm_has_stem(const char *name, size_t length, const char *stem)
{
	return length && !strncmp(name, stem, length) && !stem[length];
}

/* It needs a decimal digit, or READ and REF would count something in silence. */
bool pfm_is_raw_code(const char *name, int length, uint64_t *code)
{
	size_t digits = length - 1;

	if (*name != 'R' || digits > MAX_DIGITS || strspn(name + 1, "0123456789ABCDEF") != digits ||
	    strspn(name + 1, "ABCDEF") == digits)
		return false;
	*code = strtoull(name + 1, NULL, 16);
	return true;
}

int pfm_encode(struct pfm_event *event, uint64_t code, const char *modifiers, unsigned int levels)
{
	bool user = levels & PFM_LEVEL_USER, kernel = levels & PFM_LEVEL_KERNEL;

	if (*modifiers) {
		user = strchr(modifiers, 'U');
		kernel = strchr(modifiers, 'K');
		if (modifiers[strspn(modifiers, ":UK")] || !(user || kernel))
			return pfm_refuse(EINVAL, "%s: this event takes only :u and :k",
					  event->name);
	}
	event->select = (code & ~SELECT_CONTROL) | SELECT_INTERRUPT | SELECT_ENABLE |
			(user ? SELECT_USER : 0) | (kernel ? SELECT_KERNEL : 0);
	return 0;
}
