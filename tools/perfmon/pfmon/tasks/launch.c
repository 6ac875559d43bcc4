// SPDX-License-Identifier: GPL-2.0
/*
 * Running the command, as nearly as possible as if pfmon were not there.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tasks/launch.h"
#include "util/signals.h"

struct command command;

static const struct task_options *options;	/* of the latest launch */
static uint64_t began_ns, ended_ns;
static struct rusage usage;

/* The child writes to this if it exits, and an exec closes it. */
static int failure_fd;

static void report_failure(void)
{
	_exit(write(failure_fd, "", 1) == 1 ? EXIT_FAILED : EXIT_FAILURE);
}

/* Returns a copy of the old stderr. */
static int discard_output(void)
{
	int saved = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

	if (null < 0 || dup2(null, STDOUT_FILENO) < 0 || dup2(null, STDERR_FILENO) < 0)
		die_errno("cannot open /dev/null");
	return saved;
}

/* A word that is not one of pfmon's verbs is taken for a command, even if it is one of perf's. */
static void refuse_verb_of_perf(const char *word)
{
	static const char *const hints[][2] = {
		{ "help", "try 'pfmon --help'" },
		{ "report", "'perf report' reads what 'pfmon record' writes" },
		{ "annotate", "'perf annotate' reads what 'pfmon record' writes" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(hints); i++)
		if (!strcmp(word, hints[i][0]))
			die("'%s' is neither a verb nor a command; %s", word, hints[i][1]);
}

static __noreturn void run_child(void (*prepare)(void))
{
	int messages = STDERR_FILENO, error;

	atexit(report_failure);
	signals_restore();
	if (prepare)
		prepare();
	if (options->no_cmd_output)
		messages = discard_output();
	execvp(options->command[0], options->command);

	error = errno;
	dup2(messages, STDERR_FILENO);
	if (error == ENOENT)
		refuse_verb_of_perf(options->command[0]);
	errno = error;
	die_errno("cannot run '%s'", options->command[0]);
}

void launch(const struct task_options *wanted, void (*prepare)(void))
{
	int ends[2];
	char byte;

	if (pipe2(ends, O_CLOEXEC))
		die_errno("cannot make a pipe");
	failure_fd = ends[1];
	options = wanted;

	fflush(NULL);
	began_ns = now_ns();
	command.pid = fork();
	if (command.pid < 0)
		die_errno("cannot fork");
	if (!command.pid)
		run_child(prepare);

	close(ends[1]);
	if (read(ends[0], &byte, 1) == 1) {
		launch_reap(true);
		exit(EXIT_FAILED);
	}
	close(ends[0]);
}

void launch_reap(bool wait)
{
	int status;

	if (command.pid && wait4(command.pid, &status, wait ? 0 : WNOHANG,
				 options->show_time ? &usage : NULL) > 0) {
		command = (struct command){ .status = status };
		ended_ns = now_ns();
	}
}

bool launch_has_ended(void)
{
	siginfo_t info = {};

	return command.pid && !waitid(P_PID, command.pid, &info, WEXITED | WNOHANG | WNOWAIT) &&
	       info.si_pid;
}

static void show_time(const char *label, uint64_t ms, char end)
{
	printf("%s %uh%02um%02u.%03us%c", label, (unsigned int)(ms / 3600000),
	       (unsigned int)(ms / 60000 % 60), (unsigned int)(ms / 1000 % 60),
	       (unsigned int)(ms % 1000), end);
}

static uint64_t to_ms(struct timeval time)
{
	return time.tv_sec * 1000ULL + time.tv_usec / 1000;
}

void launch_show_time(void)
{
	show_time("real", (ended_ns - began_ns) / NSEC_PER_MSEC, ' ');
	show_time("user", to_ms(usage.ru_utime), ' ');
	show_time("sys", to_ms(usage.ru_stime), '\n');
}
