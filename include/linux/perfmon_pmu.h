/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the perfmon core asks of a PMU description and of its back end.
 *
 * A PMD is a register of a context, and a counter is hardware. Both take their
 * numbers from the description, but the core may put pmd0 on counter 1.
 *
 * The description of a hybrid processor has the registers of all its types of core.
 * A set holds its PMCs once for each type, and is placed on each by itself.
 *
 * A counter is set to a negative offset, counts up, and interrupts at 0.
 */
#ifndef _LINUX_PERFMON_PMU_H
#define _LINUX_PERFMON_PMU_H

#include <linux/list.h>
#include <linux/perfmon_format.h>

/**
 * struct pfm_pmc_desc - a configuration register
 * @name: as in the processor's manual.
 * @addr: the hardware's address for it.
 * @dfl: its value in a new set.
 * @rsvd: the bits that always keep their default.
 * @cpu_bits: the bits that make it count more than the thread that is running.
 * @excluding_bits: the privilege bits that count a level when they are clear.
 * @pmds: the PMDs that it drives.
 * @may_quiet: it accepts %PFM_REGFL_NO_EMUL64.
 * @takes_extra: it accepts %PFM_REGFL_EXTRA.
 * @names_precise: its value is a bitmap of the PMDs whose samples hardware stores.
 */
struct pfm_pmc_desc {
	char		name[16];
	unsigned long	addr;
	u64		dfl;
	u64		rsvd;
	u64		cpu_bits;
	u64		excluding_bits;
	u64		pmds;
	bool		may_quiet;
	bool		takes_extra;
	bool		names_precise;
};

/**
 * struct pfm_pmd_desc - a data register
 * @name: as in the processor's manual.
 * @addr: the hardware's address for it.
 * @rsvd: the bits that the hardware does not have.
 * @user_bits: the bits of its PMC that make it count user mode.
 * @kernel_bits: the same for kernel mode.
 * @index: what a user-mode read calls the counter.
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

/* What the fate of a PMC's new value can depend on */
struct pfm_pmc_check {
	const struct pfm_registers	*set;		/* before the write */
	const struct pfm_format		*format;	/* or NULL */
	bool				system_wide;
	bool				started;
};

/**
 * struct pfm_reservation - a session, for what it needs besides counters
 * @task: the thread that it was loaded on, or NULL for CPUs and cgroups.
 * @all_threads: it takes the whole process of @task.
 * @private: for the back end; NULL at first.
 */
struct pfm_reservation {
	struct task_struct	*task;
	bool			all_threads;
	void			*private;
};

/* Bits of an event */
#define PFM_EVENT_ALONE		BIT_ULL(63)	/* it needs a counter to itself */
#define PFM_EVENT_USER_ONLY	BIT_ULL(62)	/* it stands still while the kernel runs */
#define PFM_EVENT_PICKY		BIT_ULL(61)	/* it has needs, or its own counter may not do */
#define PFM_EVENT_COMPUTED	BIT_ULL(60)	/* the hardware does not hold its offset */

/**
 * struct pfm_needs - what an event needs besides its counter
 * @extras: the extra registers of which one has to hold its PMC's extra value.
 * @helper: an event that has to be counted beside it, or 0.
 * @partner: 0; or else its counter is even, and the next has to hold this event.
 */
struct pfm_needs {
	u64	extras;
	u64	helper;
	u64	partner;
};

/* A counter whose samples hardware stores, and gives @reload after each */
struct pfm_precise_counter {
	u64		event;
	u64		reload;
	unsigned int	counter;
	unsigned int	pmd;
};

/**
 * struct pfm_precise - the taking of samples that hardware has stored
 * @buffer: where they go.
 * @task: whose they are.
 * @counters: those that have made them.
 * @kernel: the reader may see kernel addresses.
 * @armed: a counter has overflowed, and its record is yet to come. Cancel that.
 * @lost: gets how many did not reach @buffer.
 * @records: gets, for each of @counters, how many the hardware made.
 */
struct pfm_precise {
	struct pfm_buffer	*buffer;
	struct task_struct	*task;
	u64			counters;
	bool			kernel;
	bool			armed;
	u32			lost;
	u32			records[PFM_NR_REGS];
};

