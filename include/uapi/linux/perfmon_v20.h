/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The perfmon 2.0 commands of perfmonctl(), first offered on IA-64. They share
 * the context flags, PMD flags, message types and struct pfarg_load of
 * <linux/perfmon.h>. Only word 0 of a register bitmap is used.
 */
#ifndef _UAPI_LINUX_PERFMON_V20_H
#define _UAPI_LINUX_PERFMON_V20_H

#include <linux/perfmon.h>

#define PFM_V20_VERSION			0x00020000U

#define PFM_WRITE_PMCS			0x01	/* struct pfarg_reg[] */
#define PFM_WRITE_PMDS			0x02	/* struct pfarg_reg[] */
#define PFM_READ_PMDS			0x03	/* struct pfarg_reg[] */
#define PFM_STOP			0x04
#define PFM_START			0x05
#define PFM_CREATE_CONTEXT		0x08	/* struct pfarg_context */
#define PFM_RESTART			0x0a
#define PFM_GET_FEATURES		0x0c	/* struct pfarg_features */
#define PFM_DEBUG			0x0d	/* __u32 */
#define PFM_GET_PMC_RESET_VAL		0x0f	/* struct pfarg_reg[] */
#define PFM_LOAD_CONTEXT		0x10	/* struct pfarg_load */
#define PFM_UNLOAD_CONTEXT		0x11
#define PFM_WRITE_IBRS			0x20	/* struct pfarg_dbreg[] */
#define PFM_WRITE_DBRS			0x21	/* struct pfarg_dbreg[] */

/* Named by the 2.0 headers, and always refused */
#define PFM_ENABLE			0x06
#define PFM_DISABLE			0x07
#define PFM_DESTROY_CONTEXT		0x09
#define PFM_PROTECT_CONTEXT		0x0b
#define PFM_UNPROTECT_CONTEXT		0x0e

/* In reg_flags on return: the element at which a vector failed */
#define PFM_REG_RETFL_NOTAVAIL		(1U << 31)
#define PFM_REG_RETFL_EINVAL		(1U << 30)
#define PFM_REG_RETFL_MASK		(PFM_REG_RETFL_NOTAVAIL | PFM_REG_RETFL_EINVAL)
#define PFM_REG_HAS_ERROR(flags)	(((flags) & PFM_REG_RETFL_MASK) != 0)

/* The format's argument follows; the call maps the buffer. */
struct pfarg_context {
	unsigned char	ctx_smpl_buf_id[16];	/* all zero: no buffer */
	__pfm_u64	ctx_flags;
	__u32		ctx_reserved1;
	__s32		ctx_fd;			/* out */
	union {					/* out */
		void		*ctx_smpl_vaddr;
		__pfm_u64	ctx_smpl_addr;
	};
	__pfm_u64	ctx_reserved3[11];
};

/* The flags, both bitmaps and the event id go with the PMC, the rest with the PMD. */
struct pfarg_reg {
	__u32		reg_num;
	__u16		reg_set;		/* ignored */
	__u16		reg_reserved1;
	__pfm_u64	reg_value;
	__pfm_u64	reg_flags;
	__pfm_u64	reg_long_reset;
	__pfm_u64	reg_short_reset;
	__pfm_u64	reg_reset_pmds[4];
	__pfm_u64	reg_random_seed;
	__pfm_u64	reg_random_mask;
	__pfm_u64	reg_last_reset_val;	/* out */
	__pfm_u64	reg_smpl_pmds[4];
	__pfm_u64	reg_smpl_eventid;
	__pfm_u64	reg_ovfl_switch_cnt;	/* ignored */
	__pfm_u64	reg_reserved2[2];
};

struct pfarg_dbreg {
	__u32		dbreg_num;
	__u16		dbreg_set;
	__u16		dbreg_reserved1;
	__pfm_u64	dbreg_value;
	__pfm_u64	dbreg_flags;
	__pfm_u64	dbreg_reserved2[1];
};

struct pfarg_features {
	__u32		ft_version;		/* out: PFM_V20_VERSION */
	__u32		ft_reserved;
	__pfm_u64	reserved[4];
};

/* What read() returns. In PFM_MSG_END all after msg_ctx_fd is zero. */
struct pfm_ovfl_msg {
	__s32		msg_type;
	__s32		msg_ctx_fd;
	__pfm_u64	msg_ovfl_pmds[4];	/* only those that notify */
	__u16		msg_active_set;
	__u16		msg_reserved1;
	__u32		msg_reserved2;
	__pfm_u64	msg_tstamp;		/* always 0 */
};

#define PFM_DEFAULT_SMPL_UUID { \
	0x4d, 0x72, 0xbe, 0xc0, 0x06, 0x64, 0x41, 0x43, \
	0x82, 0xb4, 0xd3, 0xfd, 0x27, 0x24, 0x3c, 0x97 }
#define PFM_DEFAULT_SMPL_VERSION_MAJ	2U
#define PFM_DEFAULT_SMPL_VERSION_MIN	0U
#define PFM_DEFAULT_SMPL_VERSION	(PFM_DEFAULT_SMPL_VERSION_MAJ << 16 | \
					 PFM_DEFAULT_SMPL_VERSION_MIN)
#define PFM_DEFAULT_MAX_PMDS		64
#define PFM_DEFAULT_MAX_ENTRY_SIZE	(sizeof(struct pfm_default_smpl_entry) + \
					 8 * PFM_DEFAULT_MAX_PMDS)
#define PFM_DEFAULT_SMPL_MIN_BUF_SIZE	(sizeof(struct pfm_default_smpl_hdr) + \
					 PFM_DEFAULT_MAX_ENTRY_SIZE)

struct pfm_default_smpl_arg {
	__pfm_u64	buf_size;		/* with the header */
	__u32		flags;
	__u32		res1;
	__pfm_u64	reserved[2];
};

struct pfm_default_smpl_hdr {
	__pfm_u64	hdr_count;
	__pfm_u64	hdr_cur_offs;
	__pfm_u64	hdr_reserved3;
	__pfm_u64	hdr_overflows;
	__pfm_u64	hdr_buf_size;
	__u32		hdr_version;
	__u32		hdr_reserved1;
	__pfm_u64	hdr_reserved[10];
};

/* One __u64 follows for each PMD in reg_smpl_pmds, lowest first. */
struct pfm_default_smpl_entry {
	__s32		pid;			/* the thread */
	__u8		reserved1[3];
	__u8		ovfl_pmd;
	__pfm_u64	last_reset_val;
	__pfm_u64	ip;
	__pfm_u64	tstamp;			/* in cycles */
	__u16		cpu;
	__u16		set;
	__s32		tgid;
};

#endif /* _UAPI_LINUX_PERFMON_V20_H */
