// SPDX-License-Identifier: GPL-2.0
/*
 * A stand-in for hardware.c, so that the IA-64 descriptions and glue can be tested
 * on another architecture. It stores registers and counts nothing.
 *
 * The files in /sys/kernel/debug/perfmon_mock act on the caller's CPU:
 *
 *	registers	shows them all.
 *	events		takes "PMD VALUE". If that PMD is enabled, a counter advances
 *			by VALUE, and may overflow; any other PMD captures it.
 */
#include <linux/debugfs.h>
#include <linux/export.h>
#include <linux/moduleparam.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "../../../../../perfmon/counters/hardware.h"
#include "hardware.h"

struct pfm_mock {
	u64	pmcs[PFM_NR_REGS];
	u64	pmds[PFM_NR_REGS];
	bool	up;
	bool	pp;
	bool	interrupts;
};

static DEFINE_PER_CPU(struct pfm_mock, pfm_mock);

static unsigned int family;
module_param(family, uint, 0444);
MODULE_PARM_DESC(family, "The IA-64 processor family to pose as");

unsigned int pfm_ia64_family(void)
{
	return family;
}
EXPORT_SYMBOL_GPL(pfm_ia64_family);

unsigned int pfm_ia64_counter_width(void)
{
	return family ? 32 : 0;
}
EXPORT_SYMBOL_GPL(pfm_ia64_counter_width);

u64 pfm_hw_read_status(void)
{
	return this_cpu_read(pfm_mock.pmcs[PFM_IA64_STATUS]);
}

void pfm_hw_write_pmc(unsigned int num, u64 value)
{
	this_cpu_write(pfm_mock.pmcs[num], value);
}

/* The description that the core drives; the caller has a monitor live. */
static const struct pfm_pmu *pfm_mock_pmu(void)
{
	return this_cpu_read(pfm_cpu.pmu);
}

/* As on the processor, a counter's upper bits repeat its highest one. */
u64 pfm_hw_read_pmd(unsigned int num)
{
	return sign_extend64(this_cpu_read(pfm_mock.pmds[num]),
			     fls64(pfm_mock_pmu()->low_bits[num]) - 1);
}

void pfm_hw_write_pmd(unsigned int num, u64 value)
{
	this_cpu_write(pfm_mock.pmds[num], value);
}

void pfm_hw_allow_interrupt(bool allow)
{
	this_cpu_write(pfm_mock.interrupts, allow);
}

void pfm_hw_set_up(bool up)
{
	this_cpu_write(pfm_mock.up, up);
}

void pfm_hw_set_pp(bool pp)
{
	this_cpu_write(pfm_mock.pp, pp);
}

/* A thread here has no psr of its own, and no IA-64 debug registers. */
void pfm_hw_set_user_up(struct task_struct *task, bool up, bool trusted)
{
}

bool pfm_hw_user_up(struct task_struct *task)
{
	return false;
}

bool pfm_hw_has_user_up(void)
{
	return false;
}

void pfm_hw_set_debugged(struct task_struct *task)
{
}

bool pfm_hw_is_debugged(struct task_struct *task)
{
	return false;
}

unsigned long pfm_hw_user_ip(struct task_struct *task, struct pt_regs *regs)
{
	return task->flags & PF_KTHREAD ? 0 : instruction_pointer(task_pt_regs(task));
}

static int registers_show(struct seq_file *m, void *unused)
{
	struct pfm_mock *mock;
	unsigned int num;

	guard(irq)();
	mock = this_cpu_ptr(&pfm_mock);

	seq_printf(m, "up=0x%x\npp=0x%x\n", mock->up, mock->pp);
	for (num = 0; num < PFM_IA64_FIRST_IBR; num++)
		seq_printf(m, "pmc%u=0x%llx\n", num, mock->pmcs[num]);
	for (; num < PFM_NR_REGS; num++)
		seq_printf(m, "%s%u=0x%llx\n", num < PFM_IA64_FIRST_DBR ? "ibr" : "dbr", num % 8,
			   mock->pmcs[num]);
	for (num = 0; num < PFM_NR_REGS; num++)
		seq_printf(m, "pmd%u=0x%llx\n", num, mock->pmds[num]);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(registers);

static void pfm_mock_event(struct pfm_mock *mock, unsigned int num, u64 value)
{
	const struct pfm_pmu *pmu = pfm_mock_pmu();
	u64 pmc = mock->pmcs[pmu->pmds[num].pmc];

	if (!(pmc & PFM_IA64_PLM) || mock->pmcs[PFM_IA64_STATUS] & PFM_IA64_FROZEN)
		return;
	if (!(pmu->counter_mask & BIT_ULL(num))) {
		mock->pmds[num] = value;
		return;
	}

	value += mock->pmds[num];
	mock->pmds[num] = value & pmu->low_bits[num];
	if (value <= pmu->low_bits[num])
		return;

	mock->pmcs[PFM_IA64_STATUS] |= BIT_ULL(num) | (pmc & PFM_IA64_OI ? PFM_IA64_FROZEN : 0);
	if (pmc & PFM_IA64_OI && mock->interrupts)
		pfm_ia64_interrupt(task_pt_regs(current));
}

static ssize_t events_write(struct file *file, const char __user *buf, size_t size,
			    loff_t *pos)
{
	struct pfm_mock *mock;
	char text[48] = "";
	unsigned int num;
	u64 value;

	if (copy_from_user(text, buf, min(size, sizeof(text) - 1)))
		return -EFAULT;
	if (sscanf(text, "%u %llu", &num, &value) != 2 || num >= PFM_NR_REGS)
		return -EINVAL;

	/* A monitor that runs here keeps the description loaded. */
	guard(irq)();
	mock = this_cpu_ptr(&pfm_mock);
	if ((mock->up || mock->pp) && pfm_mock_pmu()->pmd_mask & BIT_ULL(num))
		pfm_mock_event(mock, num, value);
	return size;
}

static const struct file_operations events_fops = {
	.write	= events_write,
};

static int __init pfm_mock_init(void)
{
	struct dentry *dir;

	if (!family)
		return 0;

	dir = debugfs_create_dir("perfmon_mock", NULL);
	debugfs_create_file("registers", 0400, dir, NULL, &registers_fops);
	debugfs_create_file("events", 0200, dir, NULL, &events_fops);
	return 0;
}
device_initcall(pfm_mock_init);
