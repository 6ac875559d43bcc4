#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A processor without a PMU. The matrix runs this with --pmu=none.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

test_no_pmu()
{
	[[ ! -e /sys/kernel/perfmon/pmu_desc/model ]] || skip "this processor has a PMU"
	local why="this machine has no PMU, or a broken one"

	refused 1 "cannot create a context: no PMU description is loaded: $why" \
		-e instructions touch ran
	[[ ! -e ran ]]
	run 1 pfmon --self-test
}

main "$@"
