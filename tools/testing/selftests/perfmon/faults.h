/* SPDX-License-Identifier: GPL-2.0 */
/* Making one allocation or one user copy fail, with the kernel's fault injection. */
#ifndef FAULTS_H
#define FAULTS_H

#include "helpers.h"

enum fault { NO_FAULT, FAILED_ALLOCATION, FAILED_COPY };

bool can_inject_faults(void);
void prepare_faults(void);
void arm_fault(unsigned int nth);
enum fault disarm_fault(void);
void fail_atomic_allocations(bool fail);
void spare_pages(void);
void spare_kmemleak(void);
void arm_workers_fault(unsigned int nth);
bool disarm_workers_fault(void);
bool met_its_fault(pid_t zombie);
unsigned int count_leaks(void);

static inline bool was_refused_for(long result, enum fault fault)
{
	return fault == FAILED_COPY ? was_refused(result, EFAULT, "bad address") :
				      was_refused(result, ENOMEM, "out of memory");
}

#endif
