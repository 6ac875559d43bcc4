// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation and each user copy fails in turn. The call gives the exact
 * errno, leaves nothing half done, and works when it is made again.
 */
#include "helpers.h"
#include "harness.h"
#include "commands.h"
#include "faults.h"
#include "kernel_log.h"
#include "leftovers.h"
#include "records.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>

#define TIMEOUT		600
#define BUFFER		(2 * PAGE_BYTES)
#define PERIOD		1000

/* In place of a command's number */
enum { MAP_BUFFER = -1, MAP_VIEW = -2 };

/* One call, on a context of its own */
struct trial {
	int (*context)(void);	/* or else one in @state */
	int state;
	int number;
	const void *arg;
	int narg;
	size_t size;		/* of @arg */
	size_t last;		/* where its last part begins */
	size_t written;		/* how much of it the kernel writes to */
	int error;		/* when nothing fails */
	bool allocates;		/* something that it cannot do without */
	bool acts_first;	/* it has had its whole effect when its last step fails */
};

/* The call in progress */
static struct {
	const struct trial *trial;
	unsigned int step;
	void *mapping;
	int fd;
} now;

/* An argument lies across the middle of this, and the second half can be protected. */
static char arena[2][PFM_MAX_ARG_BYTES] __attribute__((aligned(PAGE_BYTES)));

static void *before_middle(size_t bytes)
{
	return (char *)arena + sizeof(arena[0]) - bytes;
}

struct snapshot {
	char text[256];
};

static struct snapshot take_snapshot(void)
{
	struct pfarg_pmd pmd = { .reg_num = pmd_of(INSNS) };
	struct pfarg_status status = status_of(now.fd);
	int next_fd = must(dup(0));
	struct snapshot snapshot;

	close(next_fd);
	pfm_read_pmds(now.fd, &pmd, 1);
	snprintf(snapshot.text, sizeof(snapshot.text),
		 "contexts %lu, sessions %lu + %lu, buffers %lu, locked %lu, next descriptor %d, state %u, started %u, tasks %u, sets %d, readable %d, reset %#lx",
		 contexts_in_existence(), task_sessions(), cpu_sessions(), buffer_bytes(),
		 locked_pages(), next_fd, status.state, status.started, status.tasks,
		 atoi(fdinfo(now.fd, "sets")), readable_within(now.fd, 0), pmd.reg_last_reset_val);
	return snapshot;
}

static bool differs(const char *what, const char *expected, const char *seen)
{
	if (!strcmp(expected, seen))
		return false;
	fprintf(stderr, "# command %#x with %d elements, step %u: %s\n",
		now.trial->number, now.trial->narg, now.step, what);
	fprintf(stderr, "#   expected %s\n#   got      %s\n", expected, seen);
	return true;
}

static const char *name_of(int error)
{
	return error ? strerrorname_np(error) : "success";
}

static void expect_error(int expected, int error)
{
	check(!differs("result", name_of(expected), name_of(error)));
}

static void expect_snapshot(const struct snapshot *expected)
{
	check(!differs("state", expected->text, take_snapshot().text));
}

static void begin(const struct trial *trial, unsigned int step)
{
	now.trial = trial;
	now.step = step;
	now.mapping = NULL;
	now.fd = trial->context ? trial->context() : in_state(trial->state);
}

/* Whatever the call has created has a higher descriptor than its context. */
static void end(void)
{
	if (now.mapping)
		must(munmap(now.mapping, now.trial->number < 0 ? PAGE_BYTES : BUFFER));
	closefrom(now.fd);
	check(nothing_is_left());
	check(!locked_pages());
}

/* Copy the argument so that @cut bytes of it come before the second half. */
static void *place_arg(size_t cut)
{
	must(mprotect(arena[1], sizeof(arena[1]), PROT_READ | PROT_WRITE));
	return now.trial->arg ? memcpy(before_middle(cut), now.trial->arg, now.trial->size) : NULL;
}

