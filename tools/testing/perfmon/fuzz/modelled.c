// SPDX-License-Identifier: GPL-2.0
/* An actor that keeps its contexts to itself, and holds every result against the model. */
#include "model.h"

#define NO_SUCH_THING	4000	/* as a register, a thread or a CPU */

static struct model models[3];
static struct model *m;		/* the one that this step works on */
static bool v20;		/* and the interface that it uses */
static pid_t pet;

#define EXPECT(expected, seen)	expect(expected, seen, #seen, __func__)

static void expect(int64_t expected, int64_t seen, const char *what, const char *step)
{
	if (seen != expected)
		fail("%s%s: %s is %lld, not %lld; fd %d, flags %#x, format %d, target %d", step,
		     v20 ? " (2.0)" : "", what, (long long)seen, (long long)expected, m->fd,
		     m->plan.flags, m->plan.format, m->target);
	board->predicted++;
}

static bool has_neighbour(enum target_kind target)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		if (&models[i] != m && models[i].target == target)
			return true;
	}
	return false;
}

/* Refusals that depend on what others hold at this very moment. The holder must be possible. */
static bool lost_to_others(int result, enum target_kind target)
{
	bool crowd = this_round.phase == PHASE_CROWD;
	const char *reason = pfm_reason();

	if (!target || target == MISSING)
		return false;
	if (result == -ENOSPC)
		return target == SOME_CPU && crowd;
	if (result == -EINVAL && strstr(reason, "offline"))
		return this_round.hotplug;
	if (result != -EBUSY)
		return false;

	if (strstr(reason, "CPU-wide perf event") || strstr(reason, "NMI watchdog"))
		return this_round.rivals;
	if (strstr(reason, "per-thread session"))
		return target == SOME_CPU ? crowd || !this_round.user : has_neighbour(target);
	if (strstr(reason, "system-wide session") || strstr(reason, "cgroup session"))
		return crowd || !this_round.user || this_round.paranoia <= 0;
	return false;
}

static uint16_t pick_set(void)
{
	return v20 || one_in(2) ? 0 : below(NR_SETS);
}

static void replace(void)
{
	struct plan plan;
	int fd;

	if (m->fd)
		must(close(m->fd));
	if (m->plan.mapping)
		must(munmap(m->plan.mapping, m->plan.size));

	do {
		plan = random_plan(DEFAULT_V20);
		fd = create(&plan);
		EXPECT(model_create(&plan), fd < 0 ? fd : 0);
	} while (fd < 0);

	*m = (struct model){ .fd = fd, .plan = plan, .samples = one_in(2), .sets[0].exists = true };
	must(fcntl(fd, F_SETFL, O_NONBLOCK));
}

/* The model cannot tell how much of a vector was written before a rival came. */
static void expect_written(int expected, int result)
{
	if (lost_to_others(result, m->target))
		replace();
	else
		EXPECT(expected, result);
}

static void fill_pmd(struct pfarg_pmd *pmd)
{
	pmd->reg_value = (random64() >> 2) | PICK(0, BIT(31) - 1000);
	if (!m->samples)
		return;

	pmd->reg_value = -PICK(5000, 50000, BIT(33));
	pmd->reg_long_reset = pmd->reg_value;
	pmd->reg_short_reset = pmd->reg_value;
	pmd->reg_flags = below(4);
	pmd->reg_random_mask = PICK(0, 0xfff);
	pmd->reg_reset_pmds[0] = PICK(0, BIT(pmd_of(below(NR_COUNTERS))));
	pmd->reg_ovfl_switch_cnt = v20 ? 0 : below(4);
}

static void step_write_pmcs(void)
{
	int levels = PICK(USER, USER, USER | KERNEL, KERNEL), expected, count;
	struct pfarg_pmc pmcs[MAX_ELEMENTS];
	uint64_t counters = random_counters();
	struct pfarg_pmd like = {};
	uint16_t set = pick_set();

	count = pmcs_for(pmcs, set, counters, levels);
	expected = model_write_pmcs(m, set, levels);
	fill_pmd(&like);
	for (int i = 0; i < NR_COUNTERS && v20 && !expected; i++) {
		like.reg_num = pmd_of(i);
		if (counters & BIT(i))
			expected = model_write_pmd(m, &like, false, true);
	}

	/* What comes before a bad element stays applied. */
	if (one_in(8)) {
		pmcs[count] = pmcs[0];
		if (one_in(2))
			pmcs[count].reg_num = NO_SUCH_THING;
		else
			pmcs[count].reg_value |= BIT(63);
		count++;
		expected = expected ?: -EINVAL;
	}
	expect_written(expected, write_pmcs(m->fd, v20, pmcs, count, &like));
}

