/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests that run the IA-64 descriptions on the kernel's test back end */
#ifndef MOCK_H
#define MOCK_H

#include "helpers.h"

#define MOCK		"/sys/kernel/debug/perfmon_mock/"

/* The description that the back end hosts, or "" without one */
static inline const char *mock_model(void)
{
	return access(MOCK "registers", F_OK) ? "" : read_text(SYSFS "pmu_desc/model");
}

/* The number that follows @label in @path */
static inline uint64_t number_after(const char *path, const char *label)
{
	const char *found = strstr(read_text("%s", path), label);

	check(found);
	return strtoull(found + strlen(label), NULL, 0);
}

/* What this CPU's register holds; @kind is pmc, pmd, ibr or dbr. */
static inline uint64_t mock_register(const char *kind, unsigned int num)
{
	char label[16];

	snprintf(label, sizeof(label), "\n%s%u=", kind, num);
	return number_after(MOCK "registers", label);
}

static inline uint64_t proc_perfmon(const char *name)
{
	char label[32];

	snprintf(label, sizeof(label), "\n%-26s:", name);
	return number_after("/proc/perfmon", label);
}

#endif
