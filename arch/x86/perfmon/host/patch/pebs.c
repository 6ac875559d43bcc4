// SPDX-License-Identifier: GPL-2.0
/*
 * PEBS: moving records from the hardware's window to a sampling buffer.
 *
 * With page-table isolation, hardware can only write to the CPU entry area. perf
 * maps a window there for each CPU, which is perfmon's while it has PEBS. The
 * window is emptied whenever the counters stop, so it never mixes two monitors.
 */
#include <linux/perf_event.h>
#include <uapi/linux/perfmon_pebs.h>

#include "../../counters.h"
#include "../../format_pebs.h"
#include "../../user_ip.h"
#include "pebs.h"
#include "user.h"

#define PFM_PEBS_UP_TO(field)	offsetof(struct pfm_pebs_smpl_entry, field)

/* A record with %PFM_PEBS_GROUPS */
struct pfm_pebs_adaptive {
	struct pebs_basic	basic;
	struct pebs_meminfo	memory;
	struct pebs_gprs	regs;
};

/* By counter, the PMD that it was last armed for */
static DEFINE_PER_CPU(u8[PFM_X86_NR_PMDS], pfm_pebs_pmds);

void pfm_pebs_probe(void)
{
	if (pfm_x86_has_arch_pebs())
		pfm_x86.no_pebs = "perfmon does not support architectural PEBS";
	if (!x86_pmu.ds_pebs || x86_pmu.pebs_broken || x86_pmu.version < 2)
		return;

	if (x86_pmu.intel_cap.pebs_format < 4) {
		pfm_x86.pebs_entry_size = x86_pmu.pebs_record_size;
	} else if (x86_pmu.intel_cap.pebs_baseline) {
		pfm_x86.pebs_entry_size = sizeof(struct pfm_pebs_smpl_entry);
		pfm_x86.pebs_adaptive = true;
	}
	pfm_x86.pebs_for_all = x86_pmu.flags & PMU_FL_PEBS_ALL;
	pfm_x86.loads_need_aux = x86_pmu.flags & PMU_FL_MEM_LOADS_AUX;
	pfm_x86.pebs_tells_counters = x86_pmu.intel_cap.pebs_format >= 3;
}

/* perf keeps the windows for as long as anyone holds its reservation. */
int pfm_pebs_get_windows(void)
{
	if (x86_reserve_hardware())
		return pfm_refuse(-EBUSY, "another driver has reserved the PMU");
	if (x86_pmu.pebs_active)
		return 0;

	x86_release_hardware();
	return pfm_refuse(-ENOMEM, "no memory for the PEBS windows");
}

void pfm_pebs_put_windows(void)
{
	x86_release_hardware();
}

static size_t pfm_pebs_record_size(void)
{
	return pfm_x86.pebs_adaptive ? sizeof(struct pfm_pebs_adaptive) :
				       pfm_x86.pebs_entry_size;
}

/*
 * PEBS on this CPU has passed to perfmon. perf's note of the register stays as it
 * is, because KVM hands that note to the processor.
 */
void pfm_pebs_acquire(void)
{
	if (pfm_x86.pebs_adaptive)
		wrmsrq(MSR_PEBS_DATA_CFG, PFM_PEBS_GROUPS);
}

void pfm_pebs_release(void)
{
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);

	if (cpu->pebs_enable)
		pfm_x86_write_pebs_enable(cpu, 0, 0);
	if (pfm_x86.pebs_adaptive)
		wrmsrq(MSR_PEBS_DATA_CFG, this_cpu_read(cpu_hw_events.active_pebs_data_cfg));
}

/*
 * When a CPU returns, perf forgets the size of its records but not their groups,
 * and would misread the records of its next event. Go back to the state at boot.
 */
void pfm_pebs_cpu_up(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	if (!pfm_x86.pebs_adaptive || cpuc->n_pebs)
		return;

	cpuc->pebs_data_cfg = 0;
	cpuc->active_pebs_data_cfg = 0;
	cpuc->pebs_record_size = x86_pmu.pebs_record_size;
	wrmsrq(MSR_PEBS_DATA_CFG, 0);
}

/* In the debug store, the fixed counters come after as many general ones as it has room for. */
static unsigned int pfm_pebs_reset_index(unsigned int counter)
{
	if (likely(counter < PFM_X86_FIRST_FIXED))
		return counter;
	return counter - PFM_X86_FIRST_FIXED +
	       (x86_pmu.intel_cap.pebs_format < 5 ? MAX_PEBS_EVENTS_FMT4 : MAX_PEBS_EVENTS);
}

static noinline void pfm_pebs_enable(struct pfm_x86_cpu *cpu, unsigned int counter, u64 event)
{
	u64 bits = pfm_x86_global_bits(BIT_ULL(counter));

	bits |= (event & PFM_X86_EVENT_LOADS ? bits << 32 : 0) |
		(event & PFM_X86_EVENT_STORES ? PFM_PEBS_ENABLE_STORES : 0);
	pfm_x86_write_pebs_enable(cpu, cpu->pebs_counters | BIT_ULL(counter),
				  cpu->pebs_enable | bits);
}

