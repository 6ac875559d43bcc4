// SPDX-License-Identifier: MIT
/*
 * Counting a region of the calling thread, by event name.
 */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <perfmon/events.h>

#include "internal.h"

struct pfm_counters {
	int fd;
	int count;
	unsigned long opener;
	struct pfarg_pmd pmds[PFM_MAX_EVENTS];
};

/* Tells threads apart with no system call. Unlike an id or an address, it is never reused. */
static __thread unsigned long this_thread __attribute__((tls_model("initial-exec")));

static void become_another_thread(void)
{
	this_thread = 0;
}

static atomic_ulong last_thread;
static int fork_handler_error;

static void install_fork_handler(void)
{
	fork_handler_error = pthread_atfork(NULL, NULL, become_another_thread);
}

static int note_opener(struct pfm_counters *counters)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, install_fork_handler);
	if (fork_handler_error)
		return pfm_refuse(fork_handler_error, "no room for a fork handler");
	this_thread = this_thread ?: ++last_thread;
	counters->opener = this_thread;
	return 0;
}

static __cold int refuse_stranger(void)
{
	return pfm_refuse(EINVAL, "these counters count another thread, which opened them");
}

/* Returns the number of events. */
static int parse_list(const char *list, struct pfm_event *events)
{
	char *copy = strdup(list), *rest = copy;
	int count = 0;

	if (!copy)
		return pfm_refuse(ENOMEM, "out of memory");
	while (rest && count >= 0) {
		if (count == PFM_MAX_EVENTS)
			count = pfm_refuse(ENOSPC, "too many events: more than %d", PFM_MAX_EVENTS);
		else if (pfm_event_parse(strsep(&rest, ","), PFM_LEVEL_USER, &events[count++]))
			count = -1;
	}
	free(copy);
	return count;
}

static int set_up(struct pfm_counters *counters, const char *list)
{
	struct pfarg_load load = { .load_pid = syscall(SYS_gettid) };
	struct pfm_event events[PFM_MAX_EVENTS];
	struct pfarg_pmc pmcs[PFM_MAX_EVENTS];
	struct pfarg_setinfo available = {};
	int fd = counters->fd, nr_pmcs;

	counters->count = parse_list(list, events);
	if (counters->count < 0 || pfm_getinfo_evtsets(fd, &available, 1))
		return -1;
	nr_pmcs = pfm_events_assign(events, counters->count, &available, pmcs);
	if (nr_pmcs < 0)
		return -1;
	for (int i = 0; i < counters->count; i++)
		counters->pmds[i].reg_num = events[i].pmd;
	return pfm_write_pmcs(fd, pmcs, nr_pmcs) ?:
	       pfm_write_pmds(fd, counters->pmds, counters->count) ?:
	       pfm_load_context(fd, &load);
}

struct pfm_counters *pfm_counters_open(const char *events)
{
	struct pfm_counters *counters = calloc(1, sizeof(*counters));

	if (!counters) {
		pfm_refuse(ENOMEM, "out of memory");
		return NULL;
	}
	counters->fd = pfm_create_context(&(struct pfarg_ctx){}, NULL, NULL, 0);
	if (counters->fd >= 0 && !note_opener(counters) && !set_up(counters, events))
		return counters;
	pfm_counters_close(counters);
	return NULL;
}

int pfm_counters_start(struct pfm_counters *counters)
{
	return counters->opener == this_thread ? pfm_start(counters->fd, NULL) : refuse_stranger();
}

int pfm_counters_stop(struct pfm_counters *counters)
{
	return counters->opener == this_thread ? pfm_stop(counters->fd) : refuse_stranger();
}

int pfm_counters_read(struct pfm_counters *counters, uint64_t *values)
{
	if (counters->opener != this_thread)
		return refuse_stranger();
	if (pfm_read_pmds(counters->fd, counters->pmds, counters->count))
		return -1;
	for (int i = 0; i < counters->count; i++)
		values[i] = counters->pmds[i].reg_value;
	return 0;
}

void pfm_counters_close(struct pfm_counters *counters)
{
	if (counters && counters->fd >= 0)
		close(counters->fd);
	free(counters);
}
