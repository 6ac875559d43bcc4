// SPDX-License-Identifier: GPL-2.0
/*
 * The control files of perfmon 2.0: /proc/perfmon and /proc/sys/kernel/perfmon.
 */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/sysctl.h>

#include "../counters/attach.h"
#include "../counters/pmu.h"
#include "../host/debug.h"
#include "../stream/formats.h"
#include "settings.h"

/* Kept for programs that set it. Only the registers in use are ever restored. */
static bool pfm_fastctxsw;

static void pfm_show_cpu(struct seq_file *m, int cpu)
{
	/* That CPU carries on counting. */
	const struct pfm_stats now = data_race(per_cpu(pfm_stats, cpu)), *stats = &now;
	const struct {
		const char	*label;
		u64		value;
	} lines[] = {
		{ "overflow intrs",		pfm_count_interrupts(stats) },
		{ "overflow cycles",		stats->ovfl_intr_ns },
		{ "smpl handler calls",		stats->fmt_handler_calls },
		{ "smpl handler cycles",	stats->fmt_handler_ns },
		{ "spurious intrs",		stats->ovfl_intr_spurious_count },
		{ "replay intrs",		stats->ovfl_intr_replay_count },
		{ "syst_wide",			pfm_cpu_has_session(cpu) },
		{ "activations",		stats->ctxswin_count },
	};

	for (int i = 0; i < ARRAY_SIZE(lines); i++)
		seq_printf(m, "CPU%-2d %-20s: %llu\n", cpu, lines[i].label, lines[i].value);
}

static int pfm_proc_show(struct seq_file *m, void *unused)
{
	unsigned int range_sessions = 0, debugged = 0;
	const struct pfm_pmu *pmu = pfm_try_get_pmu();
	int cpu;

	seq_printf(m, "%-26s: %u.%u\n", "perfmon version", PFM_VERSION_MAJ, PFM_VERSION_MIN);
	seq_printf(m, "%-26s: %s\n", "model", pmu ? pmu->name : "none");
	seq_printf(m, "%-26s: %s\n", "fastctxsw", READ_ONCE(pfm_fastctxsw) ? "Yes" : "No");
	seq_printf(m, "%-26s: %s\n", "expert mode", READ_ONCE(pfm_expert_mode) ? "Yes" : "No");
	seq_printf(m, "%-26s: 0x%llx\n", "ovfl_mask",
		   pmu ? pmu->low_bits[__ffs64(pmu->counter_mask)] : 0);
	if (pmu && pmu->ops->count_range_users)
		pmu->ops->count_range_users(&range_sessions, &debugged);
	if (pmu)
		pfm_put_pmu(pmu);

	seq_printf(m, "%-26s: 0x0\n", "PMU flags");
	seq_printf(m, "%-26s: %u\n", "proc_sessions", pfm_count_sessions(false));
	seq_printf(m, "%-26s: %u\n", "sys_sessions", pfm_count_sessions(true));
	seq_printf(m, "%-26s: %u\n", "sys_use_dbregs", range_sessions);
	seq_printf(m, "%-26s: %u\n", "ptrace_use_dbregs", debugged);
	pfm_show_formats(m);

	for_each_online_cpu(cpu)
		pfm_show_cpu(m, cpu);
	return 0;
}

/* The switch is in @table->data, and the function that sets it in @table->extra1. */
static int pfm_proc_switch(pfm_ctl_table *table, int write, void *buffer,
			   size_t *size, loff_t *pos)
{
	bool on = static_key_enabled((struct static_key_false *)table->data);
	struct ctl_table copy = { .data = &on, .maxlen = PFM_CTL_BOOL_SIZE };
	void (*set)(bool on) = table->extra1;
	int err = proc_dobool(&copy, write, buffer, size, pos);

	if (!err && write)
		set(on);
	return err;
}

static struct ctl_table pfm_sysctls[] = {
	{
		.procname	= "debug",
		.data		= &pfm_debug_key,
		.mode		= 0644,
		.proc_handler	= pfm_proc_switch,
		.extra1		= pfm_set_debug,
	}, {
		.procname	= "debug_ovfl",
		.data		= &pfm_debug_ovfl_key,
		.mode		= 0644,
		.proc_handler	= pfm_proc_switch,
		.extra1		= pfm_set_debug_ovfl,
	}, {
		.procname	= "fastctxsw",
		.data		= &pfm_fastctxsw,
		.maxlen		= PFM_CTL_BOOL_SIZE,
		.mode		= 0600,
		.proc_handler	= proc_dobool,
	}, {
		.procname	= "expert_mode",
		.data		= &pfm_expert_mode,
		.maxlen		= PFM_CTL_BOOL_SIZE,
		.mode		= 0600,
		.proc_handler	= proc_dobool,
	},
};

static struct ctl_table_header *pfm_sysctl_header;

int __init pfm_init_proc(void)
{
	pfm_sysctl_header = register_sysctl("kernel/perfmon", pfm_sysctls);
	if (IS_ENABLED(CONFIG_SYSCTL) && !pfm_sysctl_header)
		return -ENOMEM;
	if (proc_create_single("perfmon", 0444, NULL, pfm_proc_show))
		return 0;

	unregister_sysctl_table(pfm_sysctl_header);
	return -ENOMEM;
}

void pfm_exit_proc(void)
{
	remove_proc_entry("perfmon", NULL);
	unregister_sysctl_table(pfm_sysctl_header);
}
