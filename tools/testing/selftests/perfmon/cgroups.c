// SPDX-License-Identifier: GPL-2.0
/* Cgroups for tests. They are all below one of our own, so that they can be removed. */
#include "helpers.h"

#include <ftw.h>
#include <sys/stat.h>

#define ROOT	"/sys/fs/cgroup/"
#define OURS	ROOT "perfmon_test/"

bool has_cgroups(void)
{
	return !access(ROOT "cgroup.controllers", F_OK);
}

/* Returns a descriptor of its directory. @name may have slashes, if its parent exists. */
int new_cgroup(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), OURS "%s", name);
	check(!mkdir(OURS, 0755) || errno == EEXIST);
	must(mkdir(path, 0755));
	return must(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

/* Move a process, or with 0 the caller. A NULL @name is the root. */
void enter_cgroup(const char *name, pid_t pid)
{
	char path[128], number[16];

	snprintf(path, sizeof(path), "%s%s/cgroup.procs", name ? OURS : ROOT, name ?: "");
	snprintf(number, sizeof(number), "%d", pid);
	must(write_text(path, number));
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	/* The processes of a test that has ended may still be dying. */
	for (int tries = 0; type == FTW_DP && rmdir(path); tries++) {
		check(errno == EBUSY && tries < 5000);
		usleep(1000);
	}
	return 0;
}

/* For a FIXTURE_TEARDOWN_PARENT() */
void remove_cgroups(void)
{
	if (access(OURS, F_OK))
		return;
	must(write_text(OURS "cgroup.kill", "1"));
	must(nftw(OURS, remove_one, 8, FTW_DEPTH | FTW_PHYS));
}
