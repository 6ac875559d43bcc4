// SPDX-License-Identifier: GPL-2.0
/* Where the 2.0 commands differ from the native ones. */
#include "helpers.h"
#include "harness.h"

#include <sys/time.h>
#include <x86intrin.h>

#define NOTIFY	PFM_REGFL_OVFL_NOTIFY

struct creation {
	struct pfarg_context ctx;
	struct pfm_default_smpl_arg arg;
};

static struct creation with_buffer(uint64_t size)
{
	return (struct creation){ { PFM_DEFAULT_SMPL_UUID }, { size } };
}

static int create(uint64_t flags)
{
	struct pfarg_context ctx = { .ctx_flags = flags, .ctx_smpl_addr = 1 };

	check(!perfmonctl(0, PFM_CREATE_CONTEXT, &ctx, 1) && !ctx.ctx_smpl_addr);
	return ctx.ctx_fd;
}

static struct pfarg_reg pmc_for(unsigned int counters, uint64_t flags)
{
	struct pfarg_pmc pmc;

	pmcs_for(&pmc, 0, counters, USER);
	return (struct pfarg_reg){ pmc.reg_num, .reg_value = pmc.reg_value, .reg_flags = flags };
}

static struct pfarg_reg pmd_for(enum counter counter, uint64_t period)
{
	return (struct pfarg_reg){
		.reg_num = pmd_of(counter),
		.reg_value = -period,
		.reg_long_reset = -period,
		.reg_short_reset = -period,
	};
}

static void apply(int fd, int cmd, struct pfarg_reg reg)
{
	must(perfmonctl(fd, cmd, &reg, 1));
}

static struct pfarg_reg read_reg(int fd, enum counter counter)
{
	struct pfarg_reg reg = { .reg_num = pmd_of(counter) };

	must(perfmonctl(fd, PFM_READ_PMDS, &reg, 1));
	return reg;
}

static int load(int fd, pid_t tid)
{
	return perfmonctl(fd, PFM_LOAD_CONTEXT, &(struct pfarg_load){ .load_pid = tid }, 1);
}

static struct pfm_ovfl_msg message_from(int fd)
{
	struct pfm_ovfl_msg messages[2];

	memset(messages, 0xff, sizeof(messages));
	check(read(fd, messages, sizeof(messages)) == sizeof(*messages));
	return messages[0];
}

TEST(counts_another_thread)
{
	struct pfm_ovfl_msg message, end = { PFM_MSG_END };
	struct worker *worker = new_worker();
	int fd = create(0);

	/* Writing a PMC is enough for each counter that it enables. */
	apply(fd, PFM_WRITE_PMCS, pmc_for(BIT(BRANCHES), 0));
	apply(fd, PFM_WRITE_PMCS, pmc_for(BIT(INSNS2), 0));
	ASSERT_EQ(0, load(fd, worker->pid));
	ASSERT_EQ(0, perfmonctl(fd, PFM_START, (void *)1, -7));
	worker_run(worker, 1000);
	ASSERT_EQ(0, perfmonctl(fd, PFM_STOP, NULL, 0));
	worker_run(worker, 1000);
	EXPECT_EQ(WORKER_BRANCHES(1000), read_reg(fd, BRANCHES).reg_value);
	EXPECT_EQ(WORKER_INSNS(1000), read_reg(fd, INSNS2).reg_value);
	EXPECT_REFUSED(perfmonctl(fd, PFM_READ_PMDS, &(struct pfarg_reg){ pmd_of(CYCLES) }, 1),
		       EINVAL, "not in use");

	end_worker(worker);
	EXPECT_ERRNO(read(fd, &message, sizeof(message) - 1), EINVAL);
	message = message_from(fd);
	end.msg_ctx_fd = fd;
	EXPECT_EQ(0, memcmp(&end, &message, sizeof(end)));
	EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
}

