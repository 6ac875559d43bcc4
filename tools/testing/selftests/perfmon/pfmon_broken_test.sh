#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Counters that do not hold what is written. The matrix runs this with --pmu=broken.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

test_found_at_probe()
{
	local why="this machine has no PMU, or a broken one"

	grep -q '^model name.*: broken$' /proc/cpuinfo || skip "needs the broken model"
	dmesg >log
	has log "perfmon: $why$"
	refused 1 "cannot create a context: no PMU description is loaded: $why" touch ran
	[[ ! -e ran ]]
	run 1 pfmon --self-test
	has err "$why$"
}

main "$@"
