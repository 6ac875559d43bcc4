/* SPDX-License-Identifier: GPL-2.0 */
/* Every command of both generations, and what it takes. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "helpers.h"

enum shape {
	NO_ARG,
	ONE,
	OPTIONAL,
	VECTOR,
	VECTOR_V20,	/* of at least one element */
};

#define NO_FD		0x1
#define COPIES_BACK	0x2

struct command {
	int number;
	size_t size;
	enum shape shape;
	unsigned int flags;
	int errors[3];	/* with a good argument, when UNLOADED, LOADED and MASKED */
};

extern const struct command commands[], * const commands_end;

void *good_arg(const struct command *command);
int in_state(int state);
int error_in(const struct command *command, int state);

#endif