static int try_mapping(void)
{
	void *page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE, now.fd,
			  now.trial->number == MAP_VIEW ? PFM_VIEW_OFFSET : 0);

	if (page == MAP_FAILED)
		return errno;
	now.mapping = page;
	return 0;
}

/* Returns the errno, or 0. */
static int call(void *arg)
{
	if (now.trial->number < 0)
		return try_mapping();
	if (perfmonctl(now.fd, now.trial->number, arg, now.trial->narg) < 0)
		return errno;
	if (now.trial->number == PFM_CREATE_CONTEXT)
		now.mapping = ((struct pfarg_context *)arg)->ctx_smpl_vaddr;
	return 0;
}

struct course {
	struct snapshot before, after;
};

/* This also loads the modules and touches the pages that the call needs. */
static struct course run_undisturbed(const struct trial *trial)
{
	struct course course;

	begin(trial, 0);
	course.before = take_snapshot();
	expect_error(trial->error, call(place_arg(0)));
	course.after = take_snapshot();
	end();
	return course;
}

static void expect_recovery(const struct course *course, int expected, int error)
{
	expect_error(expected, error);
	/* mmap() can fail before it reaches perfmon. */
	check(now.trial->number < 0 || !strstr(pfm_reason(), "unknown command"));
	if (!now.trial->acts_first || strcmp(course->after.text, take_snapshot().text))
		expect_snapshot(&course->before);
	expect_error(now.trial->error, call(place_arg(0)));
}

/* The allocators get round some failures, and a refusal wins over the copy that reports it. */
static void fail_each_step(const struct trial *trial, const struct course *course)
{
	unsigned int step = 0, copies = 0, out_of_memory = 0;
	enum fault fault;

	do {
		void *arg;
		int error;

		begin(trial, ++step);
		arg = place_arg(0);
		forget_reason();
		arm_fault(step);
		error = call(arg);
		fault = disarm_fault();

		copies += fault == FAILED_COPY;
		out_of_memory += error == ENOMEM;
		if (fault == FAILED_COPY && (!trial->error || copies == 1))
			expect_recovery(course, EFAULT, error);
		else if (fault == FAILED_ALLOCATION && error != trial->error)
			expect_recovery(course, ENOMEM, error);
		else
			expect_error(trial->error, error);
		expect_snapshot(&course->after);
		end();
	} while (fault);
	check(!differs("ran out of memory", trial->allocates ? "yes" : "no",
		       out_of_memory ? "yes" : "no"));
}

static void cut_arg(const struct trial *trial, const struct course *course, size_t cut,
		    int protection)
{
	void *arg;

	begin(trial, cut);
	arg = place_arg(cut);
	must(mprotect(arena[1], sizeof(arena[1]), protection));
	forget_reason();
	if (protection == PROT_NONE || (cut < trial->written && !trial->error))
		expect_recovery(course, EFAULT, call(arg));
	else
		expect_error(trial->error, call(arg));
	expect_snapshot(&course->after);
	end();
}

static void try_all_faults(struct trial trial)
{
	struct course course = run_undisturbed(&trial);

	fail_each_step(&trial, &course);
	if (!trial.size)
		return;
	cut_arg(&trial, &course, 2, PROT_NONE);
	cut_arg(&trial, &course, 2, PROT_READ);
	if (!trial.last)
		return;
	cut_arg(&trial, &course, trial.last + 2, PROT_NONE);
	cut_arg(&trial, &course, trial.last + 2, PROT_READ);
}

/* Opened before any test, so that it outlives their processes */
static int kernel_log;

__attribute__((constructor)) static void watch_log(void)
{
	kernel_log = open_log();
}

FIXTURE(fault) {};

