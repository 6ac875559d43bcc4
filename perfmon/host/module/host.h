/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parts of the host that exist only in a module. They use exported symbols alone.
 */
#ifndef _PERFMON_HOST_MODULE_HOST_H
#define _PERFMON_HOST_MODULE_HOST_H

#include <linux/perfmon_backport.h>
#include <linux/percpu.h>

#if defined(CONFIG_PERFMON) || defined(CONFIG_PREEMPT_RT)
#error "The module is for kernels that have neither the perfmon patch nor PREEMPT_RT."
#endif
#if !defined(CONFIG_X86_64) || !defined(CONFIG_SMP) || !defined(CONFIG_FTRACE_SYSCALLS)
#error "The module needs x86-64, CONFIG_SMP and CONFIG_FTRACE_SYSCALLS."
#endif

int pfm_init_host(void);
void pfm_exit_host(void);

/* The back end's */
int pfm_arch_init(void);
void pfm_arch_exit(void);

/* watchdog.c; the caller serialises these. */
int pfm_pause_watchdog(void);
void pfm_restore_watchdog(void);
int pfm_read_setting(const char *path);

/* rdpmc.c: the process on this CPU may read counters. */
DECLARE_PER_CPU(bool, pfm_process_reads);
void pfm_let_perf_clean_up(void);

/* For pfm_init_host() */
int pfm_init_policy(void);
void pfm_exit_policy(void);
int pfm_init_rdpmc(void);
void pfm_exit_rdpmc(void);
int pfm_find_tracepoints(void);
void pfm_exit_pending(void);
void pfm_exit_threads(void);

#endif /* _PERFMON_HOST_MODULE_HOST_H */
