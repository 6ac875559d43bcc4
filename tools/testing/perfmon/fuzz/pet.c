// SPDX-License-Identifier: GPL-2.0
/* A process to be monitored, which does all that perfmon has a hook for. */
#include "fuzz.h"

static bool is_reckless;

void spin(unsigned long loops)
{
	asm volatile("1: dec %0; jnz 1b" : "+r" (loops));
}

/* Move a thread. This fails for a CPU that is offline, which is just as well. */
void wander(pid_t tid)
{
	unsigned long cpus = one_in(3) ? ~0UL : 1UL << below(nr_cpus());

	syscall(SYS_sched_setaffinity, tid, sizeof(cpus), &cpus);
}

static void work(void)
{
	spin(PICK(10, 1000, 30000, 100000));
	make_calls(below(20));
}

static void move(void)
{
	wander(0);
	sched_yield();
}

static void map_code(void)
{
	int fd = must(open("/proc/self/exe", O_RDONLY));

	munmap(mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0), PAGE_BYTES);
	close(fd);
}

static void start_again(void)
{
	char option[48];

	snprintf(option, sizeof(option), "--%s=%llu", is_reckless ? "reckless-pet" : "pet",
		 (unsigned long long)random64());
	must(execl("/proc/self/exe", "pet", option, NULL));
}

static void *thread_main(void *seed)
{
	seed_random((uintptr_t)seed);
	work();
	/* This ends the first thread, and with it a session on that. */
	if (is_reckless && one_in(8))
		start_again();
	return NULL;
}

static void start_thread(void)
{
	in_thread(thread_main, (void *)(uintptr_t)random64());
}

static void start_child(void)
{
	pid_t pid = must(one_in(3) ? vfork() : fork());

	if (!pid) {
		spin(5000);
		_exit(0);
	}
	wait_for(pid);
}

void be_pet(uint64_t seed, bool reckless)
{
	static const struct action actions[] = {
		{ 32, work }, { 4, move }, { 2, map_code },
		{ 2, start_thread }, { 2, start_child }, { 1, start_again },
	};

	is_reckless = reckless;
	seed_random(seed);
	for (;;)
		act_sparingly(actions, ARRAY_SIZE(actions), 4);
}

/* On return it leads a process group, and holds none of our descriptors. */
pid_t start_pet(bool reckless)
{
	uint64_t seed = random64();
	int ready[2];
	pid_t pid;
	char byte;

	must(pipe2(ready, O_CLOEXEC));
	pid = must(fork());
	if (!pid) {
		setpgid(0, 0);
		close(ready[0]);
		/* Last of all this closes the pipe. */
		close_range(3, ready[1] - 1, 0);
		close_range(ready[1] + 1, ~0U, 0);
		close(ready[1]);
		be_pet(seed, reckless);
	}

	close(ready[1]);
	if (!reckless)
		must(TEMP_FAILURE_RETRY(read(ready[0], &byte, 1)));
	close(ready[0]);
	return pid;
}
