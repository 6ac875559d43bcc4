// SPDX-License-Identifier: GPL-2.0
#include "kernel_log.h"

#include <regex.h>

/* The descriptor gives what is logged from now on. */
int open_log(void)
{
	int log = must(open("/dev/kmsg", O_RDONLY | O_NONBLOCK));

	must(lseek(log, 0, SEEK_END));
	return log;
}

/* Read on in the kernel's log, up to a line that matches. */
bool logged(int log, const char *pattern)
{
	bool found = false;
	char line[1024];
	ssize_t length;
	regex_t regex;

	check(!regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE));
	while (!found && (length = read(log, line, sizeof(line) - 1)) > 0) {
		line[length] = '\0';
		found = !regexec(&regex, strchr(line, ';') + 1, 0, NULL, 0);
	}
	regfree(&regex);
	return found;
}
