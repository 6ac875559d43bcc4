// SPDX-License-Identifier: GPL-2.0
/*
 * Which CPUs, or which cgroup, the options name.
 */
#include <fcntl.h>
#include <mntent.h>
#include <unistd.h>

#include "counters/events.h"
#include "run/cpus.h"
#include "tasks/launch.h"
#include "util/parse.h"
#include "util/proc.h"

static struct cpu_choice chosen;

static void read_cpu_list(const char *name, bool *members)
{
	char *list = read_text("/sys/devices/system/cpu/%s", name);

	if (!list || !parse_members(list, members, MAX_CPUS))
		die("cannot find the CPUs in /sys/devices/system/cpu/%s", name);
	free(list);
}

static void keep_within_affinity(bool *members)
{
	cpu_set_t *allowed = must(CPU_ALLOC(MAX_CPUS));

	if (sched_getaffinity(0, sizeof(chosen), allowed))
		die_errno("cannot find pfmon's affinity");
	for (int number = 0; number < MAX_CPUS; number++)
		members[number] &= CPU_ISSET_S(number, sizeof(chosen), allowed);
	CPU_FREE(allowed);
}

/* With no list, a CPU that is offline is included, in case it comes online. */
const struct cpu_choice *cpus_choose(const struct run_options *options)
{
	bool usable[MAX_CPUS] = {}, listed[MAX_CPUS] = {};
	const char *option = options->output->summary ? "-C" : "--cpu-list";
	int rank = 0;

	read_cpu_list(options->cpu_list ? "online" : "present", usable);
	if (options->cpu_set_relative)
		keep_within_affinity(usable);
	if (options->cpu_list && !parse_members(options->cpu_list, listed, MAX_CPUS))
		die_usage("%s: '%s' is not a list of CPUs such as 0,2-5", option,
			  options->cpu_list);

	for (int number = 0; number < MAX_CPUS; number++) {
		int name = options->cpu_set_relative ? rank : number;

		if (!usable[number])
			continue;
		rank++;
		if (!options->cpu_list || listed[name])
			CPU_SET_S(number, sizeof(chosen), chosen.sets);
		listed[name] = false;
	}
	for (int name = 0; name < MAX_CPUS; name++)
		if (listed[name])
			die_usage("%s: CPU %d is %s", option, name, options->cpu_set_relative ?
				  "beyond pfmon's affinity" : "offline or does not exist");
	return &chosen;
}

bool cpu_is_chosen(int number)
{
	return CPU_ISSET_S(number, sizeof(chosen), chosen.sets);
}

/* The default surprises people who expect a whole CPU to include its kernel. */
static void tell_levels(void)
{
	static bool told;
	unsigned int levels = events->hw.levels;

	if (told)
		return;
	told = true;
	for_each_event(event)
		if (event->hw.levels != events->hw.levels)
			levels = 0;
	if (levels == PFM_LEVEL_USER)
		warning("counting at user level only; -uk adds the kernel");
	else if (levels)
		warning("counting at %s level", levels_name(levels));
	else
		for_each_event(event)
			warning("counting %s at %s level", event->details.label,
				levels_name(event->hw.levels));
}

static void pin_child(void)
{
	if (sched_setaffinity(0, sizeof(chosen), chosen.sets))
		die_errno("cannot pin the command");
}

void cpus_launch(const struct run_options *options, void (*start)(void))
{
	if (!options->output->summary)
		tell_levels();
	if (!options->tasks->command)
		return;
	if (!options->start_delay_ns)
		start();
	launch(options->tasks, options->pin_command ? pin_child : NULL);
}

/* As in perf, a name is looked for below the mount point. A whole path works too. */
int cgroup_open(const char *name, char **path)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount = NULL;
	int fd;

	if (!*name)
		die_usage("the cgroup's name is empty; the whole machine's is /");
	while (mounts && (mount = getmntent(mounts)) && strcmp(mount->mnt_type, "cgroup2"))
		;
	if (!mount)
		die("cannot find the cgroup '%s': no cgroup2 file system is mounted", name);
	*path = xasprintf("%s/%s", mount->mnt_dir, name);
	endmntent(mounts);
	if (*name == '/' && access(*path, F_OK))
		memmove(*path, name, strlen(name) + 1);
	fd = open(*path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		die_errno("cannot open the cgroup '%s'", name);
	return fd;
}
