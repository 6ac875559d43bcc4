// SPDX-License-Identifier: GPL-2.0
/* The descriptor as a file: messages, polling and signals. */
#include "helpers.h"
#include "harness.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/time.h>

#define PERIOD	LOOP_INSNS(100)

static int notifying(uint32_t flags, uint64_t period)
{
	int fd = counting(flags, ALL_COUNTERS);

	write_pmd(fd, period_of(INSNS, period, PFM_REGFL_OVFL_NOTIFY));
	return fd;
}

TEST(overflow_message)
{
	struct worker *worker = new_worker();
	int fd = notifying(0, 1000);
	struct pfarg_ovfl_msg message, expected = {
		.msg_type = PFM_MSG_OVFL,
		.msg_ovfl_pid = worker->pid,
		.msg_ovfl_tid = worker->pid,
		.msg_ovfl_cpu = nr_cpus() - 1,
		.msg_ovfl_pmds = { BIT(pmd_of(INSNS)) },
	};

	move_to(worker->pid, nr_cpus() - 1);
	start_on(fd, worker->pid);
	worker_run(worker, 10000);
	message = next_message(fd);
	EXPECT_LE((uintptr_t)worker_start, message.msg_ovfl_ip);
	EXPECT_GT((uintptr_t)worker_end, message.msg_ovfl_ip);
	expected.msg_ovfl_ip = message.msg_ovfl_ip;
	EXPECT_EQ(0, memcmp(&expected, &message, sizeof(message)));
	EXPECT_FALSE(readable_within(fd, 0));
	end_worker(worker);
}

static void *overflow_once(void *tid)
{
	int fd = *(int *)tid;

	*(int *)tid = gettid();
	load_self(fd);
	count_loop(fd, 100);
	return NULL;
}

TEST(message_names_process_and_thread)
{
	int fd = notifying(0, PERIOD), tid = fd;
	struct pfarg_ovfl_msg message;

	in_thread(overflow_once, &tid);
	message = next_message(fd);
	EXPECT_EQ(getpid(), message.msg_ovfl_pid);
	EXPECT_EQ(tid, message.msg_ovfl_tid);
	EXPECT_EQ((uintptr_t)loop_end, message.msg_ovfl_ip);
	EXPECT_EQ(PFM_MSG_END, next_message(fd).msg_type);
}

TEST(end_by_read_poll_and_epoll)
{
	struct pfarg_ovfl_msg messages[2], end = { .msg_type = PFM_MSG_END };
	int fd = counting(0, BIT(INSNS)), epoll = must(epoll_create1(0));
	struct epoll_event event = { .events = EPOLLIN };
	struct worker *worker = new_worker();

	start_on(fd, worker->pid);
	must(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	must(fcntl(fd, F_SETFL, O_NONBLOCK));
	EXPECT_EQ(0, epoll_wait(epoll, &event, 1, 0));
	EXPECT_FALSE(readable_within(fd, 0));
	EXPECT_ERRNO(read(fd, messages, sizeof(end)), EAGAIN);

	must(kill(worker->pid, SIGKILL));
	ASSERT_EQ(1, epoll_wait(epoll, &event, 1, -1));
	EXPECT_EQ(EPOLLIN, event.events);
	EXPECT_TRUE(readable_within(fd, 0));
	EXPECT_ERRNO(read(fd, messages, sizeof(end) - 1), EINVAL);

	memset(messages, 0xff, sizeof(messages));
	EXPECT_EQ(sizeof(end), read(fd, messages, sizeof(messages)));
	EXPECT_EQ(0, memcmp(&end, messages, sizeof(end)));
	EXPECT_FALSE(readable_within(fd, 0));
	EXPECT_ERRNO(read(fd, messages, sizeof(end)), EAGAIN);
	end_worker(worker);
}

TEST(end_wakes_a_sleeping_reader)
{
	int fd = counting(0, BIT(INSNS));
	pid_t pid = fork_child();

	if (!pid) {
		load_self(fd);
		wait_until_asleep(getppid());
		_exit(0);
	}
	EXPECT_EQ(PFM_MSG_END, next_message(fd).msg_type);
	EXPECT_EQ(0, wait_for(pid));
}

TEST(message_survives_a_bad_address)
{
	void *unwritable = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int fd = counting(PFM_FL_START_ON_EXEC, BIT(INSNS));

	ASSERT_EQ(0, wait_for(run_counted(fd, "./exact_prog")));
	EXPECT_ERRNO(read(fd, unwritable, PAGE_BYTES), EFAULT);
	ASSERT_TRUE(readable_within(fd, 0));
	EXPECT_EQ(PFM_MSG_END, next_message(fd).msg_type);
}

TEST(full_queue_merges_and_keeps_room_for_end)
{
	int fd = notifying(0, PERIOD);
	pid_t pid = fork_child();

	if (!pid) {
		load_self(fd);
		for (int i = 0; i < 40; i++) {
			if (i == 39) {
				set_count(fd, INSNS, 0);
				write_pmd(fd, period_of(INSNS2, PERIOD, PFM_REGFL_OVFL_NOTIFY));
			}
			count_loop(fd, 100);
			must(pfm_restart(fd));
		}
		_exit(0);
	}
	ASSERT_EQ(0, wait_for(pid));

	for (int i = 0; i < 31; i++)
		ASSERT_EQ(BIT(pmd_of(INSNS)), next_message(fd).msg_ovfl_pmds[0]);
	EXPECT_EQ(BIT(pmd_of(INSNS)) | BIT(pmd_of(INSNS2)), next_message(fd).msg_ovfl_pmds[0]);
	EXPECT_EQ(PFM_MSG_END, next_message(fd).msg_type);
	EXPECT_FALSE(readable_within(fd, 0));
}

TEST(other_file_operations)
{
	int fd = counting(0, BIT(INSNS));

	EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	EXPECT_EQ(O_RDONLY, fcntl(fd, F_GETFL) & O_ACCMODE);
	EXPECT_ERRNO(write(fd, "x", 1), EBADF);
	EXPECT_REFUSED(ioctl(fd, 0), EINVAL, "ioctl");
	EXPECT_ERRNO(lseek(fd, 0, SEEK_SET), ESPIPE);
}

static struct {
	int fd, signals, messages, last_fd, last_tid;
} handled;

static void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags };

	must(sigaction(signal, &action, NULL));
}