/* A vmalloc() that fails dumps its stack, so the teardown looks for warnings instead. */
FIXTURE_SETUP(fault)
{
	if (!can_inject_faults())
		SKIP(return, "needs a kernel with fault injection, such as scripts/vm --debug");
	change_setting("/proc/sys/kernel/printk", "4");
	prepare_faults();
	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 1 << 20, 1 << 20 }));
	/* For good: an exec that brought it back would end the monitoring. */
	must(prctl(PR_CAPBSET_DROP, CAP_IPC_LOCK));
	become(0, ~BIT(CAP_IPC_LOCK) & (BIT(CAP_LAST_CAP + 1) - 1));
}

FIXTURE_TEARDOWN_PARENT(fault)
{
	restore_settings();
	EXPECT_TRUE(nothing_is_left());
	EXPECT_FALSE(logged(kernel_log, "WARNING:|BUG:|UBSAN:|unchecked MSR access"));
}

static struct trial trial_of(const struct command *command, int narg)
{
	bool creates = command->number == PFM_CMD_CREATE_CONTEXT ||
		       command->number == PFM_CREATE_CONTEXT;
	struct trial trial = {
		.state = PFM_CTX_UNLOADED,
		.number = command->number,
		.narg = narg,
		.size = narg * command->size,
		.last = (narg - 1) * command->size,
		.written = command->flags & COPIES_BACK ? narg * command->size : 0,
		.allocates = creates,
		.acts_first = command->number == PFM_WRITE_PMCS ||
			      command->number == PFM_WRITE_PMDS,
	};

	while (error_in(command, trial.state) && trial.state < PFM_CTX_MASKED)
		trial.state++;
	trial.error = error_in(command, trial.state);
	return trial;
}

TEST_F_TIMEOUT(fault, every_command, TIMEOUT)
{
	for (const struct command *c = commands; c < commands_end; c++) {
		struct trial trial = trial_of(c, 1);

		trial.arg = good_arg(c);
		try_all_faults(trial);
	}
}

/* Up to a page, a vector has only the slab to come from. A larger one falls back on vmalloc(). */
TEST_F_TIMEOUT(fault, every_long_vector, TIMEOUT)
{
	static const char zeroes[PFM_MAX_ARG_BYTES];

	for (const struct command *c = commands; c < commands_end; c++) {
		/* It could delete set 0 only once. */
		if ((c->shape != VECTOR && c->shape != VECTOR_V20) ||
		    c->number == PFM_CMD_DELETE_EVTSETS)
			continue;
		for (size_t size = PAGE_BYTES; size <= sizeof(zeroes); size *= 16) {
			struct trial trial = trial_of(c, size / c->size);

			trial.arg = zeroes;
			trial.allocates = size == PAGE_BYTES && c->number != PFM_CMD_READ_PMDS &&
					  c->number != PFM_READ_PMDS;
			try_all_faults(trial);
		}
	}
}

static void try_creation(uint32_t flags, const char *format, const void *arg, size_t size)
{
	struct {
		struct pfarg_create head;
		char arg[PFM_MAX_SMPL_ARG];
	} create = { { { flags }, .smpl_size = size } };

	snprintf(create.head.smpl_name, sizeof(create.head.smpl_name), "%s", format);
	memcpy(create.arg, arg, size);
	try_all_faults((struct trial){
		.state = PFM_CTX_UNLOADED,
		.number = PFM_CMD_CREATE_CONTEXT,
		.arg = &create,
		.narg = 1,
		.size = sizeof(create.head) + size,
		.last = sizeof(create.head),
		.allocates = true,
	});
}

