/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a command declares its needs to the dispatcher.
 */
#ifndef _PERFMON_SYSCALL_H
#define _PERFMON_SYSCALL_H

#include "context.h"

/* How many elements; with none of these, arg and narg are ignored */
#define PFM_ONE		BIT(0)	/* exactly one */
#define PFM_OPTIONAL	BIT(1)	/* one, or none */
#define PFM_ANY		BIT(2)	/* any number */
#define PFM_SOME	BIT(3)	/* at least one */
#define PFM_COUNTED	(PFM_ONE | PFM_OPTIONAL | PFM_ANY | PFM_SOME)

/* No vector this short can exceed the lowest arg_mem_max. */
#define PFM_FEW		16

/* Copies that the dispatcher makes */
#define PFM_IN		BIT(4)
#define PFM_OUT		BIT(5)	/* even after a refusal */

/* What the command works on */
#define PFM_NEEDS_PMU	BIT(6)	/* a description, and no context */
#define PFM_NEEDS_CTX	BIT(7)
#define PFM_LOCK	BIT(8)	/* with its mutex held */
#define PFM_IF_LOADED	BIT(9)
#define PFM_IF_UNLOADED	BIT(10)
#define PFM_LOCKED_CTX	(PFM_NEEDS_CTX | PFM_LOCK)

/**
 * struct pfm_command - a row of a command table
 * @name: for the trace.
 * @run: does the work. @ctx is NULL without %PFM_NEEDS_CTX. With %PFM_IN or
 *	%PFM_OUT it gets the dispatcher's copy of the elements.
 * @run_user: the same for a command that makes its own copies.
 * @size: of one element.
 * @needs: the bits above.
 */
struct pfm_command {
	const char	*name;
	union {
		int (*run)(struct pfm_context *ctx, void *arg, unsigned int count);
		int (*run_user)(struct pfm_context *ctx, void __user *arg,
				unsigned int count);
	};
	u16		size;
	u16		needs;
};

#define PFM_NR_V20_COMMANDS	0x22
#define PFM_NR_NATIVE_COMMANDS	(PFM_CMD_REPORT + 1 - PFM_CMD_CREATE_CONTEXT)

extern const struct pfm_command pfm_v20_commands[PFM_NR_V20_COMMANDS];
extern const struct pfm_command pfm_native_commands[PFM_NR_NATIVE_COMMANDS];
extern unsigned long pfm_arg_mem_max;

/* syscall.c: the dispatcher's less common steps */
int pfm_check_count(const struct pfm_command *command, int narg);
__cold int pfm_refuse_descriptor(const struct pfm_command *command, int fd, int narg);

/* native.c and v20.c: the commands of every measurement each have a dispatcher of their own. */
#define PFM_DECLARE_DISPATCHERS(name)					\
	int pfm_dispatch_##name(int fd, void __user *arg, int narg),	\
	    pfm_dispatch_v20_##name(int fd, void __user *arg, int narg)

PFM_DECLARE_DISPATCHERS(read);
PFM_DECLARE_DISPATCHERS(start);
PFM_DECLARE_DISPATCHERS(stop);
PFM_DECLARE_DISPATCHERS(write_pmcs);
PFM_DECLARE_DISPATCHERS(write_pmds);
PFM_DECLARE_DISPATCHERS(create);
PFM_DECLARE_DISPATCHERS(load);

/* The commands that are the same in both interfaces */
int pfm_cmd_stop(struct pfm_context *ctx, void *arg, unsigned int count);
int pfm_cmd_restart(struct pfm_context *ctx, void *arg, unsigned int count);
int pfm_cmd_unload(struct pfm_context *ctx, void *arg, unsigned int count);

#endif /* _PERFMON_SYSCALL_H */
