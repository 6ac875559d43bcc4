#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Bad input names its cause, and the command does not run.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

# never STATUS MESSAGE OPTION...
never()
{
	refused "$@" touch ran
	[[ ! -e ran ]] || fail "the command ran"
}

test_events_of_core_2()
{
	need_pmu "Intel Core"
	stop_watchdog
	never 1 "unknown event 'INSTRUCTION_RETRIED'; did you mean INSTRUCTION_RETIRED?" \
		-e instruction_retried
	never 1 "too many events: no counter is left for DIV (this PMU has 2 general and 3 fixed); sets given by several -e take turns" \
		-e branches,mul,div
}

test_events()
{
	never 1 "an event's name is empty" -e cycles,
	never 1 "--priv-levels has more items than there are events" -e cycles --priv-levels=u,k
	never 1 "--counter-mask: '256' is not a number from 0 to 255" --counter-mask=256
	never 1 "--inv-mask: 'maybe' is not y or n" --inv-mask=maybe
	never 1 "-1: x86 counts at user level (-u) and kernel level (-k) only" -1
	never 1 "--opc-match8: this PMU has no opcode matcher; Itanium 2 and Montecito have them" \
		--opc-match8=m:0:0
	refused 1 "no event matches 'zzz'" -lzzz
}

test_refused_register()
{
	local message="cannot write PMCs: element 0: pmc0: bits 0x10000000000 are reserved"

	[[ $PMU != AMD64 ]] || skip "AMD has this bit"
	never 255 "$message" --guest-mask=y
	never 255 "$message" --guest-mask=y --system-wide
}

test_options()
{
	refused 1 "nothing to measure: give a command, --attach-task or --system-wide"
	never 1 "--outfile is given twice" --outfile=a --outfile=b
	never 1 "--session-timeout is given twice" -t 1 -t 2
	never 1 "--repeat needs a whole number from 1 to 4294967295, not '-1'" --repeat=-1
	never 1 "--format is text, csv or json, not 'xml'" --format=xml
	never 1 "give a command or --attach-task, not both" -p 1
	never 1 "--cpu-list needs --system-wide" --cpu-list=0
	never 1 "--cpu-mask: use --cpu-list" --cpu-mask=1
	never 1 "only one exec pattern can be given" --follow-exec=a --follow-exec-exclude=b
	never 1 "bad regular expression '[': Invalid regular expression" '--follow-exec=['
	never 1 "'f.%q{NONE}': the variable NONE is not set" '--outfile=f.%q{NONE}'
	never 1 "'f%': a % must begin %h, %p, %q{VARIABLE} or %%" --outfile=f%
	run 1 pfmon --no-such-option
	lines err "pfmon: unrecognized option '--no-such-option'" "pfmon: try --help"
	never 1 "bad option '--\x1b[2J'; try --help" $'--\e[2J'
}

test_sampling_options()
{
	local period=--long-smpl-periods=1000

	never 1 "the sampling options need a period: give --long-smpl-periods" --smpl-module=raw
	never 1 "sampling needs a period other than 0" --long-smpl-periods=0
	never 1 "unknown sampling module 'x'; pfmon -I lists them" $period --smpl-module=x
	never 1 "--smpl-periods-random: '0' is not a mask other than 0" $period --smpl-periods-random=0
	never 1 "sampling takes one event set: give -e once" -e cycles $period -e cycles
	# From Ice Lake on it can record any event.
	[[ $PMU == "Intel architectural" ]] ||
		never 1 "PEBS cannot record $CYCLES on this processor" $period --smpl-module=pebs
	! has_pebs || never 1 "a PEBS period is from 2 to 2147483648" -e instructions \
		--smpl-module=pebs --long-smpl-periods=0x100000000
}

test_command_that_cannot_run()
{
	refused 255 "cannot run 'no-such': No such file or directory" no-such
	refused 255 "cannot run '/etc/passwd': Permission denied" /etc/passwd
	refused 255 "'help' is neither a verb nor a command; try 'pfmon --help'" help
	refused 255 "'report' is neither a verb nor a command; 'perf report' reads what \
'pfmon record' writes" report -i perf.data
}

test_missing_permission()
{
	cp "$(command -v pfmon)" "$SPIN" .
	run 0 as_nobody ./pfmon -e instructions ./pfmon_spin_prog
	lines out "100004 $INSNS"
	run 255 as_nobody ./pfmon -k touch ran
	has err '^pfmon: cannot write PMCs: .*CAP_PERFMON'
	[[ $MODULE ]] || has err ' or kernel.perf_event_paranoid <= 1'
	lines out
	run 255 as_nobody ./pfmon --system-wide touch ran
	has err '^pfmon: cannot create a context: .*CAP_PERFMON'
	[[ $MODULE ]] || has err 'perf_event_paranoid <= 0'
	run 255 as_nobody ./pfmon -p $BASHPID
	lines err "pfmon: cannot attach to thread $BASHPID: monitoring thread $BASHPID needs ptrace access to it or CAP_PERFMON"
	[[ ! -e ran ]]
}

test_set_uid_program()
{
	cp "$(command -v pfmon)" "$SPIN" .
	chmod u+s pfmon_spin_prog
	run 255 as_nobody ./pfmon ./pfmon_spin_prog
	has err '^pfmon: task [0-9]+ ran a set-uid or unreadable program, which cannot be measured$'
	lines out
}

# Each sampler needs a counter of its own, and no PMU has eleven for one event.
test_conflicting_session()
{
	local nested=() depth

	for depth in {1..11}; do
		nested+=(pfmon -e instructions --long-smpl-periods=100000000 "--outfile=$depth")
	done
	run 255 "${nested[@]}" touch ran
	has err '^pfmon: .*: pmd[0-9]+: no counter is left for it; counter [0-9]+ \(.+\) is in use by a per-thread session of process [0-9]+ \(user 0\)$'
	[[ ! -e ran ]]
}

test_kernel_without_perfmon()
{
	# shellcheck disable=SC2016
	run 1 unshare -m sh -c 'mount -t tmpfs none /dev && mount -t tmpfs none /sys/module &&
		exec "$@"' sh "$WORK" without-perfmon 0 "$(command -v pfmon)" touch ran
	lines err "pfmon: cannot create a context: this kernel has no perfmon; install the package perfmon-dkms, or load its module"
	[[ ! -e ran ]]
}

main "$@"
