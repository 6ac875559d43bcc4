// SPDX-License-Identifier: GPL-2.0
/* Two sibling cgroups, which exist for as long as the benchmark runs. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "bench.h"

#define CGROUP_ROOT	"/sys/fs/cgroup"
#define REMOVAL_TRIES	100
#define REMOVAL_WAIT_US	10000

static char paths[NR_CGROUPS][64];

bool can_make_cgroups(void)
{
	struct statfs fs;

	return !statfs(CGROUP_ROOT, &fs) && fs.f_type == CGROUP2_SUPER_MAGIC &&
	       !access(CGROUP_ROOT, W_OK);
}

void make_cgroups(void)
{
	for (int i = 0; i < NR_CGROUPS; i++) {
		snprintf(paths[i], sizeof(paths[i]), CGROUP_ROOT "/perfmon-bench.%d.%d",
			 getpid(), i);
		if (mkdir(paths[i], 0755))
			err(1, "%s", paths[i]);
	}
}

/* After a failure or Ctrl-C, their tasks may still be dying. */
void remove_cgroups(void)
{
	for (int i = 0; i < NR_CGROUPS; i++) {
		for (int tries = 1; rmdir(paths[i]); tries++) {
			if (errno != EBUSY || tries == REMOVAL_TRIES) {
				warn("cannot remove %s", paths[i]);
				break;
			}
			usleep(REMOVAL_WAIT_US);
		}
	}
}

/* Move this process there. Returns a descriptor of the cgroup's directory. */
int enter_cgroup(enum cgroup cgroup)
{
	int directory = open(paths[cgroup], O_RDONLY | O_DIRECTORY);
	int procs = openat(directory, "cgroup.procs", O_WRONLY);

	if (procs < 0 || write(procs, "0", 1) != 1)
		err(1, "cannot enter %s", paths[cgroup]);
	close(procs);
	return directory;
}
