// SPDX-License-Identifier: GPL-2.0
/*
 * A stand-in for libpfm 3, in the two ways that matter: its calls go to system
 * calls that no kernel has now, and it shares some names with libpfm4. As in
 * libpfm 3.4, the calls are in one file with things that a program needs.
 */
#include <errno.h>

static int lost_call(void)
{
	errno = ENOSYS;
	return -1;
}

#define LOST_CALL(name)	int name(void) __attribute__((alias("lost_call")))

LOST_CALL(pfm_create_context);
LOST_CALL(pfm_write_pmcs);
LOST_CALL(pfm_write_pmds);
LOST_CALL(pfm_read_pmds);
LOST_CALL(pfm_load_context);
LOST_CALL(pfm_start);
LOST_CALL(pfm_stop);

const char *pfm_strerror(int code)
{
	return "libpfm 3";
}
