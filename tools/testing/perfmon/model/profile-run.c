// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: profile-run marked|whole FILE COMMAND...
 *
 * Run COMMAND under the emulator's profile, for pmu-profile. FILE gets a line
 * for each address: the address in hexadecimal, then its count.
 */
#include <cpuid.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profile.h"

static void write_counts(const char *path)
{
	unsigned int eax, ebx, ecx, edx;
	FILE *file = fopen(path, "w");

	if (!file)
		err(1, "%s", path);
	for (unsigned int i = 0;; i++) {
		__cpuid_count(PMU_PROFILE_FETCH, i, eax, ebx, ecx, edx);
		if (!ebx && !ecx)
			break;
		fprintf(file, "%08x%08x %llu\n", edx, eax, (unsigned long long)ecx << 32 | ebx);
	}
	if (fclose(file))
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	pid_t child;
	int status;

	if (argc < 4)
		errx(2, "usage: profile-run marked|whole FILE COMMAND...");
	if (!pmu_profile(PMU_PROFILE_OPEN))
		errx(1, "this processor has no PMU model; run under scripts/vm");

	child = fork();
	if (!child) {
		if (strcmp(argv[1], "marked"))
			pmu_profile(PMU_PROFILE_RESUME);
		execvp(argv[3], argv + 3);
		err(127, "%s", argv[3]);
	}
	if (child > 0)
		child = waitpid(child, &status, 0);
	pmu_profile(PMU_PROFILE_CLOSE);
	if (child < 0)
		err(1, "cannot run %s", argv[3]);

	write_counts(argv[2]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
