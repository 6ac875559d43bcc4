/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_ABI_V20_H
#define _PERFMON_ABI_V20_H

#include "command.h"

#define PFM_NR_V20_COMMANDS	0x22

/* By number. Those that do not exist have no name. */
extern const struct pfm_command pfm_v20_commands[PFM_NR_V20_COMMANDS];

#endif /* _PERFMON_ABI_V20_H */