void pfm_pebs_arm(const struct pfm_buffer *buf, const struct pfm_precise_counter *precise)
{
	struct debug_store *ds = this_cpu_ptr(&cpu_debug_store);
	struct pfm_x86_cpu *cpu = this_cpu_ptr(&pfm_x86_cpu);
	size_t size = pfm_pebs_record_size();
	size_t room = (size_t)(ds->pebs_absolute_maximum - ds->pebs_buffer_base) / size;
	size_t until_full = pfm_buffer_full(buf) ? 1 :
			    (buf->limit - buf->used) / pfm_x86.pebs_entry_size + 1;

	/* Records that perf's last event left behind are nobody's. */
	ds->pebs_index = ds->pebs_buffer_base;
	cpu->pebs_threshold = ds->pebs_buffer_base +
			      min(room - PFM_PEBS_SPARE_RECORDS, until_full) * size;
	ds->pebs_interrupt_threshold = cpu->pebs_threshold;
	ds->pebs_event_reset[pfm_pebs_reset_index(precise->counter)] =
		precise->reload & pfm_x86.counter_bits;
	this_cpu_write(pfm_pebs_pmds[precise->counter], precise->pmd);
	if (!(cpu->pebs_counters & BIT_ULL(precise->counter)))
		pfm_pebs_enable(cpu, precise->counter, precise->event);
}

/* The instruction that entered the kernel is a user event with a kernel state. */
static noinline void pfm_pebs_hide_kernel(struct task_struct *task, u64 ip, u64 cx, u64 pmds,
					  struct pfm_pebs_smpl_entry *entry)
{
	if (pfm_x86_in_syscall_entry(ip))
		ip = cx;
	else if (ip >= TASK_SIZE_MAX)
		ip = pfm_x86_user_ip(task, NULL);

	memset(entry, 0, pfm_x86.pebs_entry_size);
	entry->ip = ip < TASK_SIZE_MAX ? ip : 0;
	if (pfm_x86.pebs_entry_size > PFM_PEBS_UP_TO(exact_ip))
		entry->exact_ip = entry->ip;
	if (pfm_x86.pebs_tells_counters)
		entry->ia32_perf_global_status = pmds;
}

/* For this few, memcpy() would be a string instruction, which is slow to start. */
static __always_inline void pfm_pebs_copy_words(u64 *to, const u64 *from, unsigned int count)
{
#pragma GCC unroll 32
	for (unsigned int i = 0; i < count; i++)
		to[i] = from[i];
}

/* Each record is looked at in the window, because user space can watch the buffer. */
static __always_inline void pfm_pebs_copy_sized(struct task_struct *task, void *to,
						const void *from, size_t count, u64 limit,
						size_t size)
{
	for (; count; count--, from += size, to += size) {
		const struct pfm_pebs_smpl_entry *record = from;
		u64 exact_ip = size > PFM_PEBS_UP_TO(exact_ip) ? record->exact_ip : record->ip;
		u64 daddr = size > PFM_PEBS_UP_TO(daddr) ? record->daddr : 0;

		if (likely(max3(record->ip, exact_ip, daddr) <= limit))
			pfm_pebs_copy_words(to, from, size / sizeof(u64));
		else
			pfm_pebs_hide_kernel(task, min(record->ip, exact_ip), record->ecx,
					     pfm_x86.pebs_tells_counters ?
					     record->ia32_perf_global_status : 0, to);
	}
}

/* Formats 0 to 3 are each a longer part of the entry. A constant size unrolls the copy. */
static void pfm_pebs_copy(struct task_struct *task, void *to, const void *from, size_t count,
			  u64 limit)
{
	switch (pfm_x86.pebs_entry_size) {
	case PFM_PEBS_UP_TO(ia32_perf_global_status):
		return pfm_pebs_copy_sized(task, to, from, count, limit,
					   PFM_PEBS_UP_TO(ia32_perf_global_status));
	case PFM_PEBS_UP_TO(exact_ip):
		return pfm_pebs_copy_sized(task, to, from, count, limit, PFM_PEBS_UP_TO(exact_ip));
	case PFM_PEBS_UP_TO(tsc):
		return pfm_pebs_copy_sized(task, to, from, count, limit, PFM_PEBS_UP_TO(tsc));
	default:
		return pfm_pebs_copy_sized(task, to, from, count, limit,
					   sizeof(struct pfm_pebs_smpl_entry));
	}
}

/* One by one: for an initialiser the compiler would first copy them all to the stack. */
static void pfm_pebs_convert_registers(struct pfm_pebs_smpl_entry *entry,
				       const struct pebs_gprs *regs)
{
	entry->eflags = regs->flags;
	entry->ip = regs->ip;
	entry->eax = regs->ax;
	entry->ebx = regs->bx;
	entry->ecx = regs->cx;
	entry->edx = regs->dx;
	entry->esi = regs->si;
	entry->edi = regs->di;
	entry->ebp = regs->bp;
	entry->esp = regs->sp;
	entry->r8 = regs->r8;
	entry->r9 = regs->r9;
	entry->r10 = regs->r10;
	entry->r11 = regs->r11;
	entry->r12 = regs->r12;
	entry->r13 = regs->r13;
	entry->r14 = regs->r14;
	entry->r15 = regs->r15;
}

