#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Attaching to a running process.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

# start_work ARGUMENT...: it works after "release".
start_work()
{
	mkfifo go
	exec 3<>go
	"$WORK" "$@" <&3 >said &
	server=$!
	wait_until grep -q ready said
}

# A process with two more threads
start_server()
{
	start_work server 2
	read -r _ first second < <(find /proc/$server/task/* -maxdepth 0 -printf '%f\n' | sort -n | xargs)
}

# attach OPTION...
attach()
{
	pfmon -v -e instructions "$@" >out 2>err &
	pfmon=$!
	wait_until grep -q 'measurements started' out err
}

release()
{
	echo >&3
	wait "$server"
	lines said ready "done"
}

test_every_thread_has_a_result()
{
	start_server
	attach -p $server
	release
	wait $pfmon
	same "$(grep -c "$INSNS $WORK ($server," out)" 3
	between "$(sum 1 "\\\\($server,$first,")" 2000000 2010000
	between "$(sum 1 "\\\\($server,$second,")" 4000000 4010000
}

test_one_thread_and_its_odd_name()
{
	start_server
	attach -p "$second" --format=csv
	release
	wait $pfmon
	same "$(wc -l <out)" 2
	has out ",$WORK,\"'=odd,\"\"\\\\x0a\\\\xff\",$INSNS,user,0,exact,400[0-9]{4},"
}

test_profile()
{
	start_server
	attach -p $server --long-smpl-periods=10000 --smpl-per-function --aggregate-results
	release
	wait $pfmon
	between "$(sum 1 'light<pfmon_work_prog>')" 599 601
}

test_timeout_releases_the_process()
{
	start_server
	run 0 pfmon -p $server -t 1 -e instructions
	lines err "pfmon: session ended after 1 second"
	same "$(grep -c $INSNS out)" 3
	release
}

test_interrupt_releases_the_process()
{
	start_server
	attach -p $server
	kill -INT $pfmon
	wait $pfmon
	lines err "pfmon: session ended by SIGINT"
	same "$(grep -c "$INSNS $WORK" out)" 3
	release
}

test_process_survives_pfmon()
{
	start_server
	attach -p $server --long-smpl-periods=1000
	kill -KILL $pfmon
	wait $pfmon || true
	release
	wait_until grep -qx 0 /sys/kernel/perfmon/task_sessions_count
}

test_children_are_followed()
{
	mkfifo go
	sh -c ": >ready; read line <go; $SPIN; :" &
	server=$!
	wait_until test -e ready
	attach -p $server --follow-all --exec-split-results
	echo >go
	wait $pfmon
	has out "^ *100004 $INSNS $SPIN "
}

test_children_are_followed_until_the_process_ends()
{
	mkfifo go never
	sh -c ": >ready; read line <go; $SPIN; cat never & :" &
	server=$!
	wait_until test -e ready
	attach -p $server
	echo >go
	wait $pfmon
	: >never
	between "$(sum 1 "$INSNS $SPIN .*\\\\)$")" 100004 110000
	same "$(grep -c ' # partial: a task was still running at the end$' out)" 1
	has err '^pfmon: no longer measuring 1 task that the process left running'
}

# Each thread counts a tenth of a period, on average.
test_short_threads_get_their_share()
{
	start_work crowd 200
	attach -p $server --long-smpl-periods=1000000 --smpl-per-function --aggregate-results
	release
	wait $pfmon
	between "$(sum 1 'light<')" 18 22
}

# pfmon is behind, so the exec is queued while the first thread's samples are unread.
test_exec_by_a_second_thread()
{
	start_work late-exec 5000000 "$SPIN"
	attach -p $server --long-smpl-periods=1000 --smpl-per-function --aggregate-results
	kill -STOP $pfmon
	echo >&3
	wait "$server"
	kill -CONT $pfmon
	wait $pfmon
	between "$(sum 1 'light<')" 9999 10001
	between "$(sum 1 'spin<')" 99 101
}

test_no_such_process()
{
	refused 255 "cannot attach to 2000000000: no such process" -p 2000000000
}

main "$@"
