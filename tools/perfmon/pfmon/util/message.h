/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_MESSAGE_H
#define PFMON_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "util/macros.h"

#define EXIT_USAGE	1	/* the request cannot be met on this machine */
#define EXIT_FAILED	255	/* the measurement could not be made */

/* What die_usage() exits with: EXIT_USAGE, unless that means something else to a verb */
extern int usage_status;

/* Messages go to stderr, with odd bytes escaped. */
__printf(1, 2) void warning(const char *format, ...);
__noreturn __printf(1, 2) void die_usage(const char *format, ...);
__noreturn __printf(1, 2) void die(const char *format, ...);
__noreturn __printf(2, 3) void die_with(int status, const char *format, ...);
/* die_usage() with @rule, if it is @broken */
void refuse_if(bool broken, const char *rule);
/* These two add errno's text, or the reason of a refused perfmon call. */
__noreturn __printf(1, 2) void die_errno(const char *format, ...);
__noreturn __printf(1, 2) void die_refused(const char *format, ...);

/* Where verbose() writes; NULL for nowhere */
extern FILE *verbose_file;
__printf(1, 2) void verbose(const char *format, ...);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif /* PFMON_MESSAGE_H */
