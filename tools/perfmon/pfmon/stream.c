// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the records of per-task contexts. A command has one context. Each
 * thread that pfmon attaches to has its own.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "follow.h"
#include "launch.h"
#include "loop.h"
#include "stream.h"

#define NAP_NS (100 * NSEC_PER_MSEC)

static int *fds;		/* -1 once it has ended */
static size_t nr_fds, nr_open;

static void end_stream(size_t index)
{
	struct pfarg_status status;

	if (!pfm_get_status(fds[index], &status))
		follow_missed_tasks(status.missed_tasks);
	loop_unwatch(fds[index]);
	close(fds[index]);
	fds[index] = -1;
	if (!--nr_open)
		nr_fds = 0;
}

/* Returns whether more may be waiting. */
static bool read_records(size_t index)
{
	static uint64_t buffer[2 * PFM_MAX_RECORD / sizeof(uint64_t)];
	ssize_t length = read(fds[index], buffer, sizeof(buffer));
	const struct pfm_rec *record;

	if (length < 0 && errno != EAGAIN)
		die_errno("cannot read the kernel's records");
	for (ssize_t offset = 0; offset < length; offset += record->size) {
		record = (const void *)buffer + offset;
		if (opt.debug)
			warning("record: type %u size %u pid %u tid %u time %" PRIu64, record->type,
				record->size, record->pid, record->tid, record->time);
		if (record->type == PFM_MSG_END) {
			end_stream(index);
			return false;
		}
		follow_record(record);
	}
	return length > (ssize_t)sizeof(buffer) - PFM_MAX_RECORD;
}

static void stream_ready(void *index);

static void end_nap(void)
{
	if (nr_open)
		loop_watch(*fds, stream_ready, NULL);
}

/*
 * Waking for every exit costs more than all else that a followed task does, so
 * let a command's counts gather. Samples would fill the queue and hold it up.
 */
static void stream_ready(void *index)
{
	if (read_records((uintptr_t)index) || !nr_open)
		return;
	if (command.pid && opt.follow && !opt.sampling && !opt.verbose) {
		loop_unwatch(*fds);
		loop_at(now_ns() + NAP_NS, end_nap);
	}
}

void stream_add(int fd)
{
	fcntl(fd, F_SETFL, O_NONBLOCK);
	loop_watch(fd, stream_ready, (void *)nr_fds);
	*array_add(fds, nr_fds) = fd;
	nr_open++;
}

bool streams_are_open(void)
{
	return nr_open;
}

void streams_drain(void)
{
	for (size_t i = 0; i < nr_fds; i++)
		while (fds[i] >= 0 && read_records(i))
			;
}

void streams_report(void)
{
	/* A refusal means that the queue is full, or that the last task has gone. */
	for (size_t i = 0; i < nr_fds; i++)
		while (fds[i] >= 0 && pfm_report(fds[i]) && errno == EAGAIN)
			read_records(i);
	streams_drain();
}

void streams_call(int (*function)(int fd))
{
	for (size_t i = 0; i < nr_fds; i++)
		if (fds[i] >= 0)
			function(fds[i]);
}

void streams_end(void)
{
	for (size_t i = 0; i < nr_fds; i++)
		if (fds[i] >= 0 && pfm_unload_context(fds[i]))
			die_refused("cannot unload the context");
	streams_drain();
}
