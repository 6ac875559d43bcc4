// SPDX-License-Identifier: GPL-2.0
#include "faults.h"
#include "kernel_log.h"

#include <glob.h>

#define SLAB	"/sys/kernel/debug/failslab/"
#define PAGES	"/sys/kernel/debug/fail_page_alloc/"
#define COPIES	"/sys/kernel/debug/fail_usercopy/"
#define CACHES	"/sys/kernel/slab/"
#define LEAKS	"/sys/kernel/debug/kmemleak"

/* The bare name can also be left on a stack that a failed vmalloc() dumps. */
#define COPY_FAILED	"name fail_usercopy"

/* Opening them while a fault is armed would use it up. */
static int countdown, kernel_log;
static pid_t opener;

bool can_inject_faults(void)
{
	return !access(SLAB, F_OK) && !access(PAGES, F_OK) && !access(COPIES, F_OK);
}

static void open_files(void)
{
	countdown = must(open("/proc/self/fail-nth", O_RDWR | O_CLOEXEC));
	kernel_log = open_log();
	opener = getpid();
}

/* The test's fixture must call restore_settings(). */
void prepare_faults(void)
{
	change_setting(SLAB "ignore-gfp-wait", "N");
	change_setting(SLAB "verbose", "0");
	change_setting(SLAB "task-filter", "N");
	change_setting(SLAB "interval", "1");
	change_setting(SLAB "probability", "0");
	change_setting(PAGES "ignore-gfp-wait", "N");
	change_setting(PAGES "ignore-gfp-highmem", "N");
	change_setting(PAGES "min-order", "0");
	change_setting(PAGES "verbose", "0");
	/* One line in the log, which tells a copy from an allocation */
	change_setting(COPIES "verbose", "1");
	open_files();
}

/* Fail the @nth allocation or user copy of this process's main thread, counting from 1. */
void arm_fault(unsigned int nth)
{
	char text[16];

	if (opener != getpid())
		open_files();
	must(lseek(kernel_log, 0, SEEK_END));
	must(write(countdown, text, sprintf(text, "%u", nth)));
}

/* Returns what has failed since, and keeps errno. Its own copies may use the fault up. */
enum fault disarm_fault(void)
{
	enum fault fault = NO_FAULT;
	int error = errno;
	char left[16] = "";

	if (pread(countdown, left, sizeof(left), 0) == 2 && left[0] == '0')
		fault = logged(kernel_log, COPY_FAILED) ? FAILED_COPY : FAILED_ALLOCATION;
	while (write(countdown, "0", 1) < 0)
		check(errno == EFAULT);
	errno = error;
	return fault;
}

/* Those of all tasks and interrupts, which arm_fault() does not reach */
void fail_atomic_allocations(bool fail)
{
	change_setting(SLAB "ignore-gfp-wait", "Y");
	change_setting(SLAB "times", "-1");
	change_setting(SLAB "probability", fail ? "100" : "0");
}

/* From now on the page allocator makes no step. */
void spare_pages(void)
{
	change_setting(PAGES "min-order", "64");
}

/* Its note of each object doubles the steps. This spares any cache that is made later, too. */
void spare_kmemleak(void)
{
	glob_t caches;

	if (access(CACHES "kmemleak_object", F_OK))
		return;

	check(!glob(CACHES "*/failslab", GLOB_NOSORT, NULL, &caches));
	for (size_t i = 0; i < caches.gl_pathc; i++)
		must(write_text(caches.gl_pathv[i], "1"));
	globfree(&caches);
	must(write_text(CACHES "kmemleak_object/failslab", "0"));
	change_setting(SLAB "cache-filter", "Y");
}

static void mark_unbound_workers(const char *mark)
{
	glob_t tasks;

	check(!glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &tasks));
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		char path[64], name[16] = "";
		int file;

		/* Any of them can end meanwhile. */
		sprintf(path, "%s/comm", tasks.gl_pathv[i]);
		file = open(path, O_RDONLY);
		sprintf(path, "%s/make-it-fail", tasks.gl_pathv[i]);
		if (read(file, name, strlen("kworker/u")) > 0 && !strcmp(name, "kworker/u"))
			write_text(path, mark);
		close(file);
	}
	globfree(&tasks);
}

/*
 * Fail the @nth slab allocation that the unbound workers make between them. Which of them
 * runs a piece of work cannot be known, so fail-nth would not do.
 */
void arm_workers_fault(unsigned int nth)
{
	int mark = must(open("/proc/self/make-it-fail", O_WRONLY));
	char text[16];

	sprintf(text, "%u", nth);
	must(write_text(SLAB "interval", text));
	must(write_text(SLAB "task-filter", "Y"));
	must(write_text(SLAB "probability", "100"));

	/* The count towards the interval cannot be reset, so run it up to a failure. */
	must(write_text(SLAB "times", "1"));
	must(write(mark, "1", 1));
	for (unsigned int i = 0; i < nth; i++)
		check(!access("/", F_OK) || errno == ENOMEM);
	must(write(mark, "0", 1));
	close(mark);
	check(!number_in(SLAB "times"));

	mark_unbound_workers("1");
	must(write_text(SLAB "times", "1"));
}

/* Returns whether one has failed, and keeps errno. */
bool disarm_workers_fault(void)
{
	int error = errno;
	bool met;

	must(write_text(SLAB "probability", "0"));
	met = !number_in(SLAB "times");
	mark_unbound_workers("0");
	errno = error;
	return met;
}

/* For a child that armed a fault, has ended, and has not been waited for */
bool met_its_fault(pid_t zombie)
{
	return !strcmp(read_text("/proc/%d/fail-nth", zombie), "0");
}

/*
 * SLUB leaks the name of a cache that it cannot add to sysfs. This counts and prints the other
 * leaks, and clears all, or scripts/vm would report those too.
 */
unsigned int count_leaks(void)
{
	char *text = NULL, *next;
	unsigned int count = 0;
	size_t size = 0;
	FILE *file;

	/* kmemleak wants an object to be five seconds old, and unchanged in two scans. */
	if (write_text(LEAKS, "scan"))
		return 0;
	sleep(5);
	must(write_text(LEAKS, "scan"));

	file = fopen(LEAKS, "r");
	check(file);
	for (char *leak = getdelim(&text, &size, '\0', file) > 0 ? text : NULL; leak; leak = next) {
		next = strstr(leak, "\nunreferenced object");
		if (next)
			*next++ = '\0';
		if (strstr(leak, "sysfs_slab_add"))
			continue;
		fprintf(stderr, "%s\n", leak);
		count++;
	}
	fclose(file);
	free(text);
	must(write_text(LEAKS, "clear"));
	return count;
}
