// SPDX-License-Identifier: GPL-2.0
/*
 * Input for the code that wants a path.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"
#include "file.h"

const char *file_with(const void *bytes, size_t size)
{
	static char *path;
	static int fd;

	if (!path) {
		fd = memfd_create("input", MFD_CLOEXEC);
		path = xasprintf("/proc/self/fd/%d", fd);
	}
	CHECK(pwrite(fd, bytes, size, 0) == (ssize_t)size && !ftruncate(fd, size));
	return path;
}
