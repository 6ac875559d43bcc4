/* SPDX-License-Identifier: GPL-2.0 */
/* The reference model: what the manual says of a context that only one thread uses. */
#ifndef MODEL_H
#define MODEL_H

#include "fuzz.h"

#define NR_PMDS		64

enum target_kind { NO_TARGET, SELF, PET, MISSING, SOME_CPU };

struct model_set {
	bool exists;
	uint32_t flags;
	uint64_t used;			/* bitmaps of PMDs */
	uint64_t exact;			/* those that have not counted since @values was set */
	uint64_t switching;		/* those that end the set's turn */
	uint64_t values[NR_PMDS];	/* the least that each can hold */
};

struct model {
	int fd;
	struct plan plan;
	bool samples;		/* its counters may overflow, which the model cannot time */
	bool saw_kernel;
	bool started;
	enum target_kind target;
	struct model_set sets[NR_SETS];
};

/* Each returns 0, or the negative errno that the call has to give. */
int model_create(const struct plan *plan);
int model_write_pmcs(struct model *m, uint16_t set, int levels);
int model_write_pmd(struct model *m, const struct pfarg_pmd *pmd, bool values, bool sampling);
int model_read_pmd(const struct model *m, const struct pfarg_pmd *pmd);
int model_load(const struct model *m, enum target_kind target, uint16_t set);
int model_start(struct model *m, int set);
int model_stop(struct model *m);
int model_restart(const struct model *m, bool masked);
int model_create_set(struct model *m, const struct pfarg_setdesc *set);
int model_delete_set(struct model *m, uint16_t set);
void model_unload(struct model *m);

#endif
