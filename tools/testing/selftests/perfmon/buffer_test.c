// SPDX-License-Identifier: GPL-2.0
/* The sampling buffer: its header, its mapping and its accounting. */
#include "helpers.h"
#include "harness.h"
#include "poison.h"

#include <linux/capability.h>
#include <sys/resource.h>

#define SIZE	(4 * PAGE_BYTES)

static void *try_map(int fd, size_t size, int protection, int flags)
{
	return mmap(NULL, size, protection, flags, fd, 0);
}

static int try_default(uint64_t size)
{
	return try_buffer(0, PFM_DFL_SMPL_NAME, size);
}

TEST(new_buffer_is_a_header_and_zeroes)
{
	struct pfm_dfl_smpl_arg arg = { .buf_size = SIZE - 100, .buf_flags = 0x1234 };
	static struct {
		struct pfm_dfl_smpl_hdr hdr;
		char rest[SIZE];
	} expected;
	int fd;

	expected.hdr = (struct pfm_dfl_smpl_hdr){
		.hdr_cur_offs = 128,
		.hdr_buf_size = SIZE - 100,
		.hdr_min_buf_space = 40 + 8 * __builtin_popcountll(pmu()->pmds),
		.hdr_version = 0x10000,
		.hdr_buf_flags = 0x1234,
	};
	move_to(0, 0);
	poison_free_pages();
	fd = must(pfm_create_context(&(struct pfarg_ctx){}, "default", &arg, sizeof(arg)));
	EXPECT_EQ(0, memcmp(&expected, map_buffer(fd, SIZE), SIZE));
	EXPECT_STREQ("default", fdinfo(fd, "format"));
}

TEST(sizes)
{
	EXPECT_LE(0, try_default(room_for(1, 0)));
	EXPECT_REFUSED(try_default(room_for(1, 0) - 1), EINVAL, "at least");
	EXPECT_REFUSED(try_default(0), EINVAL, "at least");
	EXPECT_REFUSED(try_default(BIT(30) + 1), ENOMEM, "1 GiB");
	EXPECT_REFUSED(try_default(BIT(32) + SIZE), ENOMEM, "1 GiB");
	EXPECT_REFUSED(try_default(-1), ENOMEM, "1 GiB");
	EXPECT_REFUSED(try_buffer(0, PFM_CALLSTACK_SMPL_NAME, room_for(1, 0)), EINVAL, "at least");
}

TEST(restart_empties_a_buffer_that_is_not_full)
{
	int fd = sampling(0, PAGE_BYTES, period_of(INSNS, 100, 0));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, PAGE_BYTES);

	load_self(fd);
	count_loop(fd, 375);
	ASSERT_EQ(7, hdr->hdr_count);
	EXPECT_EQ(0, pfm_restart(fd));
	EXPECT_EQ(0, hdr->hdr_count);
	EXPECT_EQ(LOOP_INSNS(375) % 100 - 100, count_of(fd, INSNS));
}

TEST(full_with_notification)
{
	struct pfarg_pmd pmd = period_of(INSNS, 100, PFM_REGFL_OVFL_NOTIFY);
	const struct pfm_dfl_smpl_hdr *hdr;
	int fd;

	pmd.reg_long_reset = -5000;
	fd = sampling(0, room_for(8, 0), pmd);
	hdr = map_buffer(fd, PAGE_BYTES);
	load_self(fd);
	count_loop(fd, 375);
	EXPECT_EQ(7, hdr->hdr_count);
	EXPECT_FALSE(readable_within(fd, 0));

	count_loop(fd, 1000);
	EXPECT_EQ(BIT(pmd_of(INSNS)), next_message(fd).msg_ovfl_pmds[0]);
	EXPECT_EQ(8, hdr->hdr_count);
	EXPECT_EQ(1, hdr->hdr_overflows);
	EXPECT_EQ(PFM_MASK_NOTIFIED | PFM_MASK_FULL, status_of(fd).masked);
	EXPECT_STREQ("buffer full, waiting for restart", fdinfo(fd, "masked"));

	ASSERT_EQ(0, pfm_restart(fd));
	EXPECT_EQ(0, hdr->hdr_count);
	EXPECT_EQ(sizeof(*hdr), hdr->hdr_cur_offs);
	EXPECT_EQ(1, hdr->hdr_overflows);
	count_loop(fd, 2510);
	ASSERT_EQ(1, hdr->hdr_count);
	EXPECT_EQ(-5000ULL, entry_at(hdr, 0, 0)->last_reset_val);
}

