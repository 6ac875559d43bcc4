// SPDX-License-Identifier: GPL-2.0
/*
 * Why a call was refused. The reason stays with the calling thread, like errno,
 * because a refused creation has no context to keep it in.
 */
#include <linux/export.h>
#include <linux/sched.h>

#include "context.h"
#include "debug.h"

static_assert(sizeof_field(struct task_struct, pfm_reason) == PFM_MAX_REASON);

int pfm_refuse(int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(current->pfm_reason, PFM_MAX_REASON, fmt, args);
	va_end(args);

	pfm_debug("%s", current->pfm_reason);
	return err;
}
EXPORT_SYMBOL_GPL(pfm_refuse);

/* Add to the reason which element of a vector it is about. */
int pfm_blame_element(int err, unsigned int index)
{
	char reason[PFM_MAX_REASON];

	strscpy(reason, current->pfm_reason, sizeof(reason));
	scnprintf(current->pfm_reason, PFM_MAX_REASON, "element %u: %s", index,
		  reason);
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
