/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel holds on behalf of contexts. */
#ifndef LEFTOVERS_H
#define LEFTOVERS_H

#include "helpers.h"

uint64_t contexts_in_existence(void);
uint64_t cpu_sessions(void);
uint64_t locked_pages(void);
bool nothing_is_left(void);

#endif
