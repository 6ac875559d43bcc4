/* SPDX-License-Identifier: MIT */
/*
 * The type names of the "pebs" sampling format.
 */
#ifndef PERFMON_PERFMON_PEBS_SMPL_H
#define PERFMON_PERFMON_PEBS_SMPL_H

#include <perfmon/perfmon.h>
#include <perfmon/perfmon_pebs_core_smpl.h>

typedef struct pfm_pebs_smpl_arg pfm_pebs_smpl_arg_t;
typedef struct pfm_pebs_smpl_hdr pfm_pebs_smpl_hdr_t;
typedef struct pfm_pebs_nhm_smpl_entry pfm_pebs_nhm_smpl_entry_t;

#endif /* PERFMON_PERFMON_PEBS_SMPL_H */
