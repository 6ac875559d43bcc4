// SPDX-License-Identifier: GPL-2.0
/* The registers of Intel's architectural PMU. */
#include "qemu/osdep.h"
#include "intel.h"

#define MISC_ENABLE_PMU		BIT_ULL(7)
#define MISC_ENABLE_NO_BTS	BIT_ULL(11)
#define MISC_ENABLE_NO_PEBS	BIT_ULL(12)

#define DEBUGCTL_FREEZE		BIT_ULL(12)
#define DEBUGCTL_VALID		0xffc3

/* A fixed counter's field of IA32_FIXED_CTR_CTRL. */
#define FIXED_BITS		4
#define FIXED_KERNEL		BIT_ULL(0)
#define FIXED_USER		BIT_ULL(1)
#define FIXED_INTERRUPT		BIT_ULL(3)

/* The architectural events, in the order of CPUID leaf 0xa. */
static const uint16_t architectural_events[] = {
	0x003c, 0x00c0, 0x013c, 0x4f2e, 0x412e, 0x00c4, 0x00c5,
};

static uint32_t absent_events(const struct pmu_model *model)
{
	uint32_t absent = 0;

	for (int i = 0; i < ARRAY_SIZE(architectural_events); i++)
		if (!pmu_find_event(model, architectural_events[i]))
			absent |= BIT(i);
	return absent;
}

static void intel_cpuid(const struct pmu *pmu, uint32_t leaf, struct pmu_cpuid *r)
{
	const struct pmu_model *model = pmu->model;

	switch (leaf) {
	case 0x1:
		r->ecx |= CPUID_EXT_DTES64 | CPUID_EXT_PDCM;
		r->edx |= CPUID_DTS;
		break;
	case 0xa:
		r->eax = model->version | model->general << 8 | model->width << 16 |
			 ARRAY_SIZE(architectural_events) << 24;
		r->ebx = absent_events(model);
		r->ecx = 0;
		r->edx = model->fixed | model->width << 5;
		break;
	}
}

uint64_t pmu_intel_misc_enable(uint64_t written)
{
	return (written | MISC_ENABLE_PMU | MISC_ENABLE_NO_BTS) & ~MISC_ENABLE_NO_PEBS;
}

static uint64_t fixed_control_bits(const struct pmu_model *model)
{
	uint64_t field = FIXED_KERNEL | FIXED_USER | FIXED_INTERRUPT, bits = 0;

	for (int i = 0; i < model->fixed; i++)
		bits |= field << i * FIXED_BITS;
	return bits;
}

static uint64_t status_bits(const struct pmu_model *model)
{
	return pmu_counter_mask(model) | STATUS_PEBS_BUFFER | STATUS_CHANGED;
}

static bool is_canonical(uint64_t address)
{
	return address == sextract64(address, 0, 48);
}

static bool intel_read(const struct pmu *pmu, uint32_t msr, uint64_t *value)
{
	const struct pmu_model *model = pmu->model;
	const struct pmu_state *s = &pmu->state;

	if (msr - MSR_P6_PERFCTR0 < model->general)
		*value = s->counters[msr - MSR_P6_PERFCTR0].value;
	else if (msr - MSR_P6_EVNTSEL0 < model->general)
		*value = s->select[msr - MSR_P6_EVNTSEL0];
	else if (msr - MSR_CORE_PERF_FIXED_CTR0 < model->fixed)
		*value = s->counters[PMU_FIRST_FIXED + msr - MSR_CORE_PERF_FIXED_CTR0].value;
	else if (msr == MSR_CORE_PERF_FIXED_CTR_CTRL)
		*value = s->fixed_control;
	else if (msr == MSR_CORE_PERF_GLOBAL_STATUS)
		*value = s->status;
	else if (msr == MSR_CORE_PERF_GLOBAL_CTRL)
		*value = s->global_control;
	else if (msr == MSR_CORE_PERF_GLOBAL_OVF_CTRL)
		*value = 0;
	else if (msr == MSR_IA32_PERF_CAPABILITIES)
		*value = model->capabilities;
	else if (msr == MSR_IA32_DEBUGCTL)
		*value = s->debug_control;
	else if (msr == MSR_IA32_PEBS_ENABLE)
		*value = s->pebs_enable;
	else if (msr == MSR_IA32_DS_AREA)
		*value = s->ds_area;
	else
		return false;
	return true;
}

static bool write_full_width(struct pmu *pmu, unsigned int i, uint64_t value)
{
	if (value & ~pmu_value_mask(pmu->model))
		return false;
	pmu_set_counter(pmu, i, value);
	return true;
}

static bool intel_write(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	const struct pmu_model *model = pmu->model;
	struct pmu_state *s = &pmu->state;

	if (msr - MSR_P6_PERFCTR0 < model->general) {
		pmu_set_counter(pmu, msr - MSR_P6_PERFCTR0, (int32_t)value);
		return true;
	}
	if (msr - MSR_P6_EVNTSEL0 < model->general)
		return pmu_store(&s->select[msr - MSR_P6_EVNTSEL0], value, model->select_bits);
	if (msr - MSR_CORE_PERF_FIXED_CTR0 < model->fixed)
		return write_full_width(pmu, PMU_FIRST_FIXED + msr - MSR_CORE_PERF_FIXED_CTR0,
					value);

	switch (msr) {
	case MSR_CORE_PERF_FIXED_CTR_CTRL:
		return pmu_store(&s->fixed_control, value, fixed_control_bits(model));
	case MSR_CORE_PERF_GLOBAL_CTRL:
		return pmu_store(&s->global_control, value, pmu_counter_mask(model));
	case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
		if (value & ~status_bits(model))
			return false;
		s->status &= ~value;
		return true;
	case MSR_IA32_DEBUGCTL:
		return pmu_store(&s->debug_control, value, DEBUGCTL_VALID);
	case MSR_IA32_PEBS_ENABLE:
		return pmu_store(&s->pebs_enable, value, model->pebs_counters);
	case MSR_IA32_DS_AREA:
		return is_canonical(value) && pmu_store(&s->ds_area, value, UINT64_MAX);
	default:
		return false;
	}
}

/* The selector that means the same as fixed counter @i's field. */
static uint64_t fixed_select(const struct pmu_state *s, unsigned int i)
{
	uint64_t field = s->fixed_control >> i * FIXED_BITS;

	return (field & FIXED_KERNEL ? SELECT_ENABLE | SELECT_KERNEL : 0) |
	       (field & FIXED_USER ? SELECT_ENABLE | SELECT_USER : 0) |
	       (field & FIXED_INTERRUPT ? SELECT_INTERRUPT : 0);
}

static void intel_configure(struct pmu *pmu)
{
	const struct pmu_model *model = pmu->model;
	struct pmu_state *s = &pmu->state;

	for (int i = 0; i < model->general; i++)
		pmu_configure_counter(pmu, i, pmu_find_event(model, s->select[i]),
				      s->select[i]);
	for (int i = 0; i < model->fixed; i++)
		pmu_configure_counter(pmu, PMU_FIRST_FIXED + i, &model->fixed_events[i],
				      fixed_select(s, i));
}

void pmu_intel_freeze(struct pmu *pmu)
{
	if (!(pmu->state.debug_control & DEBUGCTL_FREEZE))
		return;
	pmu->state.global_control = 0;
	intel_configure(pmu);
}

const struct pmu_vendor pmu_intel = {
	.name		= CPUID_VENDOR_INTEL,
	.masks_lvt	= true,
	.cpuid		= intel_cpuid,
	.read		= intel_read,
	.write		= intel_write,
	.configure	= intel_configure,
};
