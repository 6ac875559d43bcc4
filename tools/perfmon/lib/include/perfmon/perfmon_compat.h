/* SPDX-License-Identifier: MIT */
/*
 * The type names of perfmon 2.0, for perfmonctl().
 */
#include <perfmon/perfmon.h>

#ifndef PERFMON_PERFMON_COMPAT_H
#define PERFMON_PERFMON_COMPAT_H

#include <linux/perfmon_v20.h>

#define PFM_SETFL_EXCL_IDLE	0x01	/* never had an effect */

typedef unsigned char pfm_uuid_t[16];
typedef struct pfarg_context pfarg_context_t;
typedef struct pfarg_reg pfarg_reg_t;
typedef struct pfarg_dbreg pfarg_dbreg_t;
typedef struct pfarg_features pfarg_features_t;
typedef struct pfm_ovfl_msg pfm_ovfl_msg_t;

struct pfm_gen_msg {
	int32_t msg_type;
	int32_t msg_ctx_fd;
	uint64_t msg_tstamp;
};

typedef struct pfm_gen_msg pfm_gen_msg_t;
typedef struct pfm_gen_msg pfm_end_msg_t;

union pfm_msg {
	int32_t type;
	struct pfm_ovfl_msg pfm_ovfl_msg;
	struct pfm_gen_msg pfm_end_msg;
	struct pfm_gen_msg pfm_gen_msg;
};

typedef union pfm_msg pfm_msg_t;

#endif /* PERFMON_PERFMON_COMPAT_H */
