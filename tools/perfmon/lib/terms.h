/* SPDX-License-Identifier: MIT */
#ifndef LIBPERFMON_TERMS_H
#define LIBPERFMON_TERMS_H

#include <stdbool.h>

#include <perfmon/events.h>

/* As strsep() at a comma, but not at one inside "cpu/event=1,umask=2/" */
char *pfm_next_name(char **list);

/* Whether @name is one of perf's generic or cache events, or has the form PMU/TERMS/ */
bool pfm_is_perf_spelling(const char *name);

/* Fill in @event's select, from a name for which that is so. */
int pfm_encode_perf_spelling(struct pfm_event *event, unsigned int levels);

#endif /* LIBPERFMON_TERMS_H */
