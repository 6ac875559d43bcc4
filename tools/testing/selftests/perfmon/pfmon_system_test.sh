#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Measuring CPUs.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

USER_ONLY="pfmon: counting at user level only; -uk adds the kernel"

test_a_line_for_each_cpu()
{
	run 0 pfmon --system-wide -e instructions "$SPIN" "${TEN_MILLION[@]}"
	lines err "$USER_ONLY"
	same "$(grep -cE "^CPU[0-9 ]{4} [0-9 ]{26} $INSNS$" out)" "$(nproc)"
	between "$(sum 2)" 10000004 10500000
}

test_pinned_command()
{
	need_cpus 2
	run 0 taskset -c 0,1 pfmon --system-wide --cpu-list=1 --pin-command -e instructions \
		"$SPIN" "${TEN_MILLION[@]}"
	between "$(sum 2 '^CPU1 ')" 10000004 10500000
	same "$(wc -l <out)" 1
	run 0 taskset -c 1 pfmon --system-wide --cpu-set-relative --cpu-list=0 --outfile=f true
	same "$(echo f.*)" f.cpu1
}

test_every_cpu_whatever_the_affinity()
{
	need_cpus 2
	run 0 taskset -c 0 pfmon --system-wide -e instructions taskset -c 1 "$SPIN" "${TEN_MILLION[@]}"
	between "$(sum 2 '^CPU1 ')" 10000004 10500000
	run 0 taskset -c 0 pfmon --system-wide --cpu-list=1 true
	has out '^CPU1 '
}

test_a_cpu_that_comes_online()
{
	local online=/sys/devices/system/cpu/cpu1/online

	need_cpus 2
	trap 'echo 1 >/sys/devices/system/cpu/cpu1/online' EXIT
	echo 0 >$online
	run 0 pfmon --system-wide -e instructions true
	lines err "$USER_ONLY"
	same "$(grep -c '^CPU1 \|partial' out)" 0
	run 0 pfmon --system-wide -e instructions \
		sh -c "echo 1 >$online; taskset -c 1 $SPIN ${TEN_MILLION[*]}"
	between "$(sum 2 '^CPU1 .* # partial: a CPU was offline')" 10000004 10500000
}

test_aggregate_and_status()
{
	run 3 pfmon --system-wide --aggregate-results -uk -e instructions sh -c 'exit 3'
	lines err "pfmon: counting at user+kernel level"
	has out "^total +[0-9]+ $INSNS$"
}

test_levels_are_told()
{
	run 0 pfmon --system-wide -e instructions,branches --priv-levels=k,u true
	lines err "pfmon: counting $INSNS at kernel level" "pfmon: counting $BRANCHES at user level"
}

test_timeout_and_enter()
{
	run 0 pfmon --system-wide -t 1 --cpu-list=0
	same "$(head -n 1 out)" "<session to end in 1 seconds>"
	has out '^CPU0 '
	run 0 pfmon --system-wide --cpu-list=0 <<<""
	same "$(head -n 1 out)" "<press ENTER to stop session>"
	has out '^CPU0 '
}

test_delay()
{
	run 255 pfmon --system-wide --trigger-start-delay=1000 true
	lines err "$USER_ONLY" "pfmon: the session ended before --trigger-start-delay had passed" \
		"pfmon: nothing was measured"
	SECONDS=0
	run 0 pfmon --system-wide --trigger-start-delay=1 -t 1
	between $SECONDS 2 1000
}

test_intervals_lose_nothing()
{
	local rounds

	run 0 pfmon --system-wide --print-interval=5 -e instructions "$SPIN" "${TEN_MILLION[@]}"
	rounds=$(grep -c '^#$' out)
	between "$rounds" 2 100000
	same "$(grep -c ^CPU out)" $((rounds * $(nproc)))
	# pfmon's own work is counted too.
	between "$(sum 2 ^CPU)" 10000004 $((10500000 + 50000 * rounds))
}

test_bad_cpus()
{
	refused 1 "--cpu-list: '3-1' is not a list of CPUs such as 0,2-5" --system-wide --cpu-list=3-1
	refused 1 "--cpu-list: CPU 999 is offline or does not exist" --system-wide --cpu-list=0,999
	run 1 taskset -c 0 pfmon --system-wide --cpu-set-relative --cpu-list=1
	lines err "pfmon: --cpu-list: CPU 1 is beyond pfmon's affinity"
}

test_profile_accounts_for_every_period()
{
	local samples

	run 0 pfmon --system-wide --cpu-list=0 --pin-command -e instructions --smpl-print-counts \
		--long-smpl-periods=10000 --smpl-entries=100 "$SPIN" "${TEN_MILLION[@]}"
	samples=$(sum 5 '^# total samples')
	same $(($(sum 2 ^CPU0) / 10000)) "$samples"
	same "$(sum 1 '^ +[0-9]')" "$samples"
	has out '^# total buffer overflows : [1-9]'
	has out '^# gap with buffer full +: [1-9][0-9]* ns$'
	has err '^pfmon: CPU 0: no samples for [0-9.]+ ms, while the buffer was full$'
}

test_profile_names_tasks_and_symbols()
{
	local worker

	"$WORK" syscalls 1000000000 &
	worker=$!
	run 0 pfmon --system-wide -uk --aggregate-results -e instructions --smpl-per-function \
		--long-smpl-periods=50021 -t 2
	kill $worker
	has out " syscall<libc.so.6> \(pfmon_work_prog,$worker\)$"
	has out " do_syscall_64<kernel> \(pfmon_work_prog,$worker\)$"
}

test_an_outage_makes_the_result_partial()
{
	local online=/sys/devices/system/cpu/cpu1/online
	local partial="# partial: a CPU was offline or suspended"
	local bounce=(--system-wide -e instructions -- sh -c "echo 0 >$online; echo 1 >$online")

	need_cpus 2
	run 0 pfmon "${bounce[@]}"
	has out "^CPU0 +[0-9]+ $INSNS$"
	has out "^CPU1 +[0-9]+ $INSNS $partial$"
	lines err "$USER_ONLY" "pfmon: CPU 1 was offline or suspended, so its result is partial"
	run 0 pfmon --aggregate-results "${bounce[@]}"
	has out "^total +[0-9]+ $INSNS $partial$"
	run 0 pfmon --format=json "${bounce[@]}"
	has out '"cpu":0,.*"quality":"exact"'
	has out '"cpu":1,.*"quality":"partial"'

	# This time it is still offline at the end.
	trap 'echo 1 >/sys/devices/system/cpu/cpu1/online' EXIT
	run 0 pfmon --system-wide --cpu-list=0,1 --format=csv sh -c "echo 0 >$online"
	same "$(cut -d, -f 3,12 out | xargs)" "cpu,quality 0,exact 1,partial"
}

test_pebs()
{
	need_pebs
	refused 1 "PEBS records name no process: use -k alone, or --smpl-ignore-pids" \
		--system-wide -e instructions --smpl-module=pebs --long-smpl-periods=10000 true
	run 0 pfmon --system-wide --aggregate-results -e instructions --smpl-module=pebs \
		--smpl-ignore-pids --long-smpl-periods=10000 "$SPIN" "${TEN_MILLION[@]}"
	between "$(sum 1 ' 0x00000000004010')" 998 1002
}

main "$@"
