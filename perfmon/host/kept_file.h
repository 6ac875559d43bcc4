/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_HOST_KEPT_FILE_H
#define _PERFMON_HOST_KEPT_FILE_H

#include <linux/fs.h>

struct pfm_kept_file;

struct pfm_kept_file *pfm_keep_file(const struct path *path);
void pfm_drop_file(struct pfm_kept_file *kept);
void pfm_drop_file_later(struct pfm_kept_file *kept);
bool pfm_keeps_file(struct pfm_kept_file *kept, const struct path *path);
void pfm_get_kept_path(struct pfm_kept_file *kept, struct path *path);

#endif /* _PERFMON_HOST_KEPT_FILE_H */
