#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "pfmon calls": its table, its rows, and many functions at once.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_trigger_lib.sh
. ./pfmon_trigger_lib.sh

# table PFMON_ARGUMENT...: leaves the rows of its tables in "rows".
table()
{
	run 0 pfmon calls "$@"
	grep -E '^ *([0-9#-]|pfmon:)' err >rows || true
}

# fields NAME...: of each row of JSON in "out"
fields()
{
	python3 -c 'import json, sys
for row in map(json.loads, sys.stdin):
	print(*(row.get(name) for name in sys.argv[1:]))' "$@" <out >rows
}

test_table()
{
	run 0 pfmon calls -f f -f outer -f twin "$CALLS" kinds
	lines out
	lines err "" "$CALLS kinds, $INSNS at user level:" "" \
		"calls total self min median p99 max function" \
		"6 252 252 21 41 63 63 f" "3 129 6 23 43 63 63 outer" "0 0 0 - - - - twin"
}

test_breakpoints_and_probes_agree()
{
	for program in "${ALL_CALLS[@]}"; do
		table -e instructions,branches -f f -f outer -f tail -f recurse -f ping -f pong \
			-f picked "$program" kinds
		lines rows "3 357 120 59 119 179 179 pong" "3 351 237 57 117 177 177 ping" \
			"6 252 252 21 41 63 63 f" "3 237 237 39 79 119 119 recurse" \
			"3 135 6 25 45 65 65 tail" "3 129 6 23 43 63 63 outer" \
			"3 123 123 21 41 61 61 picked" \
			"3 297 120 49 99 149 149 pong" "3 291 177 47 97 147 147 ping" \
			"6 129 129 11 21 32 32 f" "3 177 177 29 59 89 89 recurse" \
			"3 69 3 13 23 33 33 tail" "3 69 6 13 23 33 33 outer" \
			"3 63 63 11 21 31 31 picked"
	done
}

test_seventy_functions()
{
	table -f 'many_*' -f f -f 'tw?n' "$CALLS" call_many
	same "$(awk '$8 == "many_" $3 && $1 == 1 && $2 == $3 + 3' rows | wc -l)" 70
	has rows "^ *70 +210 +210 .* f$"
	has rows "^# 1 more function had no call$"
}

test_probes_follow_forks_and_execs()
{
	table -f 'many_*' -f f "$CALLS" forks
	lines rows "8 848 848 21 41 401 401 f" "# 70 more functions had no call"
}

test_other_events_are_marked_for_probes()
{
	table -e instructions,cycles -f 'many_1*' -f f "$CALLS" plain
	has rows "^ *3 +123 .* f$"
	has rows " f +# partial: with the traps of probes$"
}

test_escapes_end_the_calls_that_they_leave()
{
	table -f 'many_*' -f jumper -f jumps_within -f f "$CALLS" jump
	same "$(awk '!/^#/ { print $1, $8 $9 }' rows | xargs)" "9 f 3 jumps_within 3 jumper"
	table -f 'many_*' -f 'work::*' -f f "$THROW" within
	same "$(awk '!/^#/ { print $1, $8 $9 }' rows | xargs)" "9 f 3 work::catcher() 3 work::thrower()"
}

test_a_plain_user_has_only_breakpoints()
{
	local paranoid=/proc/sys/kernel/perf_event_paranoid

	# shellcheck disable=SC2064
	trap "echo $(<$paranoid) >$paranoid" EXIT
	echo 2 >$paranoid
	cp "$CALLS" "$(command -v pfmon)" .
	run 0 as_nobody ./pfmon calls -f f -f outer ./pfmon_trigger_calls kinds
	has err "^ *3 +129 +6 .* outer$"
	run 1 as_nobody ./pfmon calls -f f -f outer -f tail ./pfmon_trigger_calls kinds
	lines err "pfmon: 5 places have to be watched, with the program's jumps and exceptions, and a thread has 4 breakpoints; probes need CAP_SYS_ADMIN"
}

test_twins_and_aliases()
{
	table -f 'twi*' -f shared -f shared_alias "$SHARED"
	lines rows "3 126 126 22 42 62 62 pfmon_trigger_library:twin" "3 123 123 21 41 61 61 twin" \
		"3 123 123 21 41 61 61 shared" \
		"3 123 123 21 41 61 61 shared_alias # the same code as shared"
}

test_each_name_can_be_given_back()
{
	local names total

	run 0 pfmon calls -f 'app::*' -j -o /dev/stdout "$NAMES"
	fields count function
	mapfile -t names <rows
	same ${#names[@]} 6
	for name in "${names[@]}"; do
		table -f "${name#* }" "$NAMES"
		read -r _ total _ <rows
		same "$total $(wc -l <rows)" "${name%% *} 1"
	done
}

# Calls of 3, 5, ..., 201 instructions. Below 256 a class is at most 2 wide, so it has one of these.
test_percentiles()
{
	table -f f "$CALLS" many 1000
	lines rows "1,000 102,000 102,000 3 101 199 201 f"
}

test_unfinished()
{
	run 7 pfmon calls -f quit "$CALLS" quit 7
	has err "^ *0 +[0-9]+ +[0-9]+ +- +- +- +- +quit +# 1 more unfinished$"
}

test_each_call()
{
	run 0 pfmon calls -f f -f outer --per-call -j -o /dev/stdout "$CALLS" kinds
	fields type function count self state
	head -n 2 rows >first
	lines first "function-call f 21 21 finished" "function-call outer 23 2 finished"
	same "$(grep -c function-call rows)" 9
}

test_json_feeds_compare()
{
	run 0 pfmon calls -f f -j -o old.json "$CALLS" many 100
	run 0 pfmon calls -f f -j -o new.json "$CALLS" many 110
	cp old.json out
	fields type function event quality calls count self min median p99 max percentiles note
	lines rows "function f $INSNS exact 100 10200 10200 3 101 199 201 exact None"
	run 0 pfmon compare old.json old.json
	run 1 pfmon compare --tolerance=1 old.json new.json
	has out "function f .* 10,200 +10,320 "
}

test_histogram_on_a_terminal()
{
	run 0 script -qec "pfmon calls -f f $CALLS many 100" /dev/null
	has out "min\.\.max"
	has out " 201  ▁▁.*█  f"
}

test_several_processes()
{
	local pids=()

	for said in first second; do
		mkfifo go-$said
		"$CALLS" job <>go-$said >$said &
		pids+=($!)
		wait_until grep -q ready $said
	done
	pfmon calls -v -f f -p "${pids[0]},${pids[1]}" 2>err &
	wait_until grep -q "measurements started" err
	echo | tee go-first >go-second
	wait
	has err "^ *6 +246 +246 "
}

test_refusals()
{
	refused 1 "name a function with -f" calls true
	refused 1 "nothing to measure: give a command or -p" calls -f f
	refused 1 "--all-cpus: calls are followed in a command or with -p, and not on CPUs or in a cgroup" \
		calls -f f -a
	refused 1 "with '*' there are more than 1024 functions, which is the limit" calls -f '*' "$CALLS"
	refused 1 "cannot find the function 'zq*' in the program or its libraries" calls -f 'zq*' /bin/echo
}

main "$@"
