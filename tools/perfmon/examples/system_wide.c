// SPDX-License-Identifier: MIT
/*
 * Count whatever runs on one CPU, until a line or the end of the input.
 */
#include "example.h"

int main(int argc, char **argv)
{
	struct pfarg_ctx ctx = { .ctx_flags = PFM_FL_SYSTEM_WIDE };
	int fd = must(pfm_create_context(&ctx, NULL, NULL, 0));
	struct pfarg_pmd pmd = program_event(fd, "instructions");

	if (argc != 2)
		errx(EXIT_FAILURE, "usage: %s CPU", argv[0]);

	/* This program need not run on that CPU. For more CPUs, make more contexts. */
	must(pfm_load_context(fd, &(struct pfarg_load){ .load_pid = atoi(argv[1]) }));
	must(pfm_start(fd, NULL));
	fputs("counting; press Enter to stop\n", stderr);
	getchar();
	must(pfm_stop(fd));

	must(pfm_read_pmds(fd, &pmd, 1));
	printf("%" PRIu64 " instructions\n", pmd.reg_value);
	return 0;
}
