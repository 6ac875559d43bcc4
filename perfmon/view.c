// SPDX-License-Identifier: GPL-2.0
/*
 * The page through which a thread reads its own counters in user mode.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>

#include "context.h"
#include "monitor.h"

/* Hardware shows a counter too low by @lead, which is even. */
void pfm_shift_view(struct pfm_monitor *mon, unsigned int num, unsigned int lead)
{
	u64 base = pfm_counter_base(mon->set->pmds[num].value, pfm_pmu->low_bits) + lead;

	if (!mon->view)
		return;

	/* The thread is interrupted or off the CPU, so it never sees half an update. */
	mon->view[num].base = base;
	mon->view[num].check = base;
}

void pfm_update_view(struct pfm_monitor *mon)
{
	unsigned int num;

	pfm_for_each_reg(num, mon->set->used_pmds & pfm_pmu->counter_mask)
		pfm_shift_view(mon, num, 0);
}

static void pfm_spoil_view(struct pfm_view *view)
{
	unsigned int num;

	/* A base is even, so this matches none that a reader may have loaded. */
	for (num = 0; num < PFM_VIEW_PMDS; num++)
		view[num].check = 1;
}

/* @mon is pinned and not live. The caller drops the file that this returns. */
struct file *pfm_revoke_user_reads(struct pfm_monitor *mon)
{
	struct file *area = mon->view_file;

	if (area)
		pfm_spoil_view(mon->view);
	mon->user_reads = false;
	mon->has_read = false;
	mon->view = NULL;
	mon->view_file = NULL;
	return area;
}

/*
 * Give the current thread's monitor the view @fresh, unless it has one, and
 * return its view with a new reference. mmap_lock rules out the context's mutex;
 * a thread with interrupts off has its own monitor pinned without it.
 */
static struct file *pfm_install_view(struct pfm_monitor *mon, struct file *fresh)
{
	guard(irq)();

	if (current->pfm_monitor != mon || !mon->user_reads)
		return ERR_PTR(-EPERM);
	if (mon->nr_sets > 1)
		return ERR_PTR(-EINVAL);

	if (!mon->view) {
		pfm_leave(mon);
		mon->has_read = true;
		mon->view_file = get_file(fresh);
		mon->view = pfm_area_data(fresh);
		pfm_update_view(mon);
		pfm_enter(mon);
	}
	return get_file(mon->view_file);
}

int pfm_map_view(struct pfm_context *ctx, struct vm_area_struct *vma)
{
	struct file *fresh, *area;
	struct pfm_view *view;
	unsigned int num;
	int err;

	BUILD_BUG_ON(PFM_VIEW_PMDS < PFM_NR_REGS);

	fresh = pfm_create_area(PFM_VIEW_PMDS * sizeof(*view), false);
	if (IS_ERR(fresh))
		return PTR_ERR(fresh);

	view = pfm_area_data(fresh);
	pfm_spoil_view(view);
	pfm_for_each_reg(num, pfm_pmu->counter_mask)
		view[num].index = pfm_pmu->pmds[num].index;

	area = pfm_install_view(&ctx->monitor, fresh);
	fput(fresh);
	if (area == ERR_PTR(-EPERM))
		return pfm_refuse(-EPERM,
				  "only a thread that loaded the context on itself can read in user mode, if the system allows it");
	if (IS_ERR(area))
		return pfm_refuse(-EINVAL,
				  "a context with several sets cannot be read in user mode");

	err = pfm_map_area(area, vma);
	fput(area);
	return err;
}
