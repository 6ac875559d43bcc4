/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_UTIL_H
#define PFMON_UTIL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "../lib/internal.h"

#define __noreturn	__attribute__((noreturn))

#define COMPARE(a, b)	(((a) > (b)) - ((a) < (b)))

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

#define EXIT_USAGE	1	/* the request cannot be met on this machine */
#define EXIT_FAILED	255	/* the measurement could not be made */

/* Messages go to stderr, with odd bytes escaped. */
__printf(1, 2) void warning(const char *format, ...);
__noreturn __printf(1, 2) void die_usage(const char *format, ...);
__noreturn __printf(1, 2) void die(const char *format, ...);
/* These two add errno's text, or the reason of a refused perfmon call. */
__noreturn __printf(1, 2) void die_errno(const char *format, ...);
__noreturn __printf(1, 2) void die_refused(const char *format, ...);

/* Where verbose() writes; NULL for nowhere */
extern FILE *verbose_file;
__printf(1, 2) void verbose(const char *format, ...);

/* None of these returns NULL for lack of memory. */
void *must(void *allocation);
void *xcalloc(size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 2) char *xasprintf(const char *format, ...);

/* Add a zeroed element to an array of @count, and return it. */
#define array_add(array, count) ((typeof(array))array_grow(&(array), (count)++, sizeof(*(array))))
void *array_grow(void *array, size_t count, size_t size);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* Allow as many descriptors as possible. Returns the old limit. */
struct rlimit raise_file_limit(void);

uint64_t now_ns(void);
/* The date in asctime()'s style, valid until the next call */
const char *date_now(void);

/* A whole small file, with spaces for its zero bytes and none at the end; or NULL. */
__printf(1, 2) char *read_text(const char *path_format, ...);
/* The number in the field @key of /proc/TID/status, or 0 */
int proc_status(int tid, const char *key);
/* The path of a task's program, or "?" */
char *proc_program(int tid);

#endif /* PFMON_UTIL_H */
