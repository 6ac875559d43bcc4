/* SPDX-License-Identifier: MIT */
#ifndef LIBPERFMON_INTERNAL_H
#define LIBPERFMON_INTERNAL_H

#include <perfmon/perfmon.h>

#ifndef __cold
#define __cold		__attribute__((cold))
#endif
#ifndef __printf
#define __printf(a, b)	__attribute__((format(printf, a, b)))
#endif

#define BIT_ULL(n)	(1ULL << (n))
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))

/* Both set errno and return -1. */
__cold int pfm_kernel_refused(int error);
__cold __printf(2, 3) int pfm_refuse(int error, const char *format, ...);

#endif /* LIBPERFMON_INTERNAL_H */