TEST_F_TIMEOUT(fault, creation_with_each_format, TIMEOUT)
{
	struct pfm_pebs_core_smpl_arg core = { -PERIOD, PAGE_BYTES, 1 };
	struct pfm_pebs_smpl_arg pebs = { BUFFER, { -PERIOD } };
	struct pfm_dfl_smpl_arg plain = { BUFFER };

	try_creation(0, PFM_DFL_SMPL_NAME, &plain, sizeof(plain));
	try_creation(PFM_FL_SYSTEM_WIDE, PFM_CALLSTACK_SMPL_NAME, &plain, sizeof(plain));
	EXPECT_EQ(0, number_in("/sys/module/perfmon_callstack/refcnt"));
	plain.buf_size = PAGE_BYTES;
	try_creation(FOLLOW, PFM_DFL_SMPL_NAME, &plain, sizeof(plain));
	if (pmu()->pebs_pmc)
		try_creation(0, PFM_PEBS_SMPL_NAME, &pebs, sizeof(pebs));
	if (pmu()->pebs_size == sizeof(struct pfm_pebs_core_smpl_entry))
		try_creation(0, PFM_PEBS_CORE_SMPL_NAME, &core, sizeof(core));
}

TEST_F_TIMEOUT(fault, v20_creation_that_maps_its_buffer, TIMEOUT)
{
	struct {
		struct pfarg_context ctx;
		struct pfm_default_smpl_arg arg;
	} create = { { PFM_DEFAULT_SMPL_UUID }, { BUFFER } };

	try_all_faults((struct trial){
		.state = PFM_CTX_UNLOADED,
		.number = PFM_CREATE_CONTEXT,
		.arg = &create,
		.narg = 1,
		.size = sizeof(create),
		.last = sizeof(create.ctx),
		.written = sizeof(create.ctx),
		.allocates = true,
	});
}

TEST_F(fault, creation_without_a_free_descriptor)
{
	int next_fd = must(dup(0));
	struct rlimit limit;

	close(next_fd);
	must(getrlimit(RLIMIT_NOFILE, &limit));
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ next_fd, limit.rlim_max }));
	EXPECT_REFUSED(try_buffer(0, PFM_DFL_SMPL_NAME, BUFFER), EMFILE, "no descriptor");
	EXPECT_REFUSED(perfmonctl(0, PFM_CREATE_CONTEXT, &(struct pfarg_context){}, 1),
		       EMFILE, "no descriptor");
	must(setrlimit(RLIMIT_NOFILE, &limit));
	EXPECT_EQ(0, contexts_in_existence());
	EXPECT_EQ(0, locked_pages());
}

/* Each of its tasks needs a monitor, two sets and a buffer. */
static int pattern(uint32_t flags)
{
	struct pfarg_pmd pmd = period_of(INSNS, PERIOD, PFM_REGFL_OVFL_NOTIFY);
	int fd = sampling(FOLLOW | flags, PAGE_BYTES, pmd);

	must(try_set(fd, 1, 0, 0));
	return fd;
}

static int unloaded_pattern(void)
{
	return pattern(0);
}

static int loaded_pattern(void)
{
	int fd = pattern(0);

	load_self(fd);
	count_loop(fd, 10 * PERIOD);
	return fd;
}

static int whole_cpu(void)
{
	return counting(PFM_FL_SYSTEM_WIDE, ALL_COUNTERS);
}

static int with_pebs(void)
{
	return pebs_sampling(0, BUFFER, PERIOD);
}

static void try_loading(int (*context)(void), int number, uint32_t target, bool allocates)
{
	struct pfarg_load load = { .load_pid = target };

	try_all_faults((struct trial){
		.context = context,
		.number = number,
		.arg = &load,
		.narg = 1,
		.size = sizeof(load),
		.allocates = allocates,
	});
}

TEST_F_TIMEOUT(fault, each_kind_of_session, TIMEOUT)
{
	struct worker *worker = new_worker();

	try_loading(whole_cpu, PFM_CMD_LOAD_CONTEXT, 0, false);
	try_loading(whole_cpu, PFM_LOAD_CONTEXT, gettid(), false);
	try_loading(unloaded_pattern, PFM_CMD_LOAD_CONTEXT, gettid(), true);
	try_loading(unloaded_pattern, PFM_CMD_LOAD_CONTEXT, worker->pid, true);
	if (pmu()->pebs_pmc)
		try_loading(with_pebs, PFM_CMD_LOAD_CONTEXT, worker->pid, true);
	try_all_faults((struct trial){ loaded_pattern, .number = PFM_CMD_REPORT });
	try_all_faults((struct trial){ loaded_pattern, .number = PFM_CMD_UNLOAD_CONTEXT });
	end_worker(worker);
}

