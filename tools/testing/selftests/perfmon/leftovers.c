// SPDX-License-Identifier: GPL-2.0
#include "leftovers.h"

#include <sys/resource.h>

/* Each holds the PMU's description. */
uint64_t contexts_in_existence(void)
{
	return atoi(read_text("/sys/module/%s/refcnt", pmu()->module));
}

uint64_t cpu_sessions(void)
{
	return number_in(SYSFS "sys_sessions_count");
}

/* The total of the caller's user. Only a refusal tells it, so this cannot have CAP_IPC_LOCK. */
uint64_t locked_pages(void)
{
	struct rlimit limit;

	must(getrlimit(RLIMIT_MEMLOCK, &limit));
	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, limit.rlim_max }));
	check(was_refused(try_buffer(0, PFM_DFL_SMPL_NAME, PAGE_BYTES), ENOMEM, "KiB of locked"));
	must(setrlimit(RLIMIT_MEMLOCK, &limit));
	return strtoull(pfm_reason(), NULL, 10) * 1024 / PAGE_BYTES - 1;
}

/* A process's files can be closed a moment after it has been waited for. */
bool nothing_is_left(void)
{
	for (int i = 0; i < 1000 && (contexts_in_existence() || buffer_bytes()); i++)
		usleep(5000);
	if (!contexts_in_existence() && !buffer_bytes() && !task_sessions() && !cpu_sessions())
		return true;
	fprintf(stderr, "# left: %d contexts, %d bytes of buffers, %d + %d sessions\n",
		(int)contexts_in_existence(), (int)buffer_bytes(), (int)task_sessions(),
		(int)cpu_sessions());
	return false;
}
