// SPDX-License-Identifier: GPL-2.0
/* PEBS, with a debug store in the test's own memory and no interrupt. */
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "intel.h"

#define PAGE_SIZE	4096
#define BUFFER_SIZE	(2 * PAGE_SIZE)
#define PERIOD		20000
#define MARK		0x1122334455667788

struct debug_store {
	uint64_t bts[4];
	uint64_t base, index, maximum, threshold;
	uint64_t reset[12];
};

struct format0 {
	uint64_t flags, ip, ax, bx, cx, dx, si, di, bp, sp, r8_to_r15[8];
};

FIXTURE(pebs) {
	struct debug_store ds;
	struct format0 *records;
};

FIXTURE_SETUP(pebs)
{
	char *buffer = mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	ASSERT_NE(MAP_FAILED, buffer);
	/* The second record lies across two pages. */
	self->records = (void *)(buffer + PAGE_SIZE - 200);
	self->ds = (struct debug_store){
		.base = (uintptr_t)self->records,
		.index = (uintptr_t)self->records,
		.maximum = (uintptr_t)buffer + BUFFER_SIZE,
		.threshold = UINT64_MAX,
		.reset = { -PERIOD & counter_mask() },
	};

	quiesce();
	wrmsr(DS_AREA, (uintptr_t)&self->ds);
	wrmsr(PEBS_ENABLE, 1);
	wrmsr(PMC0, -PERIOD);
	wrmsr(EVTSEL0, INSTRUCTIONS | USER | ENABLE);
}

FIXTURE_TEARDOWN(pebs)
{
	quiesce();
}

extern const char spin_loop[];

/* Count through ten and a half periods, with one instruction a step of RCX. */
static __attribute__((noipa)) void spin(void)
{
	uint64_t steps = PERIOD * 21 / 2;

	wrmsr(GLOBAL_CTRL, 1);
	asm volatile("spin_loop: loop spin_loop" : "+c" (steps) : "b" (MARK) : "memory");
	wrmsr(GLOBAL_CTRL, 0);
}

static size_t bytes_stored(const struct debug_store *ds)
{
	return ds->index - ds->base;
}

TEST_F(pebs, records_are_a_period_and_one_apart)
{
	spin();
	ASSERT_EQ(10 * sizeof(*self->records), bytes_stored(&self->ds));
	for (int i = 0; i < 10; i++) {
		EXPECT_EQ((uintptr_t)spin_loop, self->records[i].ip);
		EXPECT_EQ(MARK, self->records[i].bx);
		if (i)
			EXPECT_EQ(PERIOD + 1, self->records[i - 1].cx - self->records[i].cx);
	}
	EXPECT_EQ(0, rdmsr(GLOBAL_STATUS));
}

TEST_F(pebs, full_buffer_drops_records)
{
	self->ds.maximum = (uintptr_t)&self->records[4] - 1;
	spin();
	EXPECT_EQ(3 * sizeof(*self->records), bytes_stored(&self->ds));
	EXPECT_EQ(0, self->records[3].ip);
}

TEST_F(pebs, page_tables_apply)
{
	char *second_page = (char *)self->records + 200;

	ASSERT_EQ(0, mprotect(second_page, PAGE_SIZE, PROT_READ));
	spin();
	EXPECT_EQ(sizeof(*self->records), bytes_stored(&self->ds));
}

TEST_F(pebs, disabled_is_plain_overflow)
{
	wrmsr(PEBS_ENABLE, 0);
	spin();
	EXPECT_EQ(0, bytes_stored(&self->ds));
	EXPECT_EQ(1, rdmsr(GLOBAL_STATUS));
}

TEST_HARNESS_MAIN
