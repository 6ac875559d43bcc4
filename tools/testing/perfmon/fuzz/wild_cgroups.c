// SPDX-License-Identifier: GPL-2.0
/* The wild actor's cgroups, which come and go under their sessions and their tasks. */
#include "wild.h"

#include <sys/stat.h>

static const char * const names[] = { ".", "a", "a/b", "a/b/c", "d" };
static int home;

/* As root, before the actor starts: hand it a subtree, and put it in there. */
void delegate_cgroup(void)
{
	home = new_cgroup("wild");
	must(fchown(home, this_round.user, -1));
	must(fchownat(home, "cgroup.procs", this_round.user, -1, 0));
	enter_cgroup("wild", 0);
}

static const char *any_name(void)
{
	return names[below(ARRAY_SIZE(names))];
}

/* Returns a descriptor for the caller to close, or -1. */
int open_any_cgroup(void)
{
	const char *name = one_in(4) ? "." : any_name();

	if (one_in(8))
		name = one_in(2) ? "/sys/fs/cgroup" : one_in(2) ? "cgroup.procs" : "/sys/fs";
	return openat(home, name, PICK(O_RDONLY, O_RDONLY, O_PATH) | O_CLOEXEC);
}

static void make_cgroup(void)
{
	mkdirat(home, any_name(), 0755);
}

static void remove_cgroup(void)
{
	unlinkat(home, any_name(), AT_REMOVEDIR);
}

static void move_to_cgroup(void)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "%s/cgroup.procs", any_name());
	fd = openat(home, path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	dprintf(fd, "%d", any_task());
	close(fd);
}

void use_cgroup(void)
{
	static const struct action actions[] = {
		{ 4, make_cgroup }, { 2, remove_cgroup }, { 2, move_to_cgroup },
	};

	act(actions, ARRAY_SIZE(actions));
}
