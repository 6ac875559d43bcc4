#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A Core 2 that was booted with nmi_watchdog=0, as the matrix does for this.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

test_historical_masks()
{
	need_pmu "Intel Core"
	grep -qw nmi_watchdog=0 /proc/cmdline || skip "needs nmi_watchdog=0"
	run 0 pfmon --verbose "$SPIN"
	has out '^unavailable_pmcs=0xfffcfffc$'
	has out '^unavailable_pmds=0xfff8fffc$'
}

main "$@"
