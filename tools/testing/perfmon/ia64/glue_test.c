// SPDX-License-Identifier: GPL-2.0
/*
 * perfmon on an IA-64 kernel. These tests expect a simulated Itanium 2, whose PMU
 * registers hold values but neither count nor interrupt.
 */
#include <asm/ptrace_offsets.h>
#include <linux/const.h>
#include <linux/perfmon_v20.h>
#include <linux/ptrace.h>

#include "runtime.h"

#define PSR_UP		_BITUL(2)
#define PSR_SP		_BITUL(20)
#define PSR_PP		_BITUL(21)

#define USER_CYCLES	0x1208
#define PM		0x40
#define LOW_BITS	((1UL << 47) - 1)
#define EAR_PMD		17
#define STOPPED		(SIGSTOP << 8 | 0x7f)

#define perfmonctl(...)	call(perfmonctl, __VA_ARGS__)

static bool psr_up(void)
{
	unsigned long um;

	asm volatile (";; mov %0=psr.um ;;" : "=r" (um));
	return um & PSR_UP;
}

static void set_psr_up(bool up)
{
	if (up)
		asm volatile (";; sum psr.up ;; srlz.d");
	else
		asm volatile (";; rum psr.up ;; srlz.d");
}

static unsigned long pmd_in_hardware(unsigned long num)
{
	unsigned long value;

	asm volatile ("mov %0=pmd[%1] ;;" : "=r" (value) : "r" (num));
	return value;
}

static long write_reg(int fd, int cmd, unsigned int num, unsigned long value)
{
	struct pfarg_reg reg = { .reg_num = num, .reg_value = value };

	return perfmonctl(fd, cmd, &reg, 1);
}

static unsigned long read_pmd(int fd, unsigned int num)
{
	struct pfarg_reg reg = { .reg_num = num };

	expect(0, perfmonctl(fd, PFM_READ_PMDS, &reg, 1));
	return reg.reg_value;
}

static long write_ibr(int fd)
{
	struct pfarg_dbreg reg = { .dbreg_value = 0x4000000000001000 };

	return perfmonctl(fd, PFM_WRITE_IBRS, &reg, 1);
}

static long load(int fd, long pid)
{
	struct pfarg_load req = { .load_pid = pid ?: call(gettid, 0) };

	return perfmonctl(fd, PFM_LOAD_CONTEXT, &req, 1);
}

static struct pfarg_status status_of(int fd)
{
	struct pfarg_status status;

	expect(0, perfmonctl(fd, PFM_CMD_GET_STATUS, &status, 1));
	return status;
}

static bool reason_has(const char *words)
{
	char reason[PFM_MAX_REASON];

	perfmonctl(-1, PFM_CMD_GET_REASON, reason, sizeof(reason));
	return find(reason, words);
}

static unsigned long proc_perfmon(const char *name)
{
	return hex_after(read_file("/proc/perfmon"), name);
}

/* A context that counts cycles in pmd4, from @value */
static int counting(unsigned int flags, unsigned long value)
{
	struct pfarg_create req = { .ctx.ctx_flags = flags };
	int fd = perfmonctl(-1, PFM_CMD_CREATE_CONTEXT, &req, 1);
	unsigned long pm = flags & PFM_FL_SYSTEM_WIDE ? PM : 0;

	expect(0, write_reg(fd, PFM_WRITE_PMCS, 4, USER_CYCLES | pm));
	expect(0, write_reg(fd, PFM_WRITE_PMDS, 4, value));
	return fd;
}

static int started_on(long pid, unsigned int flags, unsigned long value)
{
	int fd = counting(flags, value);

	expect(0, load(fd, pid));
	expect(0, perfmonctl(fd, PFM_START));
	return fd;
}

/* A parent and its child take turns: each runs while the other waits here. */
static int to_other[2], from_other[2];

static void await_turn(void)
{
	char token;

	expect(1, call(read, from_other[0], &token, 1));
}

static void give_turn(void)
{
	expect(1, call(write, to_other[1], "", 1));
}

static void take_turns(void)
{
	give_turn();
	await_turn();
}

/* The parent has the first turn. */
static long partner(void (*run)(void))
{
	int spare[2];
	long pid;

	expect(0, call(pipe2, to_other) | call(pipe2, from_other));
	pid = fork();
	if (pid) {
		call(close, from_other[1]);
		return pid;
	}

	memcpy(spare, to_other, sizeof(spare));
	memcpy(to_other, from_other, sizeof(spare));
	memcpy(from_other, spare, sizeof(spare));
	await_turn();
	run();
	leave(0);
}

static void finish(long pid)
{
	give_turn();
	expect(0, wait_for(pid));
}

static void do_nothing(void)
{
}

