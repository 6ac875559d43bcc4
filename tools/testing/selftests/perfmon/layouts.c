// SPDX-License-Identifier: GPL-2.0
/* The historical layouts and numbers. This is compiled for 64 and for 32 bits. */
#include "helpers.h"

#include <assert.h>

#define SIZE(type, bytes)	static_assert(sizeof(struct type) == (bytes))
#define FIELD(type, name, offset, bytes)					\
	static_assert(offsetof(struct type, name) == (offset) &&		\
		      sizeof(((struct type *)0)->name) == (bytes))

/* perfmon 2.8 */
SIZE(pfarg_ctx, 64);
FIELD(pfarg_ctx, ctx_flags, 0, 4);

SIZE(pfarg_pmc, 48);
FIELD(pfarg_pmc, reg_num, 0, 2);
FIELD(pfarg_pmc, reg_set, 2, 2);
FIELD(pfarg_pmc, reg_flags, 4, 4);
FIELD(pfarg_pmc, reg_value, 8, 8);

SIZE(pfarg_pmd, 176);
FIELD(pfarg_pmd, reg_num, 0, 2);
FIELD(pfarg_pmd, reg_set, 2, 2);
FIELD(pfarg_pmd, reg_flags, 4, 4);
FIELD(pfarg_pmd, reg_value, 8, 8);
FIELD(pfarg_pmd, reg_long_reset, 16, 8);
FIELD(pfarg_pmd, reg_short_reset, 24, 8);
FIELD(pfarg_pmd, reg_last_reset_val, 32, 8);
FIELD(pfarg_pmd, reg_ovfl_switch_cnt, 40, 8);
FIELD(pfarg_pmd, reg_reset_pmds, 48, 40);
FIELD(pfarg_pmd, reg_smpl_pmds, 88, 40);
FIELD(pfarg_pmd, reg_smpl_eventid, 128, 8);
FIELD(pfarg_pmd, reg_random_mask, 136, 8);
FIELD(pfarg_pmd, reg_random_seed, 144, 4);

SIZE(pfarg_start, 32);
FIELD(pfarg_start, start_set, 0, 2);

SIZE(pfarg_load, 32);
FIELD(pfarg_load, load_pid, 0, 4);
FIELD(pfarg_load, load_set, 4, 2);

SIZE(pfarg_setdesc, 64);
FIELD(pfarg_setdesc, set_id, 0, 2);
FIELD(pfarg_setdesc, set_flags, 4, 4);
FIELD(pfarg_setdesc, set_timeout, 8, 8);

SIZE(pfarg_setinfo, 200);
FIELD(pfarg_setinfo, set_id, 0, 2);
FIELD(pfarg_setinfo, set_flags, 4, 4);
FIELD(pfarg_setinfo, set_ovfl_pmds, 8, 40);
FIELD(pfarg_setinfo, set_runs, 48, 8);
FIELD(pfarg_setinfo, set_timeout, 56, 8);
FIELD(pfarg_setinfo, set_act_duration, 64, 8);
FIELD(pfarg_setinfo, set_avail_pmcs, 72, 40);
FIELD(pfarg_setinfo, set_avail_pmds, 112, 40);

SIZE(pfarg_ovfl_msg, 64);
FIELD(pfarg_ovfl_msg, msg_type, 0, 4);
FIELD(pfarg_ovfl_msg, msg_ovfl_pid, 4, 4);
FIELD(pfarg_ovfl_msg, msg_active_set, 8, 2);
FIELD(pfarg_ovfl_msg, msg_ovfl_cpu, 10, 2);
FIELD(pfarg_ovfl_msg, msg_ovfl_tid, 12, 4);
FIELD(pfarg_ovfl_msg, msg_ovfl_ip, 16, 8);
FIELD(pfarg_ovfl_msg, msg_ovfl_pmds, 24, 40);

SIZE(pfm_dfl_smpl_arg, 64);
FIELD(pfm_dfl_smpl_arg, buf_size, 0, 8);
FIELD(pfm_dfl_smpl_arg, buf_flags, 8, 4);

SIZE(pfm_dfl_smpl_hdr, 128);
FIELD(pfm_dfl_smpl_hdr, hdr_count, 0, 8);
FIELD(pfm_dfl_smpl_hdr, hdr_cur_offs, 8, 8);
FIELD(pfm_dfl_smpl_hdr, hdr_overflows, 16, 8);
FIELD(pfm_dfl_smpl_hdr, hdr_buf_size, 24, 8);
FIELD(pfm_dfl_smpl_hdr, hdr_min_buf_space, 32, 8);
FIELD(pfm_dfl_smpl_hdr, hdr_version, 40, 4);
FIELD(pfm_dfl_smpl_hdr, hdr_buf_flags, 44, 4);

