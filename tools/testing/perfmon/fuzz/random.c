// SPDX-License-Identifier: GPL-2.0
/* Every choice that the fuzzer makes comes from here, so that a seed repeats them. */
#include "fuzz.h"

#include <time.h>

#define MAX_PAUSE_US	1500000

static __thread uint64_t state;

void seed_random(uint64_t seed)
{
	state = seed;
	state = random64();
}

/* SplitMix64 */
uint64_t random64(void)
{
	uint64_t mixed = state += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
	return mixed ^ mixed >> 31;
}

/* A value at which a check or a conversion is likely to be wrong */
uint64_t edge_value(void)
{
	uint64_t value = PICK(0, 0, 16, 64, 320, BIT(15), BIT(16), BIT(31), BIT(32), BIT(40),
			      BIT(48), BIT(63), BIT(below(64)), random64());

	value += below(5) - 2LL;
	return one_in(3) ? -value : value;
}

void act(const struct action *actions, size_t count)
{
	unsigned int total = 0, lot;

	for (size_t i = 0; i < count; i++)
		total += actions[i].weight;
	for (lot = below(total); lot >= actions->weight; actions++)
		lot -= actions->weight;
	actions->run();
}

static uint64_t busy_microseconds(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000ULL + time.tv_nsec / 1000;
}

/* Act, and sleep so as to take @percent of a CPU. On a slow kernel the calls still get the rest. */
void act_sparingly(const struct action *actions, size_t count, unsigned int percent)
{
	unsigned int stretch = below(200 / percent);
	uint64_t start = busy_microseconds(), pause;

	act(actions, count);
	pause = (busy_microseconds() - start) * stretch;
	usleep(pause < MAX_PAUSE_US ? pause : MAX_PAUSE_US);
}
