// SPDX-License-Identifier: GPL-2.0
/*
 * The operations that a patched kernel adds to the back end.
 */
#include "foreign.h"
#include "share.h"
#include "siblings.h"
#include "user.h"

/* Until the counters have been cleared, which is a while after the last session */
static bool pfm_x86_blocks_guests;

static int pfm_x86_own(void)
{
	if (!pfm_x86_blocks_guests && perf_block_mediated_pmu())
		return pfm_refuse(-EBUSY, "a virtual machine owns the PMU (enable_mediated_pmu)");
	pfm_x86_blocks_guests = true;
	return 0;
}

static void pfm_x86_rest(void)
{
	if (pfm_x86_blocks_guests)
		perf_unblock_mediated_pmu();
	pfm_x86_blocks_guests = false;
	pfm_x86_forget_surveys();
}

/* A session's private word says that it holds the PEBS windows. */
static int pfm_x86_reserve(struct pfm_reservation *session, const struct pfm_registers *set)
{
	int err;

	if (!IS_ENABLED(CONFIG_CPU_SUP_INTEL) || !set->precise_pmds || session->private)
		return 0;

	err = pfm_pebs_get_windows();
	session->private = err ? NULL : session;
	return err;
}

static void pfm_x86_unreserve(struct pfm_reservation *session)
{
	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL) && session->private)
		pfm_pebs_put_windows();
}

void pfm_x86_add_host_ops(struct pfm_pmu_ops *ops)
{
	ops->own = pfm_x86_own;
	ops->rest = pfm_x86_rest;
	ops->reserve = pfm_x86_reserve;
	ops->unreserve = pfm_x86_unreserve;
	ops->may_read_in_user_mode = pfm_x86_may_read_in_user_mode;
	ops->allow_reads = pfm_x86_allow_reads;
	ops->foreign = pfm_x86_foreign;
	ops->name_foreign = pfm_x86_name_foreign;
	ops->acquire = pfm_x86_acquire;
	ops->release = pfm_x86_release;

	if (IS_ENABLED(CONFIG_CPU_SUP_INTEL)) {
		ops->cpu_up = pfm_pebs_cpu_up;
		ops->arm_precise = pfm_pebs_arm;
		ops->drain_precise = pfm_pebs_drain;
	}
	if (pfm_x86_siblings_share_extras()) {
		ops->lock_extra = pfm_x86_lock_extra;
		ops->unlock_extra = pfm_x86_unlock_extra;
	}
}
