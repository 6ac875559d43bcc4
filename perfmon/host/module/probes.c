// SPDX-License-Identifier: GPL-2.0
/*
 * The tracepoints that stand in for the patch's hooks. None is on while there is no session.
 */
#include <linux/compat.h>
#include <linux/mman.h>
#include <linux/perfmon_pmu.h>
#include <linux/personality.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "../cgroup.h"
#include "../reason.h"
#include "pending.h"

/* The calls of 32-bit programs that map code */
enum {
	IA32_OLD_MMAP		= 90,
	IA32_IPC		= 117,
	IA32_MPROTECT		= 125,
	IA32_MREMAP		= 163,
	IA32_MMAP2		= 192,
	IA32_PKEY_MPROTECT	= 380,
	IA32_SHMAT		= 397,
};

#define IA32_IPC_SHMAT	21

static bool pfm_probes_are_on;
static unsigned int pfm_nr_map_users, pfm_nr_listeners;

/* The current task's, if a session may want to know what it does */
static struct pfm_entry *pfm_watched_entry(void)
{
	struct pfm_entry *entry = pfm_find_entry(current);

	if (READ_ONCE(pfm_nr_listeners)) {
		entry = entry ?: pfm_make_entry(current, GFP_ATOMIC | __GFP_NOWARN);
		if (!entry)
			pfm_put_off_loss();
		return entry;
	}

	/* A load that comes now finds the task as it is after the event. */
	return entry && !hlist_empty(&entry->thread.monitors) ? entry : NULL;
}

static void pfm_probe_switch(void *unused, bool preempt, struct task_struct *prev,
			     struct task_struct *next, unsigned int prev_state)
{
	bool reads = next->mm && atomic_read(&next->mm->context.perf_rdpmc_allowed);
	struct pfm_entry *entry = pfm_find_entry(next);
	bool changed = reads != this_cpu_read(pfm_process_reads);

	if (entry)
		pfm_switch_in(entry);
	this_cpu_write(pfm_process_reads, reads);
	__pfm_task_switch(next, entry ? &entry->thread : NULL);

	/* Taking the first counter looks at the rights of @prev, which are still in force. */
	if (unlikely(changed || this_cpu_read(pfm_process_reads) != reads)) {
		this_cpu_write(pfm_process_reads, reads);
		pfm_counters_exposed(reads);
	}
}

static void pfm_probe_migrate(void *unused, struct task_struct *task, int cpu)
{
	__pfm_task_migrate(task, cpu);
}

static void pfm_probe_fork(void *unused, struct task_struct *child, u64 clone_flags)
{
	struct pfm_entry *entry;

	/* A kernel thread never returns to user mode, to finish what is put off. */
	if ((current->flags | child->flags) & PF_KTHREAD)
		return;

	guard(preempt)();
	entry = pfm_watched_entry();
	if (entry)
		pfm_put_off_fork(entry, child, clone_flags);
}

static void pfm_probe_exec(void *unused, struct task_struct *task, pid_t old_pid,
			   struct linux_binprm *bprm)
{
	struct pfm_entry *entry;

	guard(preempt)();
	entry = pfm_watched_entry();
	if (entry)
		pfm_put_off_exec(entry, bprm);
}

static void pfm_probe_exit(void *unused, PFM_EXIT_PROBE_ARGS)
{
	struct pfm_entry *entry;

	/* With interrupts off, because a load that pins this task looks at PF_EXITING. */
	guard(irqsave)();
	entry = pfm_watched_entry();
	if (entry)
		pfm_put_off_exit(entry);
}

static void pfm_probe_move(void *unused, struct cgroup *to, const char *path,
			   struct task_struct *task, bool process)
{
	if (pfm_cgroup_is_v2(to) && !(current->flags & PF_KTHREAD))
		pfm_put_off_move(task, process);
}

static long pfm_native_call(struct pt_regs *regs)
{
	long nr = syscall_get_nr(current, regs);

	if (likely(!in_ia32_syscall()))
		return nr & ~__X32_SYSCALL_BIT;

	switch (nr) {
	case IA32_MMAP2:
		return __NR_mmap;
	case IA32_MPROTECT:
	case IA32_PKEY_MPROTECT:
		return __NR_mprotect;
	case IA32_MREMAP:
		return __NR_mremap;
	case IA32_OLD_MMAP:	/* its arguments are in memory, so only its result is used */
	case IA32_SHMAT:
		return __NR_shmat;
	case IA32_IPC:
		return (u16)regs->bx == IA32_IPC_SHMAT ? __NR_shmat : -1;
	default:
		return -1;
	}
}

static void pfm_note_map(unsigned long start, unsigned long length, unsigned long prot, bool many)
{
	struct pfm_entry *entry;

	if (!(prot & PROT_EXEC || current->personality & READ_IMPLIES_EXEC))
		return;

	guard(preempt)();
	entry = pfm_watched_entry();
	if (entry)
		pfm_put_off_map(entry, start, length, many);
}

