// SPDX-License-Identifier: GPL-2.0
/* A thread whose counts and samples must stay exact, whatever the others do. */
#include "fuzz.h"

#define MAX_LOOPS	300000
#define MIN_PERIOD	20000
#define MAX_SAMPLES	(LOOP_INSNS(MAX_LOOPS) / MIN_PERIOD)

static const struct pfm_dfl_smpl_hdr *buffer;
static uint64_t displaced_ns;
static int fd;

/* Only a plain user's session yields. It is then moved, or says that it is partial. */
static bool was_displaced(void)
{
	uint64_t before = displaced_ns;

	displaced_ns = status_of(fd).displaced_ns;
	if (displaced_ns != before && !this_round.user)
		fail("a privileged session was displaced");
	return displaced_ns != before;
}

static void expect(const char *what, uint64_t expected, uint64_t seen, unsigned long loops)
{
	if (seen != expected)
		fail("%s after %lu loops is %#llx, not %#llx", what, loops,
		     (unsigned long long)seen, (unsigned long long)expected);
	board->exact_counts++;
}

/* A period needs a counter that nobody shares, and a plain user may have lost its own. */
static bool try_write(struct pfarg_pmd pmd)
{
	if (!pfm_write_pmds(fd, &pmd, 1))
		return true;
	if (errno != EBUSY || !(pmd.reg_short_reset || this_round.user))
		fail("a write gave error %d", errno);
	return false;
}

/* The hardware's part of the counter wraps on the way, as often as not. */
static void count_exactly(void)
{
	unsigned long loops = 1 + below(MAX_LOOPS);
	uint64_t first = (random64() >> 2 | (BIT(31) - 1)) - below(4 * loops);
	struct pfarg_pmd pmd = { .reg_num = pmd_of(INSNS), .reg_value = first };

	if (!try_write(pmd))
		return;
	count_loop(fd, loops);
	if (was_displaced())
		return;
	expect("the count", first + LOOP_INSNS(loops), count_of(fd, INSNS), loops);
}

static void sample(void)
{
	unsigned long loops = 1 + below(MAX_LOOPS);
	uint64_t period = MIN_PERIOD + below(100000), events = LOOP_INSNS(loops);

	/* The 2.0 command empties a buffer that is not full, too. */
	must(perfmonctl(fd, PFM_RESTART, NULL, 0));
	if (!try_write(period_of(INSNS, period, 0)))
		return;
	count_loop(fd, loops);
	if (was_displaced())
		return;
	expect("the number of samples", events / period, buffer->hdr_count, loops);
	expect("the rest of the period", events % period - period, count_of(fd, INSNS), loops);
}

void run_sentinel(void)
{
	static const struct action actions[] = { { 1, count_exactly }, { 1, sample } };
	uint64_t size = room_for(MAX_SAMPLES + 1, 0);

	fd = must(try_buffer(0, PFM_DFL_SMPL_NAME, size));
	buffer = map_buffer(fd, size);
	must(try_program(fd, 0, BIT(INSNS), USER));
	load_self(fd);
	board->sentinel_ready = true;

	while (!board->over)
		act_sparingly(actions, ARRAY_SIZE(actions), 8);
}
