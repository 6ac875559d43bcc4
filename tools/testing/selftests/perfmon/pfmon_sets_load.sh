#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How often the 95% interval of an estimate holds the true count.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

RUNS=60

# With instructions in both sets, the two raw counts add up to the truth.
trial()
{
	run 0 pfmon --format=csv -e instructions -e instructions "$@"
	awk -F, 'NR == 2 { count = $13; low = $16; high = $17 } { truth += $14 }
		END { print low <= truth && truth <= high, (high - low) / 2 / truth, count / truth }' \
		out >>trials
}

judge()
{
	awk '{ covered += $1; width += $2; error += ($3 - 1) ^ 2 }
		END { printf "%d of %d covered, within %.1f%%; the error is %.1f%%\n", covered, NR,
			100 * width / NR, 100 * sqrt(error / NR) }' trials
	# A true 95% falls below this once in 100,000 times.
	between "$(grep -c ^1 trials)" 48 $RUNS
}

test_coverage_on_two_phases()
{
	local seed

	for ((seed = 1; seed <= RUNS; seed++)); do
		trial "$WORK" phases $seed
	done
	judge
}

test_coverage_on_short_threads()
{
	local run

	for ((run = 1; run <= RUNS; run++)); do
		trial "$WORK" threads 100
	done
	judge
}

main "$@"