static void cause_a_message(int signal, siginfo_t *info, void *context)
{
	count_loop(handled.fd, 100);
}

static void take_note(int signal, siginfo_t *info, void *context)
{
	handled.signals++;
}

TEST(signal_interrupts_or_restarts_a_read)
{
	struct itimerval often = { { 0, 2000 }, { 0, 2000 } }, once = { .it_value = { 0, 20000 } };
	struct pfarg_ovfl_msg message;

	handled.fd = notifying(0, PERIOD);
	load_self(handled.fd);

	handle(SIGALRM, take_note, 0);
	must(setitimer(ITIMER_REAL, &often, NULL));
	EXPECT_ERRNO(read(handled.fd, &message, sizeof(message)), EINTR);

	must(setitimer(ITIMER_REAL, &once, NULL));
	handle(SIGALRM, cause_a_message, SA_RESTART);
	must(setitimer(ITIMER_REAL, &once, NULL));
	EXPECT_EQ(sizeof(message), read(handled.fd, &message, sizeof(message)));
}

FIXTURE(async) {};

FIXTURE_VARIANT(async) {
	int signal;	/* for F_SETSIG */
	bool to_thread;
	uint32_t flags;
};

FIXTURE_VARIANT_ADD(async, sigio) {};
FIXTURE_VARIANT_ADD(async, setsig) { .signal = SIGUSR1 };
FIXTURE_VARIANT_ADD(async, thread) { .signal = SIGUSR1, .to_thread = true };
FIXTURE_VARIANT_ADD(async, no_msg) { .flags = PFM_FL_OVFL_NO_MSG };

static void read_and_restart(int signal, siginfo_t *info, void *context)
{
	struct pfarg_ovfl_msg message;

	handled.signals++;
	handled.last_fd = info->si_fd;
	handled.last_tid = gettid();
	handled.messages += read(handled.fd, &message, sizeof(message)) == sizeof(message);
	must(pfm_restart(handled.fd));
}

FIXTURE_SETUP(async)
{
	handled.fd = notifying(variant->flags, 10000);
	must(fcntl(handled.fd, F_SETSIG, variant->signal));
	must(fcntl(handled.fd, F_SETFL, O_ASYNC | O_NONBLOCK));
	must(fcntl(handled.fd, F_SETOWN, getpid()));
	handle(variant->signal ?: SIGIO, read_and_restart, 0);
}

FIXTURE_TEARDOWN(async) {}

static void *loop_as_owner(void *tid)
{
	struct f_owner_ex owner = { F_OWNER_TID, gettid() };

	*(pid_t *)tid = gettid();
	if (gettid() != getpid())
		must(fcntl(handled.fd, F_SETOWN_EX, &owner));
	load_self(handled.fd);
	count_loop(handled.fd, 500000);
	return NULL;
}

TEST_F(async, read_and_restart_in_the_handler)
{
	uint64_t insns;
	pid_t tid;

	if (variant->to_thread)
		in_thread(loop_as_owner, &tid);
	else
		loop_as_owner(&tid);

	/* The tail of the handler counts too, and a signal is never late. */
	insns = count_of(handled.fd, INSNS2);
	EXPECT_LE(LOOP_INSNS(500000), insns);
	EXPECT_EQ(insns / 10000, handled.signals);
	EXPECT_EQ(variant->flags & PFM_FL_OVFL_NO_MSG ? 0 : handled.signals, handled.messages);
	EXPECT_EQ(tid, handled.last_tid);
	if (variant->signal)
		EXPECT_EQ(handled.fd, handled.last_fd);
}

TEST_F(async, end_of_another_thread)
{
	struct worker *worker = new_worker();

	handle(variant->signal ?: SIGIO, take_note, 0);
	start_on(handled.fd, worker->pid);
	end_worker(worker);
	EXPECT_EQ(PFM_MSG_END, next_message(handled.fd).msg_type);
	EXPECT_EQ(1, handled.signals);
}

static void *exit_monitored(void *unused)
{
	load_self(handled.fd);
	return NULL;
}

TEST_F(async, no_signal_when_a_thread_that_monitors_itself_ends)
{
	handle(variant->signal ?: SIGIO, take_note, 0);
	in_thread(exit_monitored, NULL);
	while (!readable_within(handled.fd, 1000))
		;
	EXPECT_EQ(PFM_CTX_UNLOADED, status_of(handled.fd).state);
	EXPECT_EQ(0, handled.signals);
}

TEST_HARNESS_MAIN
