/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_USAGE_H
#define PFMON_USAGE_H

/* What a subject has used, besides the events */
enum usage { USAGE_CPU, USAGE_FAULTS, USAGE_SWITCHES, USAGE_MIGRATIONS, USAGE_ELAPSED, NR_USAGES };

extern const char *const usage_names[NR_USAGES];

/* Returns NR_USAGES if @name is none of them. */
enum usage usage_find(const char *name);

#endif /* PFMON_USAGE_H */