static void step_write_pmds(void)
{
	struct pfarg_pmd pmds[MAX_ELEMENTS];
	int count = pmds_for(pmds, pick_set(), random_counters()), expected = 0;

	if (one_in(8))
		pmds[below(count)].reg_num = PICK(NO_SUCH_THING, NR_PMDS - 1, NR_PMDS);
	for (int i = 0; i < count; i++) {
		fill_pmd(&pmds[i]);
		expected = expected ?: model_write_pmd(m, &pmds[i], true, !v20);
	}
	expect_written(expected, write_pmds(m->fd, v20, pmds, count));
}

static void check_value(const struct pfarg_pmd *pmd)
{
	struct model_set *set = &m->sets[pmd->reg_set];
	uint64_t *value = &set->values[pmd->reg_num];

	if (set->exact & BIT(pmd->reg_num))
		EXPECT(*value, pmd->reg_value);
	else
		EXPECT(true, pmd->reg_value - *value < BIT(40));

	*value = pmd->reg_value;
	if (!m->started)
		set->exact |= BIT(pmd->reg_num);
}

static void step_read_pmds(void)
{
	struct pfarg_pmd pmds[MAX_ELEMENTS];
	int count = pmds_for(pmds, pick_set(), random_counters()), good = 0;

	while (good < count && !model_read_pmd(m, &pmds[good]))
		good++;
	EXPECT(good < count ? -EINVAL : 0, read_pmds(m->fd, v20, pmds, count));
	for (int i = 0; i < good && !m->samples; i++)
		check_value(&pmds[i]);
}

static void step_load(void)
{
	enum target_kind target = m->plan.flags & PFM_FL_SYSTEM_WIDE ? SOME_CPU :
				  m->plan.flags & FOLLOWING ? PET : PICK(SELF, PET);
	uint32_t id = target == PET ? pet : target == SELF || v20 ? gettid() : below(nr_cpus());
	uint16_t set = pick_set();
	int expected, result;

	if (one_in(10)) {
		target = MISSING;
		id = INT32_MAX - NO_SUCH_THING;
	}

	expected = model_load(m, target, set);
	result = load(m->fd, v20, id, set);
	if (!lost_to_others(result, target))
		EXPECT(expected, result);
	if (!result)
		m->target = target;
}

static struct pfarg_status get_status(void)
{
	struct pfarg_status status;

	EXPECT(0, call_with(m->fd, PFM_CMD_GET_STATUS, &status, 1));
	return status;
}

static bool is_masked(void)
{
	return m->samples && get_status().state == PFM_CTX_MASKED;
}

static void step_start(void)
{
	struct pfarg_start start = { .start_set = pick_set() };
	bool names_set = !v20 && one_in(3);
	int result = v20 ? call_plain(m->fd, PFM_START) :
			   call_with(m->fd, PFM_CMD_START, &start, names_set);

	/* Only this actor can lift the mask. */
	if (v20 && result == -EINVAL && is_masked())
		return;
	EXPECT(model_start(m, names_set ? start.start_set : -1), result);
}

static void step_stop(void)
{
	EXPECT(model_stop(m), call_plain(m->fd, v20 ? PFM_STOP : PFM_CMD_STOP));
}

static void step_restart(void)
{
	bool masked = is_masked();
	int result = call_plain(m->fd, v20 ? PFM_RESTART : PFM_CMD_RESTART);

	/* An overflow can come between the two calls. */
	EXPECT(model_restart(m, masked || (!result && m->samples)), result);
}

static void step_unload(void)
{
	model_unload(m);
	EXPECT(0, call_plain(m->fd, v20 ? PFM_UNLOAD_CONTEXT : PFM_CMD_UNLOAD_CONTEXT));
}

