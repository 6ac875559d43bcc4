// SPDX-License-Identifier: MIT
/*
 * Counting a region of the calling thread, by event name.
 */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <perfmon/events.h>

#include "internal.h"
#include "terms.h"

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

static __cold int refuse_other_thread(void)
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
		else if (pfm_event_parse(pfm_next_name(&rest), PFM_LEVEL_USER, &events[count++]))
			count = -1;
	}
	free(copy);
	return count;
}

/* The registers that exist. Asking takes a context, so the answer is kept. */
static int find_registers(struct pfarg_setinfo *info)
{
	static _Atomic uint64_t pmcs, pmds;
	int fd, refused;

	if (!pmds) {
		fd = pfm_create_context(&(struct pfarg_ctx){}, NULL, NULL, 0);
		if (fd < 0)
			return -1;
		refused = pfm_getinfo_evtsets(fd, info, 1);
		close(fd);
		if (refused)
			return -1;
		pmcs = info->set_all_pmcs;
		pmds = info->set_all_pmds;
	}
	info->set_avail_pmcs[0] = pmcs;
	info->set_avail_pmds[0] = pmds;
	return 0;
}

/* Returns the descriptor. The kernel moves a PMD whose counter is busy. */
static int open_context(struct pfm_counters *counters, const char *list)
{
	struct pfm_event events[PFM_MAX_EVENTS];
	struct pfarg_pmc pmcs[PFM_MAX_EVENTS];
	struct pfarg_setinfo registers = {};
	int nr_pmcs;

	if (find_registers(&registers))
		return -1;
	counters->count = parse_list(list, events);
	if (counters->count < 0)
		return -1;
	nr_pmcs = pfm_events_assign(events, counters->count, &registers, pmcs);
	if (nr_pmcs < 0)
		return -1;
	for (int i = 0; i < counters->count; i++)
		counters->pmds[i] = pfm_event_pmd(&events[i], 0);

	return pfm_open(&(struct pfarg_open){
		.pmcs = (uintptr_t)pmcs, .nr_pmcs = nr_pmcs,
		.pmds = (uintptr_t)counters->pmds, .nr_pmds = counters->count,
		.flags = PFM_OPEN_SELF,
	});
}

struct pfm_counters *pfm_counters_open(const char *events)
{
	struct pfm_counters *counters = malloc(sizeof(*counters));

	if (!counters) {
		pfm_refuse(ENOMEM, "out of memory");
		return NULL;
	}
	counters->fd = note_opener(counters) ?: open_context(counters, events);
	if (counters->fd >= 0)
		return counters;
	free(counters);
	return NULL;
}

int pfm_counters_start(struct pfm_counters *counters)
{
	if (counters->opener != this_thread)
		return refuse_other_thread();
	return pfm_start(counters->fd, NULL);
}

int pfm_counters_stop(struct pfm_counters *counters)
{
	if (counters->opener != this_thread)
		return refuse_other_thread();
	return pfm_stop(counters->fd);
}

int pfm_counters_read(struct pfm_counters *counters, uint64_t *values)
{
	if (counters->opener != this_thread)
		return refuse_other_thread();
	if (pfm_read_pmds(counters->fd, counters->pmds, counters->count))
		return -1;
	for (int i = 0; i < counters->count; i++)
		values[i] = counters->pmds[i].reg_value;
	return 0;
}

void pfm_counters_close(struct pfm_counters *counters)
{
	if (counters)
		close(counters->fd);
	free(counters);
}