TEST(unknown_flags_are_ignored)
{
	int fd = create(~(uint64_t)(PFM_FL_NOTIFY_BLOCK | PFM_FL_SYSTEM_WIDE));
	struct pfarg_reg pmc = pmc_for(BIT(INSNS), ~(uint64_t)(NOTIFY | PFM_REGFL_RANDOM));

	pmc.reg_set = 5;
	pmc.reg_smpl_pmds[1] = -1;
	apply(fd, PFM_WRITE_PMCS, pmc);
	must(load(fd, gettid()));
	count_loop(fd, 100);
	EXPECT_EQ(LOOP_INSNS(100), read_reg(fd, INSNS).reg_value);
	EXPECT_STREQ("0x80", fdinfo(fd, "flags"));
}

TEST(failing_element_is_flagged)
{
	static const int commands[] = {
		PFM_WRITE_PMCS, PFM_WRITE_PMDS, PFM_READ_PMDS, PFM_GET_PMC_RESET_VAL,
	};
	static const uint32_t absent[] = { 15, 64, 256, 65536, BIT(31), -1 };
	int fd = create(0);

	for (int i = 0; i < ARRAY_SIZE(commands); i++) {
		for (int j = 0; j < ARRAY_SIZE(absent); j++) {
			struct pfarg_reg regs[] = {
				{ .reg_flags = PFM_REG_RETFL_MASK | 0x100 },
				{ .reg_num = absent[j], .reg_flags = 0x100 },
				{ .reg_flags = PFM_REG_RETFL_NOTAVAIL },
			};

			EXPECT_REFUSED(perfmonctl(fd, commands[i], regs, 3), EINVAL, "element 1: ");
			EXPECT_EQ(0x100, regs[0].reg_flags);
			EXPECT_EQ(PFM_REG_RETFL_EINVAL | 0x100, regs[1].reg_flags);
			EXPECT_EQ(PFM_REG_RETFL_NOTAVAIL, regs[2].reg_flags);
		}
	}
}

TEST(attributes_that_no_counter_would_get)
{
	struct pfarg_reg pmc = pmc_for(BIT(INSNS), 0);
	int fd = create(0);

	pmc.reg_smpl_pmds[0] = BIT(15);
	EXPECT_REFUSED(perfmonctl(fd, PFM_WRITE_PMCS, &pmc, 1), EINVAL, "reg_smpl_pmds");
	EXPECT_REFUSED(perfmonctl(fd, PFM_READ_PMDS, &(struct pfarg_reg){ pmd_of(INSNS) }, 1),
		       EINVAL, "not in use");

	pmc = (struct pfarg_reg){ pmu()->pebs_pmc, .reg_flags = NOTIFY };
	if (pmu()->pebs_pmc)
		EXPECT_REFUSED(perfmonctl(fd, PFM_WRITE_PMCS, &pmc, 1), EINVAL, "no counter");
}

TEST(features_and_reset_values)
{
	int count = __builtin_popcountll(pmu()->pmcs);
	struct pfarg_features features = {};
	struct pfarg_reg regs[64] = {};

	ASSERT_EQ(0, perfmonctl(0, PFM_GET_FEATURES, &features, 1));
	EXPECT_EQ(0x20000, features.ft_version);

	for (int i = 0; i < count; i++)
		regs[i] = (struct pfarg_reg){ pmu()->pmc_table[i].num, .reg_value = -1 };
	ASSERT_EQ(0, perfmonctl(0, PFM_GET_PMC_RESET_VAL, regs, count));
	for (int i = 0; i < count; i++)
		EXPECT_EQ(pmu()->pmc_table[i].initial, regs[i].reg_value);
}

