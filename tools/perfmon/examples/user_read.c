// SPDX-License-Identifier: MIT
/*
 * Read a running counter without a system call.
 */
#include "example.h"

int main(int argc, char **argv)
{
	unsigned long loops = loops_from(argc, argv);
	int fd = must(pfm_create_context(&(struct pfarg_ctx){}, NULL, NULL, 0));
	unsigned int pmd = program_event(fd, "instructions").reg_num;
	uint64_t before, after;

	must(pfm_load_context(fd, &(struct pfarg_load){ .load_pid = gettid() }));
	must(pfm_self_bind(fd));
	must(pfm_start(fd, NULL));

	must(pfm_self_read(pmd, &before));
	work(loops);
	must(pfm_self_read(pmd, &after));

	printf("%" PRIu64 " instructions\n", after - before);
	return 0;
}
