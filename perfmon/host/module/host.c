// SPDX-License-Identifier: GPL-2.0
/*
 * Loading and unloading the host.
 */
#include <linux/rcupdate.h>

#include "host.h"

int __init pfm_init_host(void)
{
	int err = pfm_find_tracepoints() ?: pfm_init_policy();

	if (err)
		return err;

	err = pfm_init_rdpmc();
	if (err)
		pfm_exit_policy();
	return err;
}

void pfm_exit_host(void)
{
	pfm_exit_pending();
	pfm_exit_threads();
	pfm_exit_rdpmc();
	pfm_exit_policy();

	/* A task's work drops its hold on the module just before it returns. */
	synchronize_rcu_tasks();
}
