// SPDX-License-Identifier: GPL-2.0
/*
 * The sampling formats "pebs_core" and "pebs": two headers for the same records.
 * pebs.c fills their buffers.
 */
#include <uapi/linux/perfmon_pebs.h>

#include "events.h"
#include "pebs.h"

static_assert(sizeof(struct pfm_pebs_core_smpl_arg) == 72);
static_assert(sizeof(struct pfm_pebs_core_smpl_hdr) == 144);
static_assert(sizeof(struct pfm_pebs_core_smpl_entry) == 144);
static_assert(sizeof(struct pfm_pebs_smpl_entry) == 200);
static_assert(sizeof(struct pfm_pebs_smpl_arg) == 256);
static_assert(sizeof(struct pfm_pebs_smpl_hdr) == 128);

#define PEBS_CORE_START		256
#define PEBS_CORE_RECORD	sizeof(struct pfm_pebs_core_smpl_entry)
#define PEBS_CORE_MIN_SIZE	544

#define PEBS_NO_COUNTER	"a PEBS buffer with no PEBS counter: set bit 0 of pmc17 and write pmd0"

static int pebs_check_period(const char *what, u64 value)
{
	if (!value || -value > PFM_PEBS_MAX_PERIOD)
		return pfm_refuse(-EINVAL,
				  "%s is %#llx, but PEBS can only reload -2^31 to -1 (a period of at most %llu)",
				  what, value, PFM_PEBS_MAX_PERIOD);
	if (-value < pfm_x86.min_pebs_period)
		return pfm_refuse(-EINVAL,
				  "%s is %lld, but PEBS on this processor needs at least %u events between records",
				  what, value, pfm_x86.min_pebs_period);
	return 0;
}

static int pebs_check_support(const struct pfm_pmu *pmu)
{
	if (!(pmu->pmc_mask & BIT_ULL(PFM_X86_PEBS_ENABLE)))
		return pfm_refuse(-EINVAL, "the %s PMU offers no PEBS here", pmu->name);
	return 0;
}

static int pebs_check_pmd(const struct pfarg_pmd *req)
{
	if (req->reg_num)
		return 0;
	if (req->reg_flags & PFM_REGFL_RANDOM || req->reg_random_mask)
		return pfm_refuse(-EINVAL, "pmd0: PEBS cannot have random periods");
	return pebs_check_period("pmd0: reg_value", req->reg_value) ?:
	       pebs_check_period("pmd0: reg_long_reset", req->reg_long_reset);
}

static int pebs_check_set(const struct pfm_registers *set)
{
	if (!set->precise_pmds)
		return 0;
	if (!(set->pmcs[0] & ARCH_PERFMON_EVENTSEL_ENABLE) ||
	    !(set->pmcs[0] & (ARCH_PERFMON_EVENTSEL_USR | ARCH_PERFMON_EVENTSEL_OS)))
		return pfm_refuse(-EINVAL,
				  "set %u: pmc0 does not enable the PEBS counter",
				  set->id);
	if (set->pmds[0].random)
		return pfm_refuse(-EINVAL, "pmd0: PEBS cannot have random periods");
	return pebs_check_period("pmd0: reg_long_reset", set->pmds[0].long_reset) ?:
	       pfm_x86_check_pebs_event(set->pmcs[0]);
}

static int pebs_core_validate(const struct pfm_pmu *pmu, const void *data, u64 *size)
{
	const struct pfm_pebs_core_smpl_arg *arg = data;
	u64 capacity = div_u64(arg->buf_size, PEBS_CORE_RECORD);
	int err = pebs_check_support(pmu) ?: pebs_check_period("cnt_reset", arg->cnt_reset);

	if (err)
		return err;
	if (pfm_x86.pebs_entry_size != PEBS_CORE_RECORD)
		return pfm_refuse(-EINVAL, "this processor's records need the format \"pebs\"");
	if (arg->buf_size < PEBS_CORE_MIN_SIZE)
		return pfm_refuse(-EINVAL,
				  "buf_size must be at least %u bytes",
				  PEBS_CORE_MIN_SIZE);
	if (!arg->intr_thres || arg->intr_thres > capacity)
		return pfm_refuse(-EINVAL,
				  "intr_thres must be from 1 to %llu, the records that fit",
				  capacity);

	*size = min(arg->buf_size, U64_MAX - PEBS_CORE_START) + PEBS_CORE_START;
	return 0;
}