static void step_create_set(void)
{
	struct pfarg_setdesc set = random_set();

	set.set_flags |= one_in(8) ? 4 : 0;
	EXPECT(model_create_set(m, &set), call_with(m->fd, PFM_CMD_CREATE_EVTSETS, &set, 1));
}

static void step_delete_set(void)
{
	struct pfarg_setdesc set = random_set();

	EXPECT(model_delete_set(m, set.set_id), call_with(m->fd, PFM_CMD_DELETE_EVTSETS, &set, 1));
}

static void step_set_info(void)
{
	struct pfarg_setinfo info = { .set_id = pick_set() };
	const struct model_set *set = &m->sets[info.set_id];

	EXPECT(set->exists ? 0 : -EINVAL, call_with(m->fd, PFM_CMD_GETINFO_EVTSETS, &info, 1));
	EXPECT(set->flags, info.set_flags);
}

static void step_status(void)
{
	struct pfarg_status status = get_status();

	if (m->samples && status.state == PFM_CTX_MASKED)
		status.state = PFM_CTX_LOADED;
	EXPECT(m->target ? PFM_CTX_LOADED : PFM_CTX_UNLOADED, status.state);
	EXPECT(m->started, status.started);
	EXPECT(m->target == SELF || m->target == PET, status.tasks > 0);
	EXPECT(0, status.missed_tasks);
}

/* Unless the context counts kernel mode, its samples hold no kernel address. */
static void step_check_samples(void)
{
	const struct pfm_dfl_smpl_hdr *buffer;

	if (m->plan.format != DEFAULT || m->plan.flags & FOLLOWING || m->target)
		return;

	buffer = map_buffer(m->fd, m->plan.size);
	EXPECT(sizeof(*buffer) + buffer->hdr_count * sizeof(struct pfm_dfl_smpl_entry),
	       buffer->hdr_cur_offs);
	for (unsigned int i = 0; i < buffer->hdr_count && !m->saw_kernel; i++)
		EXPECT(false, is_kernel_address(entry_at(buffer, i, 0)->ip));
	must(munmap((void *)buffer, m->plan.size));
}

/* Empty the queue, and return the type of what was last in it. */
static uint32_t drain(void)
{
	static uint64_t words[PFM_MAX_RECORD / 8];
	uint32_t type = 0;
	ssize_t size;

	while ((size = read(m->fd, words, sizeof(words))) > 0) {
		struct pfm_rec *record = (void *)words;

		while (m->plan.flags & PFM_FL_RECORDS && (size -= record->size) > 0)
			record = (void *)record + record->size;
		type = record->type;
	}
	EXPECT(EAGAIN, errno);
	return type;
}

static void step_replace_pet(void)
{
	must(kill(-pet, SIGKILL));
	while (wait(NULL) > 0)
		;

	for (m = models; m < models + ARRAY_SIZE(models); m++) {
		if (m->target != PET)
			continue;
		model_unload(m);
		EXPECT(PFM_MSG_END, drain());
		step_status();
	}
	pet = start_pet(false);
}

static void step_work(void)
{
	spin(PICK(100, 20000));
	if (one_in(8))
		wander(one_in(2) ? pet : 0);
}

void run_modelled(void)
{
	static const struct action steps[] = {
		{ 80, step_write_pmcs }, { 100, step_write_pmds }, { 200, step_read_pmds },
		{ 50, step_load }, { 100, step_start }, { 50, step_stop }, { 30, step_restart },
		{ 15, step_unload }, { 20, step_create_set }, { 4, step_delete_set },
		{ 30, step_set_info }, { 80, step_status }, { 3, step_check_samples },
		{ 20, step_work }, { 4, replace },
	};

	pet = start_pet(false);
	for (m = models; m < models + ARRAY_SIZE(models); m++)
		replace();

	for (int i = 0; i < STEPS; i++) {
		m = &models[below(ARRAY_SIZE(models))];
		v20 = one_in(4);
		if (one_in(STEPS / 3))
			step_replace_pet();
		else
			act(steps, ARRAY_SIZE(steps));
	}
}
