// SPDX-License-Identifier: GPL-2.0
/* The first process: it runs the tests, and writes TAP to the kernel's log. */
#include <linux/fcntl.h>

#include "runtime.h"

#define SYSLOG_READ_ALL	3

static char text[16384], line[256];
static size_t line_length;
static long log_fd;

void *memset(void *to, int byte, size_t size)
{
	while (size--)
		((char *)to)[size] = byte;
	return to;
}

void *memcpy(void *to, const void *from, size_t size)
{
	while (size--)
		((char *)to)[size] = ((const char *)from)[size];
	return to;
}

static void put(const char *words)
{
	while (*words && line_length < sizeof(line) - 1)
		line[line_length++] = *words++;
}

static void put_number(unsigned long number, unsigned int base)
{
	if (number >= base)
		put_number(number / base, base);
	put((char[]){ "0123456789abcdef"[number % base], '\0' });
}

static void begin_line(const char *words)
{
	line_length = 0;
	put("TAP: ");
	put(words);
}

static void end_line(void)
{
	line[line_length++] = '\n';
	call(write, log_fd, line, line_length);
}

void leave(int status)
{
	for (;;)
		call(exit, status);
}

void expect_at(long expected, long seen, const char *expression, int line_number)
{
	if (expected == seen)
		return;

	begin_line("# line ");
	put_number(line_number, 10);
	put(": expected 0x");
	put_number(expected, 16);
	put(", got 0x");
	put_number(seen, 16);
	put(" from ");
	put(expression);
	end_line();
	leave(1);
}

long fork(void)
{
	long pid = call(clone, SIGCHLD);

	expect(true, pid >= 0);
	return pid;
}

int wait_for(long pid)
{
	int status;

	expect(pid, call(wait4, pid, &status));
	return status;
}

static const char *end_text(long length)
{
	expect(true, length > 0);
	text[length] = '\0';
	return text;
}

const char *read_file(const char *path)
{
	long fd = call(open, path, O_RDONLY), length = call(read, fd, text, sizeof(text) - 1);

	call(close, fd);
	return end_text(length);
}

const char *read_log(void)
{
	return end_text(call(syslog, SYSLOG_READ_ALL, text, sizeof(text) - 1));
}

const char *find(const char *within, const char *label)
{
	const char *found = NULL;

	for (; *within; within++) {
		size_t same = 0;

		while (label[same] && label[same] == within[same])
			same++;
		if (!label[same])
			found = within + same;
	}
	return found;
}

unsigned long hex_after(const char *within, const char *label)
{
	const char *digit = find(within, label);
	unsigned long number = 0;

	expect(true, !!digit);
	while (*digit == ' ' || *digit == ':')
		digit++;
	for (; *digit > ' '; digit++)
		number = number * 16 + (*digit <= '9' ? *digit - '0' : *digit - 'a' + 10);
	return number;
}

static void mount(const char *type, const char *directory)
{
	call(mkdir, directory, 0755);
	call(mount, type, directory, type);
}

static void run_test(const struct test *test)
{
	long pid = fork();

	if (!pid) {
		call(setpgid, 0, 0);
		test->run();
		leave(0);
	}

	begin_line(wait_for(pid) ? "not ok " : "ok ");
	put_number(test - tests + 1, 10);
	put(" ");
	put(test->name);
	end_line();

	/* What a failure left behind must not fail the next test. */
	call(kill, -pid, SIGKILL);
	while (call(wait4, -1) > 0)
		continue;
}

void start(long argc)
{
	const struct test *test;

	if (argc > 1 && call(getpid, 0) != 1)
		leave(after_exec());

	mount("devtmpfs", "/dev");
	mount("proc", "/proc");
	mount("sysfs", "/sys");
	log_fd = call(open, "/dev/kmsg", O_WRONLY);

	for (test = tests; test->name; test++)
		run_test(test);
	begin_line("1..");
	put_number(test - tests, 10);
	end_line();

	/* Wait to be switched off: init must not exit. */
	for (;;)
		call(poll, NULL, 0, -1);
}
