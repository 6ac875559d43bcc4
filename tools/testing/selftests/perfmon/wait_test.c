// SPDX-License-Identifier: GPL-2.0
/* Who may hold a task for a slow reader, for how long, and what is lost otherwise. */
#include "helpers.h"
#include "harness.h"
#include "records.h"

#include <linux/capability.h>
#include <sys/socket.h>

/* The samples of one round come to 1.6 MB, which is more than the queue takes. */
#define PERIOD		100
#define LOOPS		1000000
#define SAMPLES		(WORKER_INSNS(LOOPS) / PERIOD)

static int sampling_within(uint32_t flags, uint64_t max_wait)
{
	struct pfarg_ctx ctx = { .ctx_flags = flags, .ctx_max_wait = max_wait };
	struct pfm_dfl_smpl_arg arg = { .buf_size = PFM_MAX_FOLLOWED_BUFFER };
	int fd = must(pfm_create_context(&ctx, PFM_DFL_SMPL_NAME, &arg, sizeof(arg)));

	must(try_program(fd, 0, BIT(INSNS) | BIT(INSNS2), USER));
	write_pmd(fd, period_of(INSNS, PERIOD, PFM_REGFL_OVFL_NOTIFY));
	return fd;
}

FIXTURE(unread) {
	struct worker *worker;
	int channel[2];
};

FIXTURE_VARIANT(unread) {
	uid_t user;
	uint64_t capabilities;
	bool root_creates, root_loads;
	uint32_t flags;
	uint64_t max_wait;
	bool held;
};

FIXTURE_VARIANT_ADD(unread, same_user) { 0, .held = true };
FIXTURE_VARIANT_ADD(unread, cap_kill) { NOBODY, BIT(CAP_PERFMON) | BIT(CAP_KILL), .held = true };
FIXTURE_VARIANT_ADD(unread, cap_perfmon) { NOBODY, BIT(CAP_PERFMON) };
FIXTURE_VARIANT_ADD(unread, cap_ptrace) { NOBODY, BIT(CAP_SYS_PTRACE) };
FIXTURE_VARIANT_ADD(unread, only_creator) { NOBODY, BIT(CAP_PERFMON), .root_creates = true };
FIXTURE_VARIANT_ADD(unread, only_loader) { NOBODY, BIT(CAP_PERFMON), .root_loads = true };
FIXTURE_VARIANT_ADD(unread, short_limit) { .flags = PFM_FL_LIMIT_WAIT, .max_wait = 20 * MS };
FIXTURE_VARIANT_ADD(unread, long_limit) {
	.flags = PFM_FL_LIMIT_WAIT, .max_wait = UINT64_MAX, .held = true,
};

FIXTURE_SETUP(unread)
{
	self->worker = new_worker();
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, self->channel));
}

FIXTURE_TEARDOWN(unread)
{
	end_worker(self->worker);
}

/* Let root's worker begin a round, sampled by the variant's user. */
static int begin_round(struct _test_data_unread *self,
		       const struct _fixture_variant_unread *variant, uint32_t flags)
{
	int fd = sampling_within(flags | variant->flags, variant->max_wait);
	pid_t user = fork_child();

	if (!user) {
		if (variant->user)
			become(variant->user, variant->capabilities);
		if (!variant->root_creates)
			fd = sampling_within(flags | variant->flags, variant->max_wait);
		if (!variant->root_loads)
			start_on(fd, self->worker->pid);
		pass_descriptor(self->channel[0], fd);
		_exit(0);
	}
	check(!wait_for(user));
	fd = receive_descriptor(self->channel[1]);
	if (variant->root_loads)
		start_on(fd, self->worker->pid);
	worker_begin(self->worker, LOOPS);
	return fd;
}

/* Returns whether the worker is still in its round once it has stood still for a while. */
static bool is_held(struct worker *worker)
{
	for (int still = 0; still < 50;) {
		if (worker_is_done(worker))
			return false;
		still = strrchr(read_text("/proc/%d/stat", worker->pid), ')')[2] == 'D' ?
			still + 1 : 0;
		usleep(10000);
	}
	return true;
}

static uint64_t samples_in(const union record *record)
{
	const struct pfm_dfl_smpl_hdr *hdr = (const void *)record->samples.buffer;

	return record->head.type == PFM_REC_SAMPLES ? hdr->hdr_count : 0;
}

