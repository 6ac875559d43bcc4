/* SPDX-License-Identifier: MIT */
/*
 * The bare system call, which returns -errno. It is inline on x86 because a
 * program that starts and stops its own counters also counts this code.
 */
#ifndef LIBPERFMON_SYSCALL_H
#define LIBPERFMON_SYSCALL_H

#if defined(__x86_64__) || defined(__i386__)

#define NR_PERFMONCTL 391

static inline int raw_perfmonctl(int fd, int cmd, const void *arg, int narg)
{
	int ret;

#ifdef __x86_64__
	/* Not a register variable: GCC 12 loses it when @arg is thread-local. */
	__asm__ __volatile__("movl %5, %%r10d; syscall" : "=a" (ret)
			     : "0" (NR_PERFMONCTL), "D" (fd), "S" (cmd), "d" (arg), "ri" (narg)
			     : "rcx", "r10", "r11", "memory");
#else
	__asm__ __volatile__("int $0x80" : "=a" (ret)
			     : "0" (NR_PERFMONCTL), "b" (fd), "c" (cmd), "d" (arg), "S" (narg)
			     : "memory");
#endif
	return ret;
}

#else

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline int raw_perfmonctl(int fd, int cmd, const void *arg, int narg)
{
	int ret = syscall(__NR_perfmonctl, fd, cmd, arg, narg);

	return ret < 0 ? -errno : ret;
}

#endif

#endif /* LIBPERFMON_SYSCALL_H */
