// SPDX-License-Identifier: GPL-2.0
/* The registers of the AMD models, with and without PerfMonV2. */
#include "kselftest_harness.h"
#include "machine.h"

#define LEGACY_SELECT(n)	(0xc0010000 + (n))
#define LEGACY_COUNTER(n)	(0xc0010004 + (n))
#define SELECT(n)		(0xc0010200 + 2 * (n))
#define COUNTER(n)		(0xc0010201 + 2 * (n))
#define GLOBAL_STATUS		0xc0000300
#define GLOBAL_CONTROL		0xc0000301
#define GLOBAL_STATUS_CLEAR	0xc0000302
#define GLOBAL_STATUS_SET	0xc0000303

#define USER_INSTRUCTIONS	0x4100c0
#define GUEST_ONLY		BIT(40)

static bool has_version2(void)
{
	return cpuid(0x80000000).eax >= 0x80000022 && cpuid(0x80000022).eax & 1;
}

FIXTURE(amd) {};

FIXTURE_SETUP(amd)
{
	if (is_intel())
		SKIP(return, "needs an AMD model");
	run_on(0);
	monopolise_cpu();
	if (has_version2())
		wrmsr(GLOBAL_CONTROL, BIT(5));
	wrmsr(COUNTER(5), 0);
}

FIXTURE_TEARDOWN(amd)
{
	wrmsr(SELECT(5), 0);
	try_wrmsr(GLOBAL_CONTROL, 0);
	try_wrmsr(GLOBAL_STATUS_CLEAR, -1);
}

TEST_F(amd, reserved_bits)
{
	EXPECT_EQ(0x30fffd7ffff, writable_bits(SELECT(5)));
	EXPECT_EQ(has_version2() ? 0x3f : 0, writable_bits(GLOBAL_CONTROL));
	EXPECT_EQ(EIO, try_wrmsr(GLOBAL_STATUS, 0));
}

TEST_F(amd, absent_registers)
{
	EXPECT_EQ(EIO, try_rdmsr(SELECT(6)));
	EXPECT_EQ(EIO, try_rdmsr(0x38f));
	EXPECT_EQ(has_version2() ? 0 : EIO, try_rdmsr(GLOBAL_STATUS));
}

TEST_F(amd, legacy_addresses_are_aliases)
{
	wrmsr(LEGACY_COUNTER(3), 0xffff123480000000);
	wrmsr(LEGACY_SELECT(3), 0x76);
	EXPECT_EQ(0x123480000000, rdmsr(COUNTER(3)));
	EXPECT_EQ(0x76, rdmsr(SELECT(3)));
}

TEST_F(amd, other_events_count_nothing)
{
	wrmsr(SELECT(5), USER_INSTRUCTIONS | GUEST_ONLY);
	wrmsr(SELECT(5), USER_INSTRUCTIONS | BIT(32));
	EXPECT_EQ(0, rdmsr(COUNTER(5)));
}

TEST_F(amd, overflow)
{
	wrmsr(COUNTER(5), -1);
	wrmsr(SELECT(5), USER_INSTRUCTIONS);
	EXPECT_EQ(0, rdmsr(COUNTER(5)) & BIT(47));
	if (!has_version2())
		return;

	EXPECT_EQ(BIT(5), rdmsr(GLOBAL_STATUS));
	wrmsr(GLOBAL_STATUS_SET, BIT(1));
	wrmsr(GLOBAL_STATUS_CLEAR, BIT(5));
	EXPECT_EQ(BIT(1), rdmsr(GLOBAL_STATUS));
}

TEST_HARNESS_MAIN
