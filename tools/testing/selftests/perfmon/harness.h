/* SPDX-License-Identifier: GPL-2.0 */
/* kselftest's harness, with time for a debug kernel on a busy emulator. */
#ifndef HARNESS_H
#define HARNESS_H

#include "../kselftest_harness.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	300

#endif