static void pfm_pebs_convert(struct task_struct *task, struct pfm_pebs_smpl_entry *entry,
			     const struct pfm_pebs_adaptive *record, size_t count, u64 limit)
{
	/* From Golden Cove on, the field has the instruction's latency too, below the load's. */
	const bool split = x86_pmu.flags & PMU_FL_INSTR_LATENCY;
	const u64 latency_bits = split ? U16_MAX : U64_MAX;
	const unsigned int latency_shift = split ? 32 : 0;

	for (; count; count--, entry++, record++) {
		const struct pebs_gprs *regs = &record->regs;

		if (unlikely(max3(regs->ip, record->basic.ip, record->memory.address) > limit)) {
			pfm_pebs_hide_kernel(task, min(regs->ip, record->basic.ip), regs->cx,
					     record->basic.applicable_counters, entry);
			continue;
		}

		pfm_pebs_convert_registers(entry, regs);
		entry->ia32_perf_global_status = record->basic.applicable_counters;
		entry->daddr = record->memory.address;
		entry->dsrc_enc = record->memory.aux;
		entry->latency = pfm_pebs_latency(record->memory) >> latency_shift & latency_bits;
		entry->exact_ip = record->basic.ip;
		entry->tsx_tuning = record->memory.tsx_tuning;
		entry->tsc = record->basic.tsc;
	}
}

/* Count each counter's records, and make them name PMDs instead. One can be that of several. */
static noinline void pfm_pebs_attribute(struct pfm_precise *precise, void *window, size_t count)
{
	const u8 *pmds = *this_cpu_ptr(&pfm_pebs_pmds);
	size_t size = pfm_pebs_record_size();
	unsigned int counter;

	window += pfm_x86.pebs_adaptive ?
		  offsetof(struct pebs_basic, applicable_counters) :
		  offsetof(struct pfm_pebs_smpl_entry, ia32_perf_global_status);
	for (; count; count--, window += size) {
		u64 *field = window, named = 0;

		pfm_for_each_reg(counter, pfm_x86_from_perf(*field) & precise->counters) {
			precise->records[counter]++;
			named |= BIT_ULL(pmds[counter]);
		}
		*field = named;
	}
}

static void pfm_pebs_count_records(struct pfm_precise *precise, void *window, size_t count)
{
	unsigned int counter, first = pfm_lowest_reg(precise->counters);

	if (likely(precise->counters == (BIT_ULL(first) & PFM_X86_GENERAL) &&
		   this_cpu_read(pfm_pebs_pmds[first]) == first) || !pfm_x86.pebs_tells_counters) {
		precise->records[first] = count;
		return;
	}

	pfm_for_each_reg(counter, precise->counters)
		precise->records[counter] = 0;
	pfm_pebs_attribute(precise, window, count);
}

static void pfm_pebs_empty_window(struct pfm_precise *precise)
{
	struct debug_store *ds = this_cpu_ptr(&cpu_debug_store);
	void *window = (void *)(unsigned long)ds->pebs_buffer_base;
	size_t room = ds->pebs_absolute_maximum - ds->pebs_buffer_base;
	size_t filled = min_t(size_t, ds->pebs_index - ds->pebs_buffer_base, room);
	struct pfm_buffer *buf = precise->buffer;
	size_t size = pfm_pebs_record_size();
	size_t made = filled / size, kept;
	u64 limit = precise->kernel ? U64_MAX : TASK_SIZE_MAX - 1;

	pfm_pebs_count_records(precise, window, made);
	precise->lost = 0;
	if (!made)
		return;

	kept = min(made, (buf->size - buf->used) / pfm_x86.pebs_entry_size);
	if (pfm_x86.pebs_adaptive)
		pfm_pebs_convert(precise->task, buf->data + buf->used, window, kept, limit);
	else
		pfm_pebs_copy(precise->task, buf->data + buf->used, window, kept, limit);

	buf->used += kept * pfm_x86.pebs_entry_size;
	buf->count += kept;
	buf->format->publish(buf);

	/* A full window drops records without a trace: own up to one at least. */
	precise->lost = made - kept + (filled + size > room);
	ds->pebs_index = ds->pebs_buffer_base;
}

bool pfm_pebs_at_threshold(void)
{
	struct debug_store *ds = this_cpu_ptr(&cpu_debug_store);

	return ds->pebs_index >= ds->pebs_interrupt_threshold;
}

void pfm_pebs_drain(struct pfm_precise *precise)
{
	/* First, because an empty window no longer explains an NMI. */
	pfm_x86_note_causes(pfm_pebs_at_threshold());
	barrier();

	pfm_pebs_empty_window(precise);
	pfm_x86_clear_status(pfm_x86_status_bits(precise->counters | PFM_X86_PEBS));
	if (precise->armed)
		pfm_x86_write_pebs_enable(this_cpu_ptr(&pfm_x86_cpu), 0, 0);
}

device_initcall(pfm_pebs_init_formats);