TEST(full_without_notification)
{
	int fd = sampling(PFM_FL_NOTIFY_BLOCK, room_for(8, 0), period_of(INSNS, 100, 0));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, PAGE_BYTES);
	struct worker *worker = new_worker();

	start_on(fd, worker->pid);
	worker_run(worker, 1000);
	EXPECT_EQ(8, hdr->hdr_count);
	EXPECT_FALSE(readable_within(fd, 0));
	EXPECT_EQ(PFM_MASK_FULL, status_of(fd).masked);
	EXPECT_STREQ("buffer full, no PMD has PFM_REGFL_OVFL_NOTIFY", fdinfo(fd, "masked"));

	must(pfm_unload_context(fd));
	EXPECT_EQ(8, hdr->hdr_count);
	start_on(fd, worker->pid);
	EXPECT_EQ(0, hdr->hdr_count);
	end_worker(worker);
}

/* Two samples are due in the interrupt that finds room for one. */
TEST(samples_that_do_not_fit_are_accounted_for)
{
	int fd = sampling(0, room_for(1, 0), period_of(INSNS, LOOP_INSNS(100), 0));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, PAGE_BYTES);
	uint64_t samples;

	write_pmd(fd, period_of(INSNS2, LOOP_INSNS(100), 0));
	load_self(fd);
	count_loop(fd, 100);
	EXPECT_GE(hdr->hdr_buf_size, hdr->hdr_cur_offs);
	samples = hdr->hdr_count;
	must(pfm_restart(fd));
	EXPECT_EQ(2, samples + hdr->hdr_count + status_of(fd).gaps.lost_samples);
}

TEST(bad_mappings)
{
	int fd = must(try_default(SIZE - 100));

	EXPECT_REFUSED((long)try_map(fd, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE),
		       EINVAL, "writable");
	EXPECT_ERRNO(try_map(fd, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED), EACCES);
	EXPECT_REFUSED((long)try_map(fd, SIZE + 1, PROT_READ, MAP_PRIVATE), EINVAL, "larger");
	EXPECT_REFUSED((long)try_map(counting(0, 1), SIZE, PROT_READ, MAP_PRIVATE),
		       EINVAL, "no buffer");
}

TEST(mapping_cannot_be_written_grown_or_inherited)
{
	static const int kinds[] = { MAP_PRIVATE, MAP_SHARED };
	int fd = must(try_default(SIZE)), memory = must(open("/proc/self/mem", O_RDWR));

	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct pfm_dfl_smpl_hdr *hdr = try_map(fd, SIZE, PROT_READ, kinds[i]);
		pid_t pid;

		ASSERT_NE(MAP_FAILED, hdr);
		EXPECT_ERRNO(mprotect(hdr, SIZE, PROT_READ | PROT_WRITE), EACCES);
		EXPECT_ERRNO(pwrite64(memory, "junk", 4, (uintptr_t)hdr), EIO);
		EXPECT_ERRNO(mremap(hdr, SIZE, 2 * SIZE, MREMAP_MAYMOVE), EFAULT);

		pid = fork_child();
		if (!pid)
			_exit(msync(hdr, SIZE, MS_ASYNC) ? errno : 0);
		EXPECT_EQ(ENOMEM << 8, wait_for(pid));
		EXPECT_EQ(0, hdr->hdr_count);
	}
}

TEST(mapping_outlives_the_descriptor_but_not_the_session)
{
	int fd = sampling(0, SIZE, period_of(INSNS, 100, 0));
	const struct pfm_dfl_smpl_hdr *hdr = map_buffer(fd, SIZE);

	load_self(fd);
	count_loop(fd, 1000);
	close(fd);
	EXPECT_EQ(0, task_sessions());
	EXPECT_EQ(20, hdr->hdr_count);
	EXPECT_EQ(SIZE, buffer_bytes());

	munmap((void *)hdr, SIZE);
	EXPECT_EQ(0, buffer_bytes());
}

FIXTURE(limits) {};

FIXTURE_SETUP(limits)
{
	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 3 * SIZE, 3 * SIZE }));
}

FIXTURE_TEARDOWN_PARENT(limits)
{
	restore_settings();
	EXPECT_EQ(0, buffer_bytes());
}

TEST_F(limits, locked_memory_is_summed_over_the_user)
{
	pid_t pid;
	int fd;

	become(NOBODY, 0);
	EXPECT_REFUSED(try_default(3 * SIZE + 1), ENOMEM, "RLIMIT_MEMLOCK");
	fd = must(try_default(2 * SIZE));

	pid = fork_child();
	if (!pid) {
		close(fd);
		must(try_default(SIZE));
		_exit(!was_refused(try_default(PAGE_BYTES), ENOMEM, "RLIMIT_MEMLOCK"));
	}
	EXPECT_EQ(0, wait_for(pid));
	close(fd);
	EXPECT_LE(0, try_default(3 * SIZE));
}