/**
 * struct pfm_pmu_ops - how a back end drives its PMUs
 * @check_pmc: refuse a value for a PMC, or adjust it.
 * @check_extras: refuse to start with a set that has extra values.
 * @find_event: optional; answer %PFM_CMD_FIND_EVENT.
 * @own: optional; the first session is about to begin. May refuse.
 * @disown: optional; the last has ended, and every counter has been released.
 * @rest: optional; there has been no session for a while.
 * @reserve: get what @set needs besides counters, or refuse. Comes for each set at
 *	load, and before each change to a loaded one.
 * @unreserve: give all that back.
 * @may_read_in_user_mode: whether policy allows that at present.
 * @count_range_users: the system-wide sessions, and the debugged threads, that
 *	hold range registers. Optional.
 * @core_type: optional; that of @cpu, or -1 if it is not known yet.
 * @event: what PMD @num counts on a @type of core, or 0 for nothing. Equal events
 *	count alike, on whichever counter.
 * @counters_for: the counters known to count the @event of PMD @num; or, if the
 *	program has @vouched for some, those not known to fail.
 * @find_needs: for an @event that has %PFM_EVENT_PICKY; @needs is zeroed.
 * @event_with: what @event has to become, to use the register @extra.
 * @records_at_once: whether the precise @event is recorded by the overflow of
 *	@counter itself, which otherwise only arms the hardware.
 * @foreign: the counters that another driver keeps on @cpu, or if that is -1, on any
 *	of that @type. Calls are serialised with each other, and with @rest.
 * @name_foreign: say for whom it keeps @counter.
 * @acquire: take @counters on this CPU; they are then disabled and count nothing.
 *	Fails if another driver keeps one for the whole CPU, unless we @insist.
 * @release: give back @counters, which are disabled, and leave no trace in them.
 * @lock_extra: only where sibling threads share the extra registers; keep @extra from
 *	them, unless they want the same @value. A @value of 0 is like no other.
 * @unlock_extra: undo that.
 * @cpu_up: this CPU has lost its registers, and is back. Optional.
 * @allow_reads: let the current thread read counters in user mode, or stop that.
 * @set_gate: optional; on a PMU where a thread starts and stops with no system
 *	call, set that switch of @task, and say whether it @owns it.
 * @get_gate: get that switch.
 * @load: make the stopped PMU hold @set for @task, or for the CPU if that is NULL.
 *	@gated is as for @set_gate. A NULL @set blanks it.
 * @select: make @counters count @events, which are indexed by counter. The event of an
 *	extra register is its value.
 * @enable: let exactly @counters count.
 * @read: store the offset of each of @counters. Returns those that have overflowed.
 * @write: set a counter that stands still. A PMD that is no counter takes any value.
 * @acknowledge: clear the overflows of @counters, which stand still.
 * @arm_precise: let hardware store samples for @buffer, once @counter is enabled.
 * @drain_precise: move them there. The counters are disabled.
 * @user_ip: where @task left user mode, or 0. @regs are those of an interrupt
 *	in kernel mode, or NULL.
 *
 * A PMU that sessions can share has @event to @acquire, and @select. Any other has
 * @load, and serves one session at a time. Precise samplers and extra registers are
 * acquired and released like counters.
 *
 * From @acquire on they run with interrupts off, perhaps under a runqueue lock;
 * from @load on also in the overflow interrupt, which may be an NMI.
 */
struct pfm_pmu_ops {
	int (*check_pmc)(const struct pfm_pmc_check *check, struct pfarg_pmc *req);
	int (*check_extras)(const struct pfm_registers *set);
	int (*find_event)(struct pfarg_event *req);
	int (*own)(void);
	void (*disown)(void);
	void (*rest)(void);
	int (*reserve)(struct pfm_reservation *session, const struct pfm_registers *set);
	void (*unreserve)(struct pfm_reservation *session);
	bool (*may_read_in_user_mode)(void);
	void (*count_range_users)(unsigned int *sessions, unsigned int *debugged);

	int (*core_type)(unsigned int cpu);
	u64 (*event)(const struct pfm_registers *set, unsigned int type, unsigned int num);
	u64 (*counters_for)(unsigned int type, unsigned int num, u64 event, bool vouched);
	void (*find_needs)(unsigned int type, u64 event, u64 extra_value, struct pfm_needs *needs);
	u64 (*event_with)(unsigned int type, u64 event, unsigned int extra);
	bool (*records_at_once)(unsigned int type, u64 event, unsigned int counter);
	u64 (*foreign)(int cpu, unsigned int type);
	void (*name_foreign)(int cpu, unsigned int type, unsigned int counter, char *name,
			     size_t size);

	bool (*acquire)(u64 counters, bool insist);
	void (*release)(u64 counters);
	bool (*lock_extra)(unsigned int extra, u64 value);
	void (*unlock_extra)(unsigned int extra);
	void (*cpu_up)(void);
	void (*allow_reads)(bool allow);
	void (*set_gate)(struct task_struct *task, bool open, bool owns);
	bool (*get_gate)(struct task_struct *task);