static void system_call_1175(void)
{
	struct pfarg_features features;

	expect(0, system_call(1175, 0, PFM_GET_FEATURES, (long)&features, 1, 0));
	expect(0x20000, features.ft_version);
	expect(-EINVAL, perfmonctl(0, PFM_ENABLE));
	expect(-EBADF, perfmonctl(99, PFM_START));
	expect(true, !!find(read_file("/proc/perfmon"), ": Itanium 2\n"));
	expect(true, !!find(read_file("/proc/interrupts"), "perfmon\n"));
}

static void register_checks(void)
{
	struct pfarg_reg reg = { .reg_num = 4 };
	int fd = counting(0, 0);

	expect(-EINVAL, write_reg(fd, PFM_WRITE_PMCS, 0, 0));
	expect(true, reason_has("pmc0: status register, not writable"));
	expect(-EINVAL, write_reg(fd, PFM_WRITE_PMCS, 5, USER_CYCLES | PM));
	expect(true, reason_has("pm (bit 6) must be 0"));
	expect(-EINVAL, write_reg(fd, PFM_WRITE_PMDS, 18, 0));
	expect(0, perfmonctl(0, PFM_GET_PMC_RESET_VAL, &reg, 1));
	expect(0x800000, reg.reg_value);
}

static void buffer_is_mapped(void)
{
	struct {
		struct pfarg_context ctx;
		struct pfm_default_smpl_arg arg;
	} req = { { PFM_DEFAULT_SMPL_UUID }, { 131056 } };
	const struct pfm_default_smpl_hdr *hdr;

	expect(0, perfmonctl(0, PFM_CREATE_CONTEXT, &req, 1));
	hdr = req.ctx.ctx_smpl_vaddr;
	expect(131056, hdr->hdr_buf_size);
	expect(131072, hdr->hdr_version);
	expect(0, ((const char *)hdr)[131071]);
}

static void expect_no_access(bool up)
{
	expect(up, psr_up());
	set_psr_up(!up);
	expect(up, psr_up());
	expect(0, pmd_in_hardware(4));
}

static void thread_starts_itself(void)
{
	int fd = counting(0, -5);

	expect_no_access(false);
	expect(0, load(fd, 0));
	expect(-5 & LOW_BITS, pmd_in_hardware(4));

	/* Every order of the two ways to start and stop */
	for (unsigned int steps = 0; steps < 64; steps++) {
		for (unsigned int step = steps, i = 0; i < 3; i++, step >>= 2) {
			bool up = step & 1;

			if (step & 2)
				set_psr_up(up);
			else
				expect(0, perfmonctl(fd, up ? PFM_START : PFM_STOP));
			expect(up, psr_up());
		}
		expect(psr_up(), status_of(fd).started);
		expect(-5, read_pmd(fd, 4));
	}

	expect(0, perfmonctl(fd, PFM_UNLOAD_CONTEXT));
	expect_no_access(false);
}

static void keep_own_registers(unsigned long count, unsigned long address, bool up)
{
	int fd = counting(0, count);

	if (address)
		expect(0, write_reg(fd, PFM_WRITE_PMDS, EAR_PMD, address));
	expect(0, load(fd, 0));

	for (int i = 0; i < 10; i++, up = !up) {
		set_psr_up(up);
		take_turns();
		expect(up, psr_up());
		expect(count & LOW_BITS, pmd_in_hardware(4));
		expect(address, pmd_in_hardware(EAR_PMD));
		expect(count, read_pmd(fd, 4));
	}
	if (address)
		expect(address, read_pmd(fd, EAR_PMD));
}

static void keep_other_registers(void)
{
	keep_own_registers(77, 0, false);
}

static void two_tasks_keep_their_registers(void)
{
	long pid = partner(keep_other_registers);

	keep_own_registers(0xabcd123456789abc, 0xfedcba9876543210, true);
	finish(pid);
}

static void be_started_then_stopped(void)
{
	expect_no_access(true);
	take_turns();
	expect_no_access(false);
}

static void another_thread_has_no_say(void)
{
	long pid = partner(be_started_then_stopped);
	int fd = started_on(pid, 0, 1234);

	take_turns();
	expect_no_access(false);
	expect(1234, read_pmd(fd, 4));
	expect(0, perfmonctl(fd, PFM_STOP));
	finish(pid);
}

static void be_started_in_a_handler(void)
{
	const long action[3] = { (long)take_turns };

	expect(0, call(rt_sigaction, SIGUSR1, action, NULL, sizeof(long)));
	call(kill, call(getpid, 0), SIGUSR1);
	expect(true, psr_up());
}

static void signal_frame_does_not_stop(void)
{
	long pid = partner(be_started_in_a_handler);

	take_turns();
	started_on(pid, 0, 0);
	finish(pid);
}

static void expect_child(bool up)
{
	long pid = fork();

	if (!pid) {
		expect_no_access(up);
		leave(0);
	}
	expect(0, wait_for(pid));
}

static void child_is_monitored_only_if_followed(void)
{
	int fd = started_on(0, 0, 1234);

	expect_child(false);
	expect(true, psr_up());
	expect(1234, pmd_in_hardware(4));
	expect(0, call(close, fd));

	started_on(0, PFM_FL_FOLLOW_FORK, 1234);
	expect_child(true);
}

