#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How often the 95% interval of an estimate holds the true count.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

RUNS=60

# With instructions in both sets, the two raw counts add up to the truth.
test_coverage_on_two_phases()
{
	local seed covered=0

	for ((seed = 1; seed <= RUNS; seed++)); do
		run 0 pfmon --format=csv -e instructions -e instructions "$WORK" phases $seed
		awk -F, 'NR == 2 { low = $16; high = $17 } { truth += $14 }
			END { print low <= truth && truth <= high, (high - low) / 2 / truth }' \
			out >>trials
	done
	covered=$(grep -c ^1 trials)
	awk -v covered="$covered" '{ width += $2 }
		END { printf "%d of %d covered, within %.1f%%\n", covered, NR, 100 * width / NR }' trials
	# A true 95% falls below this once in 100,000 times.
	between "$covered" 48 $RUNS
}

main "$@"
