// SPDX-License-Identifier: GPL-2.0
/*
 * What pfmon and perf stat add to a whole command: their own start-up and
 * output, and all that the kernel does for them.
 */
#include <err.h>
#include <libgen.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define COMMAND_ROUNDS		2
#define CALLS_PER_ARGUMENT	500	/* see subject.S */
#define INSNS_PER_CALL		3
#define TICKS_TO_AVERAGE	100

#define PFMON	"pfmon --follow-all -e instructions --outfile=/dev/null -- "
#define PERF	"perf stat -e instructions:u -o /dev/null -- "
#define CALLS	"pfmon --function=f --per-call -e instructions --outfile=/dev/null -- "

static double tick_cost;

/* This CPU's timer interrupts */
static double ticks(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char line[1024], *field = NULL;
	double count = 0;

	require(file);
	while (!field && fgets(line, sizeof(line), file))
		field = strstr(line, "LOC:");
	fclose(file);
	require(field);
	field += strlen("LOC:");
	for (int cpu = 0; cpu <= sched_getcpu(); cpu++)
		count = strtod(field, &field);
	return count;
}

/* No round of a command is short enough to miss the timer, so its work is subtracted. */
static double measure_tick(void)
{
	const unsigned long loops = 50000000;
	double count = 0, insns = 0;

	while (count < TICKS_TO_AVERAGE) {
		count -= ticks();
		insns -= instructions_so_far();
		spin(loops);
		insns += instructions_so_far() - 2.0 * loops;
		count += ticks();
	}
	return insns / count;
}

static double run(const char *line)
{
	double count = ticks(), insns = instructions_so_far();
	pid_t pid = start_child();
	int status;

	if (!pid) {
		sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
		execlp("sh", "sh", "-c", line, NULL);
		err(1, "sh");
	}
	require(waitpid(pid, &status, 0) == pid);
	insns = instructions_so_far() - insns;
	if (status)
		errx(1, "this failed: %s", line);
	return insns - (ticks() - count) * tick_cost;
}

static double cheapest(const char *tool, const char *command)
{
	double best = INFINITY;
	char *line;

	require(asprintf(&line, "exec env %s%s", tool, command) > 0);
	for (int i = 0; i < COMMAND_ROUNDS; i++) {
		double insns = run(line);

		best = insns < best ? insns : best;
	}
	free(line);
	return best;
}

void commands_prepare(void)
{
	char *self = realpath("/proc/self/exe", NULL);

	require(self && !setenv("BENCH", dirname(self), true));
	free(self);
	/* The host's files are slow to reach, and at a varying cost. */
	run("cp \"$BENCH/subject\" /tmp");
	run("echo 'int main(void) { return 0; }' >/tmp/bench.c");
	tick_cost = measure_tick();
}

static struct command_cost compare(const char *command)
{
	double bare = cheapest("", command);

	return (struct command_cost){
		bare, cheapest(PFMON, command) - bare, cheapest(PERF, command) - bare,
	};
}

struct command_cost command_true(void)
{
	return compare("true");
}

struct command_cost command_gcc(void)
{
	return compare("gcc -o /tmp/bench /tmp/bench.c");
}

struct command_cost command_processes(void)
{
	return compare("sh -c 'for i in $(seq 1000); do /tmp/subject; done'");
}

/* perf has nothing like it. */
struct command_cost command_call(void)
{
	double once = cheapest(CALLS, "/tmp/subject 1");
	double twice = cheapest(CALLS, "/tmp/subject 1 2");

	return (struct command_cost){
		.bare = INSNS_PER_CALL,
		.pfmon = (twice - once) / CALLS_PER_ARGUMENT - INSNS_PER_CALL,
	};
}
