// SPDX-License-Identifier: GPL-2.0
/* A read() whose copy fails loses no message and no record, and repeats none. */
#include "fault_fixture.h"

TEST_F(fault, reading_a_message)
{
	struct pfarg_context old = {};
	struct pfarg_ovfl_msg message;

	must(perfmonctl(0, PFM_CREATE_CONTEXT, &old, 1));
	must(mprotect(arena[1], PAGE_BYTES, PROT_NONE));
	for (int native = 0; native <= 1; native++) {
		int fd = native ? must(try_context(0)) : old.ctx_fd;

		ASSERT_EQ(0, wait_for(run_counted(fd, "./exact_prog")));
		arm_fault(1);
		EXPECT_ERRNO(read(fd, &message, sizeof(message)), EFAULT);
		EXPECT_EQ(FAILED_COPY, disarm_fault());
		EXPECT_ERRNO(read(fd, before_middle(8), sizeof(message)), EFAULT);
		EXPECT_EQ(native ? sizeof(message) : sizeof(struct pfm_ovfl_msg),
			  read(fd, &message, sizeof(message)));
		EXPECT_EQ(PFM_MSG_END, message.msg_type);
		EXPECT_FALSE(readable_within(fd, 0));
	}
}

/* The records of one session, each with the same size every time */
static const uint32_t session_records[] = {
	PFM_REC_TASK, PFM_REC_SAMPLES, PFM_REC_COUNTS, PFM_REC_COUNTS, PFM_REC_EXIT, PFM_MSG_END,
};

static int ended_pattern(void)
{
	int fd = loaded_pattern();

	must(pfm_unload_context(fd));
	return fd;
}

/* A read gave the first @whole records and failed at the next. None may be lost or repeated. */
static void expect_rest(int fd, const void *start, ssize_t length, unsigned int whole)
{
	const struct pfm_rec *head = start;

	check(whole ? length > 0 : length == -1 && errno == EFAULT);
	for (unsigned int i = 0; i < whole; i++, head = (const void *)head + head->size)
		check(head->type == session_records[i]);
	check(!whole || (const void *)head == start + length);
	for (unsigned int i = whole; i < ARRAY_SIZE(session_records); i++)
		check(next_record(fd)->head.type == session_records[i]);
	check(!readable_within(fd, 0));
	close(fd);
}

TEST_F(fault, reading_records)
{
	size_t cut = 8;

	memset(arena, 0, sizeof(arena));
	must(mprotect(arena[1], PAGE_BYTES, PROT_NONE));
	for (unsigned int whole = 0; whole < ARRAY_SIZE(session_records); whole++) {
		void *start = before_middle(cut);
		int fd = ended_pattern();
		ssize_t length;

		arm_fault(whole + 1);
		length = read(fd, arena[0], PAGE_BYTES);
		ASSERT_EQ(FAILED_COPY, disarm_fault());
		expect_rest(fd, arena[0], length, whole);

		fd = ended_pattern();
		expect_rest(fd, start, read(fd, start, PAGE_BYTES), whole);
		/* The next round has room for one more. */
		fd = ended_pattern();
		must(read(fd, arena[0], PAGE_BYTES));
		cut += ((struct pfm_rec *)&arena[0][cut - 8])->size;
		close(fd);
	}
}

TEST_HARNESS_MAIN
