/* SPDX-License-Identifier: GPL-2.0 */
/* Leaving a pattern in memory that the kernel is about to hand out again. */
#ifndef POISON_H
#define POISON_H

#include "helpers.h"

#define POISON	0xa5

void poison_free_pages(void);
void poison_free_memory(void);
void poison_stack(int fd);
bool holds_poison(const void *data, size_t size);

#endif
