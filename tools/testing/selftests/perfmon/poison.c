// SPDX-License-Identifier: GPL-2.0
/* The allocators hand out first what this CPU freed last, so the caller should stay on one. */
#include "poison.h"

#include <sys/msg.h>

#define PAGES		64
#define EACH_SIZE	16
#define CONTEXTS	8

/* A pipe's pages come from the kernel's own free lists; a process's do not. */
void poison_free_pages(void)
{
	static char bytes[PAGES * PAGE_BYTES];
	int ends[2];

	memset(bytes, POISON, sizeof(bytes));
	must(pipe(ends));
	must(fcntl(ends[1], F_SETPIPE_SZ, sizeof(bytes)));
	check(write(ends[1], bytes, sizeof(bytes)) == sizeof(bytes));
	close(ends[0]);
	close(ends[1]);
}

/* A message is kept in a general cache, behind a head of 48 bytes. */
static void poison_heap(void)
{
	static const size_t caches[] = { 64, 96, 128, 192, 256, 512, 1024, 2048, 4096 };
	static struct {
		long type;
		char text[PAGE_BYTES];
	} message = { 1 };

	memset(message.text, POISON, sizeof(message.text));
	for (size_t i = 0; i < sizeof(caches) / sizeof(*caches); i++) {
		int queue = must(msgget(IPC_PRIVATE, 0600));

		/* The large ones fill the queue sooner. */
		for (int n = 0; n < EACH_SIZE; n++)
			msgsnd(queue, &message, caches[i] - 48, IPC_NOWAIT);
		must(msgctl(queue, IPC_RMID, NULL));
	}
}

static void poison_sets(void)
{
	struct pfarg_pmd pmd;
	int fds[CONTEXTS];

	memset(&pmd, POISON, sizeof(pmd));
	memset(pmd.reg_reset_pmds, 0, sizeof(pmd.reg_reset_pmds));
	memset(pmd.reg_smpl_pmds, 0, sizeof(pmd.reg_smpl_pmds));
	pmd.reg_set = 0;
	pmd.reg_flags = 0;
	for (int i = 0; i < CONTEXTS; i++) {
		fds[i] = must(try_context(0));
		for (pmd.reg_num = 0; pmd.reg_num < 64; pmd.reg_num++)
			if (pmu()->pmds & BIT(pmd.reg_num))
				write_pmd(fds[i], pmd);
	}
	for (int i = 0; i < CONTEXTS; i++)
		close(fds[i]);
}

/* A short vector is copied to the stack before it is refused. The next call finds it there. */
void poison_stack(int fd)
{
	struct pfarg_setinfo infos[3];

	memset(infos, POISON, sizeof(infos));
	check(pfm_getinfo_evtsets(fd, infos, 3) == -1);
}

void poison_free_memory(void)
{
	poison_free_pages();
	poison_heap();
	poison_sets();
}

/* Fewer bytes in a row could be part of a time stamp. */
bool holds_poison(const void *data, size_t size)
{
	static const unsigned char pattern[] = { POISON, POISON, POISON, POISON };

	return memmem(data, size, pattern, sizeof(pattern));
}
