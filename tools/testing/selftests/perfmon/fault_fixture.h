/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs that inject faults share. */
#ifndef FAULT_FIXTURE_H
#define FAULT_FIXTURE_H

#include "helpers.h"
#include "harness.h"
#include "faults.h"
#include "kernel_log.h"
#include "leftovers.h"
#include "records.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define TIMEOUT		600
#define PERIOD		1000

#define NEEDS_MODULE() do {							\
	if (!is_module())							\
		SKIP(return, "needs scripts/vm --stock --debug");		\
} while (0)

/* An argument lies across the middle of this, and the second half can be protected. */
static char arena[2][PFM_MAX_ARG_BYTES] __attribute__((aligned(PAGE_BYTES)));

static inline void *before_middle(size_t bytes)
{
	return (char *)arena + sizeof(arena[0]) - bytes;
}

/* Each of its tasks needs a monitor, with tallies for two sets, and a buffer. */
static inline int pattern(uint32_t flags)
{
	struct pfarg_pmd pmd = period_of(INSNS, PERIOD, PFM_REGFL_OVFL_NOTIFY);
	int fd = sampling(FOLLOW | flags, PAGE_BYTES, pmd);

	must(try_set(fd, 1, 0, 0));
	return fd;
}

static inline int loaded_pattern(void)
{
	int fd = pattern(0);

	load_self(fd);
	count_loop(fd, 10 * PERIOD);
	return fd;
}

/* Opened before any test, so that it outlives their processes */
static int kernel_log;

__attribute__((constructor)) static void watch_log(void)
{
	kernel_log = open_log();
}

static inline bool has_warned(void)
{
	return logged(kernel_log, "WARNING:|BUG:|UBSAN:|unchecked MSR access");
}

FIXTURE(fault) {};

/* A vmalloc() that fails dumps its stack, so the teardown looks for warnings instead. */
FIXTURE_SETUP(fault)
{
	if (!can_inject_faults())
		SKIP(return, "needs a kernel with fault injection, such as scripts/vm --debug");
	change_setting("/proc/sys/kernel/printk", "4");
	prepare_faults();
	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 1 << 20, 1 << 20 }));
	/* For good: an exec that brought it back would end the monitoring. */
	must(prctl(PR_CAPBSET_DROP, CAP_IPC_LOCK));
	become(0, ~BIT(CAP_IPC_LOCK) & (BIT(CAP_LAST_CAP + 1) - 1));
}

FIXTURE_TEARDOWN_PARENT(fault)
{
	restore_settings();
	remove_cgroups();
	EXPECT_TRUE(nothing_is_left());
	EXPECT_FALSE(has_warned());
}

#endif
