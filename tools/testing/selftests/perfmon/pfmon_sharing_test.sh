#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Several users of the PMU at once, each with the right count.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. "$(dirname "$0")/pfmon_lib.sh"

# All of them meet on the thread of the innermost command.
test_three_pfmons_a_cpu_a_cgroup_and_perf()
{
	local each=(pfmon --follow-all --exec-split-results -e) file

	need_watchdog
	[[ -e /sys/fs/cgroup/cgroup.controllers ]] || skip "needs cgroup v2"

	run 0 pfmon --system-wide --aggregate-results -e instructions --outfile=all \
		"${each[@]}" instructions --outfile=first \
		"${each[@]}" instructions,branches --outfile=second \
		"${each[@]}" branches --outfile=third \
		"$HERE/pfmon_cgroup_prog" "$SPIN" "${TEN_MILLION[@]}"
	for file in first second third; do
		cat $file.* >$file
	done
	for file in first second; do
		has $file "^ *10000004 $INSNS$"
	done
	for file in second third; do
		has $file "^ *5000001 $BRANCHES$"
	done
	lines out "cgroup: 10000004" "perf: 10000004"
	between "$(awk '{ print $2 }' all)" 10000004 100000000
}

test_a_plain_user_does_not_keep_out_root()
{
	cp "$(command -v pfmon)" "$SPIN" .
	mkfifo -m 666 go
	as_nobody ./pfmon -e branches,cycles --outfile=theirs sh -c ': >ready; read -r _ <go' &
	wait_until test -e ready
	run 0 pfmon --system-wide --aggregate-results -e instructions,branches "$SPIN"
	between "$(awk 'NR == 1 { print $2 }' out)" 100004 100000000
	echo >go
	wait $!
	has theirs "^ *[1-9][0-9]+ $BRANCHES$"
}

main "$@"
