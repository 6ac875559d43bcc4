/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_EVENTS_H
#define PFMON_EVENTS_H

#include "counters/options.h"
#include "util/macros.h"

/* Something to count. The array holds the sets' events one set after another. */
struct event {
	struct pfm_event hw;
	struct pfm_event_details details;
	unsigned int set;
	uint64_t long_period, short_period;	/* 0 unless it takes samples */
	uint64_t random_mask;
	uint32_t random_seed;
	bool pebs;
	bool names_next_instruction;		/* as PEBS did before Haswell */
};

/* What to count down from. PEBS spends one more event on arming. */
static inline uint64_t event_reload(const struct event *event, uint64_t period)
{
	return period - event->pebs;
}

struct event_set {
	struct event *events;
	unsigned int nr_events;
	struct pfarg_pmc pmcs[PFM_MAX_EVENT_PMCS + 1];
	unsigned int nr_pmcs;
	uint64_t extra_pmds;			/* to store in each sample */
};

extern struct event *events;
extern unsigned int nr_events;
extern struct event_set *event_sets;
extern unsigned int nr_event_sets;

#define for_each_event(event) \
	for (struct event *event = events; event < events + nr_events; event++)

/* Have libpfm4, should it be needed, leave out the parts that pfmon does not need. */
void events_begin_naming(void);
/* Take that setting out of the environment, which the command will get. */
void events_end_naming(void);
/* pfm_event_parse(), with the bit that IA-64 needs to count on CPUs */
int events_encode(const char *name, unsigned int levels, bool on_cpus, struct pfm_event *event);
/* Say why events_encode() has failed. */
__noreturn void events_refuse(const char *name);
/* Turn the options into events, which have no counters yet. */
void events_parse(const struct counter_options *options);

/* "user", "kernel" or "user+kernel" */
const char *levels_name(unsigned int levels);
/* The length of the longest name */
int events_name_width(void);

#endif /* PFMON_EVENTS_H */
