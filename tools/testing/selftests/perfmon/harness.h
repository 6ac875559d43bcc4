/* SPDX-License-Identifier: GPL-2.0 */
/* kselftest's harness, with time for a debug kernel on a busy emulator. */
#ifndef HARNESS_H
#define HARNESS_H

#include "../kselftest_harness.h"

/* Linux 6.1 lacks this. There, a test that crashes skips its teardown. */
#ifndef FIXTURE_TEARDOWN_PARENT
#define FIXTURE_TEARDOWN_PARENT	FIXTURE_TEARDOWN
#endif

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	300

#endif
