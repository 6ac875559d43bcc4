/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_TESTS_FILE_H
#define PFMON_TESTS_FILE_H

#include <stddef.h>

/* The path of a file that holds @bytes until the next call */
const char *file_with(const void *bytes, size_t size);

#endif /* PFMON_TESTS_FILE_H */