SIZE(pfm_dfl_smpl_entry, 40);
FIELD(pfm_dfl_smpl_entry, pid, 0, 4);
FIELD(pfm_dfl_smpl_entry, ovfl_pmd, 4, 2);
FIELD(pfm_dfl_smpl_entry, last_reset_val, 8, 8);
FIELD(pfm_dfl_smpl_entry, ip, 16, 8);
FIELD(pfm_dfl_smpl_entry, tstamp, 24, 8);
FIELD(pfm_dfl_smpl_entry, cpu, 32, 2);
FIELD(pfm_dfl_smpl_entry, set, 34, 2);
FIELD(pfm_dfl_smpl_entry, tgid, 36, 4);

SIZE(pfm_pebs_core_smpl_arg, 72);
FIELD(pfm_pebs_core_smpl_arg, cnt_reset, 0, 8);
FIELD(pfm_pebs_core_smpl_arg, buf_size, 8, 8);
FIELD(pfm_pebs_core_smpl_arg, intr_thres, 16, 8);

SIZE(pfm_pebs_core_smpl_hdr, 144);
FIELD(pfm_pebs_core_smpl_hdr, overflows, 0, 8);
FIELD(pfm_pebs_core_smpl_hdr, buf_size, 8, 8);
FIELD(pfm_pebs_core_smpl_hdr, start_offs, 16, 8);
FIELD(pfm_pebs_core_smpl_hdr, version, 24, 4);
FIELD(pfm_pebs_core_smpl_hdr, ds, 72, 72);

SIZE(pfm_ds_area_core, 72);
FIELD(pfm_ds_area_core, pebs_buf_base, 32, 8);
FIELD(pfm_ds_area_core, pebs_index, 40, 8);
FIELD(pfm_ds_area_core, pebs_abs_max, 48, 8);
FIELD(pfm_ds_area_core, pebs_intr_thres, 56, 8);
FIELD(pfm_ds_area_core, pebs_cnt_reset, 64, 8);

SIZE(pfm_pebs_core_smpl_entry, 144);
FIELD(pfm_pebs_core_smpl_entry, eflags, 0, 8);
FIELD(pfm_pebs_core_smpl_entry, ip, 8, 8);
FIELD(pfm_pebs_core_smpl_entry, eax, 16, 8);
FIELD(pfm_pebs_core_smpl_entry, esp, 72, 8);
FIELD(pfm_pebs_core_smpl_entry, r8, 80, 8);

SIZE(pfm_pebs_smpl_arg, 256);
FIELD(pfm_pebs_smpl_arg, buf_size, 0, 8);
FIELD(pfm_pebs_smpl_arg, cnt_reset, 8, 64);

SIZE(pfm_pebs_smpl_hdr, 128);
FIELD(pfm_pebs_smpl_hdr, overflows, 0, 8);
FIELD(pfm_pebs_smpl_hdr, count, 8, 8);
FIELD(pfm_pebs_smpl_hdr, buf_size, 16, 8);
FIELD(pfm_pebs_smpl_hdr, pebs_size, 24, 8);
FIELD(pfm_pebs_smpl_hdr, version, 32, 4);
FIELD(pfm_pebs_smpl_hdr, entry_size, 36, 4);

SIZE(pfm_pebs_nhm_smpl_entry, 176);
FIELD(pfm_pebs_nhm_smpl_entry, ia32_perf_global_status, 144, 8);
FIELD(pfm_pebs_nhm_smpl_entry, daddr, 152, 8);
FIELD(pfm_pebs_nhm_smpl_entry, dsrc_enc, 160, 8);
FIELD(pfm_pebs_nhm_smpl_entry, latency, 168, 8);

/* perfmon 2.0 */
SIZE(pfarg_context, 128);
FIELD(pfarg_context, ctx_smpl_buf_id, 0, 16);
FIELD(pfarg_context, ctx_flags, 16, 8);
FIELD(pfarg_context, ctx_fd, 28, 4);
FIELD(pfarg_context, ctx_smpl_addr, 32, 8);

SIZE(pfarg_reg, 160);
FIELD(pfarg_reg, reg_num, 0, 4);
FIELD(pfarg_reg, reg_set, 4, 2);
FIELD(pfarg_reg, reg_value, 8, 8);
FIELD(pfarg_reg, reg_flags, 16, 8);
FIELD(pfarg_reg, reg_long_reset, 24, 8);
FIELD(pfarg_reg, reg_short_reset, 32, 8);
FIELD(pfarg_reg, reg_reset_pmds, 40, 32);
FIELD(pfarg_reg, reg_random_seed, 72, 8);
FIELD(pfarg_reg, reg_random_mask, 80, 8);
FIELD(pfarg_reg, reg_last_reset_val, 88, 8);
FIELD(pfarg_reg, reg_smpl_pmds, 96, 32);
FIELD(pfarg_reg, reg_smpl_eventid, 128, 8);
FIELD(pfarg_reg, reg_ovfl_switch_cnt, 136, 8);

