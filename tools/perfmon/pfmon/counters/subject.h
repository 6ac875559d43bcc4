/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_SUBJECT_H
#define PFMON_SUBJECT_H

#include <sys/types.h>

#include "counters/calls.h"
#include "counters/count.h"
#include "counters/events.h"
#include "counters/usage.h"
#include "util/table.h"

enum scope { SCOPE_TASK, SCOPE_PROCESS, SCOPE_CPU, SCOPE_TOTAL };

/* One counter as the kernel reports it, from the beginning */
struct reading {
	uint64_t events;
	uint64_t runs;
	uint64_t active_ns;
	uint64_t uncovered_ns;		/* of that, on cores that lack the event */
};

/* The samples since the last result */
struct profile {
	uint64_t samples;
	uint64_t overflows;
	uint64_t cut_stacks;		/* samples whose outermost frame is not known */
	struct table table;		/* the module's */
};

/* Whatever has a result of its own. Both arrays have subject_nr_counts() elements. */
struct subject {
	enum scope scope;
	int cpu;
	pid_t pid, tid, ppid;		/* 0 for none */
	unsigned int execs;		/* results split off before this one */
	char *program;			/* this and the next from text_new() */
	char *arguments;		/* the command line */
	char *thread;			/* its name, if it is known */
	const char *core_type;		/* if this is only the part on one type of core */

	struct reading *arriving;	/* from records, one set at a time; or NULL */
	struct reading *latest;
	struct pfm_totals latest_gaps;
	struct count *counts;		/* since the last result */
	uint64_t usage[NR_USAGES];	/* likewise */
	struct calls calls;		/* likewise */
	struct profile profile;
	uint64_t overflows_seen;	/* in its buffer's header */
	struct pfm_gaps gaps;
	const char *partial;		/* why it is not all that was asked for, or NULL */
};

/* A reason for being partial */
extern const char * const subject_displaced;

/* One for each event; with --split-core-types, those are followed by as many for each type. */
unsigned int subject_nr_counts(void);
/* Complete the reading of @event, in @readings, with what a hybrid processor adds. */
void readings_add_shares(struct reading *readings, const struct event *event,
			 const struct pfarg_shares *shares);

void subject_init(struct subject *subject, enum scope scope);
void subject_release(struct subject *subject);

/* Take new readings. What they add is dropped unless @wanted. */
void subject_update(struct subject *subject, const struct reading *readings, bool wanted);
void subject_update_gaps(struct subject *subject, const struct pfm_totals *now, bool wanted);
void subject_take_counts(struct subject *subject, const struct pfm_rec_counts *record, bool wanted);
void subject_add_gaps(struct subject *subject, const struct pfm_gaps *gaps);
/* The first reason is kept. @why must last; NULL does nothing. */
void subject_mark_partial(struct subject *subject, const char *why);
/* Its counts are not known at all, unless it has counted something. */
void subject_mark_missed(struct subject *subject, const char *why);

#endif /* PFMON_SUBJECT_H */
