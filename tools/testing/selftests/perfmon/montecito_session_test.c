// SPDX-License-Identifier: GPL-2.0
/*
 * A session of pfmon on a Montecito, as a kernel trace from 2007 recorded it. That
 * pfmon wrote pmc0 by mistake, carried on, and was interrupted by its user.
 */
#include "mock.h"
#include "harness.h"

#include <sys/klog.h>
#include <sys/time.h>

#define BUFFER_BYTES		131056
#define MAPPED_BYTES		131072
#define SYSLOG_READ_ALL		3
#define SYSLOG_CLEAR		5

static const struct {
	unsigned int first, last;
	uint64_t value;
} reset_values[] = {
	{ 1, 3, 0 }, { 4, 15, 0x2000000 }, { 32, 32, 0x30f01ffffffffff }, { 33, 33, 0 },
	{ 34, 34, 0xf01ffffffffff }, { 35, 35, 0 }, { 36, 36, 0xfffffff0 }, { 37, 37, 0 },
	{ 38, 38, 0xdb6 }, { 39, 39, 0 }, { 40, 40, 0x2000000 }, { 41, 41, 0x2078fefefefe },
	{ 42, 42, 0 },
};

#define for_each_reset_value(row, num)						\
	for (size_t row = 0; row < ARRAY_SIZE(reset_values); row++)		\
		for (unsigned int num = reset_values[row].first;		\
		     num <= reset_values[row].last; num++)

static void ignore(int signal)
{
}

static uint64_t mapped_bytes(const void *address)
{
	char label[32];

	snprintf(label, sizeof(label), "%08lx-", (unsigned long)address);
	return strtoull(strstr(read_text("/proc/self/maps"), label) + strlen(label), NULL, 16) -
	       (unsigned long)address;
}

static void replay(struct __test_metadata *_metadata)
{
	struct {
		struct pfarg_context ctx;
		struct pfm_default_smpl_arg arg;
	} req = { { PFM_DEFAULT_SMPL_UUID, PFM_FL_SYSTEM_WIDE }, { BUFFER_BYTES } };
	struct itimerval often = { { .tv_usec = 20000 }, { .tv_usec = 20000 } };
	struct pfarg_load load = { .load_pid = gettid() };
	const struct pfm_default_smpl_hdr *hdr;
	struct pfarg_reg pmc0 = {};
	struct pfm_ovfl_msg message;
	int fd;

	move_to(0, 0);
	ASSERT_EQ(128 + 32, sizeof(req));
	ASSERT_EQ(0, perfmonctl(0, PFM_CREATE_CONTEXT, &req, 1));
	fd = req.ctx.ctx_fd;
	hdr = req.ctx.ctx_smpl_vaddr;
	EXPECT_EQ(MAPPED_BYTES, mapped_bytes(hdr));
	EXPECT_EQ(BUFFER_BYTES, hdr->hdr_buf_size);
	EXPECT_EQ(128, hdr->hdr_cur_offs);
	EXPECT_EQ(131072, hdr->hdr_version);

	EXPECT_ERRNO(perfmonctl(fd, PFM_WRITE_PMCS, &pmc0, 1), EINVAL);
	EXPECT_STREQ("element 0: pmc0: status register, not writable", pfm_reason());
	EXPECT_EQ(PFM_REG_RETFL_EINVAL, pmc0.reg_flags);

	EXPECT_EQ(0, proc_perfmon("sys_sessions"));
	ASSERT_EQ(0, perfmonctl(fd, PFM_LOAD_CONTEXT, &load, 1));
	EXPECT_EQ(1, proc_perfmon("sys_sessions"));
	EXPECT_EQ(0, proc_perfmon("proc_sessions"));
	EXPECT_EQ(0, proc_perfmon("sys_use_dbregs"));
	EXPECT_EQ(0x7fffffffffff, proc_perfmon("ovfl_mask"));

	ASSERT_EQ(0, perfmonctl(fd, PFM_START, NULL, 0));
	EXPECT_EQ(1, number_after(MOCK "registers", "\npp="));
	for_each_reset_value(row, num)
		EXPECT_EQ(reset_values[row].value, mock_register("pmc", num));

	/* The close by a child changes nothing. */
	if (!must(fork()))
		_exit(close(fd));
	must(wait(NULL));
	EXPECT_EQ(1, proc_perfmon("sys_sessions"));

	/* Even SA_RESTART does not restart this read. */
	signal(SIGALRM, ignore);
	must(setitimer(ITIMER_REAL, &often, NULL));
	EXPECT_ERRNO(read(fd, &message, sizeof(message)), EINTR);
	must(setitimer(ITIMER_REAL, &(struct itimerval){}, NULL));

	ASSERT_EQ(0, perfmonctl(fd, PFM_STOP, NULL, 0));
	EXPECT_EQ(0, number_after(MOCK "registers", "\npp="));
	ASSERT_EQ(0, close(fd));
	EXPECT_EQ(0, proc_perfmon("sys_sessions"));
	EXPECT_EQ(0, hdr->hdr_count);
}

