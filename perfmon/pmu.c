// SPDX-License-Identifier: GPL-2.0
/*
 * The registered PMU descriptions, and the choice of one.
 */
#include <linux/export.h>
#include <linux/slab.h>

#include "context.h"
#include "monitor.h"
#include "sysfs.h"

/* Guards the three below. */
static DEFINE_MUTEX(pfm_pmu_mutex);
static LIST_HEAD(pfm_pmus);		/* the preferred one first */
static atomic_t pfm_pmu_users;		/* only to and from zero */
struct pfm_pmu *pfm_pmu __read_mostly;
EXPORT_SYMBOL_GPL(pfm_pmu);

static const char *pfm_why_no_pmu = "this processor has no supported PMU";

DEFINE_STATIC_CALL_NULL(pfm_arch_prepare, pfm_arch_op(prepare));
DEFINE_STATIC_CALL_NULL(pfm_arch_cpu_down, pfm_arch_op(cpu_down));
DEFINE_STATIC_CALL_NULL(pfm_arch_cpu_up, pfm_arch_op(cpu_up));
DEFINE_STATIC_CALL_NULL(pfm_arch_enter, pfm_arch_op(enter));
DEFINE_STATIC_CALL_NULL(pfm_arch_leave, pfm_arch_op(leave));
DEFINE_STATIC_CALL_NULL(pfm_arch_restore, pfm_arch_op(restore));
DEFINE_STATIC_CALL_NULL(pfm_arch_start, pfm_arch_op(start));
DEFINE_STATIC_CALL_NULL(pfm_arch_save, pfm_arch_op(save));
DEFINE_STATIC_CALL_NULL(pfm_arch_read, pfm_arch_op(read));

/* Architecture glue is built in, so it outlives the description that named it. */
static void pfm_use_arch(const struct pfm_arch *arch)
{
	static_call_update(pfm_arch_prepare, arch->prepare);
	static_call_update(pfm_arch_cpu_down, arch->cpu_down);
	static_call_update(pfm_arch_cpu_up, arch->cpu_up);
	static_call_update(pfm_arch_enter, arch->enter);
	static_call_update(pfm_arch_leave, arch->leave);
	static_call_update(pfm_arch_restore, arch->restore);
	static_call_update(pfm_arch_start, arch->start);
	static_call_update(pfm_arch_save, arch->save);
	static_call_update(pfm_arch_read, arch->read);
}

/* Keep pfm_pmu as it is, and its module loaded. */
bool pfm_try_get_pmu(void)
{
	guard(mutex)(&pfm_pmu_mutex);

	if (!pfm_pmu || (!atomic_read(&pfm_pmu_users) && !try_module_get(pfm_pmu->owner)))
		return false;
	atomic_inc_return(&pfm_pmu_users);
	return true;
}

int pfm_get_pmu(void)
{
	if (likely(atomic_inc_not_zero(&pfm_pmu_users)) || pfm_try_get_pmu())
		return 0;
	return pfm_refuse(-ENOSYS, "no PMU description is loaded: %s", READ_ONCE(pfm_why_no_pmu));
}

/* The same for a caller that has a hold already */
void pfm_hold_pmu(void)
{
	atomic_inc(&pfm_pmu_users);
}

/* Say why no description can serve this machine. @why is a built-in string. */
void pfm_explain_no_pmu(const char *why)
{
	WRITE_ONCE(pfm_why_no_pmu, why);
	pr_info_once("perfmon: %s\n", why);
}

static void pfm_choose_pmu(void)
{
	struct pfm_pmu *best = list_first_entry_or_null(&pfm_pmus, struct pfm_pmu, node);

	if (best == pfm_pmu || atomic_read(&pfm_pmu_users))
		return;

	pfm_sysfs_remove_pmu();
	pfm_pmu = best;
	if (!best)
		return;

	pfm_use_arch(best->arch);
	if (pfm_sysfs_add_pmu(best))
		pr_err("perfmon: cannot describe the PMU in sysfs\n");
	pr_info("perfmon: %s PMU, %u PMCs, %u PMDs, %u counters\n", best->name,
		(unsigned int)hweight64(best->pmc_mask),
		(unsigned int)hweight64(best->pmd_mask),
		(unsigned int)hweight64(best->counter_mask));
}

void pfm_put_pmu(void)
{
	if (atomic_add_unless(&pfm_pmu_users, -1, 1) ||
	    !atomic_dec_and_mutex_lock(&pfm_pmu_users, &pfm_pmu_mutex))
		return;

	module_put(pfm_pmu->owner);
	/* A better description may have come while this one was in use. */
	pfm_choose_pmu();
	mutex_unlock(&pfm_pmu_mutex);
}

/**
 * pfm_register_pmu - offer a description of this machine's PMU
 * @pmu: the description.
 *
 * Return: 0 or -ENOMEM.
 */
int pfm_register_pmu(struct pfm_pmu *pmu)
{
	size_t size = struct_size_t(struct pfm_set, pmds, fls64(pmu->pmd_mask)) +
		      fls64(pmu->pmc_mask) * sizeof(u64);

	pmu->set_cache = kmem_cache_create(pmu->generic ? "pfm_set_generic" : "pfm_set",
					   size, 0, SLAB_ACCOUNT, NULL);
	if (!pmu->set_cache)
		return -ENOMEM;

	guard(mutex)(&pfm_pmu_mutex);
	list_add(&pmu->node, pmu->generic ? pfm_pmus.prev : &pfm_pmus);
	pfm_choose_pmu();
	return 0;
}
EXPORT_SYMBOL_GPL(pfm_register_pmu);

/* For a module's exit function, which proves that @pmu is not in use. */
void pfm_unregister_pmu(struct pfm_pmu *pmu)
{
	scoped_guard(mutex, &pfm_pmu_mutex) {
		list_del(&pmu->node);
		pfm_choose_pmu();
	}
	kmem_cache_destroy(pmu->set_cache);
}
EXPORT_SYMBOL_GPL(pfm_unregister_pmu);
