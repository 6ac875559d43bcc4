// SPDX-License-Identifier: GPL-2.0
/*
 * Call stacks for sampling formats, from perf's unwinders.
 */
#include <linux/perf_event.h>
#include <linux/perfmon_format.h>
#include <linux/sched/task_stack.h>

/**
 * pfm_walk_stack - collect the addresses of a sample and of its callers
 * @sample: the sample.
 * @chain: gets at least one address, innermost first.
 * @max: room in @chain.
 */
void pfm_walk_stack(const struct pfm_sample *sample,
		    struct perf_callchain_entry *chain, unsigned int max)
{
	struct perf_callchain_entry_ctx walk = { .entry = chain, .max_stack = max };
	struct pt_regs *regs = sample->regs;

	chain->nr = 0;

	/* In the middle of a task switch the stacks are another thread's. */
	if (sample->task == current) {
		bool in_user_mode = regs && user_mode(regs);

		if (sample->kernel && regs && !in_user_mode)
			perf_callchain_kernel(&walk, regs);
		else if (sample->kernel && !regs)
			perf_callchain_store(&walk, sample->ip);

		if (current->mm && !(current->flags & PF_KTHREAD))
			perf_callchain_user(&walk, in_user_mode ? regs : task_pt_regs(current));
	}

	/* Early in a kernel entry the saved user address is not yet the right one. */
	chain->ip[0] = sample->ip;
	chain->nr = max_t(u64, chain->nr, 1);
}
EXPORT_SYMBOL_GPL(pfm_walk_stack);
