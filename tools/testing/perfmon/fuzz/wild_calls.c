// SPDX-License-Identifier: GPL-2.0
/* The wild actor's commands: each well-formed, until call() mangles it. */
#include "wild.h"

/* The context, interface and set that the next command is for */
static __thread struct {
	int fd;
	bool v20;
	uint16_t set;
	uint64_t counters;
} next;

static uint64_t some_pmds(void)
{
	return one_in(2) ? 0 : random64() & pmu()->pmds;
}

static uint64_t some_period(void)
{
	return PICK(1, 2, 100, 3000, 3000, 40000, 40000, 1000000, BIT(31), BIT(31) + 1, 0,
		    edge_value());
}

static void fill_pmd(struct pfarg_pmd *pmd)
{
	pmd->reg_value = -some_period();
	pmd->reg_long_reset = one_in(4) ? -some_period() : pmd->reg_value;
	pmd->reg_short_reset = one_in(4) ? -some_period() : pmd->reg_value;
	pmd->reg_flags = PICK(0, PFM_REGFL_OVFL_NOTIFY, PFM_REGFL_OVFL_NOTIFY, below(4));
	pmd->reg_random_mask = pmd->reg_flags & PFM_REGFL_RANDOM ? edge_value() : 0;
	pmd->reg_random_seed = edge_value();
	pmd->reg_ovfl_switch_cnt = below(4);
	pmd->reg_reset_pmds[0] = some_pmds();
	pmd->reg_smpl_pmds[0] = some_pmds();
}

static void write_events(void)
{
	int levels = PICK(USER, USER, USER, USER | KERNEL, KERNEL);
	struct pfarg_pmc pmcs[MAX_ELEMENTS];
	int count = pmcs_for(pmcs, next.set, next.counters, levels);
	struct pfarg_pmd like = {};

	fill_pmd(&like);
	pmcs[0].reg_flags = one_in(8) ? PFM_REGFL_NO_EMUL64 : 0;
	write_pmcs(next.fd, next.v20, pmcs, count, &like);
}

/* Any value that a PMC accepts */
static void write_any_pmc(void)
{
	const struct pmu_pmc *pmc = &pmu()->pmc_table[below(__builtin_popcountll(pmu()->pmcs))];
	struct pfarg_pmc request = { pmc->num, next.set, 0, random64() & ~pmc->reserved };

	write_pmcs(next.fd, next.v20, &request, 1, &(struct pfarg_pmd){});
}

static void write_periods(void)
{
	struct pfarg_pmd pmds[MAX_ELEMENTS];
	int count = pmds_for(pmds, next.set, next.counters);

	for (int i = 0; i < count; i++)
		fill_pmd(&pmds[i]);
	write_pmds(next.fd, next.v20, pmds, count);
}

static void read_counts(void)
{
	struct pfarg_pmd pmds[MAX_ELEMENTS];

	read_pmds(next.fd, next.v20, pmds, pmds_for(pmds, next.set, next.counters));
}

static void load_somewhere(void)
{
	load(next.fd, next.v20, one_in(4) ? below(nr_cpus() + 1) : any_task(), next.set);
}

static void start(void)
{
	struct pfarg_start request = { .start_set = next.set };

	call_with(next.fd, next.v20 ? PFM_START : PFM_CMD_START, &request, one_in(3));
}

static void change_state(void)
{
	call_plain(next.fd, PICK(PFM_CMD_STOP, PFM_STOP, PFM_CMD_RESTART, PFM_CMD_RESTART,
				 PFM_RESTART, PFM_CMD_UNLOAD_CONTEXT, PFM_UNLOAD_CONTEXT,
				 PFM_CMD_REPORT));
}

static void change_sets(void)
{
	struct pfarg_setdesc sets[] = { random_set(), random_set() };

	call_with(next.fd, one_in(3) ? PFM_CMD_DELETE_EVTSETS : PFM_CMD_CREATE_EVTSETS, sets,
		  1 + below(2));
}

static void ask_context(void)
{
	struct pfarg_setinfo info = { .set_id = next.set };
	struct pfarg_status status = {};

	if (one_in(2))
		call_with(next.fd, PFM_CMD_GETINFO_EVTSETS, &info, 1);
	else
		call_with(next.fd, PFM_CMD_GET_STATUS, &status, 1);
}

static void use_rare_command(void)
{
	struct pfarg_reg reg = { .reg_num = below(20) };
	char reason[PFM_MAX_REASON] = {};

	/* The others take a smaller structure, and PFM_DEBUG a zero. */
	if (one_in(4))
		call_with(next.fd, PFM_CMD_GET_REASON, reason, below(sizeof(reason)));
	else if (one_in(4))
		call(next.fd, PFM_DEBUG, reason, 1, sizeof(uint32_t));
	else
		call_with(next.fd, PICK(PFM_GET_FEATURES, PFM_GET_PMC_RESET_VAL, PFM_WRITE_IBRS,
					PFM_WRITE_DBRS, PFM_ENABLE), &reg, 1);
}

void make_call(void)
{
	static const struct action commands[] = {
		{ 8, write_events }, { 3, write_any_pmc }, { 10, write_periods },
		{ 15, read_counts }, { 8, load_somewhere }, { 15, start }, { 20, change_state },
		{ 4, change_sets }, { 10, ask_context }, { 3, use_rare_command },
	};

	next.fd = any_slot();
	next.v20 = one_in(4);
	next.set = PICK(0, 0, below(NR_SETS));
	next.counters = random_counters();
	act(commands, ARRAY_SIZE(commands));
}

static void fill_set(const struct plan *plan)
{
	struct pfarg_pmc enable = { pmu()->pebs_pmc, next.set, 0, 1 };

	next.counters = random_counters() | (plan->format >= PEBS ? BIT(INSNS) : 0);
	write_events();
	write_periods();
	if (plan->format >= PEBS && pmu()->pebs_pmc)
		write_pmcs(next.fd, false, &enable, 1, NULL);
}

/* Single commands would seldom get a context as far as its first sample. */
void make_session(void)
{
	struct plan plan = random_plan(PEBS_CORE);
	int nr_sets = plan.v20 || one_in(2) ? 1 : 1 + below(NR_SETS);

	if (!plan.v20 && one_in(16))
		plan.flags |= PFM_FL_START_ON_EXEC;
	if (!plan.v20 && one_in(4))
		plan.flags |= plan.flags & PFM_FL_SYSTEM_WIDE ? PFM_FL_AWAIT_CPU :
								PFM_FL_LIMIT_WAIT;
	next.v20 = plan.v20;
	next.fd = create(&plan);
	if (next.fd < 0)
		return;
	keep_mapping(plan.mapping, plan.size);

	for (next.set = nr_sets; next.set--;) {
		struct pfarg_setdesc set = random_set();

		set.set_id = next.set;
		if (nr_sets > 1)
			call_with(next.fd, PFM_CMD_CREATE_EVTSETS, &set, 1);
		fill_set(&plan);
	}

	next.set = 0;
	if (plan.flags & PFM_FL_SYSTEM_WIDE)
		load(next.fd, plan.v20, plan.v20 ? gettid() : below(nr_cpus()), 0);
	else
		load(next.fd, plan.v20, any_task(), 0);

	/* Until it is in a slot, nobody could free this thread from its own context. */
	copy_to_slot(next.fd);
	start();
	close(next.fd);
}
