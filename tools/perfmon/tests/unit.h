/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_UNIT_H
#define PFMON_UNIT_H

#include "../pfmon/util.h"

/* Define a test. Each runs in a process of its own, with random() seeded alike. */
#define TEST(name)								\
	static void test_##name(void);						\
	static __attribute__((constructor)) void register_##name(void)		\
	{									\
		unit_add(#name, test_##name);					\
	}									\
	static void test_##name(void)

#define CHECK(holds)		unit_check(holds, #holds, __FILE__, __LINE__)
#define CHECK_TEXT(text, want)	unit_check_text(text, want, __FILE__, __LINE__)

void unit_add(const char *name, void (*run)(void));
void unit_check(bool holds, const char *claim, const char *file, int line);
void unit_check_text(const char *text, const char *want, const char *file, int line);

#endif /* PFMON_UNIT_H */
