// SPDX-License-Identifier: GPL-2.0
/* For profile_test.sh: ten calls that are marked, among ten that are not. */
#include <unistd.h>

#include "profile.h"

void five_instructions(void);
asm("five_instructions: nop; nop; nop; nop; ret");

static void work(void)
{
	five_instructions();
	getppid();
}

int main(void)
{
	for (int i = 0; i < 10; i++) {
		work();
		pmu_profile(PMU_PROFILE_RESUME);
		work();
		pmu_profile(PMU_PROFILE_PAUSE);
	}
	return 0;
}