/* Read up to the next count of the task, and return the samples before it. */
static uint64_t catch_up(int fd)
{
	const union record *record;
	uint64_t samples = 0;

	while (pfm_report(fd))
		samples += samples_in(next_record(fd));
	while ((record = next_record(fd))->head.type != PFM_REC_COUNTS)
		samples += samples_in(record);
	return samples;
}

TEST_F(unread, records)
{
	int fd = begin_round(self, variant, PFM_FL_RECORDS);
	uint64_t samples = 0, lost;

	ASSERT_EQ(variant->held, is_held(self->worker));
	do
		samples += catch_up(fd);
	while (variant->held && !worker_is_done(self->worker));
	samples += catch_up(fd);

	lost = status_of(fd).gaps.lost_samples;
	EXPECT_EQ(variant->held, !lost);
	EXPECT_EQ(SAMPLES, samples + lost);
	EXPECT_EQ(0, status_of(fd).gaps.masked_ns);
	EXPECT_EQ(WORKER_INSNS(LOOPS), count_of(fd, INSNS2));

	/* A reader that has caught up gets every sample again. */
	worker_run(self->worker, 10000);
	EXPECT_EQ(WORKER_INSNS(10000) / PERIOD, catch_up(fd));
	EXPECT_EQ(lost, status_of(fd).gaps.lost_samples);
}

TEST_F(unread, notification)
{
	int fd = begin_round(self, variant, PFM_FL_NOTIFY_BLOCK);

	ASSERT_EQ(variant->held, is_held(self->worker));
	EXPECT_EQ(PFM_MSG_OVFL, next_message(fd).msg_type);
	EXPECT_EQ(PFM_CTX_MASKED, status_of(fd).state);
	EXPECT_EQ(variant->held, !status_of(fd).gaps.masked_ns);
}

/* Not even root can stop the init of its own namespace, whoever made the context. */
TEST(init_is_not_held)
{
	int from_outside = sampling_within(PFM_FL_RECORDS, 0);
	pid_t init;

	must(unshare(CLONE_NEWPID));
	init = fork_child();
	if (!init) {
		const int fds[] = { sampling_within(PFM_FL_RECORDS, 0), from_outside };

		for (int i = 0; i < ARRAY_SIZE(fds); i++) {
			load_self(fds[i]);
			count_loop(fds[i], 2 * LOOPS);
			check(status_of(fds[i]).gaps.lost_samples);
			must(pfm_unload_context(fds[i]));
		}
		_exit(0);
	}
	EXPECT_EQ(0, wait_for(init));
}

static void *map_until_dropped(void *fd)
{
	int file = must(open("exact_prog", O_RDONLY));

	for (int i = 0; i < 100000 && (i % 100 || status_of(*(int *)fd).tasks == 2); i++)
		must(munmap(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE, file, 0), 1));
	return NULL;
}

TEST(records_are_bounded_while_tasks_run_on)
{
	int fd = sampling_within(FOLLOW | PFM_FL_LIMIT_WAIT, 0), overruns = 0, tasks = 0;
	pid_t pid = fork_child();
	const union record *record;
	size_t bytes = 0;

	if (!pid) {
		load_self(fd);
		in_thread(map_until_dropped, &fd);
		if (!fork_child())
			_exit(0);
		must(execl("./exact_prog", "exact", NULL));
	}
	ASSERT_EQ(0, wait_for(pid));

	while ((record = next_record(fd))->head.type != PFM_MSG_END) {
		bytes += record->head.size;
		tasks += record->head.type == PFM_REC_TASK;
		overruns += record->head.type == PFM_REC_EXIT &&
			    record->exit.why == PFM_EXIT_OVERRUN;
		ASSERT_NE(PFM_REC_EXEC, record->head.type);
	}
	EXPECT_EQ(2, tasks);
	EXPECT_EQ(2, overruns);
	EXPECT_EQ(1, status_of(fd).missed_tasks);
	EXPECT_EQ(2 << 20, bytes & ~(2 * PAGE_BYTES - 1));
}

TEST(a_cpu_cannot_wait)
{
	EXPECT_REFUSED(try_context(PFM_FL_SYSTEM_WIDE | PFM_FL_LIMIT_WAIT), EINVAL, "0x2000");
}

TEST_HARNESS_MAIN
