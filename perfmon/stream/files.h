/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_STREAM_FILES_H
#define _PERFMON_STREAM_FILES_H

#include "code.h"

struct pfm_files;

struct pfm_files *pfm_create_files(void);
void pfm_free_files(struct pfm_files *files);
u64 pfm_add_file(struct pfm_files *files, const struct pfm_code *code, struct task_struct *mapper);
struct file *pfm_open_file(struct pfm_files *files, u64 id);

#endif /* _PERFMON_STREAM_FILES_H */
