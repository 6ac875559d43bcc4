// SPDX-License-Identifier: GPL-2.0
/*
 * Messages, memory, time and /proc.
 */
#include <errno.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "text.h"
#include "util.h"

#define SMALL_BYTES 1024

FILE *verbose_file;

#define FORMAT_ARGUMENTS(format) ({				\
	va_list args;						\
	char *text;						\
								\
	va_start(args, format);					\
	if (vasprintf(&text, format, args) < 0)			\
		text = NULL;					\
	va_end(args);						\
	(char *)must(text);					\
})

/* Frees @text. */
static void say(char *text, const char *cause)
{
	char *escaped = text_escape(text);

	fflush(stdout);
	fprintf(stderr, "pfmon: %s%s%s\n", escaped, cause ? ": " : "", cause ?: "");
	free(escaped);
	free(text);
}

void warning(const char *format, ...)
{
	say(FORMAT_ARGUMENTS(format), NULL);
}

void die_usage(const char *format, ...)
{
	say(FORMAT_ARGUMENTS(format), NULL);
	exit(EXIT_USAGE);
}

void die(const char *format, ...)
{
	say(FORMAT_ARGUMENTS(format), NULL);
	exit(EXIT_FAILED);
}

void die_errno(const char *format, ...)
{
	const char *cause = strerror(errno);

	say(FORMAT_ARGUMENTS(format), cause);
	exit(EXIT_FAILED);
}

void die_refused(const char *format, ...)
{
	int status = errno == ENOSYS ? EXIT_USAGE : EXIT_FAILED;

	say(FORMAT_ARGUMENTS(format), pfm_reason());
	exit(status);
}

void verbose(const char *format, ...)
{
	char *text;

	if (!verbose_file)
		return;
	text = FORMAT_ARGUMENTS(format);
	text_print(verbose_file, text);
	fputc('\n', verbose_file);
	free(text);
}

void *must(void *allocation)
{
	if (allocation)
		return allocation;
	fputs("pfmon: out of memory\n", stderr);
	exit(EXIT_FAILED);
}

void *xcalloc(size_t count, size_t size)
{
	void *memory;

	if (count > SMALL_BYTES || size > SMALL_BYTES)
		return must(calloc(count ?: 1, size));
	/* glibc's calloc() bypasses its cache, and the compiler makes one of a memset(). */
	memory = must(malloc(count * size ?: 1));
	explicit_bzero(memory, count * size);
	return memory;
}

char *xstrdup(const char *text)
{
	return must(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	return FORMAT_ARGUMENTS(format);
}

/* The room doubles whenever @count is a power of two. */
void *array_grow(void *array, size_t count, size_t size)
{
	char *elements;

	memcpy(&elements, array, sizeof(elements));
	if (powerof2(count)) {
		elements = must(reallocarray(elements, 2 * count ?: 1, size));
		memcpy(array, &elements, sizeof(elements));
	}
	return memset(elements + count * size, 0, size);
}

struct rlimit raise_file_limit(void)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	return files;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

const char *date_now(void)
{
	static char text[64];
	time_t now = time(NULL);

	strftime(text, sizeof(text), "%c", localtime(&now));
	return text;
}

char *read_text(const char *path_format, ...)
{
	char *path = FORMAT_ARGUMENTS(path_format), text[8192];
	FILE *file = fopen(path, "re");
	size_t length;

	free(path);
	if (!file)
		return NULL;
	length = fread(text, 1, sizeof(text), file);
	fclose(file);
	if (length && (text[length - 1] == '\n' || !text[length - 1]))
		length--;
	for (size_t i = 0; i < length; i++)
		text[i] = text[i] ?: ' ';
	return must(strndup(text, length));
}

int proc_status(int tid, const char *key)
{
	char *status = read_text("/proc/%d/status", tid), *label = xasprintf("\n%s:", key);
	const char *field = status ? strstr(status, label) : NULL;
	int value = field ? atoi(field + strlen(label)) : 0;

	free(label);
	free(status);
	return value;
}

char *proc_program(int tid)
{
	char link[32], path[PATH_MAX];
	ssize_t length;

	snprintf(link, sizeof(link), "/proc/%d/exe", tid);
	length = readlink(link, path, sizeof(path));
	return length < 0 ? xstrdup("?") : must(strndup(path, length));
}
