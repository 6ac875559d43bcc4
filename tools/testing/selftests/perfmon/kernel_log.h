/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the kernel's log. */
#ifndef KERNEL_LOG_H
#define KERNEL_LOG_H

#include "helpers.h"

int open_log(void);
bool logged(int log, const char *pattern);

#endif
