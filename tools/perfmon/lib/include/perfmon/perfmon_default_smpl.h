/* SPDX-License-Identifier: MIT */
/*
 * The type names of the default sampling format of perfmon 2.0.
 */
#ifndef PERFMON_PERFMON_DEFAULT_SMPL_H
#define PERFMON_PERFMON_DEFAULT_SMPL_H

#include <perfmon/perfmon.h>

typedef struct pfm_default_smpl_arg pfm_default_smpl_arg_t;
typedef struct pfm_default_smpl_hdr pfm_default_smpl_hdr_t;
typedef struct pfm_default_smpl_entry pfm_default_smpl_entry_t;

struct pfm_default_smpl_ctx_arg {
	struct pfarg_context ctx_arg;
	struct pfm_default_smpl_arg buf_arg;
};

typedef struct pfm_default_smpl_ctx_arg pfm_default_smpl_ctx_arg_t;

#endif /* PERFMON_PERFMON_DEFAULT_SMPL_H */
