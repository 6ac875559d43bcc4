/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the perfmon core asks of a PMU description and of an architecture.
 */
#ifndef _LINUX_PERFMON_PMU_H
#define _LINUX_PERFMON_PMU_H

#include <linux/bitops.h>
#include <linux/irq_work.h>
#include <linux/list.h>
#include <linux/percpu.h>
#include <linux/perfmon_format.h>
#include <linux/rbtree.h>

struct pfm_context;
struct pfm_monitor;

/* Register numbers are below this, so a set of registers is a u64. */
#define PFM_NR_REGS	64

#define pfm_for_each_reg(num, regs)					\
	for (u64 __left = (regs);					\
	     __left && ((num) = __ffs64(__left), true);			\
	     __left &= __left - 1)

/**
 * struct pfm_pmc_desc - a configuration register
 * @name: as in the processor's manual.
 * @addr: the hardware's address for it.
 * @dfl: its value in a new set.
 * @rsvd: the bits that always keep their default.
 * @cpu_bits: the bits that make it count more than the thread that is running.
 * @pmds: the PMDs that it drives.
 * @may_quiet: it accepts %PFM_REGFL_NO_EMUL64.
 */
struct pfm_pmc_desc {
	char		name[16];
	unsigned long	addr;
	u64		dfl;
	u64		rsvd;
	u64		cpu_bits;
	u64		pmds;
	bool		may_quiet;
};

/**
 * struct pfm_pmd_desc - a data register
 * @name: as in the processor's manual.
 * @addr: the hardware's address for it.
 * @rsvd: the bits that the hardware does not have.
 * @user_bits: the bits of its PMC that make it count user mode.
 * @kernel_bits: the same for kernel mode.
 * @index: what a user-mode read calls it.
 * @pmc: the PMC that drives it.
 */
struct pfm_pmd_desc {
	char		name[16];
	unsigned long	addr;
	u64		rsvd;
	u64		user_bits;
	u64		kernel_bits;
	u32		index;
	u32		pmc;
};

/**
 * struct pfm_pmd - a data register of one event set
 * @value: all 64 bits. While the set counts, the low ones are out of date.
 * @bias: @value less the events counted so far; resets move both.
 * @last_reset: what it was last written or reset to.
 * @long_reset: as in &struct pfarg_pmd, like all that follow.
 * @short_reset: see above.
 * @reset_pmds: see above.
 * @smpl_pmds: see above.
 * @eventid: see above.
 * @random_mask: see above.
 * @switch_count: see above.
 * @switch_left: overflows left in this turn of the set.
 * @seed: the next random number.
 * @random: whether resets use it.
 */
struct pfm_pmd {
	u64		value;
	u64		bias;
	u64		last_reset;
	u64		long_reset;
	u64		short_reset;
	u64		reset_pmds;
	u64		smpl_pmds;
	u64		eventid;
	u64		random_mask;
	u64		switch_count;
	u64		switch_left;
	u32		seed;
	bool		random;
};

/**
 * struct pfm_set - an event set: one copy of all registers
 * @node: in the tree of its monitor.
 * @id: chosen by the user.
 * @wrapped: how many counters have wrapped in hardware since the core looked.
 * @switch_due: its turn ends as soon as the monitor is not masked.
 * @restore_after_save: &pfm_arch.save leaves the hardware unfit for a start.
 * @flags: PFM_SETFL_*.
 * @used_pmds: the PMDs that count and can be read.
 * @kernel_pmds: the PMDs that count kernel mode.
 * @paced_pmds: the PMDs that can count while their own overflow is handled.
 * @notify_pmds: the PMDs with %PFM_REGFL_OVFL_NOTIFY.
 * @quiet_pmds: the PMDs whose PMC has %PFM_REGFL_NO_EMUL64.
 * @precise_pmds: the PMDs whose samples the hardware stores.
 * @pending: the PMDs whose overflow has not been handled yet.
 * @unreset: the PMDs whose overflow masked, and that wait for their reset.
 * @ovfl_pmds: the PMDs of the latest overflow.
 * @timeout: its time slice, in ns.
 * @time_left: what remains of that.
 * @runs: turns so far.
 * @duration: time counted so far, in ns.
 * @arch_config: for the architecture; see &pfm_arch.prepare.
 * @pmcs: by register number; lies behind @pmds.
 * @pmds: by register number. Only those in use are initialised.
 *
 * A set is guarded like its monitor.
 */
