// SPDX-License-Identifier: GPL-2.0
/* What root does to the machine meanwhile. */
#include "fuzz.h"

#include <limits.h>

static const pid_t *victims;
static int nr_victims;
static int events[3] = { -1, -1, -1 };

static void set_online(int cpu, const char *value)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	must(write_text(path, value));
}

static void cycle_cpu(void)
{
	int cpu;

	if (!this_round.hotplug || nr_cpus() < 2)
		return;

	cpu = 1 + below(nr_cpus() - 1);
	set_online(cpu, "0");
	usleep(below(100000));
	set_online(cpu, "1");
}

static void replace_event(void)
{
	int *event = &events[below(ARRAY_SIZE(events))];

	close(*event);
	*event = this_round.rivals && one_in(2) ? open_perf_event(-1, below(nr_cpus())) : -1;
}

/* It cannot start while sessions hold its counter. */
static void toggle_watchdog(void)
{
	if (this_round.rivals)
		write_text(WATCHDOG, one_in(2) ? "1" : "0");
}

static void disturb_actor(void)
{
	pid_t pid = victims[below(nr_victims)];

	wander(pid);
	kill(pid, SIGSTOP);
	kill(pid, SIGCONT);
}

static void look_around(void)
{
	read_text("/proc/perfmon");
	task_sessions();
	must(write_text(SYSFS "reset_stats", "1"));
}

static void trace_briefly(void)
{
	must(write_text(SYSFS "debug", "1"));
	must(write_text(SYSFS "debug_ovfl", "1"));
	must(write_text(SYSFS "debug_ovfl", "0"));
	must(write_text(SYSFS "debug", "0"));
}

static void insert_module(const char *name)
{
	char command[64];

	snprintf(command, sizeof(command), "modprobe %s", name);
	check(!system(command));
}

/* A module goes only in a moment when no context uses it. */
static void cycle_module(void)
{
	const char *format = one_in(2) ? "perfmon_callstack" : "perfmon_user_stack";
	const char *name = one_in(4) ? format :
			   pmu()->fallback && one_in(3) ? pmu()->fallback : pmu()->module;

	if (this_round.phase != PHASE_MODULES)
		return;

	for (int tries = 100; tries && syscall(SYS_delete_module, name, O_NONBLOCK); tries--) {
		if (errno == ENOENT)
			break;
		usleep(2000);
	}
	insert_module(name);
}

void run_chaos(const pid_t *actors, int count)
{
	static const struct action actions[] = {
		{ 4, cycle_cpu }, { 12, replace_event }, { 2, toggle_watchdog },
		{ 8, disturb_actor }, { 3, look_around }, { 1, trace_briefly },
		{ 12, cycle_module },
	};

	victims = actors;
	nr_victims = count;
	while (!board->over) {
		act_sparingly(actions, ARRAY_SIZE(actions), 10);
		usleep(below(100000));
	}
	write_text(WATCHDOG, "0");
}