TEST_F(limits, capability_waives_it)
{
	become(NOBODY, BIT(CAP_IPC_LOCK));
	EXPECT_LE(0, try_default(100 * SIZE));
}

TEST_F(limits, charge_lasts_as_long_as_any_mapping)
{
	void *first, *second;
	int fd;

	become(NOBODY, 0);
	fd = must(try_default(3 * SIZE));
	first = (void *)map_buffer(fd, 3 * SIZE);
	second = (void *)map_buffer(fd, SIZE);
	close(fd);

	/* Whether or not a mapping may be split, it is refunded once. */
	munmap(first + SIZE, SIZE);
	must(munmap(first, 3 * SIZE));
	EXPECT_REFUSED(try_default(PAGE_BYTES), ENOMEM, "RLIMIT_MEMLOCK");
	must(munmap(second, SIZE));
	EXPECT_LE(0, try_default(3 * SIZE));
	EXPECT_REFUSED(try_default(PAGE_BYTES), ENOMEM, "RLIMIT_MEMLOCK");
}

TEST_F(limits, refund_goes_to_whoever_was_charged)
{
	const uint64_t can_change = BIT(CAP_SETUID) | BIT(CAP_SETGID);
	int fd;

	become(NOBODY, can_change);
	fd = must(try_default(3 * SIZE));
	become(NOBODY - 1, can_change);
	must(try_default(3 * SIZE));
	close(fd);
	EXPECT_REFUSED(try_default(PAGE_BYTES), ENOMEM, "RLIMIT_MEMLOCK");
	become(NOBODY, 0);
	EXPECT_LE(0, try_default(3 * SIZE));
}

TEST_F(limits, each_further_set_is_a_page)
{
	struct pfarg_setdesc set = { .set_id = 1 };
	int fd;

	become(NOBODY, 0);
	fd = must(try_context(0));
	for (int id = 1; id <= 3 * SIZE / PAGE_BYTES; id++)
		ASSERT_EQ(0, try_set(fd, id, 0, 0));
	EXPECT_REFUSED(try_set(fd, 100, 0, 0), ENOMEM, "RLIMIT_MEMLOCK");
	must(pfm_delete_evtsets(fd, &set, 1));
	EXPECT_EQ(0, try_set(fd, 100, 0, 0));
	close(fd);
	EXPECT_LE(0, try_default(3 * SIZE));
}

static int following(uint64_t size)
{
	return sampling(PFM_FL_FOLLOW_ALL | PFM_FL_RECORDS, size,
			period_of(INSNS, 1000, PFM_REGFL_OVFL_NOTIFY));
}

/* The first buffer has its full size, which is a quarter of the limit. The others get a page. */
TEST_F(limits, buffers_of_followed_tasks_share_the_limit)
{
	const int pages = 3 * SIZE / PAGE_BYTES, fit = pages - pages / 4;
	int fd;

	become(NOBODY, 0);
	fd = following(3 * SIZE / 4);
	EXPECT_EQ(0, buffer_bytes());
	load_self(fd);
	EXPECT_EQ(3 * SIZE / 4, buffer_bytes());
	for (int i = 0; i < fit + 2; i++)
		new_worker();
	EXPECT_EQ(3 * SIZE, buffer_bytes());
	EXPECT_EQ(1 + fit, status_of(fd).tasks);
	EXPECT_EQ(2, status_of(fd).missed_tasks);
	EXPECT_REFUSED(try_default(PAGE_BYTES), ENOMEM, "RLIMIT_MEMLOCK");

	must(pfm_unload_context(fd));
	EXPECT_EQ(0, buffer_bytes());
	must(try_default(3 * SIZE));
	EXPECT_REFUSED(try_load(fd, gettid()), ENOMEM, "RLIMIT_MEMLOCK");
}

TEST_F(limits, machine_wide_limit_binds_followed_tasks)
{
	change_setting(SYSFS "smpl_buffer_mem_max", "4096");
	must(try_default(PAGE_BYTES));
	EXPECT_REFUSED(try_load(following(PAGE_BYTES), gettid()), ENOMEM, "smpl_buffer_mem_max");
}

TEST_F(limits, machine_wide_limit_binds_root_too)
{
	int fd;

	change_setting(SYSFS "smpl_buffer_mem_max", "32768");
	fd = must(try_default(32768 - 100));
	EXPECT_EQ(32768, buffer_bytes());
	EXPECT_REFUSED(try_default(PAGE_BYTES), ENOMEM, "smpl_buffer_mem_max");
	close(fd);
	EXPECT_LE(0, try_default(32768));
}

TEST_HARNESS_MAIN
