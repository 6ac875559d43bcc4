/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_ABI_FDINFO_H
#define _PERFMON_ABI_FDINFO_H

struct file;
struct seq_file;

void pfm_show_fdinfo(struct seq_file *m, struct file *file);

#endif /* _PERFMON_ABI_FDINFO_H */
