// SPDX-License-Identifier: MIT
/*
 * Let two event sets take turns. The kernel never scales a count; here both sets
 * count instructions too, which says exactly how much of the work each has seen.
 */
#include "example.h"

#define SETS 2

static const char *const names[SETS] = { "branches", "cycles" };

static void create_set(int fd, int set, struct pfarg_pmd *pmds)
{
	struct pfarg_setdesc turn = {
		.set_id = set, .set_flags = PFM_SETFL_TIME_SWITCH, .set_timeout = 1000000,
	};
	struct pfm_event events[2];

	must(pfm_create_evtsets(fd, &turn, 1));
	must(pfm_event_parse("instructions", PFM_LEVEL_USER, &events[0]));
	must(pfm_event_parse(names[set], PFM_LEVEL_USER, &events[1]));
	program(fd, set, events, 2);
	for (int i = 0; i < 2; i++)
		pmds[i] = (struct pfarg_pmd){ .reg_num = events[i].pmd, .reg_set = set };
	must(pfm_write_pmds(fd, pmds, 2));
}

int main(int argc, char **argv)
{
	unsigned long loops = loops_from(argc, argv);
	int fd = must(pfm_create_context(&(struct pfarg_ctx){}, NULL, NULL, 0));
	struct pfarg_pmd pmds[SETS][2];
	uint64_t instructions = 0;

	for (int set = 0; set < SETS; set++)
		create_set(fd, set, pmds[set]);
	must(pfm_load_context(fd, &(struct pfarg_load){ .load_pid = gettid() }));

	must(pfm_start(fd, NULL));
	work(loops);
	must(pfm_stop(fd));

	for (int set = 0; set < SETS; set++) {
		must(pfm_read_pmds(fd, pmds[set], 2));
		instructions += pmds[set][0].reg_value;
	}
	printf("%" PRIu64 " instructions\n", instructions);
	for (int set = 0; set < SETS; set++) {
		if (pmds[set][0].reg_value)
			printf("%.2f %s for each\n",
			       (double)pmds[set][1].reg_value / pmds[set][0].reg_value, names[set]);
		else
			printf("%s had no turn\n", names[set]);
	}
	return 0;
}
