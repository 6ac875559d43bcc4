/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _PERFMON_HOST_MEMORY_H
#define _PERFMON_HOST_MEMORY_H

#include <linux/atomic.h>
#include <linux/types.h>

struct file;
struct user_struct;
struct vm_area_struct;

extern unsigned long pfm_buffer_mem_max;
extern atomic_long_t pfm_buffer_mem;

unsigned long pfm_max_locked(void);
int pfm_charge_pages(struct user_struct *user, unsigned long pages);
void pfm_refund_pages(struct user_struct *user, unsigned long pages);
bool pfm_charge_buffer(struct user_struct *user, size_t size, unsigned long max_locked,
		       unsigned int share);
void pfm_refund_buffer(struct user_struct *user, size_t size);

struct file *pfm_create_area(u64 size, bool is_buffer);
void *pfm_area_data(struct file *area);
int pfm_map_area(struct file *area, struct vm_area_struct *vma);

#endif /* _PERFMON_HOST_MEMORY_H */
