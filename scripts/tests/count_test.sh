#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How the test runner counts: nothing that went wrong may look like a pass.

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../tap.sh"

# count STATUS LINE...
count()
{
	printf '%s\n' "${@:2}" | awk -v status="$1" -f "$ROOT/scripts/count-tap.awk"
}

test_results()
{
	expect_equal "$(count 1 1..3 'ok 1 a' 'not ok 2 b' 'ok 3 c # SKIP no PMU')" "1 1 1"
	expect_equal "$(count 0 'ok 1' 1..1 1..1 '# not ok 1' '    not ok' okay 'ok 1')" "2 0 0"
}

test_skipped_program()
{
	expect_equal "$(count 4 '1..0 # skip needs root')" "0 0 1"
	expect_equal "$(count 4 1..1 'ok 1')" "1 1 0 exit status 4"
}

test_bad_end()
{
	expect_equal "$(count 139 1..1 'ok 1')" "1 1 0 exit status 139"
	expect_equal "$(count 124 1..1 'ok 1')" "1 1 0 timed out"
	expect_equal "$(count 125 1..1 'not ok 1')" "0 2 0 kernel fault"
	expect_equal "$(count 0 1..1 'ok 1' 'Bail out!')" "1 1 0 bailed out"
}

test_missing_results()
{
	expect_equal "$(count 0 hello)" "0 1 0 no results"
	expect_equal "$(count 0 1..0)" "0 1 0 no results"
	expect_equal "$(count 0 'ok 1')" "1 1 0 no plan"
	expect_equal "$(count 0 1..2 'ok 1')" "1 1 0 planned 2, ran 1"
}

test_batch_judges_each_program()
{
	local good=(1..1 'ok 1' '# batch: a ended with status 0')

	expect_equal "$(count 0 "${good[@]}" "${good[@]}")" "2 0 0"
	expect_equal "$(count 0 '# batch: b ended with status 0' "${good[@]}")" "1 1 0 b: no results"
	expect_equal "$(count 125 "${good[@]}")" "1 1 0 kernel fault"
}

run_tests "$@"