/* The PMC comes first or last; neither write may undo the other. */
TEST(notification_comes_with_the_pmc)
{
	for (int pmc_first = 0; pmc_first <= 1; pmc_first++) {
		struct pfarg_reg pmc = pmc_for(BIT(INSNS2), NOTIFY);
		struct pfarg_reg pmd = pmd_for(INSNS2, LOOP_INSNS(100));
		struct pfarg_reg branches = pmd_for(BRANCHES, 0);
		int fd = create(0);
		struct pfm_ovfl_msg message, expected = {
			PFM_MSG_OVFL, fd, { BIT(pmd_of(INSNS2)) },
		};

		pmc.reg_reset_pmds[0] = BIT(pmd_of(BRANCHES));
		branches.reg_long_reset = 55;
		apply(fd, pmc_first ? PFM_WRITE_PMCS : PFM_WRITE_PMDS, pmc_first ? pmc : pmd);
		apply(fd, pmc_first ? PFM_WRITE_PMDS : PFM_WRITE_PMCS, pmc_first ? pmd : pmc);
		apply(fd, PFM_WRITE_PMDS, branches);

		/* This one overflows too, but a PMD's own flags mean nothing. */
		pmd = pmd_for(INSNS, LOOP_INSNS(100));
		pmd.reg_flags = NOTIFY;
		apply(fd, PFM_WRITE_PMCS, pmc_for(BIT(INSNS), 0));
		apply(fd, PFM_WRITE_PMDS, pmd);

		must(load(fd, gettid()));
		count_loop(fd, 100);
		message = message_from(fd);
		EXPECT_EQ(0, memcmp(&expected, &message, sizeof(message)));
		ASSERT_EQ(0, perfmonctl(fd, PFM_RESTART, NULL, 0));
		EXPECT_EQ(-LOOP_INSNS(100), read_reg(fd, INSNS2).reg_value);
		EXPECT_EQ(55, read_reg(fd, BRANCHES).reg_value);
		EXPECT_EQ(55, read_reg(fd, BRANCHES).reg_last_reset_val);
		close(fd);
	}
}

TEST(buffer_is_mapped_at_creation)
{
	struct pfm_default_smpl_hdr expected = {
		.hdr_cur_offs = 128,
		.hdr_buf_size = 131056,
		.hdr_version = 131072,
	};
	struct creation creation = with_buffer(131056);
	void *buffer;

	ASSERT_EQ(0, perfmonctl(0, PFM_CREATE_CONTEXT, &creation, 1));
	buffer = creation.ctx.ctx_smpl_vaddr;
	EXPECT_EQ(131072, buffer_bytes());
	EXPECT_ERRNO(mprotect(buffer, PAGE_BYTES, PROT_READ | PROT_WRITE), EACCES);
	close(creation.ctx.ctx_fd);
	EXPECT_EQ(0, memcmp(&expected, buffer, sizeof(expected)));
	must(munmap(buffer, 131072));
	EXPECT_EQ(0, buffer_bytes());
}

