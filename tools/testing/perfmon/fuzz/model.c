// SPDX-License-Identifier: GPL-2.0
#include "model.h"

static bool allowed_up_to(int paranoia)
{
	return !this_round.user || this_round.paranoia <= paranoia;
}

static int model_writable(const struct model *m, uint16_t set)
{
	if (m->target && m->plan.flags & FOLLOWING)
		return -EBUSY;
	return m->sets[set].exists ? 0 : -EINVAL;
}

int model_create(const struct plan *plan)
{
	return plan->flags & PFM_FL_SYSTEM_WIDE && !allowed_up_to(0) ? -EACCES : 0;
}

int model_write_pmcs(struct model *m, uint16_t set, int levels)
{
	int err = model_writable(m, set);

	if (err || !(levels & KERNEL))
		return err;
	if (!allowed_up_to(1))
		return -EACCES;
	m->saw_kernel = true;
	return 0;
}

static void model_use(struct model *m, struct model_set *set, uint64_t pmds)
{
	if (!m->started)
		set->exact |= pmds & ~set->used;
	set->used |= pmds;
}

/* 2.0 writes a PMD's values and its sampling attributes apart. */
int model_write_pmd(struct model *m, const struct pfarg_pmd *pmd, bool values, bool sampling)
{
	struct model_set *set = &m->sets[pmd->reg_set];
	int err = model_writable(m, pmd->reg_set);
	uint64_t bit = BIT(pmd->reg_num % NR_PMDS);

	if (err)
		return err;
	if (pmd->reg_num >= NR_PMDS || !(pmu()->pmds & bit))
		return -EINVAL;
	if (sampling && pmd->reg_flags & PFM_REGFL_OVFL_NOTIFY && m->plan.flags & FOLLOWING &&
	    !m->plan.format)
		return -EINVAL;

	model_use(m, set, bit | (sampling ? pmd->reg_reset_pmds[0] : 0));
	if (values) {
		set->values[pmd->reg_num] = pmd->reg_value;
		set->exact = m->started ? set->exact & ~bit : set->exact | bit;
		set->switching = (set->switching & ~bit) | (pmd->reg_ovfl_switch_cnt ? bit : 0);
	}
	return 0;
}

int model_read_pmd(const struct model *m, const struct pfarg_pmd *pmd)
{
	return m->sets[pmd->reg_set].used & BIT(pmd->reg_num) ? 0 : -EINVAL;
}

/* Whether counters are left for it is not for this model to say; see rules.c. */
int model_load(const struct model *m, enum target_kind target, uint16_t set)
{
	bool system_wide = m->plan.flags & PFM_FL_SYSTEM_WIDE;

	if (target == MISSING)
		return system_wide ? -EINVAL : -ESRCH;
	if (target == SELF && m->plan.flags & PFM_FL_NOTIFY_BLOCK)
		return -EINVAL;
	if (m->target)
		return -EBUSY;
	return m->sets[set].exists ? 0 : -EINVAL;
}

/* @set is -1 if the call names none. */
int model_start(struct model *m, int set)
{
	if (!m->target || (set >= 0 && !m->sets[set].exists))
		return -EINVAL;

	for (int i = 0; i < NR_SETS; i++) {
		if (m->sets[i].flags & PFM_SETFL_OVFL_SWITCH && !m->sets[i].switching)
			return -EINVAL;
	}

	for (int i = 0; i < NR_SETS; i++)
		m->sets[i].exact = 0;
	m->started = true;
	return 0;
}

int model_stop(struct model *m)
{
	m->started = false;
	return m->target ? 0 : -EINVAL;
}

int model_restart(const struct model *m, bool masked)
{
	bool has_buffer = m->plan.format && !(m->plan.flags & FOLLOWING);

	return m->target && (masked || has_buffer) ? 0 : -EBUSY;
}

int model_create_set(struct model *m, const struct pfarg_setdesc *set)
{
	if (m->target)
		return -EBUSY;
	if (set->set_flags > PFM_SETFL_TIME_SWITCH)
		return -EINVAL;

	m->sets[set->set_id] = (struct model_set){ .exists = true, .flags = set->set_flags };
	return 0;
}

int model_delete_set(struct model *m, uint16_t set)
{
	if (m->target)
		return -EBUSY;
	if (!m->sets[set].exists)
		return -EINVAL;

	m->sets[set] = (struct model_set){};
	return 0;
}

void model_unload(struct model *m)
{
	m->target = NO_TARGET;
	m->started = false;
}
