/* SPDX-License-Identifier: GPL-2.0 */
/* A list of system calls, made by code whose user-level events are known exactly. */
#ifndef SCRIPT_H
#define SCRIPT_H

/* From the return of one call up to the next, that included */
#define LINE_INSNS(loops)	(2ULL * (loops) + 11)
#define LINE_BRANCHES(loops)	((loops) + 2ULL)

struct line {
	long number;		/* 0 after the last line */
	long args[4];
	long result;		/* or a negative errno */
	long loops;		/* to spin afterwards; at least 1 */
};

void run_script(struct line *line);

#endif