/* The sets before the one that fails stay, and only they are charged for. */
TEST_F(fault, new_sets)
{
	struct pfarg_setdesc sets[] = { { .set_id = 1 }, { .set_id = 2 }, { .set_id = 3 } };
	unsigned int refused = 0, step = 0;
	enum fault fault;

	do {
		int fd = must(try_context(0)), result, made;
		char reason[64];

		arm_fault(++step);
		result = pfm_create_evtsets(fd, sets, ARRAY_SIZE(sets));
		fault = disarm_fault();
		made = atoi(fdinfo(fd, "sets")) - 1;
		sprintf(reason, "element %d: out of memory", made);
		if (fault == FAILED_COPY) {
			EXPECT_TRUE(was_refused(result, EFAULT, "bad address"));
			EXPECT_EQ(0, made);
		} else if (result) {
			EXPECT_TRUE(was_refused(result, ENOMEM, reason));
			refused |= BIT(made);
		} else {
			EXPECT_EQ(ARRAY_SIZE(sets), made);
		}
		EXPECT_EQ(made, locked_pages());
		close(fd);
		ASSERT_EQ(0, locked_pages());
	} while (fault);
	EXPECT_EQ(BIT(ARRAY_SIZE(sets)) - 1, refused);
}

TEST_F(fault, fetching_the_reason)
{
	char reason[PFM_MAX_REASON];

	forget_reason();
	arm_fault(1);
	EXPECT_ERRNO(perfmonctl(-1, PFM_CMD_GET_REASON, reason, sizeof(reason)), EFAULT);
	EXPECT_EQ(FAILED_COPY, disarm_fault());
}

static int with_buffer(void)
{
	return must(try_buffer(0, PFM_DFL_SMPL_NAME, BUFFER));
}

/* A session keeps its view until the unload, mapped or not. */
TEST_F_TIMEOUT(fault, mappings, TIMEOUT)
{
	try_all_faults((struct trial){ with_buffer, .number = MAP_BUFFER, .allocates = true });
	try_all_faults((struct trial){
		.state = PFM_CTX_LOADED,
		.number = MAP_VIEW,
		.allocates = true,
		.acts_first = true,
	});
}

TEST_F(fault, reading_a_message)
{
	struct pfarg_context old = {};
	struct pfarg_ovfl_msg message;

	must(perfmonctl(0, PFM_CREATE_CONTEXT, &old, 1));
	must(mprotect(arena[1], PAGE_BYTES, PROT_NONE));
	for (int native = 0; native <= 1; native++) {
		int fd = native ? must(try_context(0)) : old.ctx_fd;

		ASSERT_EQ(0, wait_for(run_counted(fd, "./exact_prog")));
		arm_fault(1);
		EXPECT_ERRNO(read(fd, &message, sizeof(message)), EFAULT);
		EXPECT_EQ(FAILED_COPY, disarm_fault());
		EXPECT_ERRNO(read(fd, before_middle(8), sizeof(message)), EFAULT);
		EXPECT_EQ(native ? sizeof(message) : sizeof(struct pfm_ovfl_msg),
			  read(fd, &message, sizeof(message)));
		EXPECT_EQ(PFM_MSG_END, message.msg_type);
		EXPECT_FALSE(readable_within(fd, 0));
	}
}

/* The records of one session, each with the same size every time */
static const uint32_t session_records[] = {
	PFM_REC_TASK, PFM_REC_SAMPLES, PFM_REC_COUNTS, PFM_REC_COUNTS, PFM_REC_EXIT, PFM_MSG_END,
};