	void (*load)(const struct pfm_registers *set, struct task_struct *task, bool gated);
	void (*select)(u64 counters, const u64 *events);
	void (*enable)(u64 counters);
	u64 (*read)(u64 counters, s64 *offsets);
	void (*write)(unsigned int counter, s64 offset);
	void (*acknowledge)(u64 counters);
	void (*arm_precise)(const struct pfm_buffer *buffer,
			    const struct pfm_precise_counter *counter);
	void (*drain_precise)(struct pfm_precise *precise);
	unsigned long (*user_ip)(struct task_struct *task, struct pt_regs *regs);
};

/**
 * struct pfm_pmu - the description of a PMU
 * @name: the model, as sysfs shows it.
 * @owner: the module.
 * @generic: a description that is not generic is preferred.
 * @pmcs_use_pmds: a PMC that counts some level puts its PMDs to use.
 * @pmc_mask: the PMCs that a set holds.
 * @code_ranges: those of them that perfmon 2.0 writes with %PFM_WRITE_IBRS.
 * @data_ranges: the same for %PFM_WRITE_DBRS.
 * @status_mask: the PMCs that exist besides, and that only the kernel writes.
 * @pmd_mask: the PMDs that exist.
 * @counter_mask: those of them that are counters.
 * @computed_mask: those of the counters that are worked out from others.
 * @precise_unit: a bit outside @pmd_mask, for the hardware that stores samples.
 * @extra_mask: further such bits, for the extra registers.
 * @min_precise_period: the least distance from its overflow at which a counter may be
 *	set that records at once.
 * @nr_types: of core. If it is 0, the core fills in one that has every counter.
 * @types: see above.
 * @pmcs: by register number.
 * @pmds: by register number.
 * @ops: the back end.
 * @min_period: the shortest period that a counter can keep when its PMC holds
 *	@pmc. NULL if there is no such limit.
 * @low_bits: for each counter, the range of its offsets less one.
 * @pmc_stride: the words that a set has for each type. Private to the core, like the rest.
 * @node: see above.
 * @set_cache: see above.
 */
struct pfm_pmu {
	const char			*name;
	struct module			*owner;
	bool				generic;
	bool				pmcs_use_pmds;
	u64				pmc_mask;
	u64				code_ranges;
	u64				data_ranges;
	u64				status_mask;
	u64				pmd_mask;
	u64				counter_mask;
	u64				computed_mask;
	u64				precise_unit;
	u64				extra_mask;
	unsigned int			min_precise_period;
	unsigned int			nr_types;
	struct pfm_core_type		types[PFM_MAX_TYPES];
	const struct pfm_pmc_desc	*pmcs;
	const struct pfm_pmd_desc	*pmds;
	const struct pfm_pmu_ops	*ops;
	unsigned int			(*min_period)(unsigned int num, u64 pmc);
	u64				low_bits[PFM_NR_REGS];

	unsigned int			pmc_stride;
	struct list_head		node;
	struct kmem_cache		*set_cache;
};

#define pfm_for_each_type(type, pmu) \
	for (unsigned int type = 0; type < (pmu)->nr_types; type++)

static inline u64 *pfm_pmcs_of(const struct pfm_registers *set, unsigned int type)
{
	return set->pmcs + type * set->pmu->pmc_stride;
}

/* By PMC that takes one; 0 for none */
static inline u64 *pfm_extras_of(const struct pfm_registers *set, unsigned int type)
{
	return pfm_pmcs_of(set, type) + fls64(set->pmu->pmc_mask);
}

int pfm_register_pmu(struct pfm_pmu *pmu);
void pfm_unregister_pmu(struct pfm_pmu *pmu);
void pfm_explain_no_pmu(const char *why);

/* The overflow interrupt */
enum pfm_interrupt {
	PFM_INTERRUPT_IDLE,	/* none of our counters is enabled */
	PFM_INTERRUPT_PUT_OFF,	/* the interrupted code will look, and enable them anew */
	PFM_INTERRUPT_HANDLED,	/* they stand still until pfm_end_interrupt() */
};

enum pfm_interrupt pfm_begin_interrupt(struct pt_regs *regs);
void pfm_end_interrupt(void);

/* For a back end that shares the PMU with another driver; interrupts are off. */
u64 pfm_counters_in_use(void);
u64 pfm_reserved_counters(int cpu, bool yielding);
void pfm_surrender_counters(u64 counters);
void pfm_without_interrupts(void (*fn)(void *arg), void *arg);
void pfm_count_guest_entry(void);
void pfm_counters_exposed(bool exposed);

/* For a user-mode read that has faulted */
bool pfm_grant_user_reads(void);
bool pfm_emulate_user_read(u32 index, s64 *offset);

bool pfm_session_monitors(const struct pfm_reservation *session, struct task_struct *task);

#endif /* _LINUX_PERFMON_PMU_H */
