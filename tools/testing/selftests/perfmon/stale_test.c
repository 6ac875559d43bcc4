// SPDX-License-Identifier: GPL-2.0
/* Nothing that the kernel gives to a program holds bytes of the memory's last user. */
#include "helpers.h"
#include "harness.h"
#include "poison.h"
#include "records.h"

#define SIZE	(4 * PAGE_BYTES)

FIXTURE(stale) {};

FIXTURE_SETUP(stale)
{
	move_to(0, 0);
	poison_free_memory();
}

FIXTURE_TEARDOWN(stale) {}

/* Its samples store every PMD, and so bring into use those that were never written. */
static struct pfarg_pmd storing_all(void)
{
	struct pfarg_pmd pmd = period_of(INSNS, 1000, PFM_REGFL_OVFL_NOTIFY);

	pmd.reg_smpl_pmds[0] = pmu()->pmds;
	return pmd;
}

TEST_F(stale, results_of_commands)
{
	struct pfarg_pmd pmd = { .reg_num = pmd_of(BRANCHES) };
	struct pfarg_reg reg = { .reg_num = pmd_of(BRANCHES) };
	int fd = must(try_context(0));
	struct pfarg_setinfo info = {};
	struct pfarg_status status;

	write_pmd(fd, storing_all());
	poison_stack(fd);
	must(pfm_get_status(fd, &status));
	EXPECT_FALSE(holds_poison(&status, sizeof(status)));
	poison_stack(fd);
	must(pfm_getinfo_evtsets(fd, &info, 1));
	EXPECT_FALSE(holds_poison(&info, sizeof(info)));
	poison_stack(fd);
	must(pfm_read_pmds(fd, &pmd, 1));
	EXPECT_FALSE(holds_poison(&pmd, sizeof(pmd)));
	poison_stack(fd);
	must(perfmonctl(fd, PFM_READ_PMDS, &reg, 1));
	EXPECT_FALSE(holds_poison(&reg, sizeof(reg)));
}

/* Fill the buffer, and look at all of it, at the message and at the view. */
static bool shows_poison(int fd, const void *buffer)
{
	struct pfarg_ovfl_msg message;
	const void *view;
	ssize_t length;

	load_self(fd);
	poison_free_pages();
	view = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE, fd, PFM_VIEW_OFFSET);
	check(view != MAP_FAILED);
	count_loop(fd, 1000000);
	poison_stack(fd);
	length = must(read(fd, &message, sizeof(message)));
	must(pfm_unload_context(fd));
	return holds_poison(buffer, SIZE) || holds_poison(view, PAGE_BYTES) ||
	       holds_poison(&message, length);
}

TEST_F(stale, native_buffers_and_messages)
{
	static const char * const formats[] = { PFM_DFL_SMPL_NAME, PFM_CALLSTACK_SMPL_NAME };

	for (int i = 0; i < ARRAY_SIZE(formats); i++) {
		int fd;

		poison_free_memory();
		fd = must(try_buffer(0, formats[i], SIZE - 100));
		must(try_program(fd, 0, BIT(INSNS), USER));
		write_pmd(fd, storing_all());
		EXPECT_FALSE(shows_poison(fd, map_buffer(fd, SIZE)));
	}
}

TEST_F(stale, v20_buffer_and_message)
{
	struct {
		struct pfarg_context ctx;
		struct pfm_default_smpl_arg arg;
	} create = { { PFM_DEFAULT_SMPL_UUID }, { SIZE - 100 } };

	must(perfmonctl(0, PFM_CREATE_CONTEXT, &create, 1));
	EXPECT_FALSE(holds_poison(&create, sizeof(create)));
	must(try_program(create.ctx.ctx_fd, 0, BIT(INSNS), USER));
	write_pmd(create.ctx.ctx_fd, storing_all());
	EXPECT_FALSE(shows_poison(create.ctx.ctx_fd, create.ctx.ctx_smpl_vaddr));
}

TEST_F(stale, pebs_buffer)
{
	int fd;

	if (!pmu()->pebs_pmc)
		SKIP(return, "this PMU has no PEBS");
	fd = pebs_sampling(0, SIZE - 100, 1000);
	write_pmd(fd, period_of(INSNS, 1000, PFM_REGFL_OVFL_NOTIFY));
	EXPECT_FALSE(shows_poison(fd, map_buffer(fd, SIZE)));
}

/* The arguments leave every length of padding at the end of a record. */
TEST_F(stale, records)
{
	int fd = sampling(FOLLOW | PFM_FL_START_ON_EXEC, SIZE, storing_all());
	const union record *record;
	uint32_t seen = 0;

	for (int length = 0; length < 8; length++) {
		pid_t pid = fork_child();

		if (!pid) {
			poison_free_memory();
			load_self(fd);
			must(execl("./exact_prog", "1234567" + length, NULL));
		}
		ASSERT_EQ(0, wait_for(pid));
		do {
			record = next_record(fd);
			seen |= BIT(record->head.type);
			ASSERT_FALSE(holds_poison(record, record->head.size));
		} while (record->head.type != PFM_MSG_END);
	}
	EXPECT_EQ(BIT(PFM_REC_SAMPLES + 1) - BIT(PFM_MSG_END), seen);
}

TEST_HARNESS_MAIN
