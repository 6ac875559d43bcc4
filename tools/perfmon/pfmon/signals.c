// SPDX-License-Identifier: GPL-2.0
/*
 * Signals arrive through a descriptor, so no handler interrupts anything.
 */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "loop.h"
#include "signals.h"
#include "util.h"

static sigset_t original_mask;
static sighandler_t original_sigchld;
static void (*handle)(int signal, bool sent);
static int signal_fd;

static void signal_arrived(void *unused)
{
	struct signalfd_siginfo info;

	if (read(signal_fd, &info, sizeof(info)) == sizeof(info))
		handle(info.ssi_signo, info.ssi_code <= 0);
}

void signals_init(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &set, &original_mask);
}

void signals_catch(void (*handler)(int signal, bool sent))
{
	static const int caught[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&set, caught[i]);
	/* Blocking it would undo nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);

	/* Ignoring it would throw the command's status away. */
	original_sigchld = signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal_fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (signal_fd < 0)
		die_errno("cannot catch signals");
	handle = handler;
	loop_watch(signal_fd, signal_arrived, NULL);
}

void signals_restore(void)
{
	signal(SIGCHLD, original_sigchld);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

void signals_die_of(int number)
{
	sigset_t set;

	/* Our core would overwrite the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(number);
}