struct pfm_set {
	struct rb_node	node;
	u16		id;
	u8		wrapped;
	bool		switch_due;
	bool		restore_after_save;
	u32		flags;
	u64		used_pmds;
	u64		kernel_pmds;
	u64		paced_pmds;
	u64		notify_pmds;
	u64		quiet_pmds;
	u64		precise_pmds;
	u64		pending;
	u64		unreset;
	u64		ovfl_pmds;
	u64		timeout;
	u64		time_left;
	u64		runs;
	u64		duration;
	u64		arch_config;
	u64		*pmcs;
	struct pfm_pmd	pmds[];
};

/* Put @pmds to use; those that are new begin at zero. */
static __always_inline void pfm_use_pmds(struct pfm_set *set, u64 pmds)
{
	unsigned int num;

	pfm_for_each_reg(num, pmds & ~set->used_pmds)
		set->pmds[num] = (struct pfm_pmd){};
	set->used_pmds |= pmds;
}

/*
 * In &pfm_monitor.started: the thread starts and stops with no system call, so the
 * hardware is kept as if started. &pfm_arch.restore puts this in place of true or
 * false, and &pfm_arch.save and &pfm_arch.leave put back what holds by then.
 */
#define PFM_STARTED_BY_THREAD	2

/* A message before it takes either interface's layout; global ids until it is read */
struct pfm_message {
	u64		pmds;
	u64		ip;
	u32		pid;
	u32		tid;
	u16		set;
	u16		cpu;
	u32		type;
};

/**
 * struct pfm_monitor - the registers of one thread or CPU, and their state
 * @set: the set whose turn it is.
 * @live: the hardware of some CPU holds @set.
 * @started: true between a start and a stop; or %PFM_STARTED_BY_THREAD.
 * @masked: PFM_MASK_*.
 * @user_reads: the thread may read its counters in user mode.
 * @has_read: it has made use of that, so its switches pay for it.
 * @start_on_exec: its next exec starts it.
 * @flushes: its samples go into a record before its buffer is full.
 * @claimed: the PMDs that all sets use, and what &pfm_arch.claim added.
 * @runs_masked: its thread should be waiting for a restart, and was let go.
 * @interrupts: how many it has handled, so that a reader can tell.
 * @since: up to when time has been accounted, while live and started.
 * @buffer: where samples go; it has no format if there is none.
 * @gaps: what went unmeasured.
 * @outages: how often its CPU has been down.
 * @guest_entries: how often it stopped counting for a virtual machine.
 * @hasty: hasty samples since @hasty_since.
 * @hasty_since: start of the current throttling window.
 * @untimed: how many interrupts are to come before one is timed.
 * @timed: how many have been.
 * @interrupt_debt: by how many ns its recent interrupts outlasted the work between them.
 * @debt_since: when that was last worked out.
 * @shortest_interrupt: of those that were timed since, or 0.
 * @throttled_until: when %PFM_MASK_THROTTLED lifts.
 * @view: the page behind user-mode reads, or NULL.
 * @view_file: owns @view.
 * @pid: the thread's process, in the context's namespace.
 * @tid: the thread, likewise.
 * @message: the latest notification; its type is 0 if there has been none.
 * @todo: atomic PFM_TODO_* bits for the thread's task work.
 * @deliver: queues @message, which an NMI or the scheduler cannot.
 * @detain: likewise queues the task work. Even on PREEMPT_RT that cannot wait.
 * @ctx: the context that it belongs to; never changes.
 * @task: the thread that it is attached to, with a reference; or NULL.
 * @cpu: the CPU that it is attached to, or -1.
 * @nr_sets: size of @sets.
 * @sets: by id. Changes only while it is detached.
 * @node: in the context's list of followers.
 *
 * The context's mutex guards the fields from @task on. Those before @todo, and
 * the sets, change only with interrupts off and the monitor pinned: on the CPU
 * where it is live, or while it cannot become live. See pfm_call().
 */
struct pfm_monitor {
	struct pfm_set		*set;
	bool			live;
	u8			started;
	u8			masked;
	bool			user_reads;
	bool			has_read;
	bool			start_on_exec;
	bool			flushes;
	bool			runs_masked;
	unsigned int		interrupts;
	u64			claimed;
	u64			since;
	struct pfm_buffer	buffer;
	struct pfm_gaps		gaps;
	unsigned int		outages;
	u64			guest_entries;
	unsigned int		hasty;
	u8			untimed;
	u8			timed;
	u64			hasty_since;
	u64			interrupt_debt;
	u64			debt_since;
	u64			shortest_interrupt;
	u64			throttled_until;
	struct pfm_view		*view;
	struct file		*view_file;
	u32			pid;
	u32			tid;
	struct pfm_message	message;

