#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# pmu-profile gives exact counts to the right functions.

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../../../../scripts/tap.sh"

BUILD=$ROOT/build/model

# count_of FILE FUNCTION
count_of()
{
	awk -v file="$1" -v name="$2" '$2 == file && $3 == name { print $1 }' stdout
}

test_whole_command()
{
	expect_status 0 "$BUILD/pmu-profile" "$BUILD/workloads/loop"
	expect_equal "$(count_of loop loop)" 200004
}

test_marked_stretches()
{
	expect_status 0 "$BUILD/pmu-profile" --marked --offsets --per=2 "$BUILD/marked"
	expect_equal "$(count_of marked five_instructions+0x4)" 5.00
	expect_equal "$(count_of libc.so.6 getppid+0x0)" 5.00
	expect_equal "$(count_of '[kernel]' entry_SYSCALL_64+0x0)" 5.00
}

test_nothing_marked()
{
	expect_status 1 "$BUILD/pmu-profile" --marked true
	expect_text stderr "nothing was recorded"
}

run_tests "$@"