/* ipc() leaves the address in memory. If that has gone again, all code is reported. */
static void pfm_note_ipc_shmat(unsigned long where)
{
	u32 address;

	if (copy_from_user_nofault(&address, (void __user *)where, sizeof(address)))
		pfm_note_map(0, TASK_SIZE, PROT_EXEC, true);
	else
		pfm_note_map(address, PFM_REST_OF_AREA, PROT_EXEC, false);
}

static void pfm_probe_syscall(void *unused, struct pt_regs *regs, long result)
{
	long nr = pfm_native_call(regs);
	unsigned long args[6];

	if (likely(nr != __NR_mmap && nr != __NR_mprotect && nr != __NR_pkey_mprotect &&
		   nr != __NR_mremap && nr != __NR_shmat && nr != __NR_remap_file_pages))
		return;

	syscall_get_arguments(current, regs, args);
	for (int i = 0; in_ia32_syscall() && i < ARRAY_SIZE(args); i++)
		args[i] = (u32)args[i];

	/* One that fails can have changed a part. */
	if (nr == __NR_mprotect || nr == __NR_pkey_mprotect)
		return pfm_note_map(args[0], args[1], args[2], true);
	if (IS_ERR_VALUE(result))
		return;

	if (nr == __NR_mmap)
		pfm_note_map(result, args[1], args[2], false);
	else if (nr == __NR_mremap && (result != args[0] || args[2] > args[1]))
		pfm_note_map(result, args[2], PROT_EXEC, true);
	else if (in_ia32_syscall() && syscall_get_nr(current, regs) == IA32_IPC)
		pfm_note_ipc_shmat(args[3]);
	else if (nr == __NR_shmat)
		pfm_note_map(result, PFM_REST_OF_AREA, PROT_EXEC, false);
	else if (nr == __NR_remap_file_pages)
		pfm_note_map(0, TASK_SIZE, PROT_EXEC, true);
}

static struct pfm_probe {
	const char		*name;
	void			*fn;
	struct tracepoint	*point;
} pfm_probes[] = {
	{ "sys_exit", pfm_probe_syscall },	/* first; only for mappings */
	{ "sched_switch", pfm_probe_switch },
	{ "sched_migrate_task", pfm_probe_migrate },
	{ "task_newtask", pfm_probe_fork },
	{ "sched_process_exec", pfm_probe_exec },
	{ "sched_process_exit", pfm_probe_exit },
#ifdef CONFIG_CGROUPS
	{ "cgroup_attach_task", pfm_probe_move },
#endif
};

static void __init pfm_match_tracepoint(struct tracepoint *point, void *unused)
{
	for (int i = 0; i < ARRAY_SIZE(pfm_probes); i++) {
		if (!strcmp(point->name, pfm_probes[i].name))
			pfm_probes[i].point = point;
	}
}

int __init pfm_find_tracepoints(void)
{
	for_each_kernel_tracepoint(pfm_match_tracepoint, NULL);
	for (int i = 0; i < ARRAY_SIZE(pfm_probes); i++) {
		if (!pfm_probes[i].point) {
			pr_err("perfmon: this kernel has no tracepoint %s\n", pfm_probes[i].name);
			return -ENODEV;
		}
	}
	return 0;
}

static int pfm_register_probe(const struct pfm_probe *probe)
{
	return tracepoint_probe_register(probe->point, probe->fn, NULL) ? pfm_no_memory() : 0;
}

static void pfm_unregister_probe(const struct pfm_probe *probe)
{
	tracepoint_probe_unregister(probe->point, probe->fn, NULL);
}

static void pfm_unregister_probes(unsigned int end)
{
	while (--end)
		pfm_unregister_probe(&pfm_probes[end]);
	tracepoint_synchronize_unregister();
}

static int pfm_register_probes(void)
{
	for (unsigned int i = 1; i < ARRAY_SIZE(pfm_probes); i++) {
		int err = pfm_register_probe(&pfm_probes[i]);

		if (err) {
			pfm_unregister_probes(i);
			return err;
		}
	}

	/* A switch that has missed the probe is over by the time that its CPU answers. */
	kick_all_cpus_sync();
	pfm_probes_are_on = true;
	return 0;
}

/* The probe for mappings costs every system call a little, so it ends with its last user. */
int pfm_get_hooks(unsigned int needs)
{
	int err = pfm_probes_are_on ? 0 : pfm_register_probes();

	if (!err && needs & PFM_HOOK_MAPS && !pfm_nr_map_users)
		err = pfm_register_probe(&pfm_probes[0]);
	if (err)
		return err;

	pfm_nr_map_users += !!(needs & PFM_HOOK_MAPS);
	WRITE_ONCE(pfm_nr_listeners, pfm_nr_listeners + !!(needs & PFM_HOOK_ALL_TASKS));
	return 0;
}

void pfm_put_hooks(unsigned int needs)
{
	WRITE_ONCE(pfm_nr_listeners, pfm_nr_listeners - !!(needs & PFM_HOOK_ALL_TASKS));
	if (needs & PFM_HOOK_MAPS && !--pfm_nr_map_users)
		pfm_unregister_probe(&pfm_probes[0]);
}

void pfm_stop_hooks(void)
{
	if (pfm_probes_are_on)
		pfm_unregister_probes(ARRAY_SIZE(pfm_probes));
	pfm_probes_are_on = false;
}
