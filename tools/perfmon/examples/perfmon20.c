// SPDX-License-Identifier: MIT
/*
 * Count this thread as a perfmon 2.0 program does: through perfmonctl(), with
 * registers and encodings of its own choice.
 */
#include "example.h"

/* Counter 0 may be the NMI watchdog's. */
#define COUNTER			1
/* Event 0xc0, at user level, enabled: the same on Intel and AMD */
#define USER_INSTRUCTIONS	0x5100c0

int main(int argc, char **argv)
{
	unsigned long loops = loops_from(argc, argv);
	pfarg_reg_t pmc = { .reg_num = COUNTER, .reg_value = USER_INSTRUCTIONS };
	pfarg_reg_t pmd = { .reg_num = COUNTER };
	pfarg_load_t load = { .load_pid = getpid() };
	pfarg_context_t ctx = {};

	must(perfmonctl(0, PFM_CREATE_CONTEXT, &ctx, 1));
	must(perfmonctl(ctx.ctx_fd, PFM_WRITE_PMCS, &pmc, 1));
	must(perfmonctl(ctx.ctx_fd, PFM_WRITE_PMDS, &pmd, 1));
	must(perfmonctl(ctx.ctx_fd, PFM_LOAD_CONTEXT, &load, 1));

	must(perfmonctl(ctx.ctx_fd, PFM_START, NULL, 0));
	work(loops);
	must(perfmonctl(ctx.ctx_fd, PFM_STOP, NULL, 0));

	must(perfmonctl(ctx.ctx_fd, PFM_READ_PMDS, &pmd, 1));
	printf("%" PRIu64 " instructions\n", pmd.reg_value);
	return 0;
}
