/* SPDX-License-Identifier: MIT */
/*
 * The type names of the "pebs_core" sampling format.
 */
#ifndef PERFMON_PERFMON_PEBS_CORE_SMPL_H
#define PERFMON_PERFMON_PEBS_CORE_SMPL_H

#include <perfmon/perfmon.h>
#include <linux/perfmon_pebs.h>

typedef struct pfm_pebs_core_smpl_arg pfm_pebs_core_smpl_arg_t;
typedef struct pfm_pebs_core_smpl_hdr pfm_pebs_core_smpl_hdr_t;
typedef struct pfm_pebs_core_smpl_entry pfm_pebs_core_smpl_entry_t;
typedef struct pfm_ds_area_core pfm_ds_area_core_t;

#endif /* PERFMON_PERFMON_PEBS_CORE_SMPL_H */
