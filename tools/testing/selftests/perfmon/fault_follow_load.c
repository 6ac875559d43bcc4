// SPDX-License-Identifier: GPL-2.0
/* Each step of a followed task's fork, exec, mmap and exit fails in turn. The counts add up. */
#include "fault_fixture.h"

#include <sys/rseq.h>
#include <sys/sendfile.h>

/* What a followed process, and any task that it created, went through */
struct story {
	int status;
	unsigned int tasks, followed, execs, maps;
	uint64_t insns;
};

/* Every followed task has ended, with all its samples, and the counts add up. */
static void read_story(int fd, pid_t root, struct story *story)
{
	uint64_t insns[2] = {}, samples[2] = {};
	const union record *record;
	unsigned int exits = 0;

	while ((record = next_record(fd))->head.type != PFM_MSG_END) {
		const struct pfm_dfl_smpl_hdr *hdr = (const void *)record->samples.buffer;
		uint32_t type = record->head.type;
		int task = record->head.tid != root;

		story->tasks += type == PFM_REC_TASK;
		story->followed += type == PFM_REC_TASK && record->task.followed;
		story->execs += type == PFM_REC_EXEC;
		story->maps += type == PFM_REC_MAP;
		exits += type == PFM_REC_EXIT;
		if (type == PFM_REC_SAMPLES)
			samples[task] += hdr->hdr_count;
		if (type == PFM_REC_COUNTS && !record->counts.set)
			insns[task] = record->counts.events[0];
		if (type == PFM_REC_EXIT && !task)
			check(record->exit.status == story->status);
	}
	story->insns = insns[0] + insns[1];
	check(exits == story->followed);
	/* With no memory for its note of a fork, the module sends no TASK record. */
	if (is_module() && story->tasks == 1)
		story->tasks += status_of(fd).missed_tasks;
	check(status_of(fd).missed_tasks == story->tasks - story->followed);
	check(count_of(fd, INSNS2) == story->insns);
	check(samples[0] == insns[0] / PERIOD && samples[1] == insns[1] / PERIOD);
}

/* Linux kills a thread if it cannot write to that area, as when copying its page fails. */
static void give_up_rseq(void)
{
	if (__rseq_size)
		must(syscall(SYS_rseq, (char *)__builtin_thread_pointer() + __rseq_offset,
			     sizeof(struct rseq), RSEQ_FLAG_UNREGISTER, RSEQ_SIG));
}

/*
 * A followed process calls @act, and exits with its errno. The @nth step from
 * the call to the end of the exit fails. Returns false if there are fewer.
 */
static bool live_with_fault(uint32_t flags, long (*act)(int), int arg, unsigned int nth,
			    struct story *story)
{
	int fd = pattern(flags);
	pid_t pid = fork_child();
	siginfo_t info;
	bool met;

	if (!pid) {
		give_up_rseq();
		load_self(fd);
		if (!(flags & PFM_FL_START_ON_EXEC))
			must(pfm_start(fd, NULL));
		arm_fault(nth);
		_exit(act(arg) == -1 ? errno : 0);
	}
	must(waitid(P_PID, pid, &info, WEXITED | WNOWAIT));
	met = met_its_fault(pid);
	*story = (struct story){ wait_for(pid) };
	read_story(fd, pid, story);
	close(fd);
	check(nothing_is_left());
	check(!locked_pages());
	return met;
}

static int spin(void *unused)
{
	for (int i = 0; i < 10 * PERIOD; i++)
		asm volatile("");
	return 0;
}

static long create_task(int flags)
{
	static char stack[65536] __attribute__((aligned(16)));
	pid_t pid = clone(spin, stack + sizeof(stack), flags, NULL);

	return pid < 0 || flags & CLONE_THREAD ? pid : waitpid(pid, NULL, 0);
}

/*
 * The thread's state, the monitor and the buffer. In the module the parent makes that state and a
 * note of the fork. The rest falls to whichever task runs first, and the child has no fault armed.
 */
#define FOLLOWER_ALLOCATIONS	(is_module() ? 2U : 3U)

