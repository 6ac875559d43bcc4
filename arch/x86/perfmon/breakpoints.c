// SPDX-License-Identifier: GPL-2.0
/*
 * The debug registers. They are taken through perf, which shares them out with debuggers
 * and loads them at a task switch.
 */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <linux/perfmon_breakpoint.h>

#include "host/host.h"

static void pfm_x86_breakpoint_hit(struct perf_event *event, struct perf_sample_data *unused,
				   struct pt_regs *regs)
{
	struct pfm_breakpoint *breakpoint = event->overflow_handler_context;

	breakpoint->hit(breakpoint, regs);
}

/* It is always enabled. One with no aim waits at address 0. */
int pfm_get_breakpoint(struct pfm_breakpoint *breakpoint, struct task_struct *task)
{
	struct perf_event_attr attr;

	hw_breakpoint_init(&attr);
	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_len = sizeof(long);
	attr.exclude_kernel = 1;

	breakpoint->aim = 0;
	breakpoint->handle = register_user_hw_breakpoint(&attr, pfm_x86_breakpoint_hit, breakpoint,
							 task);
	return PTR_ERR_OR_ZERO(breakpoint->handle);
}

void pfm_put_breakpoint(struct pfm_breakpoint *breakpoint)
{
	unregister_hw_breakpoint(breakpoint->handle);
}

static void pfm_x86_encode_aim(struct arch_hw_breakpoint *info, u64 aim)
{
	/* DR7 has 0, 1, 3 and 2 for 1, 2, 4 and 8 bytes. */
	unsigned int size = FIELD_GET(PFM_AIM_SIZE, aim), length = size == 8 ? 2 : size - !!size;

	info->address = aim & PFM_AIM_ADDRESS;
	info->len = X86_BREAKPOINT_LEN_1 | length << 2;
	info->type = !size ? X86_BREAKPOINT_EXECUTE :
		     aim & PFM_AIM_STORES ? X86_BREAKPOINT_WRITE : X86_BREAKPOINT_RW;
}

/*
 * modify_user_hw_breakpoint() sleeps, and reschedules all the thread's events. Like kgdb,
 * this takes just the one out of its register and puts it back.
 */
static noinline void pfm_x86_reinstall(struct perf_event *event, u64 aim)
{
	bool loaded = READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;

	if (loaded)
		event->pmu->del(event, 0);
	pfm_x86_encode_aim(counter_arch_bp(event), aim);
	if (loaded)
		event->pmu->add(event, PERF_EF_START);
}

void pfm_aim_breakpoint(struct pfm_breakpoint *breakpoint, u64 aim)
{
	bool same_kind = !((breakpoint->aim ^ aim) & ~PFM_AIM_ADDRESS);

	breakpoint->aim = aim;
	if (!same_kind || !pfm_x86_move_breakpoint(breakpoint->handle, aim & PFM_AIM_ADDRESS))
		pfm_x86_reinstall(breakpoint->handle, aim);
}
