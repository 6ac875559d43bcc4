// SPDX-License-Identifier: MIT
/*
 * Why the calling thread's last call was refused, by the kernel or by us.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "internal.h"
#include "syscall.h"

static __thread char reason[2 * PFM_MAX_REASON];
static __thread bool reason_is_ours;

int pfm_kernel_refused(int error)
{
	reason_is_ours = false;
	errno = error;
	return -1;
}

int pfm_refuse(int error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	reason_is_ours = true;
	errno = error;
	return -1;
}

const char *pfm_reason(void)
{
	int error = errno, ret = 0;

	if (!reason_is_ours)
		ret = raw_perfmonctl(-1, PFM_CMD_GET_REASON, reason, sizeof(reason));
	errno = error;
	if (ret == -ENOSYS)
		return "this kernel has no perfmon";
	return ret < 0 ? "perfmonctl() is blocked, perhaps by a seccomp filter" : reason;
}
