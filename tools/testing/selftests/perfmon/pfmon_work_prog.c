// SPDX-License-Identifier: GPL-2.0
/*
 * Work for pfmon's tests to measure: pfmon_work_prog MODE NUMBER [COMMAND...]
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <perfmon/perfmon.h>

#define NR_PERFMONCTL 391
#define noipa __attribute__((noipa))
#define SPIN "1: dec %0; jnz 1b"

static unsigned long number;
static char **command;

/* The call of getpid() gives each of these a frame, and keeps its caller's. */
#define SPINNER(function)						\
	static noipa void function(unsigned long loops)			\
	{								\
		getpid();						\
		asm volatile(SPIN : "+r" (loops));			\
	}

static void mangled(unsigned long loops) asm("_ZN4Work3runEm");

SPINNER(heavy)
SPINNER(light)
SPINNER(mangled)

static noipa void outer(void)
{
	heavy(3 * number);
	asm volatile("");
}

/* Six, four and two instructions for each of @number */
static noipa void functions(void)
{
	outer();
	mangled(2 * number);
	light(number);
	asm volatile("");
}

static void library(void)
{
	void *libm = dlopen("libm.so.6", RTLD_NOW);
	double (*function)(double x) = dlsym(libm, "cbrt");

	for (unsigned long i = 0; i < number; i++)
		function(i + 2);
	dlclose(libm);
}

/* Generate a loop where a library's function was, and run it. */
static void jit(void)
{
	static const unsigned char loop[] = { 0xff, 0xcf, 0x75, 0xfc, 0xc3 };
	void *libm = dlopen("libm.so.6", RTLD_NOW);
	void (*function)(int loops) = dlsym(libm, "cbrt");
	void *page = (void *)((uintptr_t)function & -4096);

	dlclose(libm);
	mmap(page, 8192, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	memcpy(function, loop, sizeof(loop));
	mprotect(page, 8192, PROT_READ | PROT_EXEC);
	function(number);
}

static void clock_reads(void)
{
	while (number--)
		time(NULL);
}

static void system_calls(void)
{
	while (number--)
		syscall(SYS_getppid);
}

/* A fast phase and a slow one, whose lengths come from the seed @number */
static void phases(void)
{
	srandom(number);
	for (int i = 0; i < 100; i++) {
		heavy(1 + random() % 400000);
		for (int calls = random() % 2000; calls; calls--)
			syscall(SYS_getppid);
	}
}

static void *spin_thread(void *loops)
{
	light((unsigned long)loops);
	return NULL;
}

static void *exec_thread(void *unused)
{
	execv(command[0], command);
	abort();
}

static void run_thread(void *(*function)(void *), unsigned long argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, (void *)argument) || pthread_join(thread, NULL))
		abort();
}

static void threads(void)
{
	while (number--)
		run_thread(spin_thread, 50000);
}

static void thread_exec(void)
{
	run_thread(exec_thread, 0);
}

static void vforks(void)
{
	while (number--) {
		if (!vfork())
			exec_thread(NULL);
		wait(NULL);
	}
}

static pthread_barrier_t barrier;

static void *server_thread(void *loops)
{
	prctl(PR_SET_NAME, "=odd,\"\n\xff");
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return spin_thread(loops);
}

/* Say "ready", wait for a line, then let each thread spin @more times than the last. */
static void serve(unsigned long loops, unsigned long more)
{
	pthread_t pool[number];

	pthread_barrier_init(&barrier, NULL, number + 1);
	for (unsigned long i = 0; i < number; i++)
		pthread_create(&pool[i], NULL, server_thread, (void *)(loops + i * more));
	pthread_barrier_wait(&barrier);
	puts("ready");
	fflush(stdout);
	getchar();
	pthread_barrier_wait(&barrier);
	for (unsigned long i = 0; i < number; i++)
		pthread_join(pool[i], NULL);
	puts("done");
}

static void server(void)
{
	serve(1000000, 1000000);
}

static void crowd(void)
{
	serve(50000, 0);
}

static void *wait_and_exec(void *unused)
{
	pthread_barrier_wait(&barrier);
	return exec_thread(NULL);
}

/* Say "ready", wait for a line, spin, and let a second thread exec. */
static void late_exec(void)
{
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, wait_and_exec, NULL);
	puts("ready");
	fflush(stdout);
	getchar();
	light(number);
	pthread_barrier_wait(&barrier);
	pause();
}

/* Write a line after each @number loops, for ever. */
static void ticks(void)
{
	do
		light(number);
	while (write(STDOUT_FILENO, "\n", 1) == 1);
}

/* For --dont-start: only the second loop is counted. */
static void region(void)
{
	int fd = atoi(getenv("PFMON_FD"));

	heavy(number);
	pfm_start(fd, NULL);
	light(number);
	pfm_stop(fd);
}

/* Run the command as on a kernel that lacks the system call. */
static void without_perfmon(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NR_PERFMONCTL, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
	      &(struct sock_fprog){ sizeof(filter) / sizeof(*filter), filter });
	exec_thread(NULL);
}

static const struct {
	const char *name;
	void (*run)(void);
} modes[] = {
	{ "functions", functions }, { "library", library }, { "clock", clock_reads },
	{ "syscalls", system_calls }, { "phases", phases }, { "threads", threads },
	{ "thread-exec", thread_exec }, { "vforks", vforks }, { "server", server },
	{ "crowd", crowd }, { "ticks", ticks }, { "late-exec", late_exec },
	{ "jit", jit }, { "region", region }, { "without-perfmon", without_perfmon },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 2 && i < sizeof(modes) / sizeof(*modes); i++) {
		if (strcmp(argv[1], modes[i].name))
			continue;
		number = strtoul(argv[2], NULL, 0);
		command = &argv[3];
		modes[i].run();
		return EXIT_SUCCESS;
	}
	return EXIT_FAILURE;
}