static int ended_pattern(void)
{
	int fd = loaded_pattern();

	must(pfm_unload_context(fd));
	return fd;
}

/* A read gave the first @whole records and failed at the next. None may be lost or repeated. */
static void expect_rest(int fd, const void *start, ssize_t length, unsigned int whole)
{
	const struct pfm_rec *head = start;

	check(whole ? length > 0 : length == -1 && errno == EFAULT);
	for (unsigned int i = 0; i < whole; i++, head = (const void *)head + head->size)
		check(head->type == session_records[i]);
	check(!whole || (const void *)head == start + length);
	for (unsigned int i = whole; i < ARRAY_SIZE(session_records); i++)
		check(next_record(fd)->head.type == session_records[i]);
	check(!readable_within(fd, 0));
	close(fd);
}

TEST_F(fault, reading_records)
{
	size_t cut = 8;

	memset(arena, 0, sizeof(arena));
	must(mprotect(arena[1], PAGE_BYTES, PROT_NONE));
	for (unsigned int whole = 0; whole < ARRAY_SIZE(session_records); whole++) {
		void *start = before_middle(cut);
		int fd = ended_pattern();
		ssize_t length;

		arm_fault(whole + 1);
		length = read(fd, arena[0], PAGE_BYTES);
		ASSERT_EQ(FAILED_COPY, disarm_fault());
		expect_rest(fd, arena[0], length, whole);

		fd = ended_pattern();
		expect_rest(fd, start, read(fd, start, PAGE_BYTES), whole);
		/* The next round has room for one more. */
		fd = ended_pattern();
		must(read(fd, arena[0], PAGE_BYTES));
		cut += ((struct pfm_rec *)&arena[0][cut - 8])->size;
		close(fd);
	}
}

/* What a followed process, and any task that it created, went through */
struct story {
	int status;
	unsigned int tasks, followed, execs, maps;
	uint64_t insns;
};

/* Every followed task has ended, with all its samples, and the counts add up. */
static void read_story(int fd, pid_t root, struct story *story)
{
	uint64_t insns[2] = {}, samples[2] = {};
	const union record *record;
	unsigned int exits = 0;

	while ((record = next_record(fd))->head.type != PFM_MSG_END) {
		const struct pfm_dfl_smpl_hdr *hdr = (const void *)record->samples.buffer;
		uint32_t type = record->head.type;
		int task = record->head.tid != root;

		story->tasks += type == PFM_REC_TASK;
		story->followed += type == PFM_REC_TASK && record->task.followed;
		story->execs += type == PFM_REC_EXEC;
		story->maps += type == PFM_REC_MAP;
		exits += type == PFM_REC_EXIT;
		if (type == PFM_REC_SAMPLES)
			samples[task] += hdr->hdr_count;
		if (type == PFM_REC_COUNTS && !record->counts.set)
			insns[task] = record->counts.events[0];
		if (type == PFM_REC_EXIT && !task)
			check(record->exit.status == story->status);
	}
	story->insns = insns[0] + insns[1];
	check(exits == story->followed);
	check(status_of(fd).missed_tasks == story->tasks - story->followed);
	check(count_of(fd, INSNS2) == story->insns);
	check(samples[0] == insns[0] / PERIOD && samples[1] == insns[1] / PERIOD);
}

/*
 * A followed process calls @act, and exits with its errno. The @nth step from
 * the call to the end of the exit fails. Returns false if there are fewer.
 */
static bool live_with_fault(uint32_t flags, long (*act)(int), int arg, unsigned int nth,
			    struct story *story)
{
	int fd = pattern(flags);
	pid_t pid = fork_child();
	siginfo_t info;
	bool met;

