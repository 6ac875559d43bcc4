// SPDX-License-Identifier: GPL-2.0
/*
 * The "callstack" sampling format: the default one, and the callers.
 */
#include <linux/perf_event.h>
#include <linux/perfmon_format.h>
#include <uapi/linux/perfmon_formats.h>

#define CALLSTACK_MAX_SIZE \
	struct_size_t(struct perf_callchain_entry, ip, PFM_CALLSTACK_MAX_DEPTH)

static int callstack_validate(const struct pfm_pmu *pmu, const void *arg, u64 *size)
{
	return pfm_dfl_validate(pmu, arg, size, CALLSTACK_MAX_SIZE);
}

static void callstack_init(const struct pfm_pmu *pmu, struct pfm_buffer *buf, const void *arg)
{
	pfm_dfl_init(pmu, buf, arg, CALLSTACK_MAX_SIZE);
}

static void callstack_record(struct pfm_buffer *buf, const struct pfm_sample *sample)
{
	struct perf_callchain_entry *chain;

	pfm_dfl_add_entry(buf, sample);
	chain = buf->data + buf->used;
	pfm_walk_stack(sample, chain, PFM_CALLSTACK_MAX_DEPTH);
	buf->used += struct_size(chain, ip, chain->nr);
	pfm_dfl_publish(buf);
}

static struct pfm_format callstack_format = {
	.name		= PFM_CALLSTACK_SMPL_NAME,
	.version	= PFM_DFL_SMPL_VERSION,
	.arg_size	= sizeof(struct pfm_dfl_smpl_arg),
	.owner		= THIS_MODULE,
	.validate	= callstack_validate,
	.init		= callstack_init,
	.record		= callstack_record,
	.publish	= pfm_dfl_publish,
};

module_driver(callstack_format, pfm_register_format, pfm_unregister_format);

MODULE_ALIAS_PFM_FORMAT(PFM_CALLSTACK_SMPL_NAME);
MODULE_DESCRIPTION("perfmon sampling format with call stacks");
MODULE_LICENSE("GPL");
