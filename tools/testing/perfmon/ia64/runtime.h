/* SPDX-License-Identifier: GPL-2.0 */
/* What the IA-64 selftests have in place of a C library and a harness. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

#include <asm/signal.h>
#include <asm/unistd.h>
#include <linux/errno.h>

/* Gives minus the errno on failure. */
long system_call(long number, long a, long b, long c, long d, long e);

#define padded_call(number, a, b, c, d, e, ...) \
	system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e))
#define call(name, ...)	padded_call(__NR_##name, __VA_ARGS__, 0, 0, 0, 0, 0)

/* A failure ends the process with status 1. */
void expect_at(long expected, long seen, const char *text, int line);
#define expect(expected, seen)	expect_at(expected, seen, #seen, __LINE__)

/* Each test runs in a process of its own. The list ends with an empty row. */
struct test {
	const char *name;
	void (*run)(void);
};

extern const struct test tests[];

/* The exit status of this program when it is run with an argument */
int after_exec(void);

long fork(void);
__attribute__((noreturn)) void leave(int status);
/* The status, in the form of wait() */
int wait_for(long pid);

/* Text lasts until the next call. find() gives what follows the last @label, or NULL. */
const char *read_file(const char *path);
const char *read_log(void);
const char *find(const char *text, const char *label);
unsigned long hex_after(const char *text, const char *label);

void *memset(void *to, int byte, size_t size);
void *memcpy(void *to, const void *from, size_t size);

#endif