	if (!pid) {
		load_self(fd);
		if (!(flags & PFM_FL_START_ON_EXEC))
			must(pfm_start(fd, NULL));
		arm_fault(nth);
		_exit(act(arg) == -1 ? errno : 0);
	}
	must(waitid(P_PID, pid, &info, WEXITED | WNOWAIT));
	met = met_its_fault(pid);
	*story = (struct story){ wait_for(pid) };
	read_story(fd, pid, story);
	close(fd);
	check(nothing_is_left());
	check(!locked_pages());
	return met;
}

static int spin(void *unused)
{
	for (int i = 0; i < 10 * PERIOD; i++)
		asm volatile("");
	return 0;
}

static long create_task(int flags)
{
	static char stack[65536] __attribute__((aligned(16)));
	pid_t pid = clone(spin, stack + sizeof(stack), flags, NULL);

	return pid < 0 || flags & CLONE_THREAD ? pid : waitpid(pid, NULL, 0);
}

#define FOLLOWER_ALLOCATIONS	4	/* the monitor, two sets and the buffer */

/* A task that cannot be given a monitor is still created, and is reported as missed. */
TEST_F_TIMEOUT(fault, followed_task_forks, TIMEOUT)
{
	static const int kinds[] = {
		SIGCHLD,
		CLONE_VM | CLONE_VFORK | SIGCHLD,
		CLONE_VM | CLONE_VFORK | CLONE_SIGHAND | CLONE_THREAD,
	};

	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		unsigned int refused = 0, missed = 0;
		struct story story;

		/* As caches fill and drain the steps shift, so a sweep can miss some. */
		for (int sweep = 0; sweep < 20 && missed < FOLLOWER_ALLOCATIONS; sweep++) {
			unsigned int step = 0;

			missed = 0;
			while (live_with_fault(0, create_task, kinds[i], ++step, &story)) {
				ASSERT_EQ(story.tasks == 2 ? 0 : ENOMEM << 8, story.status);
				refused += story.tasks == 1;
				missed += story.tasks - story.followed;
			}
		}
		EXPECT_EQ(2, story.followed);
		EXPECT_LT(0, refused);
		EXPECT_LE(FOLLOWER_ALLOCATIONS, missed);
	}
}

/* In memory, so that no fault lands in the file system. */
static int copy_of_program(void)
{
	int file = must(open("exact_prog", O_RDONLY)), copy = must(memfd_create("exact", 0));

	while (must(sendfile(copy, file, NULL, 1 << 20)))
		;
	close(file);
	return copy;
}

static long exec_program(int program)
{
	return fexecve(program, (char *[]){ "exact", NULL }, (char *[]){ NULL });
}

/* An exec fails, or kills the process, or runs a program that is counted in full. */
TEST_F_TIMEOUT(fault, followed_task_execs_and_exits, TIMEOUT)
{
	unsigned int step = 0, refused = 0, killed = 0;
	int program = copy_of_program();
	struct story story;

	while (live_with_fault(PFM_FL_START_ON_EXEC, exec_program, program, ++step, &story)) {
		ASSERT_EQ(story.status ? 0 : EXACT_PROG_INSNS, story.insns);
		if (WIFEXITED(story.status))
			ASSERT_EQ(!story.status, story.execs);
		refused += WIFEXITED(story.status) && story.status;
		killed += WIFSIGNALED(story.status) && story.execs;
	}
	EXPECT_EQ(EXACT_PROG_INSNS, story.insns);
	EXPECT_LT(0, refused);
	EXPECT_LT(0, killed);
}

static long map_program(int program)
{
	return (long)mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, program, 0);
}

TEST_F_TIMEOUT(fault, followed_task_maps_code, TIMEOUT)
{
	int program = copy_of_program();
	unsigned int step = 0;
	struct story story;

	while (live_with_fault(0, map_program, program, ++step, &story))
		ASSERT_EQ(story.maps ? 0 : ENOMEM << 8, story.status);
	EXPECT_EQ(1, story.maps);
	EXPECT_LT(1, step);
}

TEST_HARNESS_MAIN
