#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual builds, and what it shows a newcomer works.
# shellcheck disable=SC2016

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../tap.sh"

MANUAL=$ROOT/Documentation/perfmon

test_manual_builds_with_the_headers()
{
	make -s -C "$ROOT" docs
	expect_text "$ROOT/build/docs/interface.html" reg_ovfl_switch_cnt
	expect_text "$ROOT/build/docs/interface.html" PFM_FL_START_ON_EXEC
	expect_text "$ROOT/build/docs/internals.html" pfm_claim_mutex
}

test_first_measurement()
{
	local page=$MANUAL/first-measurement.rst

	sed -n '/^\.\. code-block/,/^[A-Z]/s/^    //p' "$page" >sum.c
	sed -n 's/^    \$ //p' "$page" >commands
	expect_status 0 "$ROOT/scripts/vm" -- sh -e commands
	# The page's last output is the only one that leaves out the C library.
	diff <(sed -n '/--per-call/,/^$/s/^    \([^$]\)/\1/p' "$page") <(tail -n 4 stdout)
}

test_equivalents_of_perf_commands()
{
	echo 'sleep 600 & PID=$!' >commands
	grep -oP '^     - `{2}\Kpfmon [^`]*' "$MANUAL/from-perf.rst" >>commands
	expect_status 0 "$ROOT/scripts/vm" -- sh -ex commands
	expect_equal "$(grep -c '^+ pfmon' stderr)" "$(grep -c '^     - ``' "$MANUAL/from-perf.rst")"
}

run_tests "$@"
