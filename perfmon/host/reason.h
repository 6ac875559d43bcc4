/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_HOST_REASON_H
#define _PERFMON_HOST_REASON_H

#include <linux/perfmon_registers.h>

const char *pfm_last_reason(void);
__cold int pfm_blame(int err, const char *what, unsigned int index);
__cold int pfm_bad_address(void);
__cold int pfm_no_memory(void);

static inline int pfm_blame_element(int err, unsigned int index)
{
	return pfm_blame(err, "element", index);
}

#endif /* _PERFMON_HOST_REASON_H */
