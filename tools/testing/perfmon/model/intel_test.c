// SPDX-License-Identifier: GPL-2.0
/* The registers of the Intel models are as strict as the manual says. */
#include "kselftest_harness.h"
#include "intel.h"

#define STATUS_FROZEN	BIT(59)

/* What tells the models apart, by architectural version. */
static const struct model {
	struct cpuid leaf;
	uint64_t capabilities;
	uint64_t select, fixed_control, global_control, overflow_control, pebs, ds_area;
	uint32_t absent[8];
} models[] = {
	[2] = {
		.leaf = { 0x07280202, 0x58, 0, 0x503 },
		.capabilities = 0xc0,
		.select = 0xffdfffff,
		.fixed_control = 0xbbb,
		.global_control = 0x700000003,
		.overflow_control = 0xc000000700000003,
		.pebs = 0x1,
		.absent = { PMC0 + 2, EVTSEL0 + 2, FIXED_CTR0 + 3, A_PMC0, GLOBAL_STATUS_SET,
			    PEBS_DATA_CFG, 0xc0010000 },
		.ds_area = BIT(47) - 1,
	},
	[5] = {
		.leaf = { 0x08300805, 0x58, 0xf, 0x8604 },
		.capabilities = 0x64c0,
		.select = 0x4ffdfffff,
		.fixed_control = 0x11110000bbbb,
		.global_control = 0xf000000ff,
		.overflow_control = 0xec00000f000000ff,
		.pebs = 0xf000000ff,
		.absent = { PMC0 + 8, EVTSEL0 + 8, FIXED_CTR0 + 4, A_PMC0 + 8, 0x329 },
		.ds_area = BIT(56) - 1,
	},
};

FIXTURE(intel) {
	const struct model *model;
};

FIXTURE_SETUP(intel)
{
	if (!is_intel())
		SKIP(return, "needs an Intel model");
	ASSERT_GT(ARRAY_SIZE(models), pmu_version());
	self->model = &models[pmu_version()];
	quiesce();
}

FIXTURE_TEARDOWN(intel)
{
	quiesce();
}

TEST_F(intel, identity)
{
	EXPECT_EQ(self->model->leaf.eax, cpuid(0xa).eax);
	EXPECT_EQ(self->model->leaf.ebx, cpuid(0xa).ebx);
	EXPECT_EQ(self->model->leaf.ecx, cpuid(0xa).ecx);
	EXPECT_EQ(self->model->leaf.edx, cpuid(0xa).edx);
	EXPECT_EQ(self->model->capabilities, rdmsr(PERF_CAPABILITIES));
}

TEST_F(intel, reserved_bits)
{
	EXPECT_EQ(self->model->select, writable_bits(EVTSEL0));
	EXPECT_EQ(self->model->fixed_control, writable_bits(FIXED_CTR_CTRL));
	EXPECT_EQ(self->model->global_control, writable_bits(GLOBAL_CTRL));
	EXPECT_EQ(self->model->overflow_control, writable_bits(GLOBAL_OVF_CTRL));
	EXPECT_EQ(self->model->pebs, writable_bits(PEBS_ENABLE));
	EXPECT_EQ(counter_mask(), writable_bits(FIXED_CTR0));
	EXPECT_EQ(self->model->ds_area, writable_bits(DS_AREA));
	EXPECT_EQ(EIO, try_wrmsr(GLOBAL_STATUS, 0));
	EXPECT_EQ(EIO, try_wrmsr(PERF_CAPABILITIES, self->model->capabilities));
}

TEST_F(intel, absent_registers)
{
	for (const uint32_t *msr = self->model->absent; *msr; msr++) {
		EXPECT_EQ(EIO, try_rdmsr(*msr)) TH_LOG("MSR %#x", *msr);
		EXPECT_EQ(EIO, try_wrmsr(*msr, 0)) TH_LOG("MSR %#x", *msr);
	}
}

TEST_F(intel, legacy_writes_extend_the_sign)
{
	wrmsr(PMC0, 0x1280000000);
	EXPECT_EQ(counter_mask() & ~0x7fffffffULL, rdmsr(PMC0));
	wrmsr(PMC0, 0xffffffff7fffffff);
	EXPECT_EQ(0x7fffffff, rdmsr(PMC0));
}

TEST_F(intel, counting_needs_both_enables)
{
	wrmsr(PMC0, 0);
	wrmsr(EVTSEL0, INSTRUCTIONS | USER | KERNEL | ENABLE);
	wrmsr(EVTSEL0, INSTRUCTIONS | USER | KERNEL);
	wrmsr(GLOBAL_CTRL, 1);
	EXPECT_EQ(0, rdmsr(PMC0));
}

TEST_F(intel, overflow_sets_status_until_cleared)
{
	wrmsr(PMC0, -1);
	wrmsr(FIXED_CTR0, counter_mask());
	wrmsr(EVTSEL0, BRANCHES | USER | ENABLE);
	wrmsr(FIXED_CTR_CTRL, 0x1);
	wrmsr(GLOBAL_CTRL, BIT(32) | BIT(0));

	EXPECT_EQ(BIT(32) | BIT(0), rdmsr(GLOBAL_STATUS));
	wrmsr(GLOBAL_OVF_CTRL, BIT(0));
	EXPECT_EQ(BIT(32), rdmsr(GLOBAL_STATUS));
}

/* Version 2 has none of these registers. */
TEST_F(intel, later_registers)
{
	if (pmu_version() < 4) {
		EXPECT_EQ(EIO, try_rdmsr(GLOBAL_INUSE));
		return;
	}
	EXPECT_EQ(counter_mask(), writable_bits(A_PMC0));

	wrmsr(EVTSEL0, INSTRUCTIONS | USER | ENABLE);
	wrmsr(FIXED_CTR_CTRL, 0x90);
	EXPECT_EQ(BIT(63) | BIT(33) | BIT(0), rdmsr(GLOBAL_INUSE));

	wrmsr(GLOBAL_STATUS_SET, STATUS_FROZEN);
	wrmsr(GLOBAL_CTRL, 1);
	EXPECT_EQ(0, rdmsr(PMC0));
	wrmsr(GLOBAL_OVF_CTRL, STATUS_FROZEN);
	EXPECT_NE(0, rdmsr(PMC0));
}

TEST_HARNESS_MAIN
