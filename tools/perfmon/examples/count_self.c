// SPDX-License-Identifier: MIT
/*
 * Count a region of this thread, by event name.
 */
#include "example.h"

int main(int argc, char **argv)
{
	unsigned long loops = loops_from(argc, argv);
	struct pfm_counters *counters = pfm_counters_open("instructions,branches");
	uint64_t values[2];

	if (!counters)
		errx(EXIT_FAILURE, "%s", pfm_reason());

	must(pfm_counters_start(counters));
	work(loops);
	must(pfm_counters_stop(counters));

	must(pfm_counters_read(counters, values));
	printf("%" PRIu64 " instructions\n%" PRIu64 " branches\n", values[0], values[1]);
	pfm_counters_close(counters);
	return 0;
}
