#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf keeps Alder Lake's tables by core type, even if it has only one. It also
# enables a top-down register that the PMU model lacks, so each boot reports a fault.

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../tap.sh"

test_events_are_checked()
{
	expect_status 125 "$ROOT/scripts/vm" --pmu=icelake --cpuid=model=151 -- sh -c \
		'pfmon -e r012a true; pfmon -e r00c4,r00c4,r00c4,r00c4,r0148 true'
	expect_text stderr "pmc0: event 0x12a needs the offcore response register (0x1a6)"
	expect_text stderr "pmc4: event 0x148 only counts on the general counters 0xf"
	expect_equal "$(grep -ac 'Call Trace' stderr)" 1
	expect_text stderr "WRMSR to 0x38f (tried to write 0x0001000f000000ff)"
}

run_tests "$@"
