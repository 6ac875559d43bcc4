// SPDX-License-Identifier: GPL-2.0
/* Faults in what only the module does: its probes, its device and its check of rights. */
#include "fault_fixture.h"

#include <sys/ioctl.h>

#define LINGER_US	2500000		/* longer than the module keeps its probes */
#define NR_PROBES	7

/* After a rest, a load has to register every probe. If one fails, the others go again. */
TEST_F_TIMEOUT(fault, first_session, TIMEOUT)
{
	enum fault fault = FAILED_ALLOCATION;
	unsigned int refused = 0, copies = 0;

	NEEDS_MODULE();
	spare_pages();
	spare_kmemleak();
	forget_reason();
	for (unsigned int step = 1; fault; step++) {
		int fd = counting(PFM_FL_RECORDS | PFM_FL_KEEP_FILES, BIT(INSNS)), result;

		usleep(LINGER_US);
		arm_fault(step);
		result = try_load(fd, gettid());
		fault = disarm_fault();
		if (result) {
			EXPECT_TRUE(was_refused_for(result, fault));
			EXPECT_EQ(0, task_sessions());
			copies += fault == FAILED_COPY;
			refused += fault == FAILED_ALLOCATION;
			load_self(fd);
		}
		count_loop(fd, PERIOD);
		usleep(1000);
		count_loop(fd, PERIOD);
		EXPECT_EQ(2 * LOOP_INSNS(PERIOD), count_of(fd, INSNS));
		close(fd);
	}
	/* The ioctl's argument and the command's; the placement, and each probe */
	EXPECT_EQ(2, copies);
	EXPECT_EQ(1 + NR_PROBES, refused);
}

TEST_F(fault, command_on_the_device)
{
	struct pfarg_create create = {};
	struct pfarg_call call = { (uintptr_t)&create, 1 };
	int device;

	NEEDS_MODULE();
	device = must(open(PFM_DEVICE, O_RDWR));
	forget_reason();
	for (unsigned int step = 1; step <= 2; step++) {
		int result;

		arm_fault(step);
		result = ioctl(device, PFM_IOCTL(PFM_CMD_CREATE_CONTEXT), &call);
		EXPECT_EQ(FAILED_COPY, disarm_fault());
		EXPECT_TRUE(was_refused(result, EFAULT, "bad address"));
		EXPECT_EQ(0, contexts_in_existence());
	}
	close(must(ioctl(device, PFM_IOCTL(PFM_CMD_CREATE_CONTEXT), &call)));
}

/* The module asks /proc, whose errors do not tell a lack of memory from a lack of rights. */
TEST_F_TIMEOUT(fault, check_of_rights, TIMEOUT)
{
	struct worker *ours, *roots;
	unsigned int denied = 0;

	NEEDS_MODULE();
	spare_pages();
	spare_kmemleak();
	roots = new_worker();
	become(NOBODY, 0);
	ours = new_worker();

	/* The first sweep is on root's task. Any can miss a step, as caches fill and drain. */
	for (int sweep = 0; sweep < 10 && denied < 3; sweep++) {
		enum fault fault = FAILED_ALLOCATION;
		bool allowed = sweep;

		denied = 0;
		for (unsigned int step = 1; fault; step++) {
			int fd = counting(0, BIT(INSNS)), result;

			arm_fault(step);
			result = try_load(fd, (allowed ? ours : roots)->pid);
			fault = disarm_fault();
			if (fault == FAILED_COPY) {
				/* After the two arguments, the library fetches the reason. */
				EXPECT_ERRNO(result, step <= 2 ? EFAULT : EPERM);
			} else if (!allowed || (result && errno == EPERM)) {
				EXPECT_TRUE(was_refused(result, EPERM, "needs ptrace access"));
				denied += allowed;
			} else if (result) {
				EXPECT_TRUE(was_refused(result, ENOMEM, "out of memory"));
			}
			if (allowed && result) {
				EXPECT_NE(NO_FAULT, fault);
				EXPECT_EQ(0, try_load(fd, ours->pid));
			}
			close(fd);
		}
	}
	/* The credentials, the name and the file */
	EXPECT_LE(3, denied);
}

/* It maps code, forks and exits when it is continued. A refusal makes it @known to perfmon. */
static pid_t new_actor(bool known)
{
	int file = long_named_file();
	pid_t pid = fork_child();

	if (!pid) {
		if (known)
			forget_reason();
		raise(SIGSTOP);
		must((long)mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0));
		if (!must(fork()))
			_exit(0);
		_exit(wait(NULL) < 0);
	}
	close(file);
	check(WIFSTOPPED(wait_for(pid)));
	return pid;
}

/* Of the four records, those that need new state of a task are counted as lost. */
TEST_F(fault, records_for_a_cpus_stream)
{
	NEEDS_MODULE();
	for (int known = 0; known <= 1; known++) {
		int fd = sampling(PFM_FL_SYSTEM_WIDE | PFM_FL_RECORDS, PAGE_BYTES,
				  period_of(INSNS, 1ULL << 40, PFM_REGFL_OVFL_NOTIFY));
		unsigned int lost = known ? 2 : 4;
		pid_t pid = new_actor(known);

		start_on(fd, 0);
		fail_atomic_allocations(true);
		must(kill(pid, SIGCONT));
		EXPECT_EQ(0, wait_for(pid));
		fail_atomic_allocations(false);

		/* A worker counts them. */
		for (int tries = 0; tries < 500 && status_of(fd).lost_records < lost; tries++)
			usleep(10000);
		EXPECT_EQ(lost, status_of(fd).lost_records);
		if (known) {
			expect_record(fd, PFM_REC_MAP, pid);
			expect_record(fd, PFM_REC_EXIT, pid);
		}
		EXPECT_FALSE(has_record(fd));
		close(fd);
	}
}

TEST_HARNESS_MAIN
