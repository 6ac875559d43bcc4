// SPDX-License-Identifier: GPL-2.0
/*
 * Why a call was refused. The reason stays with the calling thread, like errno,
 * because a refused creation has no context to keep it in.
 */
#include <linux/export.h>
#include <linux/gfp.h>

#include "debug.h"
#include "reason.h"
#include "thread.h"

/* Lack of memory is a reason too. */
static char *pfm_room_for_reason(void)
{
	return pfm_make_thread(current, GFP_KERNEL_ACCOUNT | __GFP_NOFAIL)->reason;
}

int pfm_refuse(int err, const char *fmt, ...)
{
	char *reason = pfm_room_for_reason();
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason, PFM_MAX_REASON, fmt, args);
	va_end(args);

	pfm_debug("%s", reason);
	return err;
}
EXPORT_SYMBOL_GPL(pfm_refuse);

const char *pfm_last_reason(void)
{
	const struct pfm_thread *thread = pfm_thread_of(current);

	return thread ? thread->reason : "";
}

/* Add to the reason which element of a vector it is about. */
int pfm_blame(int err, const char *what, unsigned int index)
{
	char reason[PFM_MAX_REASON];

	strscpy(reason, pfm_last_reason(), sizeof(reason));
	scnprintf(pfm_room_for_reason(), PFM_MAX_REASON, "%s %u: %s", what, index, reason);
	return err;
}

int pfm_bad_address(void)
{
	return pfm_refuse(-EFAULT, "the argument is at a bad address");
}

int pfm_no_memory(void)
{
	return pfm_refuse(-ENOMEM, "out of memory");
}