int after_exec(void)
{
	expect_no_access(true);
	return 0;
}

static void exec_keeps_counting_without_access(void)
{
	static const char * const arguments[] = { "init", "again", NULL };
	int fd = counting(0, 1234);
	long pid = fork();

	if (!pid) {
		expect(0, load(fd, 0));
		set_psr_up(true);
		expect(0, call(execve, "/init", arguments));
	}
	expect(0, wait_for(pid));
}

static void exit_and_close_end_the_session(void)
{
	long pid = partner(do_nothing);
	int fd = started_on(pid, 0, 1234);
	struct pfarg_ovfl_msg message;

	expect(1, proc_perfmon("proc_sessions"));
	finish(pid);
	expect(sizeof(message), call(read, fd, &message, sizeof(message)));
	expect(PFM_MSG_END, message.msg_type);
	expect(0, proc_perfmon("proc_sessions"));
	expect(1234, read_pmd(fd, 4));

	expect(0, load(fd, 0));
	set_psr_up(true);
	expect(0, call(close, fd));
	expect(0, proc_perfmon("proc_sessions"));
	expect_no_access(false);
}

/* A program cannot read psr.pp, but the kernel logs it for one that dies. */
static unsigned long last_psr_of(long pid)
{
	call(kill, pid, SIGQUIT);
	expect(SIGQUIT, wait_for(pid));
	return hex_after(read_log(), "psr :") & (PSR_PP | PSR_SP | PSR_UP);
}

static void system_wide_reaches_every_task(void)
{
	long first = partner(do_nothing), second = partner(do_nothing);
	int fd = started_on(0, PFM_FL_SYSTEM_WIDE, 1234);

	expect(1, proc_perfmon("sys_sessions"));
	expect(PSR_PP | PSR_SP, last_psr_of(first));
	expect(PSR_PP | PSR_SP, last_psr_of(partner(do_nothing)));
	expect(1234, read_pmd(fd, 4));
	expect(0, perfmonctl(fd, PFM_STOP));
	expect(PSR_SP, last_psr_of(second));
}

static long traced_child(void)
{
	long pid = partner(do_nothing);

	expect(0, call(ptrace, PTRACE_ATTACH, pid));
	expect(STOPPED, wait_for(pid));
	return pid;
}

static long set_breakpoint(long pid)
{
	return call(ptrace, PTRACE_POKEUSR, pid, PT_IBR, 0x1000);
}

static void debugger_comes_first(void)
{
	int fd = counting(0, 0), cpu_fd = counting(PFM_FL_SYSTEM_WIDE, 0);
	long pid = traced_child();

	expect(0, set_breakpoint(pid));
	expect(1, proc_perfmon("ptrace_use_dbregs"));

	expect(0, load(fd, pid));
	expect(-EBUSY, write_ibr(fd));
	expect(true, reason_has("a debugger is using the range registers"));
	expect(0, perfmonctl(fd, PFM_UNLOAD_CONTEXT));
	expect(0, write_ibr(fd) | write_ibr(cpu_fd));
	expect(-EBUSY, load(fd, pid));
	expect(-EBUSY, load(cpu_fd, 0));
	expect(0, load(fd, 0));
	expect(0, call(close, fd));

	call(kill, pid, SIGKILL);
	expect(SIGKILL, wait_for(pid));
	expect(0, proc_perfmon("ptrace_use_dbregs"));
	expect(0, load(cpu_fd, 0));
}

static void session_comes_first(void)
{
	static const unsigned int kinds[] = { 0, PFM_FL_SYSTEM_WIDE, PFM_FL_FOLLOW_FORK };

	for (int i = 0; i < 3; i++) {
		int fd = counting(kinds[i], 0);
		long pid = kinds[i] ? 0 : traced_child();

		expect(0, write_ibr(fd));
		expect(0, load(fd, pid));
		pid = pid ?: traced_child();
		expect(kinds[i] == PFM_FL_SYSTEM_WIDE, proc_perfmon("sys_use_dbregs"));
		expect(-EIO, set_breakpoint(pid));

		expect(0, perfmonctl(fd, PFM_UNLOAD_CONTEXT));
		expect(0, set_breakpoint(pid));
		call(kill, pid, SIGKILL);
		expect(SIGKILL, wait_for(pid));
	}
}

#define TEST(name)	{ #name, name }

const struct test tests[] = {
	TEST(system_call_1175),
	TEST(register_checks),
	TEST(buffer_is_mapped),
	TEST(thread_starts_itself),
	TEST(two_tasks_keep_their_registers),
	TEST(another_thread_has_no_say),
	TEST(signal_frame_does_not_stop),
	TEST(child_is_monitored_only_if_followed),
	TEST(exec_keeps_counting_without_access),
	TEST(exit_and_close_end_the_session),
	TEST(system_wide_reaches_every_task),
	TEST(debugger_comes_first),
	TEST(session_comes_first),
	{}
};
