#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What KVM would load into the PMU around a guest, at each stage of a PEBS session.
# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

MODULE=perfmon_vmx_kunit
ENTER_GUEST="modprobe $MODULE && cat /sys/kernel/debug/kunit/perfmon_vmx/results >results;
	rmmod $MODULE"
PEBS=(-e instructions --smpl-module=pebs --long-smpl-periods=100000 --smpl-outfile=/dev/null)

need_module()
{
	need_pebs
	modprobe -n $MODULE 2>/dev/null || skip "needs CONFIG_PERFMON_KUNIT_TEST=m"
}

# passes COMMAND...: it runs the module's test.
passes()
{
	rm -f results
	run 0 "$@" sh -c "$ENTER_GUEST"
	cp results err
	has results '^ok 1 (- )?perfmon_vmx$'
}

test_during_and_after_a_session()
{
	need_module
	passes pfmon "${PEBS[@]}" --system-wide --smpl-ignore-pids
	passes env
}

# perf has other groups in its records, and they must come back.
test_between_sessions_of_perf()
{
	need_module
	run 0 perf record -q -e instructions:Pu -c 100000 -a -o /dev/null -- true
	passes pfmon "${PEBS[@]}" --system-wide --smpl-ignore-pids
	passes env
}

test_after_a_cpu_was_offline()
{
	need_module
	need_cpus 2
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
	passes env
}

test_a_guest_makes_the_count_partial()
{
	need_module
	passes pfmon --system-wide --aggregate-results -e instructions
	has out "^total +[0-9]+ $INSNS # partial: a virtual machine ran, and was not counted$"
}

main "$@"
