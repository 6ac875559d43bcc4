/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_ITANIUM_H
#define PFMON_ITANIUM_H

#include "../lib/names.h"
#include "events.h"

/* The PMDs that are counters, if this is an IA-64 PMU; otherwise 0 */
uint64_t itanium_counters(void);

/* These stand in for pfm_next_event() and pfm_event_parse() on such a PMU. */
bool itanium_next_event(pfm_event_info_t *event);
void itanium_parse_event(const char *name, unsigned int levels, struct pfm_event *event);

/* On any PMU: refuse the options that it lacks, and add the PMCs of the matchers. */
void itanium_check_set(unsigned int id);
void itanium_add_matchers(unsigned int id);

#endif /* PFMON_ITANIUM_H */