	unsigned long		todo;
	struct irq_work		deliver;
	struct irq_work		detain;
	struct pfm_context	*ctx;

	struct task_struct	*task;
	int			cpu;
	unsigned int		nr_sets;
	struct rb_root		sets;
	struct list_head	node;
};

/* Whether the checks that come with a start are behind it */
static inline bool pfm_past_start(const struct pfm_monitor *mon)
{
	/* Or the compiler makes one load of these and @live, which a switch changes. */
	return READ_ONCE(mon->started) || READ_ONCE(mon->start_on_exec);
}

#define pfm_to_set(rb)	rb_entry_safe(rb, struct pfm_set, node)

struct pfm_set *pfm_search_set(const struct pfm_monitor *mon, u16 id);
bool pfm_is_system_wide(const struct pfm_monitor *mon);
bool pfm_takes_all_threads(const struct pfm_monitor *mon);

static inline struct pfm_set *pfm_set_after(const struct pfm_monitor *mon,
					    const struct pfm_set *set)
{
	if (likely(mon->nr_sets == 1))
		return set ? NULL : mon->set;
	return pfm_to_set(set ? rb_next(&set->node) : rb_first(&mon->sets));
}

/* In order of id */
#define pfm_for_each_set(set, mon) \
	for (set = pfm_set_after(mon, NULL); set; set = pfm_set_after(mon, set))

/**
 * struct pfm_arch - how an architecture drives its PMUs
 * @available: the PMDs that no other driver is keeping at present.
 * @claim: reserve @resources, a bitmap of PMDs, for @mon and its like: on @cpu,
 *	or for @task on all if that is -1. Comes at load, and when a loaded context
 *	puts more PMDs to use. May add bits of its own, sleep and refuse.
 * @release: undo all claims of @mon's session. May sleep. Serialised with @claim.
 * @check_pmc: refuse a value for a PMC of @mon, or adjust it.
 * @may_read_in_user_mode: whether policy allows that at present.
 * @count_range_users: the system-wide sessions, and the debugged threads, that
 *	hold range registers. NULL where no PMU has any.
 * @prepare: @set's PMCs or used PMDs have changed. Updates its precise_pmds
 *	and arch_config, which start at 0, so that @restore has nothing to decide.
 * @thread_started: whether @task, under %PFM_STARTED_BY_THREAD, has started.
 * @cpu_down: this CPU is about to lose its registers. No monitor is live.
 * @cpu_up: it is back, and no monitor is live yet. May be NULL.
 * @enter: @mon is now live here, and restored.
 * @leave: it no longer is.
 * @restore: make the stopped hardware hold @mon's set. Cannot fail.
 * @start: start counting.
 * @save: stop counting, acknowledge overflows, and pass each counter in use to
 *	pfm_fold_counter(). Any other PMD in use just gets its value.
 * @read: the present value of a PMD, less the pfm_counter_base() of its copy in
 *	memory. For a counter, that is what pfm_fold_counter() takes.
 * @user_ip: where @task left user mode, or 0. @regs are those of an interrupt
 *	in kernel mode, or NULL.
 *
 * From @prepare on they run with interrupts off, perhaps under a runqueue lock;
 * from @restore on also in the overflow interrupt, which may be an NMI.
 */
struct pfm_arch {
	u64 (*available)(void);
	int (*claim)(const struct pfm_monitor *mon, int cpu, u64 *resources,
		     struct task_struct *task);
	void (*release)(const struct pfm_monitor *mon, int cpu);
	int (*check_pmc)(const struct pfm_monitor *mon, struct pfarg_pmc *req);
	bool (*may_read_in_user_mode)(void);
	void (*count_range_users)(unsigned int *sessions, unsigned int *debugged);
	void (*prepare)(struct pfm_set *set);
	bool (*thread_started)(struct task_struct *task);
	void (*cpu_down)(void);
	void (*cpu_up)(void);
	void (*enter)(struct pfm_monitor *mon);
	void (*leave)(struct pfm_monitor *mon);
	void (*restore)(struct pfm_monitor *mon);
	void (*start)(struct pfm_monitor *mon);
	void (*save)(struct pfm_monitor *mon);
	s64 (*read)(unsigned int num);
	unsigned long (*user_ip)(struct task_struct *task, struct pt_regs *regs);
};

