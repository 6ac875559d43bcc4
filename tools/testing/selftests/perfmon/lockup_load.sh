#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The NMI watchdog still catches a lock-up, in a thread that perfmon samples.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

PERIOD=100000000

# set_kernel NAME VALUE: until the test ends
set_kernel()
{
	undo="echo '$(<"/proc/sys/kernel/$1")' >/proc/sys/kernel/$1; $undo"
	# shellcheck disable=SC2064
	trap "$undo" EXIT
	echo "$2" >"/proc/sys/kernel/$1"
}

test_lockup_is_caught()
{
	local iterations

	need_watchdog
	modprobe -n test_lockup || skip "needs CONFIG_TEST_LOCKUP"
	dmesg -C
	# The report is wanted, so keep it from the console.
	set_kernel printk 1
	set_kernel soft_watchdog 0
	set_kernel hardlockup_panic 0
	set_kernel watchdog_thresh 1

	# The watchdog counts cycles, and needs two seconds' worth. A round takes over 30.
	iterations=$(awk '/^cpu MHz/ { printf "%d", $4 * 1e6 / 12; exit }' /proc/cpuinfo)
	run 1 pfmon -k -e instructions --long-smpl-periods=$PERIOD --smpl-print-counts \
		modprobe test_lockup disable_irq=1 iterations="$iterations"
	dmesg >log
	has log 'Watchdog detected hard LOCKUP'

	between "$(sum 5 '^# total samples')" 10 1000000
	same "$(sum 5 '^# total samples')" $(($(sum 1 "^[0-9]+ $INSNS") / PERIOD))
}

main "$@"