TEST(bad_buffers)
{
	struct creation *pages = mmap(NULL, 2 * PAGE_BYTES, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct pfarg_context *at_the_end = (void *)pages + PAGE_BYTES - sizeof(*at_the_end);
	struct creation creation = with_buffer(679);

	EXPECT_REFUSED(perfmonctl(0, PFM_CREATE_CONTEXT, &creation, 1), EINVAL, "680");
	creation = with_buffer(680);
	creation.ctx.ctx_smpl_buf_id[15]++;
	EXPECT_REFUSED(perfmonctl(0, PFM_CREATE_CONTEXT, &creation, 1), EINVAL, "UUID");

	must(munmap((void *)pages + PAGE_BYTES, PAGE_BYTES));
	*pages = with_buffer(680);
	*at_the_end = pages->ctx;
	EXPECT_REFUSED(perfmonctl(0, PFM_CREATE_CONTEXT, at_the_end, 1), EFAULT, "bad address");

	/* The caller would never learn of this mapping. */
	must(mprotect(pages, PAGE_BYTES, PROT_READ));
	EXPECT_REFUSED(perfmonctl(0, PFM_CREATE_CONTEXT, pages, 1), EFAULT, "bad address");
	EXPECT_EQ(0, buffer_bytes());
}

TEST(samples)
{
	struct creation creation = with_buffer(680 + 9 * 48);
	struct pfarg_reg pmc = pmc_for(BIT(INSNS), NOTIFY | PFM_REGFL_RANDOM);
	struct pfarg_reg pmd = pmd_for(INSNS, 1000);
	uint64_t seed = 99, period = 1000, due = 0, before = __rdtsc();
	const struct pfm_default_smpl_hdr *hdr;
	int fd;

	must(perfmonctl(0, PFM_CREATE_CONTEXT, &creation, 1));
	fd = creation.ctx.ctx_fd;
	hdr = creation.ctx.ctx_smpl_vaddr;
	pmc.reg_smpl_pmds[0] = BIT(pmd_of(INSNS2));
	pmd.reg_random_seed = seed;
	pmd.reg_random_mask = 0xff;
	apply(fd, PFM_WRITE_PMCS, pmc);
	apply(fd, PFM_WRITE_PMCS, pmc_for(BIT(INSNS2), 0));
	apply(fd, PFM_WRITE_PMDS, pmd);
	move_to(0, nr_cpus() - 1);
	must(load(fd, gettid()));
	count_loop(fd, 10000);

	EXPECT_EQ(BIT(pmd_of(INSNS)), message_from(fd).msg_ovfl_pmds[0]);
	ASSERT_EQ(10, hdr->hdr_count);
	EXPECT_EQ(128 + 10 * 48, hdr->hdr_cur_offs);
	EXPECT_EQ(1, hdr->hdr_overflows);
	for (int i = 0; i < 10; i++) {
		const struct pfm_default_smpl_entry *entry = (const void *)(hdr + 1) + 48 * i;

		due += period;
		EXPECT_EQ(gettid(), entry->pid);
		EXPECT_EQ(getpid(), entry->tgid);
		EXPECT_EQ(pmd_of(INSNS), entry->ovfl_pmd);
		EXPECT_EQ(-period, entry->last_reset_val);
		EXPECT_GT(4, entry->ip - (uintptr_t)loop_start);
		EXPECT_GT(__rdtsc() - before, entry->tstamp - before);
		EXPECT_EQ(nr_cpus() - 1, entry->cpu);
		EXPECT_GT(1000, *(const uint64_t *)(entry + 1) - due);
		period = 1000 + (seed & 0xff);
		seed = seed * 16807 % (BIT(31) - 1);
	}

	/* A restart empties the buffer, masked or not. */
	must(perfmonctl(fd, PFM_RESTART, NULL, 0));
	count_loop(fd, 700);
	EXPECT_EQ(1, hdr->hdr_count);
	ASSERT_EQ(0, perfmonctl(fd, PFM_RESTART, NULL, 0));
	EXPECT_EQ(0, hdr->hdr_count);
	EXPECT_EQ(128, hdr->hdr_cur_offs);
	EXPECT_EQ(1, hdr->hdr_overflows);
}

TEST(system_wide_takes_the_callers_cpu)
{
	int fd = create(PFM_FL_SYSTEM_WIDE);
	char target[16];

	apply(fd, PFM_WRITE_PMCS, pmc_for(BIT(INSNS), 0));
	move_to(0, nr_cpus() - 1);
	hog_cpu(0);
	EXPECT_REFUSED(load(fd, getppid()), EINVAL, "load_pid");
	ASSERT_EQ(0, load(fd, gettid()));
	count_loop(fd, 1000);
	move_to(0, 0);
	EXPECT_EQ(LOOP_INSNS(1000), read_reg(fd, INSNS).reg_value);
	sprintf(target, "cpu %d", nr_cpus() - 1);
	EXPECT_STREQ(target, fdinfo(fd, "target"));
}

static void ignore(int signal)
{
}

TEST(signal_always_ends_a_read)
{
	struct sigaction action = { .sa_handler = ignore, .sa_flags = SA_RESTART };
	struct pfm_ovfl_msg message;
	int fd = create(0);

	must(sigaction(SIGALRM, &action, NULL));
	must(setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 5000 }, { 0, 5000 } }, NULL));
	EXPECT_ERRNO(read(fd, &message, sizeof(message)), EINTR);
}

TEST_HARNESS_MAIN
