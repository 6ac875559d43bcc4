// SPDX-License-Identifier: MIT
/*
 * Sample this thread on overflow, and store another counter in each sample.
 * Sampling ends if the buffer fills up; pfm_restart() would empty it.
 */
#include <sys/mman.h>

#include <perfmon/perfmon_dfl_smpl.h>

#include "example.h"

#define PERIOD 300000ULL

struct sample {
	struct pfm_dfl_smpl_entry entry;
	uint64_t branches;
};

int main(int argc, char **argv)
{
	unsigned long loops = loops_from(argc, argv);
	struct pfm_dfl_smpl_arg arg = { .buf_size = 65536 };
	int fd = must(pfm_create_context(&(struct pfarg_ctx){}, PFM_DFL_SMPL_NAME, &arg,
					 sizeof(arg)));
	struct pfm_dfl_smpl_hdr *header = mmap(NULL, arg.buf_size, PROT_READ, MAP_PRIVATE, fd, 0);
	struct pfm_event events[2];
	struct pfarg_pmd pmds[2];
	struct sample *samples;

	if (header == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	must(pfm_event_parse("instructions", PFM_LEVEL_USER, &events[0]));
	must(pfm_event_parse("branches", PFM_LEVEL_USER, &events[1]));
	program(fd, 0, events, 2);

	/* A counter overflows when it wraps, so it starts one period below 0. */
	pmds[0] = (struct pfarg_pmd){
		.reg_num = events[0].pmd, .reg_smpl_pmds = { 1ULL << events[1].pmd },
		.reg_value = -PERIOD, .reg_short_reset = -PERIOD, .reg_long_reset = -PERIOD,
	};
	pmds[1] = (struct pfarg_pmd){ .reg_num = events[1].pmd };
	must(pfm_write_pmds(fd, pmds, 2));
	must(pfm_load_context(fd, &(struct pfarg_load){ .load_pid = gettid() }));

	must(pfm_start(fd, NULL));
	work(loops);
	must(pfm_stop(fd));

	samples = (struct sample *)(header + 1);
	for (uint64_t i = 0; i < header->hdr_count; i++)
		printf("%" PRIu64 " branches at main+%#" PRIx64 "\n", samples[i].branches,
		       samples[i].entry.ip - (uintptr_t)main);
	return 0;
}
