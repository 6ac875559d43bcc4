// SPDX-License-Identifier: GPL-2.0
/*
 * The arithmetic of a PMD whose samples the hardware stores, and which it reloads.
 * An overflow only arms the hardware, and the record is of the next event.
 */
#include "precise.h"
#include "reset.h"

static u64 pfm_precise_period(const struct pfm_buffer *buf)
{
	return 1 - buf->reload;
}

/*
 * A counter that is too near its overflow is set back. A thread that always stops
 * short of its record would get none, so each period that is spent this way is lost.
 */
static void pfm_put_off_record(struct pfm_monitor *mon, struct pfm_count *count, u64 least)
{
	mon->put_off += count->value + least;
	if (mon->put_off >= pfm_precise_period(mon->buffer)) {
		mon->put_off -= pfm_precise_period(mon->buffer);
		mon->totals.gaps.lost_samples++;
	}
	pfm_move_count(count, -least);
}

/* Before the counter is given the PMD's value */
void pfm_arm_precise(struct pfm_cpu *cpu, struct pfm_monitor *mon)
{
	struct pfm_count *count = &mon->tally->counts[__ffs64(mon->set->regs.precise_pmds)];

	cpu->pmu->ops->arm_precise(mon->buffer);
	if (count->value && -count->value < cpu->pmu->min_precise_period)
		pfm_put_off_record(mon, count, cpu->pmu->min_precise_period);
}

/* After the counter has been disabled and read */
void pfm_drain_precise(struct pfm_cpu *cpu, struct pfm_monitor *mon)
{
	unsigned int num = __ffs64(mon->set->regs.precise_pmds);
	struct pfm_count *count = &mon->tally->counts[num];
	s64 offset = cpu->offsets[mon->plan->counter_of[num]];
	struct pfm_precise precise = {
		.buffer	= mon->buffer,
		.task	= pfm_counted_task(mon),
		.kernel	= mon->set->kernel_pmds & BIT_ULL(num),
		.armed	= offset >= 0,
	};

	cpu->pmu->ops->drain_precise(&precise);
	mon->totals.gaps.lost_samples += precise.lost;
	count->bias -= precise.records * pfm_precise_period(mon->buffer);
	count->value = offset;

	/* No register holds that it was armed, so it overflows again on the next event. */
	if (precise.armed)
		pfm_move_count(count, -1);

	/* A full buffer is an overflow, and the events since the last record its overshoot. */
	if (pfm_buffer_full(mon->buffer)) {
		pfm_move_count(count, min(count->value - mon->buffer->reload,
					  ~mon->set->regs.pmds[num].long_reset));
		mon->tally->pending |= BIT_ULL(num);
	} else if (mon->flushes && mon->buffer->used > mon->buffer->size / 2) {
		pfm_ask_for(mon, PFM_TODO_FLUSH);
	}
}
