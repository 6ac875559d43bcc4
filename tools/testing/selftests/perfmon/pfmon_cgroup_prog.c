// SPDX-License-Identifier: GPL-2.0
/*
 * Run a command in a cgroup of its own, and print its user-level instructions as a
 * cgroup session counts them, and as perf does.
 */
#include "perf.h"

#include <sys/ptrace.h>

int main(int argc, char **argv)
{
	int fd = counting(PFM_FL_CGROUP, BIT(INSNS2)), perf;
	pid_t pid;

	start_on(fd, new_cgroup("command"));
	pid = fork_child();
	if (!pid) {
		must(ptrace(PTRACE_TRACEME));
		must(execv(argv[1], argv + 1));
	}

	/* It stops before its first instruction. */
	check(WIFSTOPPED(wait_for(pid)));
	enter_cgroup("command", pid);
	perf = must(try_perf((struct perf_event_attr){ .config = PERF_INSNS }, pid, -1));
	must(ptrace(PTRACE_DETACH, pid, NULL, NULL));
	check(!wait_for(pid));

	printf("cgroup: %llu\nperf: %llu\n", (unsigned long long)count_of(fd, INSNS2),
	       (unsigned long long)perf_count(perf));
	remove_cgroups();
	return 0;
}
