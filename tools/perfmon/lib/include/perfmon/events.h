/* SPDX-License-Identifier: MIT */
/*
 * Counting by event name. These calls fail as those of <perfmon/perfmon.h> do.
 */
#ifndef PERFMON_EVENTS_H
#define PERFMON_EVENTS_H

#include <perfmon/perfmon.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Counters for a region of the calling thread. Any other can only close them. */
struct pfm_counters;

/* @events is a list such as "instructions, cycles:k". NULL on failure. */
struct pfm_counters *pfm_counters_open(const char *events);
int pfm_counters_start(struct pfm_counters *counters);
__pfm_eager int pfm_counters_stop(struct pfm_counters *counters);
/* Stores one total for each event, in the order of the list. */
__pfm_eager int pfm_counters_read(struct pfm_counters *counters, uint64_t *values);
void pfm_counters_close(struct pfm_counters *counters);

/* The steps underneath, for programs that set up their own contexts */
#define PFM_LEVEL_USER		0x1
#define PFM_LEVEL_KERNEL	0x2

#define PFM_MAX_EVENTS		64	/* in one set; also its PMCs */

/**
 * struct pfm_event - an event, and the counter that it was given
 * @name: in upper case.
 * @select: what a general counter's PMC needs to hold.
 * @pmds: bitmap of the counters that can count it. The caller may narrow it.
 * @pebs_pmds: those of them that can record it by PEBS.
 * @levels: PFM_LEVEL_* bits.
 * @pmd: its PMD; set by pfm_events_assign().
 */
struct pfm_event {
	char name[128];
	uint64_t select;
	uint64_t pmds;
	uint64_t pebs_pmds;
	unsigned int levels;
	unsigned int pmd;
};

/* @levels apply unless @name has :u or :k. */
int pfm_event_parse(const char *name, unsigned int levels, struct pfm_event *event);

/*
 * Give each event one of the counters that @available allows. Fills at most
 * @count elements of @pmcs, for the set that @available names, and returns
 * how many.
 */
int pfm_events_assign(struct pfm_event *events, int count,
		      const struct pfarg_setinfo *available, struct pfarg_pmc *pmcs);

/* The PMD of an assigned event, at 0, and with the counters that the kernel may move it to */
struct pfarg_pmd pfm_event_pmd(const struct pfm_event *event, uint16_t set);

#ifdef __cplusplus
}
#endif

#endif /* PERFMON_EVENTS_H */
