/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The sampling formats that work on every architecture.
 */
#ifndef _UAPI_LINUX_PERFMON_FORMATS_H
#define _UAPI_LINUX_PERFMON_FORMATS_H

#include <linux/perfmon.h>

#define PFM_DFL_SMPL_NAME		"default"
#define PFM_DFL_SMPL_VERSION_MAJ	1U
#define PFM_DFL_SMPL_VERSION_MIN	0U
#define PFM_DFL_SMPL_VERSION		(PFM_DFL_SMPL_VERSION_MAJ << 16 | \
					 PFM_DFL_SMPL_VERSION_MIN)

/*
 * "callstack" has the argument, header and entries of "default", and ends each
 * entry with a __u64 count and that many __u64 addresses, innermost first.
 */
#define PFM_CALLSTACK_SMPL_NAME		"callstack"
#define PFM_CALLSTACK_MAX_DEPTH		127

/**
 * struct pfm_dfl_smpl_arg - argument of the default format
 * @buf_size: in bytes, with the header.
 * @buf_flags: copied to the header.
 */
struct pfm_dfl_smpl_arg {
	__pfm_u64	buf_size;
	__u32		buf_flags;
	/* private: */
	__u32		res1;
	__pfm_u64	reserved[6];
};

/**
 * struct pfm_dfl_smpl_hdr - start of the buffer; the entries follow it
 * @hdr_count: number of entries.
 * @hdr_cur_offs: offset of the end of the last one.
 * @hdr_overflows: how many times the buffer has been full.
 * @hdr_buf_size: as requested.
 * @hdr_min_buf_space: the buffer is full when less than this remains.
 * @hdr_version: %PFM_DFL_SMPL_VERSION.
 * @hdr_buf_flags: as requested.
 */
struct pfm_dfl_smpl_hdr {
	__pfm_u64	hdr_count;
	__pfm_u64	hdr_cur_offs;
	__pfm_u64	hdr_overflows;
	__pfm_u64	hdr_buf_size;
	__pfm_u64	hdr_min_buf_space;
	__u32		hdr_version;
	__u32		hdr_buf_flags;
	/* private: */
	__pfm_u64	hdr_reserved[10];
};

/**
 * struct pfm_dfl_smpl_entry - one sample
 * @pid: the thread.
 * @ovfl_pmd: the PMD that overflowed.
 * @last_reset_val: the value from which that PMD counted.
 * @ip: where the thread was.
 * @tstamp: in ns, on the scheduler's clock.
 * @cpu: the CPU.
 * @set: the event set.
 * @tgid: the process.
 *
 * One __u64 follows for each PMD in reg_smpl_pmds, lowest first.
 */
struct pfm_dfl_smpl_entry {
	__u32		pid;
	__u16		ovfl_pmd;
	/* private: */
	__u16		reserved;
	/* public: */
	__pfm_u64	last_reset_val;
	__pfm_u64	ip;
	__pfm_u64	tstamp;
	__u16		cpu;
	__u16		set;
	__u32		tgid;
};

#define PFM_USER_STACK_SMPL_NAME	"user_stack"
#define PFM_USER_STACK_MAX_SIZE		65536

/**
 * struct pfm_user_stack_smpl_arg - argument of the "user_stack" format
 * @dfl: as for the default format, whose header and entries it has.
 * @regs: bitmap of the registers to store, numbered as in <asm/perf_regs.h>.
 * @stack_size: the most bytes of stack to store; a multiple of 8.
 */
struct pfm_user_stack_smpl_arg {
	struct pfm_dfl_smpl_arg dfl;
	__pfm_u64	regs;
	__pfm_u64	stack_size;
};

/**
 * struct pfm_user_stack - what follows each entry of that format, and its PMDs
 * @abi: a PERF_SAMPLE_REGS_ABI_* value. With NONE the registers are 0 and there is
 *	no stack: the task is a kernel thread or exiting, or the kernel was saving
 *	or restoring its registers.
 * @stack_size: the bytes of stack that could be read; a multiple of 8.
 * @words: the thread's user-mode registers, lowest number first; then its stack,
 *	from the stack pointer upwards.
 */
struct pfm_user_stack {
	__u32		abi;
	__u32		stack_size;
	__pfm_u64	words[];
};

#endif /* _UAPI_LINUX_PERFMON_FORMATS_H */
