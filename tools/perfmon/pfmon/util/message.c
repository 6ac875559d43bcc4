// SPDX-License-Identifier: GPL-2.0
/*
 * What pfmon tells the user, besides results.
 */
#include <errno.h>

#include "util/text.h"
#include "util/util.h"

FILE *verbose_file;
int usage_status = EXIT_USAGE;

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
	exit(usage_status);
}

void refuse_if(bool broken, const char *rule)
{
	if (broken)
		die_usage("%s", rule);
}

void die(const char *format, ...)
{
	say(FORMAT_ARGUMENTS(format), NULL);
	exit(EXIT_FAILED);
}

void die_with(int status, const char *format, ...)
{
	say(FORMAT_ARGUMENTS(format), NULL);
	exit(status);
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
