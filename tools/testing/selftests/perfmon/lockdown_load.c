// SPDX-License-Identifier: GPL-2.0
/* Lockdown lasts until the next boot, so this must not run among the other tests. */
#include "helpers.h"
#include "harness.h"

TEST(confidentiality_leaves_only_user_mode)
{
	int kernel = must(try_context(0)), cpu = counting(PFM_FL_SYSTEM_WIDE, 1);
	int user = counting(0, BIT(INSNS));

	must(try_program(kernel, 0, BIT(INSNS), KERNEL));
	must(write_text("/sys/kernel/security/lockdown", "confidentiality"));

	EXPECT_REFUSED(try_context(PFM_FL_SYSTEM_WIDE), EPERM, "lockdown");
	EXPECT_REFUSED(try_load(cpu, 0), EPERM, "lockdown");
	EXPECT_REFUSED(try_load(kernel, gettid()), EPERM, "lockdown");
	EXPECT_REFUSED(try_program(user, 0, BIT(INSNS), KERNEL), EPERM, "lockdown");

	load_self(user);
	count_loop(user, 100);
	EXPECT_EQ(LOOP_INSNS(100), count_of(user, INSNS));
}

TEST_HARNESS_MAIN
