// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation and each user copy of a command or a mapping fails in turn. The
 * call gives the exact errno, leaves nothing half done, and works when it is made again.
 */
#include "commands.h"
#include "fault_fixture.h"

#define BUFFER		(2 * PAGE_BYTES)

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

static struct trial trial_of(const struct command *command, int narg)
{
	bool loads = command->number == PFM_CMD_LOAD_CONTEXT || command->number == PFM_LOAD_CONTEXT;
	bool creates = command->number == PFM_CMD_CREATE_CONTEXT ||
		       command->number == PFM_CREATE_CONTEXT || command->number == PFM_CMD_OPEN;
	struct trial trial = {
		.state = PFM_CTX_UNLOADED,
		.number = command->number,
		.narg = narg,
		.size = narg * command->size,
		.last = (narg - 1) * command->size,
		.written = command->flags & COPIES_BACK ? narg * command->size : 0,
		.allocates = creates || loads,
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

static int unloaded_counting(void)
{
	return counting(0, BIT(INSNS));
}

static int loaded_counting(void)
{
	int fd = unloaded_counting();

	load_self(fd);
	return fd;
}

static void try_allocating(int (*context)(void), int number, const void *arg, size_t size)
{
	try_all_faults((struct trial){
		.context = context,
		.number = number,
		.arg = arg,
		.narg = 1,
		.size = size,
		.allocates = true,
	});
}

/* The first period needs room for resets and messages, and a new event a new placement. */
TEST_F_TIMEOUT(fault, writes_that_allocate, TIMEOUT)
{
	struct pfarg_pmd period = period_of(INSNS, PERIOD, PFM_REGFL_OVFL_NOTIFY);
	struct pfarg_pmd unused = { .reg_num = pmd_of(BRANCHES) };
	struct pfarg_pmc event;

	pmcs_for(&event, 0, BIT(BRANCHES), USER);
	event.reg_num = pmu()->counters[INSNS].pmc;
	try_allocating(unloaded_counting, PFM_CMD_WRITE_PMDS, &period, sizeof(period));
	try_allocating(loaded_counting, PFM_CMD_WRITE_PMDS, &period, sizeof(period));
	try_allocating(loaded_counting, PFM_CMD_WRITE_PMDS, &unused, sizeof(unused));
	try_allocating(loaded_counting, PFM_CMD_WRITE_PMCS, &event, sizeof(event));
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
	try_creation(FOLLOW | PFM_FL_KEEP_FILES | PFM_FL_STACKS, PFM_DFL_SMPL_NAME, &plain,
		     sizeof(plain));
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

/* Every vector is a copy of its own, and a failure at any step leaves no context. */
TEST_F_TIMEOUT(fault, whole_session_in_one_call, TIMEOUT)
{
	struct pfarg_pmd pmd = period_of(INSNS, 1 << 30, PFM_REGFL_OVFL_NOTIFY);
	struct pfm_dfl_smpl_arg buffer = { BUFFER };
	struct pfarg_setdesc set = { .set_id = 1 };
	struct pfarg_pmc pmc;
	struct pfarg_open open = {
		.create = { .smpl_name = PFM_DFL_SMPL_NAME, .smpl_size = sizeof(buffer) },
		.smpl_arg = (uintptr_t)&buffer,
		.sets = (uintptr_t)&set,
		.pmcs = (uintptr_t)&pmc,
		.pmds = (uintptr_t)&pmd,
		.nr_sets = 1,
		.nr_pmcs = pmcs_for(&pmc, 0, BIT(INSNS), USER),
		.nr_pmds = 1,
		.flags = PFM_OPEN_SELF | PFM_OPEN_START,
	};

	try_allocating(unloaded_counting, PFM_CMD_OPEN, &open, sizeof(open));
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

static int unloaded_pattern(void)
{
	return pattern(0);
}

static int whole_cpu(void)
{
	return counting(PFM_FL_SYSTEM_WIDE, ALL_COUNTERS);
}

static int all_cpus(void)
{
	return counting(PFM_FL_SYSTEM_WIDE | PFM_FL_ALL_CPUS, ALL_COUNTERS);
}

static int with_pebs(void)
{
	return pebs_sampling(0, BUFFER, PERIOD);
}

static void try_loading(int (*context)(void), int number, uint32_t target)
{
	struct pfarg_load load = { .load_pid = target };

	try_allocating(context, number, &load, sizeof(load));
}

TEST_F_TIMEOUT(fault, each_kind_of_session, TIMEOUT)
{
	struct worker *worker = new_worker();

	try_loading(whole_cpu, PFM_CMD_LOAD_CONTEXT, 0);
	try_loading(all_cpus, PFM_CMD_LOAD_CONTEXT, 0);
	try_loading(whole_cpu, PFM_LOAD_CONTEXT, gettid());
	try_loading(unloaded_pattern, PFM_CMD_LOAD_CONTEXT, gettid());
	try_loading(unloaded_pattern, PFM_CMD_LOAD_CONTEXT, worker->pid);
	if (pmu()->pebs_pmc)
		try_loading(with_pebs, PFM_CMD_LOAD_CONTEXT, worker->pid);
	try_all_faults((struct trial){ loaded_pattern, .number = PFM_CMD_REPORT });
	try_all_faults((struct trial){ loaded_pattern, .number = PFM_CMD_UNLOAD_CONTEXT });
	end_worker(worker);
}

/* Each step has a new thread, because perfmon's state of one stays after the first load. */
TEST_F_TIMEOUT(fault, first_session_of_a_thread, TIMEOUT)
{
	enum fault fault = FAILED_ALLOCATION;
	unsigned int out_of_memory = 0;

	for (unsigned int step = 1; fault; step++) {
		struct worker *worker = new_worker();
		int fd = unloaded_counting(), result;

		arm_fault(step);
		result = try_load(fd, worker->pid);
		fault = disarm_fault();
		if (result) {
			EXPECT_TRUE(was_refused_for(result, fault));
			EXPECT_EQ(0, task_sessions());
			out_of_memory += fault == FAILED_ALLOCATION;
			must(try_load(fd, worker->pid));
		}
		must(pfm_start(fd, NULL));
		worker_run(worker, 1000);
		EXPECT_EQ(WORKER_INSNS(1000), count_of(fd, INSNS));
		close(fd);
		end_worker(worker);
	}
	/* That state, and the placement */
	EXPECT_LE(2, out_of_memory);
}

static int some_cpus(void)
{
	return counting(PFM_FL_SYSTEM_WIDE | PFM_FL_ALL_CPUS | PFM_FL_CPU_SET, ALL_COUNTERS);
}

TEST_F_TIMEOUT(fault, session_on_a_set_of_cpus, TIMEOUT)
{
	uint64_t cpus = 3;
	struct pfarg_load load = { .load_cpus = (uintptr_t)&cpus, .load_cpus_size = sizeof(cpus) };

	try_allocating(some_cpus, PFM_CMD_LOAD_CONTEXT, &load, sizeof(load));
}

static int sampled_cgroup(void)
{
	return sampling(PFM_FL_CGROUP | PFM_FL_RECORDS, PAGE_BYTES,
			period_of(INSNS, PERIOD, PFM_REGFL_OVFL_NOTIFY));
}

TEST_F_TIMEOUT(fault, session_on_a_cgroup, TIMEOUT)
{
	if (!has_cgroups())
		SKIP(return, "needs cgroup v2 at /sys/fs/cgroup");
	try_loading(sampled_cgroup, PFM_CMD_LOAD_CONTEXT, new_cgroup("faults"));
}

static int all_threads(void)
{
	return pattern(PFM_FL_ALL_THREADS);
}

static void *sleep_for_good(void *unused)
{
	for (;;)
		pause();
	return NULL;
}

/* The threads before the one that fails lose their monitors again. */
TEST_F_TIMEOUT(fault, session_on_all_threads, TIMEOUT)
{
	pid_t pid = fork_child();
	pthread_t thread;

	if (!pid) {
		check(!pthread_create(&thread, NULL, sleep_for_good, NULL));
		check(!pthread_create(&thread, NULL, sleep_for_good, NULL));
		raise(SIGSTOP);
		_exit(0);
	}
	wait_for(pid);
	try_loading(all_threads, PFM_CMD_LOAD_CONTEXT, pid);
	must(kill(pid, SIGKILL));
	EXPECT_EQ(SIGKILL, wait_for(pid));
}

static int keeping_files(void)
{
	int fd = pattern(PFM_FL_KEEP_FILES);

	load_self(fd);
	return fd;
}

static int with_a_kept_file(void)
{
	int fd = keeping_files(), file = long_named_file();

	must(munmap(mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0),
		    PAGE_BYTES));
	close(file);
	return fd;
}

/* A report does without a file that it cannot keep. */
TEST_F_TIMEOUT(fault, kept_files, TIMEOUT)
{
	struct pfarg_maps maps = { getpid() };
	uint64_t id = 1;

	try_allocating(with_a_kept_file, PFM_CMD_OPEN_FILE, &id, sizeof(id));
	try_all_faults((struct trial){
		.context = keeping_files,
		.number = PFM_CMD_REPORT_MAPS,
		.arg = &maps,
		.narg = 1,
		.size = sizeof(maps),
		.written = sizeof(maps),
	});
}

TEST_F(fault, kept_file_without_a_free_descriptor)
{
	int fd = with_a_kept_file(), next_fd = must(dup(0));
	struct rlimit limit;

	close(next_fd);
	must(getrlimit(RLIMIT_NOFILE, &limit));
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ next_fd, limit.rlim_max }));
	EXPECT_REFUSED(pfm_open_file(fd, 1), EMFILE, "no descriptor");
	must(setrlimit(RLIMIT_NOFILE, &limit));
	EXPECT_EQ(next_fd, pfm_open_file(fd, 1));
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

static __attribute__((noipa)) void prefixed_rdpmc(void)
{
	asm volatile(".byte 0x3e, 0x0f, 0x33" : : "c" (0) : "eax", "edx");
}

/* A forbidden RDPMC is skipped only if the kernel can read that it has the prefix. */
TEST_F(fault, reading_the_faulting_instruction)
{
	for (unsigned int step = 0; step <= 1; step++) {
		pid_t pid = fork_child();

		if (!pid) {
			/* The first time brings its page in. */
			prefixed_rdpmc();
			arm_fault(step);
			prefixed_rdpmc();
			_exit(0);
		}
		EXPECT_EQ(step ? SIGSEGV : 0, wait_for(pid));
	}
}

TEST_HARNESS_MAIN
