// SPDX-License-Identifier: GPL-2.0
/*
 * Run the unit tests, which need no perfmon kernel, and print TAP.
 */
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"

static struct test {
	const char *name;
	void (*run)(void);
} *tests;
static size_t nr_tests;

void unit_add(const char *name, void (*run)(void))
{
	*array_add(tests, nr_tests) = (struct test){ name, run };
}

int main(void)
{
	int failed = 0, status;

	printf("1..%zu\n", nr_tests);
	for (size_t i = 0; i < nr_tests; i++) {
		fflush(stdout);
		if (!fork()) {
			tests[i].run();
			return EXIT_SUCCESS;
		}
		if (wait(&status) < 0)
			status = -1;
		printf("%sok %zu %s\n", status ? "not " : "", i + 1, tests[i].name);
		failed |= !!status;
	}
	return failed;
}
