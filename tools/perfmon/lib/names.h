/* SPDX-License-Identifier: MIT */
#ifndef LIBPERFMON_NAMES_H
#define LIBPERFMON_NAMES_H

#include <stdbool.h>

#include <perfmon/pfmlib.h>

/*
 * Step through the events of the processor's own PMU, starting from an @event
 * that is all zero. Returns false after the last.
 */
bool pfm_next_event(pfm_event_info_t *event);

/* Step through @event's unit masks, starting with *@position at 0. */
int pfm_next_umask(const pfm_event_info_t *event, int *position, pfm_event_attr_info_t *umask);

#endif /* LIBPERFMON_NAMES_H */
