#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# scripts/vm, as its users see it.
# shellcheck disable=SC2016

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../tap.sh"

vm()
{
	"$ROOT/scripts/vm" --timeout=120 "$@"
}

test_streams_and_status_come_back_clean()
{
	expect_status 7 vm -- sh -c 'echo out; echo err >/dev/stderr; echo "<2>noise" >/dev/kmsg; exit 7'
	expect_equal "$(<stdout)" out
	expect_equal "$(<stderr)" err
}

test_merged_streams_keep_their_order()
{
	vm -- sh -c 'for i in $(seq 1 2 99); do echo $i; echo $((i + 1)) >&2; done' &>both
	seq 100 | cmp - both
}

test_binary_data_survives_a_slow_reader()
{
	head -c 3000000 /dev/urandom >data
	vm -- cat <data | { sleep 3 && cat; } >copy
	cmp data copy
}

test_closed_pipe_ends_the_guest()
{
	local statuses

	vm -- yes | head -n 1 >first || statuses=${PIPESTATUS[*]}
	expect_equal "$statuses" "141 0"
	vm -- sh -c 'echo last; sleep 1' | head -n 1 >first
}

test_arguments_survive()
{
	local arguments=('' 'a  b' "it's" '"$x`y`\*&' $'\n\n' "$(printf %b '\x'{{0..9},{a..f}}{{1..9},{a..f}})")

	vm -- printf '%s\0' "${arguments[@]}" >got
	printf '%s\0' "${arguments[@]}" | cmp - got
}

test_signal_and_missing_command()
{
	expect_status 139 vm -- sh -c 'sleep 1000 & kill -SEGV $$'
	expect_equal "$(cat stdout stderr)" ""
	expect_status 127 vm -- no-such-command
	expect_text stderr no-such-command
}

test_only_the_current_directory_is_writable()
{
	mkdir "a b,c'd"
	touch hidden
	cd "a b,c'd"
	expect_status 1 vm -- sh -c 'pwd; ls ..; echo new >made; touch /tmp/x "$0/build/x"' "$ROOT"
	expect_equal "$(<stdout)" "$PWD"$'\n'"a b,c'd"
	expect_equal "$(<made)" new
	expect_equal "$(grep -c . stderr)" 1
	expect_text stderr "build/x': Read-only file system"
}

test_guest_is_a_usable_machine()
{
	echo 'int main(void) { return 42; }' >answer.c
	vm --cpus=3 -- sh -ec 'nproc; ls /sys/class/net; grep -cw pti /proc/cpuinfo || :
		unshare -U id -u; gcc answer.c -o /tmp/answer; /tmp/answer || echo $?
		modprobe lkdtm; rmmod lkdtm; echo "${PATH%%:*}"' >got
	printf '%s\n' 3 lo 0 65534 42 "$ROOT/build/tools/bin" | diff - got
}

test_pti_can_be_turned_on()
{
	expect_equal "$(vm --append=pti=on -- grep -cw pti /proc/cpuinfo)" 2
}

test_shell_gets_a_terminal()
{
	echo 'echo "on $(tty)"; exit 5' >keys
	VM=$ROOT/scripts/vm expect_status 5 script -qec '"$VM" --timeout=120' /dev/null <keys
	expect_text stdout "on /dev/pts/0"
}

test_warning_fails_the_run()
{
	expect_status 125 vm -- sh -c 'modprobe lkdtm
		echo WARNING >/sys/kernel/debug/provoke-crash/DIRECT; echo survived'
	expect_equal "$(<stdout)" survived
	expect_text stderr lkdtm_WARNING
}

test_panic_fails_the_run()
{
	expect_status 125 vm -- sh -c 'echo c >/proc/sysrq-trigger'
	expect_text stderr "Kernel panic"
}

test_early_power_off_fails_the_run()
{
	expect_status 125 vm -- sh -c 'echo o >/proc/sysrq-trigger; sleep 100'
	expect_text stderr "stopped before the command ended"
}

test_timeout()
{
	expect_status 124 vm --timeout=3 -- sleep 1000
	expect_text stderr "timed out after 3 s"
}

test_bad_options_are_refused()
{
	expect_status 1 vm --pmu=z80 -- true
	expect_text stderr "no PMU model 'z80'"
	expect_status 1 vm --linux=2.6 -- true
	expect_text stderr "Linux 2.6 is not supported"
	expect_status 1 vm --cpus=9 -- true
	expect_text stderr "--cpus takes a number from 1 to 8"
	expect_status 1 vm --fast -- true
	expect_text stderr "unknown option '--fast'"
	QEMU=/no/qemu expect_status 1 vm -- true
	expect_text stderr "cannot run the emulator '/no/qemu'"
}

run_tests "$@"
