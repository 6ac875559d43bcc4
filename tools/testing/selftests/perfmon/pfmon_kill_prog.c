// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: pfmon_kill_prog STEPS MICROSECONDS COMMAND...
 *
 * Kill a command at a moment that can be had again: after its first
 * perfmonctl(), let it enter or leave a system call STEPS times, and then run
 * free for so long.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/reg.h>
#include <sys/wait.h>
#include <unistd.h>

#define NR_PERFMONCTL	391
#define SYSCALL_STOP	(SIGTRAP | 0x80)

static int await_stop(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
		errx(EXIT_FAILURE, "the command ended by itself");
	return WSTOPSIG(status);
}

/* Returns the number of the system call. */
static long step(pid_t pid)
{
	long signal = 0;

	do {
		ptrace(PTRACE_SYSCALL, pid, NULL, signal);
		signal = await_stop(pid);
	} while (signal != SYSCALL_STOP);
	return ptrace(PTRACE_PEEKUSER, pid, ORIG_RAX * sizeof(long), NULL);
}

int main(int argc, char **argv)
{
	int status;
	pid_t pid;

	if (argc < 4)
		errx(EXIT_FAILURE, "too few arguments");
	pid = fork();
	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	if (!pid) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execvp(argv[3], &argv[3]);
		err(EXIT_FAILURE, "%s", argv[3]);
	}
	await_stop(pid);
	ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_TRACESYSGOOD);
	while (step(pid) != NR_PERFMONCTL)
		;
	for (int steps = atoi(argv[1]); steps > 0; steps--)
		step(pid);
	if (atoi(argv[2])) {
		ptrace(PTRACE_DETACH, pid, NULL, NULL);
		usleep(atoi(argv[2]));
	}
	kill(pid, SIGKILL);
	return waitpid(pid, &status, 0) != pid || status != SIGKILL;
}
