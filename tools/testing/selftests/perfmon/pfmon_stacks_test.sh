#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Stacks of programs that have no frame pointers.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_profile_lib.sh
. ./pfmon_profile_lib.sh

# The C library's own frames have names only if its debug file is installed.
MAIN='pfmon_stacks_[a-z0-9_]+;_start;[^;]+;[^;]+;main'
# pfmon samples itself too, and has to unwind those stacks faster than they come.
WIDE_PERIOD=50000

test_every_kind_of_program()
{
	local kind

	for kind in 64 32 static debug_frame; do
		fold "$HERE/pfmon_stacks_$kind" chain odd_frames thread signalled
		scene "$MAIN;chain;inner;hot"
		scene "$MAIN;odd_frames;realigned;hot"
		scene "pfmon_stacks_$kind;[^;]+;[^;]+;worker;hot"
		scene "$MAIN;signalled;g?(raise|signal);[^;]+;([^;]+;)*handler;hot"
		same "$(stacks '.*incomplete.*;hot')" 0
	done
}

test_300_frames_in_150_kib()
{
	local kind

	for kind in 64 32; do
		fold "$HERE/pfmon_stacks_$kind" deep
		scene "$MAIN;deep$(printf ';descend%.0s' {1..300});hot"
	done
}

test_a_stack_past_the_limit_is_marked()
{
	fold "$STACKS" too_deep
	scene 'pfmon_stacks_64;.incomplete.(;descend)+;hot'
	same "$(stacks '.*;main;.*;hot')" 0
	has err '^Incomplete stacks: 1[01][0-9] \([0-9.]+%\)$'
}

test_no_caller_is_invented()
{
	fold "$STACKS" no_table on_signal_stack
	scene 'pfmon_stacks_64;.incomplete.;bare'
	scene 'pfmon_stacks_64;.incomplete.;[^;]+;[^;]+;handler;hot'
}

test_code_with_no_table_by_the_call_that_leads_to_it()
{
	local kind

	for kind in 64 32; do
		fold "$HERE/pfmon_stacks_$kind" assembly
		scene "$MAIN;assembly;leaf"
		scene "$MAIN;assembly;framed"
	done
}

test_generated_code_by_its_frame_pointer()
{
	local kind

	for kind in 64 32; do
		JIT_NAME='JS:*work app.js:1' fold "$HERE/pfmon_stacks_$kind" jit
		scene "$MAIN;jit;JS:.work app.js:1"
	done
	fold "$STACKS" jit
	scene "$MAIN;jit;.unknown."
}

test_the_vdso_and_stubs()
{
	# A prime, so that samples fall on each instruction of the loop
	SAMPLING=(-e instructions -c 10007)
	fold "$STACKS" in_vdso
	between "$(stacks "$MAIN;in_vdso;time")" 20 200
	between "$(stacks "$MAIN;in_vdso;time@plt")" 1 50
	fold "$HERE/pfmon_stacks_32" in_vdso in_vdso in_vdso in_vdso
	between "$(stacks "$MAIN;in_vdso;time;.*__vdso_[a-z_0-9]+.*")" 50 5000
}

test_the_vdso_of_a_32_bit_process_that_has_gone()
{
	# shellcheck disable=SC2016
	fold sh -c 'kill -STOP $PPID; "$0" signalled; kill -CONT $PPID' "$HERE/pfmon_stacks_32"
	scene "$MAIN;signalled;.*;__kernel_sigreturn;handler;hot"
}

test_kernel_frames_over_user_ones()
{
	fold -uk "$STACKS" in_kernel
	# Sending each stack counts too, and takes a varying part of so short a period.
	between "$(stacks "$MAIN;in_kernel;getppid;entry_SYSCALL_64[a-z_]*;do_syscall_64.*")" 20 999
	# A sample of the sending of a stack asks for no other.
	same "$(stacks '.*incomplete.*;getppid.*')" \
		"$(stacks '.*incomplete.*;getppid;.*;task_work_run.*')"
}

test_the_folded_module_has_the_same()
{
	run 0 pfmon -e instructions --long-smpl-periods=10000 --smpl-module=folded "$STACKS" chain no_table
	scene "$MAIN;chain;inner;hot"
	has err '^pfmon: task [0-9]+: 1?[09][0-9] of [0-9]+ stacks are incomplete$'
	run 0 pfmon -e instructions --long-smpl-periods=$WIDE_PERIOD --smpl-module=folded \
		--system-wide --aggregate-results "$STACKS" chain
	between "$(stacks "$MAIN;chain;inner;hot")" 18 22
}

test_a_command_loses_nothing_to_a_slow_reader()
{
	pfmon record "${SAMPLING[@]}" -g -o stacks.folded "$STACKS" wait deep deep deep \
		<>"$SCRATCH/never" >ready 2>err &
	wait_until grep -q ready ready
	kill -STOP $!
	echo >"$SCRATCH/never"
	sleep 2
	kill -CONT $!
	wait $!
	mv stacks.folded out
	between "$(stacks "$MAIN;deep;.*;hot")" 297 303
	same "$(stacks '.*(incomplete.*descend|partial).*')" 0
}

# agrees TARGET...: with a launched command, for a process that is older than the session
agrees()
{
	SAMPLING=(-e instructions -c "$WIDE_PERIOD")
	with_parked fold "$@"
	between "$(stacks "$MAIN;chain;inner;hot")" 18 22
	between "$(stacks 'pfmon_stacks_64;[^;]+;[^;]+;worker;hot')" 18 22
}

test_an_attached_process()
{
	park "$STACKS" wait chain thread
	agrees -p "$parked"
}

test_the_whole_machine()
{
	park "$STACKS" wait chain thread
	agrees -a
}

test_some_cpus()
{
	need_cpus 2
	park taskset 2 "$STACKS" wait chain thread
	agrees -C 1
	park taskset 2 "$STACKS" wait chain
	with_parked fold -C 0
	same "$(stacks '.*;hot')" 0
}

test_a_cgroup()
{
	local top

	top=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
	[[ $top ]] || skip "needs cgroup2"
	mkdir -p "$top/record$$/inner"
	park "$STACKS" wait chain thread
	echo "$parked" >"$top/record$$/inner/cgroup.procs"
	agrees -G "record$$"
	same "$(stacks '(sh|sleep|grep|pfmon);.*')" 0
	rmdir "$top/record$$"{/inner,}
}

main "$@"