static void pebs_core_init(const struct pfm_pmu *pmu, struct pfm_buffer *buf, const void *data)
{
	const struct pfm_pebs_core_smpl_arg *arg = data;
	struct pfm_pebs_core_smpl_hdr *hdr = buf->data;

	buf->start = PEBS_CORE_START;
	buf->limit = buf->start + (arg->intr_thres - 1) * PEBS_CORE_RECORD;
	buf->reload = arg->cnt_reset;

	hdr->buf_size = arg->buf_size;
	hdr->start_offs = buf->start - sizeof(*hdr);
	hdr->version = PFM_PEBS_CORE_SMPL_VERSION;
	hdr->ds.pebs_buf_base = buf->start;
	hdr->ds.pebs_abs_max = buf->size + 1;
	hdr->ds.pebs_intr_thres = buf->limit + PEBS_CORE_RECORD;
	hdr->ds.pebs_cnt_reset = arg->cnt_reset;
}

static void pebs_core_publish(struct pfm_buffer *buf)
{
	struct pfm_pebs_core_smpl_hdr *hdr = buf->data;

	/* A reader that sees the new index must see the records too. */
	smp_wmb();
	WRITE_ONCE(hdr->overflows, buf->overflows);
	WRITE_ONCE(hdr->ds.pebs_index, buf->used);
}

static struct pfm_format pebs_core_format = {
	.name		= PFM_PEBS_CORE_SMPL_NAME,
	.version	= PFM_PEBS_CORE_SMPL_VERSION,
	.arg_size	= sizeof(struct pfm_pebs_core_smpl_arg),
	.validate	= pebs_core_validate,
	.init		= pebs_core_init,
	.publish	= pebs_core_publish,
	.check_pmd	= pebs_check_pmd,
	.check_set	= pebs_check_set,
	.no_precise_pmd	= PEBS_NO_COUNTER,
};

static int pebs_validate(const struct pfm_pmu *pmu, const void *data, u64 *size)
{
	const struct pfm_pebs_smpl_arg *arg = data;
	size_t min = sizeof(struct pfm_pebs_smpl_hdr) + pfm_x86.pebs_entry_size;
	int err = pebs_check_support(pmu) ?: pebs_check_period("cnt_reset[0]", arg->cnt_reset[0]);

	if (err)
		return err;
	if (arg->buf_size < min)
		return pfm_refuse(-EINVAL, "buf_size must be at least %zu bytes", min);

	*size = arg->buf_size;
	return 0;
}

static void pebs_init(const struct pfm_pmu *pmu, struct pfm_buffer *buf, const void *data)
{
	const struct pfm_pebs_smpl_arg *arg = data;
	size_t size = pfm_x86.pebs_entry_size;
	struct pfm_pebs_smpl_hdr *hdr = buf->data;
	size_t capacity = (buf->size - sizeof(*hdr)) / size;
	/* Keep room for the records that come before the interrupt does. */
	size_t spare = min_t(size_t, capacity / 4, PFM_PEBS_SPARE_RECORDS);

	buf->start = sizeof(*hdr);
	buf->limit = buf->start + (capacity - spare - 1) * size;
	buf->reload = arg->cnt_reset[0];

	hdr->buf_size = buf->size;
	hdr->pebs_size = capacity * size;
	hdr->version = PFM_PEBS_SMPL_VERSION;
	hdr->entry_size = size;
}

static void pebs_publish(struct pfm_buffer *buf)
{
	struct pfm_pebs_smpl_hdr *hdr = buf->data;

	/* A reader that sees the new count must see the records too. */
	smp_wmb();
	WRITE_ONCE(hdr->overflows, buf->overflows);
	WRITE_ONCE(hdr->count, buf->count);
}

static struct pfm_format pebs_format = {
	.name		= PFM_PEBS_SMPL_NAME,
	.version	= PFM_PEBS_SMPL_VERSION,
	.arg_size	= sizeof(struct pfm_pebs_smpl_arg),
	.validate	= pebs_validate,
	.init		= pebs_init,
	.publish	= pebs_publish,
	.check_pmd	= pebs_check_pmd,
	.check_set	= pebs_check_set,
	.no_precise_pmd	= PEBS_NO_COUNTER,
};

static int __init pebs_formats_init(void)
{
	return pfm_register_format(&pebs_core_format) ?: pfm_register_format(&pebs_format);
}
device_initcall(pebs_formats_init);
