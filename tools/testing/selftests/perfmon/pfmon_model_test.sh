#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What holds on every processor. The matrix runs this on each PMU.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

test_portable_names()
{
	run 0 pfmon -e instructions,cycles,branches,instructions_retired "$SPIN"
	same "$(awk '{ print $1 }' out | xargs)" "100004 200006 50001 100004"
}

test_sampling()
{
	run 0 pfmon -e instructions --long-smpl-periods=1001 --smpl-per-function "$SPIN"
	same "$(sum 1 'spin<pfmon_spin_prog>')" 99
}

main "$@"
