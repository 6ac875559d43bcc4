// SPDX-License-Identifier: GPL-2.0
/* A program for libpfm 3: it prints what a loop adds to a count of instructions. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include <perfmon/perfmon.h>

#define COUNTER		1
#define INSTRUCTIONS	0x5100c0

const char *pfm_strerror(int code);

static __attribute__((noinline)) uint64_t count_loop(int fd, unsigned int loops)
{
	struct pfarg_pmd pmd = { .reg_num = COUNTER };

	if (pfm_write_pmds(fd, &pmd, 1) || pfm_start(fd, NULL))
		err(1, "cannot start");
	asm volatile("1: dec %0; jnz 1b" : "+r" (loops));
	if (pfm_stop(fd) || pfm_read_pmds(fd, &pmd, 1))
		err(1, "cannot read");
	return pmd.reg_value;
}

int main(void)
{
	struct pfarg_pmc pmc = { .reg_num = COUNTER, .reg_value = INSTRUCTIONS };
	struct pfarg_pmd pmd = { .reg_num = COUNTER };
	struct pfarg_load load = { .load_pid = getpid() };
	int fd = pfm_create_context(&(struct pfarg_ctx){}, NULL, NULL, 0);
	uint64_t least;

	if (fd < 0 || pfm_write_pmcs(fd, &pmc, 1) || pfm_write_pmds(fd, &pmd, 1) ||
	    pfm_load_context(fd, &load))
		err(1, "cannot set up");
	least = count_loop(fd, 1);
	printf("%" PRIu64 " with %s\n", count_loop(fd, 50001) - least, pfm_strerror(0));
	return 0;
}
