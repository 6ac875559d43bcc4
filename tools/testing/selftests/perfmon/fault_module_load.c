// SPDX-License-Identifier: GPL-2.0
/* Each step of loading perfmon, a description or a format fails in turn. All comes, or nothing. */
#include "fault_fixture.h"
#include "perf.h"

#include <glob.h>
#include <sys/stat.h>

#define DESCRIPTION	SYSFS "pmu_desc"
#define FORMAT		SYSFS "formats/" PFM_CALLSTACK_SMPL_NAME

struct image {
	void *data;
	size_t size;
};

/* In memory, so that no fault lands in the file system */
static struct image image_of(const char *module)
{
	char command[64], path[256] = "";
	struct image image;
	struct stat status;
	FILE *output;
	int file;

	snprintf(command, sizeof(command), "/sbin/modinfo -n %s", module);
	output = popen(command, "r");
	check(output && fscanf(output, "%255s", path) == 1 && !pclose(output));
	file = must(open(path, O_RDONLY));
	must(fstat(file, &status));
	image = (struct image){ malloc(status.st_size), status.st_size };
	check(read(file, image.data, image.size) == image.size);
	close(file);
	return image;
}

/* Both return the errno, or 0. */
static int insert(struct image image)
{
	return syscall(SYS_init_module, image.data, image.size, "") ? errno : 0;
}

static int delete(const char *module)
{
	return syscall(SYS_delete_module, module, O_NONBLOCK) ? errno : 0;
}

static size_t count_paths(const char *pattern)
{
	glob_t found = {};
	size_t count = glob(pattern, GLOB_NOSORT | GLOB_BRACE, NULL, &found) ? 0 : found.gl_pathc;

	globfree(&found);
	return count;
}

/* Each step loads a module, and waits for several grace periods. Only the loader takes pages. */
static void save_time(void)
{
	change_setting("/sys/kernel/rcu_expedited", "1");
	spare_pages();
	spare_kmemleak();
}

/* Without its files in sysfs, a description still serves. */
TEST_F_TIMEOUT(fault, loading_a_description, TIMEOUT)
{
	const char *module = pmu()->module, *fallback = pmu()->fallback;
	size_t files = count_paths(DESCRIPTION "/*/*");
	struct image image = image_of(module), spare = {};
	unsigned int refused = 0, undescribed = 0;
	enum fault fault = FAILED_ALLOCATION;

	if (fallback && !delete(fallback))
		spare = image_of(fallback);
	save_time();
	for (unsigned int step = 1; fault; step++) {
		int error;

		delete(module);
		arm_fault(step);
		error = insert(image);
		fault = disarm_fault();

		if (error) {
			EXPECT_EQ(fault == FAILED_COPY ? EFAULT : ENOMEM, error);
			EXPECT_REFUSED(try_context(0), ENOSYS, "no PMU description");
			EXPECT_ERRNO(access(DESCRIPTION, F_OK), ENOENT);
			refused++;
			continue;
		}
		close(must(try_context(0)));
		if (access(DESCRIPTION, F_OK))
			undescribed++;
		else
			EXPECT_EQ(files, count_paths(DESCRIPTION "/*/*"));
	}
	EXPECT_LT(0, refused);
	EXPECT_LT(files, undescribed);
	if (spare.data)
		EXPECT_EQ(0, insert(spare));
	EXPECT_EQ(0, count_leaks());
}

TEST_F_TIMEOUT(fault, loading_a_format, TIMEOUT)
{
	struct image image = image_of("perfmon_callstack");
	enum fault fault = FAILED_ALLOCATION;
	unsigned int refused = 0;

	save_time();
	for (unsigned int step = 1; fault; step++) {
		int error;

		delete("perfmon_callstack");
		arm_fault(step);
		error = insert(image);
		fault = disarm_fault();

		if (error) {
			EXPECT_EQ(fault == FAILED_COPY ? EFAULT : ENOMEM, error);
			EXPECT_ERRNO(access(FORMAT, F_OK), ENOENT);
			refused++;
		} else {
			EXPECT_EQ(0, access(FORMAT "/version", F_OK));
			close(must(try_buffer(0, PFM_CALLSTACK_SMPL_NAME, PAGE_BYTES)));
		}
	}
	EXPECT_LT(0, refused);
}

/* A task's work can hold a module for a moment. */
static void remove_module(const char *module)
{
	for (int tries = 0; delete(module) == EWOULDBLOCK; tries++) {
		check(tries < 1000);
		usleep(10000);
	}
}

static void remove_perfmon(void)
{
	remove_module("perfmon_callstack");
	remove_module("perfmon_user_stack");
	remove_module(pmu()->module);
	remove_module(pmu()->fallback ?: pmu()->module);
	remove_module("perfmon");
}

/* The guest has no udev to give the device to its group. */
static void restore_perfmon(gid_t group)
{
	char command[96];
	int fd;

	snprintf(command, sizeof(command), "modprobe -a %s %s", pmu()->module,
		 pmu()->fallback ?: "");
	check(!system(command));
	must(chown(PFM_DEVICE, 0, group));
	must(chmod(PFM_DEVICE, 0660));

	fd = counting(0, BIT(INSNS));
	load_self(fd);
	count_loop(fd, PERIOD);
	check(count_of(fd, INSNS) == LOOP_INSNS(PERIOD));
	close(fd);
}

