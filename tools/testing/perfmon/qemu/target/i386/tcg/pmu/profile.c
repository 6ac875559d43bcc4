// SPDX-License-Identifier: GPL-2.0
/*
 * Instruction counts by address, which the guest controls and fetches with
 * CPUID. There is one profile, of all CPUs. Opening and closing it throw away
 * all translated code, so that it costs nothing while closed.
 */
#include "qemu/osdep.h"
#include "pmu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"

#define CPUID_PROFILE_CONTROL	0x4fffff01
#define CPUID_PROFILE_FETCH	0x4fffff02

enum command {
	PROFILE_PAUSE,
	PROFILE_RESUME,
	PROFILE_OPEN,
	PROFILE_CLOSE,
};

struct entry {
	uint64_t address;	/* first, as it is the key */
	uint64_t count;
};

static bool is_open, recording;

static GMutex lock;
static GHashTable *by_address;
static GPtrArray *entries;

bool pmu_profile_is_open(void)
{
	return qatomic_read(&is_open);
}

void helper_pmu_profile(CPUX86State *env)
{
	uint64_t address = env->pmu_insn_pc;
	struct entry *entry;

	if (!qatomic_read(&recording))
		return;

	g_mutex_lock(&lock);
	entry = g_hash_table_lookup(by_address, &address);
	if (!entry) {
		entry = g_new0(struct entry, 1);
		entry->address = address;
		g_hash_table_add(by_address, entry);
		g_ptr_array_add(entries, entry);
	}
	entry->count++;
	g_mutex_unlock(&lock);
}

static void clear(void)
{
	if (entries) {
		g_hash_table_unref(by_address);
		g_ptr_array_unref(entries);
	}
	by_address = g_hash_table_new(g_int64_hash, g_int64_equal);
	entries = g_ptr_array_new_with_free_func(g_free);
}

static void control(CPUState *cs, uint32_t command)
{
	if (command == PROFILE_OPEN)
		clear();
	if (command == PROFILE_OPEN || command == PROFILE_CLOSE) {
		qatomic_set(&is_open, command == PROFILE_OPEN);
		tb_flush(cs);
	}
	qatomic_set(&recording, is_open && command == PROFILE_RESUME);
}

static struct pmu_cpuid fetch(uint32_t index)
{
	struct entry entry = {};

	if (entries && index < entries->len)
		entry = *(struct entry *)g_ptr_array_index(entries, index);

	return (struct pmu_cpuid){
		.eax = entry.address,
		.edx = entry.address >> 32,
		.ebx = entry.count,
		.ecx = entry.count >> 32,
	};
}

void pmu_profile_cpuid(CPUX86State *env, uint32_t leaf, struct pmu_cpuid *r)
{
	if (leaf != CPUID_PROFILE_CONTROL && leaf != CPUID_PROFILE_FETCH)
		return;

	g_mutex_lock(&lock);
	if (leaf == CPUID_PROFILE_FETCH) {
		*r = fetch(env->regs[R_ECX]);
	} else {
		control(env_cpu(env), env->regs[R_ECX]);
		*r = (struct pmu_cpuid){ .eax = CPUID_PROFILE_CONTROL };
	}
	g_mutex_unlock(&lock);
}
