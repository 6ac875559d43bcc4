/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_FOLLOW_H
#define PFMON_FOLLOW_H

#include "task.h"

void follow_record(const struct pfm_rec *record);
/* Tell the user what went unmeasured. */
void follow_summarize(void);

#endif /* PFMON_FOLLOW_H */