/* As everywhere in the kernel, what debugfs lacks is no error. */
static size_t count_interfaces(void)
{
	return count_paths("{" PFM_DEVICE ",/proc/perfmon,/proc/sys/kernel/perfmon{,/*}}") +
	       count_paths("/sys/kernel/perfmon{,/*,/formats/*/*}");
}

TEST_F_TIMEOUT(fault, loading_perfmon, 2 * TIMEOUT)
{
	enum fault fault = FAILED_ALLOCATION;
	unsigned int refused = 0;
	struct image image;
	size_t interfaces;
	gid_t group;
	int log;

	NEEDS_MODULE();
	image = image_of("perfmon");
	group = perfmon_group();
	remove_perfmon();
	ASSERT_EQ(0, insert(image));
	interfaces = count_interfaces();
	log = open_log();

	save_time();
	for (unsigned int step = 1; fault; step++) {
		int error;

		remove_module("perfmon");
		ASSERT_EQ(0, count_interfaces());
		ASSERT_EQ(0, count_paths("/sys/kernel/debug/perfmon"));
		ASSERT_FALSE(has_warned());

		arm_fault(step);
		error = insert(image);
		fault = disarm_fault();
		/* The loader warns if it has no memory for the static keys of any module. */
		if (logged(log, "jump_label may not work properly"))
			must(lseek(kernel_log, 0, SEEK_END));
		if (error) {
			EXPECT_NE(NO_FAULT, fault);
			EXPECT_EQ(fault == FAILED_COPY ? EFAULT : ENOMEM, error);
		}
		EXPECT_EQ(error ? 0 : interfaces, count_interfaces());
		refused += error == ENOMEM;
	}
	EXPECT_LT(interfaces, refused);
	restore_perfmon(group);
	EXPECT_EQ(0, count_leaks());
}

#define CACHE_EVENTS	(PERF_COUNT_HW_CACHE_MAX * PERF_COUNT_HW_CACHE_OP_MAX * 2)

/* What the module has learnt from perf */
struct survey {
	struct pfarg_pmu pmu;
	struct pfarg_event generic[PERF_COUNT_HW_MAX], caches[CACHE_EVENTS];
};

static void find_event(struct pfarg_event *event, uint32_t kind, uint64_t config)
{
	*event = (struct pfarg_event){ .kind = kind, .config = config };
	check(!perfmonctl(-1, PFM_CMD_FIND_EVENT, event, 1) || errno == ENOENT);
}

static void take_survey(struct survey *survey)
{
	memset(survey, 0, sizeof(*survey));
	must(perfmonctl(-1, PFM_CMD_GET_PMU, &survey->pmu, 1));
	for (int i = 0; i < PERF_COUNT_HW_MAX; i++)
		find_event(&survey->generic[i], PERF_TYPE_HARDWARE, i);
	for (int i = 0; i < CACHE_EVENTS; i++)
		find_event(&survey->caches[i], PERF_TYPE_HW_CACHE,
			   i / 6 | i / 2 % 3 << 8 | i % 2 << 16);
}

/* The first description has the processor probed, and every later one gets the same answers. */
TEST_F_TIMEOUT(fault, probing_the_processor, 2 * TIMEOUT)
{
	struct image core, description;
	struct survey expected, seen;
	unsigned int refused = 0;
	gid_t group;
	int event;

	NEEDS_MODULE();
	core = image_of("perfmon");
	description = image_of(pmu()->module);
	group = perfmon_group();
	take_survey(&expected);
	/* Or perf would set its buffers up for each event, and warn if it could not. */
	event = must(try_perf_on_cpu_0());
	remove_perfmon();
	ASSERT_EQ(0, insert(core));

	save_time();
	for (unsigned int step = 1;; step++) {
		enum fault fault;
		int error;

		arm_fault(step);
		error = insert(description);
		fault = disarm_fault();
		if (error) {
			ASSERT_NE(NO_FAULT, fault);
			EXPECT_EQ(fault == FAILED_COPY ? EFAULT : ENOMEM, error);
			EXPECT_REFUSED(try_context(0), ENOSYS, "no PMU description");
			refused += error == ENOMEM;
			continue;
		}
		take_survey(&seen);
		EXPECT_EQ(0, memcmp(&expected, &seen, sizeof(seen)));
		/* The steps from here on are those of any description. */
		if (!fault || access(DESCRIPTION, F_OK))
			break;
		remove_perfmon();
		ASSERT_EQ(0, insert(core));
	}
	/* Each of those takes an event of perf's. */
	EXPECT_LT(PERF_COUNT_HW_MAX + CACHE_EVENTS, refused);
	close(event);
	remove_module(pmu()->module);
	restore_perfmon(group);
	EXPECT_EQ(0, count_leaks());
}

TEST_HARNESS_MAIN