/**
 * struct pfm_pmu - the description of a PMU
 * @name: the model, as sysfs shows it.
 * @owner: the module.
 * @generic: a description that is not generic is preferred.
 * @mock: a test back end stands in for the hardware, and counts nothing.
 * @linked_pmcs: whether a value is valid can depend on the other PMCs.
 * @pmc_mask: the PMCs that a set holds.
 * @code_ranges: those of them that perfmon 2.0 writes with %PFM_WRITE_IBRS.
 * @data_ranges: the same for %PFM_WRITE_DBRS.
 * @status_mask: the PMCs that exist besides, and that only the kernel writes.
 * @pmd_mask: the PMDs that exist.
 * @counter_mask: those of them that are counters.
 * @low_bits: the bits of a counter that hardware holds.
 * @pmcs: by register number.
 * @pmds: by register number.
 * @arch: the operations.
 * @min_period: the shortest period that a counter can keep when its PMC holds
 *	@pmc. NULL if there is no such limit.
 * @node: private to the core.
 * @set_cache: private to the core.
 */
struct pfm_pmu {
	const char			*name;
	struct module			*owner;
	bool				generic;
	bool				mock;
	bool				linked_pmcs;
	u64				pmc_mask;
	u64				code_ranges;
	u64				data_ranges;
	u64				status_mask;
	u64				pmd_mask;
	u64				counter_mask;
	u64				low_bits;
	const struct pfm_pmc_desc	*pmcs;
	const struct pfm_pmd_desc	*pmds;
	const struct pfm_arch		*arch;
	unsigned int			(*min_period)(unsigned int num, u64 pmc);

	struct list_head		node;
	struct kmem_cache		*set_cache;
};

/* The description in use, or NULL. Stable while any context exists. */
extern struct pfm_pmu *pfm_pmu;

/* The PMCs as perfmon 2.0 numbers them */
static inline u64 pfm_v20_pmcs(void)
{
	return (pfm_pmu->pmc_mask | pfm_pmu->status_mask) &
	       ~(pfm_pmu->code_ranges | pfm_pmu->data_ranges);
}

int pfm_register_pmu(struct pfm_pmu *pmu);
void pfm_unregister_pmu(struct pfm_pmu *pmu);
void pfm_explain_no_pmu(const char *why);

/* This CPU's live monitor while it counts. The overflow interrupt touches no other. */
DECLARE_PER_CPU(struct pfm_monitor *, pfm_running_monitor);

#define pfm_running()	this_cpu_read(pfm_running_monitor)

/* The clock is dear, so only some interrupts of a monitor that can be throttled are timed. */
static __always_inline bool pfm_times_interrupt(struct pfm_monitor *mon)
{
	return mon->set->paced_pmds && !mon->untimed--;
}

bool pfm_handle_interrupt(struct pfm_monitor *mon, struct pt_regs *regs);
void pfm_account_interrupt(struct pfm_monitor *mon, u64 began);
void pfm_count_guest_entry(void);
void pfm_shift_view(struct pfm_monitor *mon, unsigned int num, unsigned int lead);
void pfm_count_spurious_interrupt(void);
void pfm_handle_interrupt_soon(void);

/*
 * A 64-bit counter is a base, which is a multiple of the hardware's range, plus
 * a negative offset that hardware counts up. The interrupt comes at offset 0,
 * and is an overflow if the base is 0 too. The base changes only then, not when
 * the thread is switched or migrated, which is what makes user-mode reads cheap.
 */
static inline u64 pfm_counter_base(u64 value, u64 low_bits)
{
	return (value | low_bits) + 1;
}

static inline s64 pfm_counter_offset(u64 value, u64 low_bits)
{
	return value | ~low_bits;
}

/* Bring a counter up to date with the @offset that stopped hardware shows. */
static inline void pfm_fold_counter(struct pfm_set *set, unsigned int num,
				    s64 offset, u64 low_bits)
{
	u64 base = pfm_counter_base(set->pmds[num].value, low_bits);

	set->pmds[num].value = base + offset;
	if (unlikely(offset >= 0)) {
		set->wrapped++;
		if (!base && !(set->quiet_pmds & BIT_ULL(num)))
			set->pending |= BIT_ULL(num);
	}
}

/* Change a counter's value without counting the difference as events. */
static inline void pfm_move_counter(struct pfm_pmd *pmd, u64 value)
{
	pmd->bias += value - pmd->value;
	pmd->value = value;
}

#endif /* _LINUX_PERFMON_PMU_H */
