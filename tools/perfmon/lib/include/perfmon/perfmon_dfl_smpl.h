/* SPDX-License-Identifier: MIT */
/*
 * The type names of the "default" sampling format.
 */
#ifndef PERFMON_PERFMON_DFL_SMPL_H
#define PERFMON_PERFMON_DFL_SMPL_H

#include <perfmon/perfmon.h>
#include <linux/perfmon_formats.h>

typedef struct pfm_dfl_smpl_arg pfm_dfl_smpl_arg_t;
typedef struct pfm_dfl_smpl_hdr pfm_dfl_smpl_hdr_t;
typedef struct pfm_dfl_smpl_entry pfm_dfl_smpl_entry_t;

#endif /* PERFMON_PERFMON_DFL_SMPL_H */