/* A task that cannot be given a monitor is still created, and is reported as missed. */
TEST_F_TIMEOUT(fault, followed_task_forks, TIMEOUT)
{
	static const int kinds[] = {
		SIGCHLD,
		CLONE_VM | CLONE_VFORK | SIGCHLD,
		CLONE_VM | CLONE_VFORK | CLONE_SIGHAND | CLONE_THREAD,
	};

	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		unsigned int refused = 0, missed = 0;
		struct story story;

		/* As caches fill and drain the steps shift, so a sweep can miss some. */
		for (int sweep = 0; sweep < 20 && missed < FOLLOWER_ALLOCATIONS; sweep++) {
			unsigned int step = 0;

			missed = 0;
			while (live_with_fault(0, create_task, kinds[i], ++step, &story)) {
				ASSERT_EQ(story.tasks == 2 ? 0 : ENOMEM << 8, story.status);
				refused += story.tasks == 1;
				missed += story.tasks - story.followed;
			}
		}
		EXPECT_EQ(2, story.followed);
		EXPECT_LT(0, refused);
		EXPECT_LE(FOLLOWER_ALLOCATIONS, missed);
	}
}

/* In memory, so that no fault lands in the file system. */
static int copy_of_program(void)
{
	int file = must(open("exact_prog", O_RDONLY)), copy = must(memfd_create("exact", 0));

	while (must(sendfile(copy, file, NULL, 1 << 20)))
		;
	close(file);
	return copy;
}

static long exec_program(int program)
{
	return fexecve(program, (char *[]){ "exact", NULL }, (char *[]){ NULL });
}

/* An exec fails, or kills the process, or runs a program that is counted in full. */
TEST_F_TIMEOUT(fault, followed_task_execs_and_exits, TIMEOUT)
{
	unsigned int step = 0, refused = 0, killed = 0;
	int program = copy_of_program();
	struct story story;

	while (live_with_fault(PFM_FL_START_ON_EXEC, exec_program, program, ++step, &story)) {
		ASSERT_EQ(story.status ? 0 : EXACT_PROG_INSNS, story.insns);
		if (WIFEXITED(story.status))
			ASSERT_EQ(!story.status, story.execs);
		refused += WIFEXITED(story.status) && story.status;
		killed += WIFSIGNALED(story.status) && story.execs;
	}
	EXPECT_EQ(EXACT_PROG_INSNS, story.insns);
	EXPECT_LT(0, refused);
	/* The module hears only of an exec that has succeeded. */
	EXPECT_EQ(!is_module(), killed > 0);
}

static long map_program(int program)
{
	return (long)mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, program, 0);
}

TEST_F_TIMEOUT(fault, followed_task_maps_code, TIMEOUT)
{
	int program = copy_of_program();
	unsigned int step = 0;
	struct story story;

	while (live_with_fault(0, map_program, program, ++step, &story))
		ASSERT_EQ(story.maps ? 0 : ENOMEM << 8, story.status);
	EXPECT_EQ(1, story.maps);
	EXPECT_LT(1, step);
}

/* The record is sent all the same, with no id, and the next mapping keeps the file. */
TEST_F_TIMEOUT(fault, mapped_file_cannot_be_kept, TIMEOUT)
{
	enum fault fault = FAILED_ALLOCATION;
	int program = copy_of_program();
	unsigned int unkept = 0;

	for (unsigned int step = 1; fault; step++) {
		int fd = pattern(PFM_FL_KEEP_FILES);
		long address;

		load_self(fd);
		arm_fault(step);
		address = map_program(program);
		fault = disarm_fault();
		if (address == -1) {
			ASSERT_EQ(ENOMEM, errno);
		} else if (!file_of(skip_to(fd, PFM_REC_MAP)).id) {
			EXPECT_REFUSED(pfm_open_file(fd, 1), ENOENT, "no file has the id");
			unkept++;
		}
		must(map_program(program));
		ASSERT_EQ(1, file_of(skip_to(fd, PFM_REC_MAP)).id);
		close(must(pfm_open_file(fd, 1)));
		close(fd);
		ASSERT_TRUE(nothing_is_left());
	}
	/* Ours, and in a patched kernel those of the private mount */
	EXPECT_LE(is_module() ? 1 : 2, unkept);
}

TEST_HARNESS_MAIN
