// SPDX-License-Identifier: GPL-2.0
/*
 * Attaching to a running process. It never waits long for us, and it carries on
 * unharmed when the descriptors are closed, however pfmon ends.
 */
#include <errno.h>
#include <unistd.h>

#include "attach.h"
#include "context.h"
#include "loop.h"
#include "proc.h"
#include "stream.h"
#include "task.h"

/* Returns false for a thread that has gone, or that we follow already. */
static bool attach_thread(pid_t pid, pid_t tid)
{
	static unsigned int rank;
	char *reason;
	int fd, error;

	if (task_find(tid))
		return false;
	fd = context_create(PFM_FL_RECORDS | PFM_FL_LIMIT_WAIT | opt.follow, rank);
	if (!context_load(fd, tid, rank++)) {
		/* This fails with EINVAL if the thread has exited since. */
		if (pfm_start(fd, NULL) && errno != EINVAL)
			die_refused("cannot start counting thread %d", tid);
		stream_add(fd);
		return true;
	}
	error = errno;
	reason = xstrdup(pfm_reason());
	close(fd);
	streams_drain();
	if (error != ESRCH && !(error == EEXIST && task_find(tid)))
		die("cannot attach to thread %d: %s", tid, reason);
	free(reason);
	return false;
}

/* Returns whether any thread was new. */
static bool attach_threads(pid_t pid)
{
	bool attached = proc_visit_threads(pid, attach_thread);

	streams_drain();
	return attached;
}

void attach_target(void)
{
	bool follow_threads = opt.follow & PFM_FL_FOLLOW_THREAD;
	pid_t tid = opt.attach_pid, pid = proc_process(tid);
	bool attached;

	if (pid == getpid())
		die("cannot attach to %d: that is pfmon itself", tid);
	/* Each thread takes a descriptor. */
	loop_raise_limit();

	if (pid == tid || (pid && follow_threads)) {
		attached = attach_threads(pid);
		/* A thread that we had not reached yet may have started others. */
		while (follow_threads && attach_threads(pid))
			;
	} else {
		attached = attach_thread(pid, tid);
		streams_drain();
	}
	if (!attached)
		die("cannot attach to %d: no such process", tid);
}
