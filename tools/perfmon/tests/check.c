// SPDX-License-Identifier: GPL-2.0
/*
 * Claims about the code under test. A false one ends the process.
 */
#include "check.h"

void check(bool holds, const char *claim, const char *file, int line)
{
	if (holds)
		return;
	printf("# %s:%d: not true: %s\n", file, line, claim);
	fflush(NULL);
	abort();
}

void check_text(const char *text, const char *want, const char *file, int line)
{
	if (!text || strcmp(text, want))
		check(false, xasprintf("'%s' is '%s'", text ?: "(null)", want), file, line);
}

/* The tests leave their memory to the exit. pfmon's own leaks are looked for in a guest. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0:abort_on_error=1";
}