SIZE(pfarg_dbreg, 32);
FIELD(pfarg_dbreg, dbreg_num, 0, 4);
FIELD(pfarg_dbreg, dbreg_set, 4, 2);
FIELD(pfarg_dbreg, dbreg_value, 8, 8);
FIELD(pfarg_dbreg, dbreg_flags, 16, 8);

SIZE(pfarg_features, 40);
FIELD(pfarg_features, ft_version, 0, 4);

SIZE(pfm_ovfl_msg, 56);
FIELD(pfm_ovfl_msg, msg_type, 0, 4);
FIELD(pfm_ovfl_msg, msg_ctx_fd, 4, 4);
FIELD(pfm_ovfl_msg, msg_ovfl_pmds, 8, 32);
FIELD(pfm_ovfl_msg, msg_active_set, 40, 2);
FIELD(pfm_ovfl_msg, msg_tstamp, 48, 8);

SIZE(pfm_default_smpl_arg, 32);
FIELD(pfm_default_smpl_arg, buf_size, 0, 8);
FIELD(pfm_default_smpl_arg, flags, 8, 4);

SIZE(pfm_default_smpl_hdr, 128);
FIELD(pfm_default_smpl_hdr, hdr_count, 0, 8);
FIELD(pfm_default_smpl_hdr, hdr_cur_offs, 8, 8);
FIELD(pfm_default_smpl_hdr, hdr_overflows, 24, 8);
FIELD(pfm_default_smpl_hdr, hdr_buf_size, 32, 8);
FIELD(pfm_default_smpl_hdr, hdr_version, 40, 4);

SIZE(pfm_default_smpl_entry, 40);
FIELD(pfm_default_smpl_entry, pid, 0, 4);
FIELD(pfm_default_smpl_entry, ovfl_pmd, 7, 1);
FIELD(pfm_default_smpl_entry, last_reset_val, 8, 8);
FIELD(pfm_default_smpl_entry, ip, 16, 8);
FIELD(pfm_default_smpl_entry, tstamp, 24, 8);
FIELD(pfm_default_smpl_entry, cpu, 32, 2);
FIELD(pfm_default_smpl_entry, set, 34, 2);
FIELD(pfm_default_smpl_entry, tgid, 36, 4);

/* What this implementation adds has no padding that depends on the word size. */
SIZE(pfarg_create, 104);
SIZE(pfarg_open, 184);
SIZE(pfarg_maps, 16);
SIZE(pfm_user_stack_smpl_arg, 80);
SIZE(pfm_user_stack, 8);
SIZE(pfarg_status, 128);
SIZE(pfm_rec, 24);
SIZE(pfm_rec_task, 40);
SIZE(pfm_rec_counts, 56);
SIZE(pfm_totals, 80);
SIZE(pfm_rec_file, 40);
SIZE(pfm_rec_exec, 32);
SIZE(pfm_rec_exit, 80);
SIZE(pfm_rec_map, 48);
SIZE(pfm_view, 32);

static_assert(PFM_WRITE_PMCS == 0x01 && PFM_WRITE_PMDS == 0x02 && PFM_READ_PMDS == 0x03);
static_assert(PFM_STOP == 0x04 && PFM_START == 0x05 && PFM_CREATE_CONTEXT == 0x08);
static_assert(PFM_RESTART == 0x0a && PFM_GET_FEATURES == 0x0c && PFM_DEBUG == 0x0d);
static_assert(PFM_GET_PMC_RESET_VAL == 0x0f && PFM_LOAD_CONTEXT == 0x10);
static_assert(PFM_UNLOAD_CONTEXT == 0x11 && PFM_WRITE_IBRS == 0x20 && PFM_WRITE_DBRS == 0x21);
static_assert(PFM_CMD_CREATE_CONTEXT == 0x40 && PFM_CMD_UNLOAD_CONTEXT == 0x4b);

static_assert(PFM_FL_NOTIFY_BLOCK == 1 && PFM_FL_SYSTEM_WIDE == 2 && PFM_FL_OVFL_NO_MSG == 0x80);
static_assert(PFM_REGFL_OVFL_NOTIFY == 1 && PFM_REGFL_RANDOM == 2 && PFM_REGFL_NO_EMUL64 == 4);
static_assert(PFM_REG_RETFL_NOTAVAIL == BIT(31) && PFM_REG_RETFL_EINVAL == BIT(30));
static_assert(PFM_SETFL_OVFL_SWITCH == 1 && PFM_SETFL_TIME_SWITCH == 2);
static_assert(PFM_MSG_OVFL == 1 && PFM_MSG_END == 2);
static_assert(PFM_CTX_UNLOADED == 1 && PFM_CTX_LOADED == 2 && PFM_CTX_MASKED == 3);
static_assert(PFM_DEFAULT_MAX_ENTRY_SIZE == 552 && PFM_DEFAULT_SMPL_MIN_BUF_SIZE == 680);
