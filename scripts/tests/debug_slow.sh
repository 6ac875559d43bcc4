#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The debug kernel really catches faults, and scripts/vm reports them.

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../tap.sh"

test_leak_fails_the_run()
{
	expect_status 125 "$ROOT/scripts/vm" --debug -- modprobe kmemleak-test
	expect_text stderr "unreferenced object"
}

test_use_after_free_fails_the_run()
{
	expect_status 125 "$ROOT/scripts/vm" --debug -- sh -c \
		'modprobe lkdtm; echo READ_AFTER_FREE >/sys/kernel/debug/provoke-crash/DIRECT'
	expect_text stderr "KASAN: slab-use-after-free"
}

run_tests "$@"
