/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the records of a context that follows tasks. */
#ifndef RECORDS_H
#define RECORDS_H

#include "helpers.h"

#define FOLLOW	(PFM_FL_FOLLOW_ALL | PFM_FL_RECORDS)

union record {
	struct pfm_rec head;
	struct pfm_rec_task task;
	struct pfm_rec_counts counts;
	struct pfm_rec_exec exec;
	struct pfm_rec_exit exit;
	struct pfm_rec_map map;
	struct pfm_rec_samples samples;
};

const union record *next_record(int fd);
const union record *expect_record(int fd, uint32_t type, pid_t tid);
const union record *skip_to(int fd, uint32_t type);

#endif