FIXTURE(montecito) {
};

FIXTURE_SETUP(montecito)
{
	if (strcmp(mock_model(), "Montecito"))
		SKIP(return, "needs the test back end, posing as a Montecito");
}

FIXTURE_TEARDOWN(montecito)
{
	write_text(SYSFS "debug", "0");
}

TEST_F(montecito, reset_values)
{
	unsigned int count = 0;

	for_each_reset_value(row, num) {
		struct pfarg_reg reg = { .reg_num = num, .reg_value = -1 };

		ASSERT_EQ(0, perfmonctl(0, PFM_GET_PMC_RESET_VAL, &reg, 1));
		EXPECT_EQ(reset_values[row].value, reg.reg_value);
		count++;
	}
	EXPECT_EQ(26, count);
}

TEST_F(montecito, session)
{
	replay(_metadata);
}

/* Move on in the log to the next line that ends in @text. */
static bool comes_next(const char **log, const char *text)
{
	char line[128];
	const char *found;

	snprintf(line, sizeof(line), " %s\n", text);
	found = strstr(*log, line);
	if (found)
		*log = found + strlen(line);
	else
		fprintf(stderr, "# no \"%s\" in:\n%s", text, *log);
	return found;
}

TEST_F(montecito, trace)
{
	static const char * const before[] = {
		"perfmon debugging on (timing reset)",
		"cmd=pfm_context_create idx=8 narg=0x1 argsz=128 count=1",
		"sampling buffer rsize=131056 size=131072 bytes hdr_size=128 hdr_version=131072",
		"flags=0x2 system=1 notify_block=0 no_msg=0",
	}, * const after[] = {
		"all_pmcs=0x7ff0000fffe all_pmds=0xffff00df0000fff0",
		"cmd=pfm_context_create ret=0",
		"cmd=pfm_write_pmcs idx=1 narg=0xffffffff argsz=160 count=1",
		"pmc0: status register, not writable",
		"cmd=pfm_write_pmcs ret=-22",
		"cmd=pfm_context_load idx=16 narg=0x1 argsz=32 count=1",
		"out sys_sessions=1 task_sessions=0 syswide=1 cpu=0",
		"context loaded on PMU for CPU0",
		"cmd=pfm_context_load ret=0",
		"cmd=pfm_start idx=5 narg=0x0 argsz=0 count=0",
		"cmd=pfm_start ret=0",
		"ret=-4",
		"cmd=pfm_stop idx=4 narg=0x0 argsz=0 count=0",
		"cmd=pfm_stop ret=0",
		"last close, loaded=1",
		"out sys_sessions=0 task_sessions=0 syswide=1 cpu=0",
		"free context",
	};
	static char text[1 << 16];
	const char *log = text;
	char line[64];

	must(klogctl(SYSLOG_CLEAR, NULL, 0));
	ASSERT_EQ(0, system("pfdbg --on"));
	replay(_metadata);
	ASSERT_EQ(0, system("pfdbg --off"));
	must(klogctl(SYSLOG_READ_ALL, text, sizeof(text) - 1));

	for (size_t i = 0; i < ARRAY_SIZE(before); i++)
		ASSERT_TRUE(comes_next(&log, before[i]));
	EXPECT_EQ(NULL, strstr(log, "pmc[0]"));
	for_each_reset_value(row, num) {
		snprintf(line, sizeof(line), "pmc[%u]=0x%llx", num,
			 (unsigned long long)reset_values[row].value);
		ASSERT_TRUE(comes_next(&log, line));
	}
	for (size_t i = 0; i < ARRAY_SIZE(after); i++)
		ASSERT_TRUE(comes_next(&log, after[i]));
}

TEST_HARNESS_MAIN
