// SPDX-License-Identifier: GPL-2.0
/* The kernel's files in /proc and /sys. */
#include "helpers.h"

#include <limits.h>
#include <stdarg.h>

#define MAX_CHANGES	256

struct setting {
	char path[96], value[32];
};

/* Shared, so that a parent can undo what an unprivileged or dead test did */
static struct {
	int count;
	struct setting old[MAX_CHANGES];
} *changes;

static char *read_file(const char *path)
{
	static char text[16384];
	int fd = must_at(open(path, O_RDONLY), path, __FILE__, __LINE__);
	size_t length = 0, part;

	while ((part = must(read(fd, text + length, sizeof(text) - 1 - length))))
		length += part;
	close(fd);
	check(length && text[length - 1] == '\n');
	text[length - 1] = '\0';
	return text;
}

const char *read_text(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return read_file(path);
}

int write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY), result;

	if (fd < 0)
		return -1;
	result = write(fd, text, strlen(text));
	close(fd);
	return result < 0 ? -1 : 0;
}

uint64_t number_in(const char *path)
{
	char *text = read_file(path), *end;
	uint64_t number = strtoull(text, &end, 0);

	check(end > text && !*end);
	return number;
}

const char *fdinfo(int fd, const char *key)
{
	char label[32], *value;

	snprintf(label, sizeof(label), "\npfm_%s:\t", key);
	value = strstr(read_text(FDINFO, fd), label);
	check(value);
	value += strlen(label);
	*strchrnul(value, '\n') = '\0';
	return value;
}

uint64_t task_sessions(void)
{
	return number_in(SYSFS "task_sessions_count");
}

uint64_t buffer_bytes(void)
{
	return number_in(SYSFS "smpl_buffer_mem_cur");
}

static pid_t watchdog_stopper;

/* The tests need every counter, and the NMI watchdog keeps one. */
__attribute__((constructor)) static void prepare_settings(void)
{
	changes = mmap(NULL, sizeof(*changes), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	check(changes != MAP_FAILED);

	if (!access(WATCHDOG, W_OK) && number_in(WATCHDOG)) {
		must(write_text(WATCHDOG, "0"));
		watchdog_stopper = getpid();
	}
}

__attribute__((destructor)) static void restart_watchdog(void)
{
	if (getpid() == watchdog_stopper)
		must(write_text(WATCHDOG, "1"));
}

/* The test's fixture must call restore_settings(), in FIXTURE_TEARDOWN_PARENT(). */
void change_setting(const char *path, const char *value)
{
	struct setting *old = &changes->old[changes->count];

	check(changes->count < MAX_CHANGES);
	snprintf(old->path, sizeof(old->path), "%s", path);
	snprintf(old->value, sizeof(old->value), "%.31s", read_file(path));
	changes->count++;
	must_at(write_text(path, value), path, __FILE__, __LINE__);
}

void restore_settings(void)
{
	while (changes->count) {
		struct setting *old = &changes->old[--changes->count];

		must_at(write_text(old->path, old->value), old->path, __FILE__, __LINE__);
	}
}
