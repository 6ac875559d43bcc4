#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "pfmon stat": its targets, its rows and its sets.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

# More than any model has counters for, and each the same as the branches
MANY=$(for i in {1..12}; do printf 'cpu/branches,name=b%s/,' "$i"; done)instructions

# fields LIST: those of the CSV in "err", without its header, into "out"
fields()
{
	tail -n +2 err | cut -d, -f"$1" >out
}

test_summary_goes_to_stderr()
{
	run 0 pfmon stat "$SPIN"
	lines out
	has err '^ +[0-9,]+\.[0-9]{3}  ms elapsed$'
	has err '^ +[0-9,]+\.[0-9]{3}  ms CPU time +# [0-9.]+ CPUs$'
	has err '^ +[1-9][0-9]*  page-faults$'
	has err '^ +[0-9]+  context-switches$'
	has err '^ +[0-9]+  cpu-migrations$'
	has err '^        100,004  instructions$'
	has err '^         50,001  branches$'
	has err '^           0.50  IPC$'
	run 3 pfmon stat sh -c 'echo mine; exit 3'
	lines out mine
}

test_rows_are_those_of_pfmon()
{
	run 0 pfmon --aggregate-results --format=csv -e instructions,branches "$SPIN"
	mv out plain
	run 0 pfmon stat -x, -e instructions -e branches "$SPIN"
	same "$(<err)" "$(<plain)"
	run 0 pfmon stat -x ';' -o file -e instructions,CS "$SPIN"
	lines err
	has file "^count;total;;;;;;;$INSNS;user;0;exact;100004;100004;1.0000;;$"
	has file '^count;total;;;;;;;context-switches;all;;exact;[0-9]+;'
	run 0 pfmon stat -j -e instructions,cycles "$SPIN"
	has err '^\{"type":"metric",.*"metric":"IPC",.*"quality":"exact","value":0.5000'
}

test_only_software_events()
{
	run 0 pfmon stat -x, -e faults "$SPIN"
	fields 9
	lines out page-faults
}

test_repeats()
{
	run 0 pfmon stat -r 3 -x, -e instructions "$SPIN"
	fields 1,12-17
	lines out mean,exact,3,100004.0000,0.0000,100004,100004
}

test_too_many_events_take_turns()
{
	run 0 pfmon stat -x, -e "$MANY" "$SPIN" {1..999}
	fields 12
	same "$(sort -u out)" estimated
	same "$(wc -l <out)" 13
	run 1 pfmon stat -e "{$MANY}" "$SPIN"
	has err '^pfmon: the events in braces must be counted together: too many events'
}

test_too_many_events_in_exact_runs()
{
	run 0 pfmon stat --exact -x, -e "$MANY" "$SPIN"
	fields 12,13
	same "$(uniq -c out | xargs)" "12 exact,50001 1 exact,100004"
	run 0 pfmon stat --exact -r 2 -x, -e "$MANY" "$SPIN"
	fields 12-14
	same "$(uniq -c out | xargs)" "12 exact,2,50001.0000 1 exact,2,100004.0000"
}

# More sets than can take turns. An event that comes again is still known.
test_hundreds_of_events_in_exact_runs()
{
	local list

	printf -v list 'cpu/branches,name=b%s/,' {1..300} 1
	run 0 pfmon stat --exact -x, -e "${list}instructions" "$SPIN"
	fields 12,13
	same "$(uniq -c out | xargs)" "300 exact,50001 1 exact,100004"
	# The first set's fixed counter is still free.
	[[ $PMU == AMD64 ]] || has err ",$INSNS,user,0,exact,"
}

test_exact_runs_that_are_cut_short()
{
	# shellcheck disable=SC2016
	run 137 pfmon stat --exact -x, -o file -e "$MANY" sh -c 'kill -9 $$' 2>/dev/null
	has file ',b1,user,0,partial,'
	has file ',b12,user,[1-9],not-counted,,'
}

test_a_row_for_each_process_and_thread()
{
	local threads=$HERE/pfmon_regions_prog

	run 0 pfmon stat --no-regions --per=thread -x, -e instructions "$threads" threads
	fields 2,13
	same "$(grep -c ^task, out)" 5
	local total
	total=$(awk -F, '{ sum += $2 } END { print sum }' out)
	run 0 pfmon stat --no-regions --per=Process -x, -e instructions "$threads" threads
	fields 2,13
	same "$(cut -d, -f1 out)" process
	between "$(cut -d, -f2 out)" $((total - 2000)) $((total + 2000))
	# A shell's work for an exec grows with the environment.
	run 0 pfmon stat --per-process -e instructions env -i sh -c "$SPIN; $SPIN 1; :"
	has err '^ +pid name +instructions$'
	same "$(grep -cE '^ +[0-9]+ pfmon_spin_prog +[12]0[01],[0-9]{3}$' err)" 2
}

# waiter NAME ARGUMENT...: a process that runs $SPIN once the fifo NAME is written
waiter()
{
	mkfifo "$1"
	# shellcheck disable=SC2016
	env -i sh -c ': >"$0.ready"; read -r line <"$0"; exec "$@"' "$1" "$SPIN" "${@:2}" &
	wait_until test -e "$1.ready"
}

test_a_list_of_processes()
{
	local a b

	waiter a 1 && a=$!
	waiter b 1 2 3 && b=$!
	run 0 pfmon stat -p "$a, $b,$a" --per=process -x, -e branches sh -c \
		"echo >a; echo >b; while [ -e /proc/$a/exe -o -e /proc/$b/exe ]; do sleep 0.05; done"
	fields 4,12,13
	same "$(wc -l <out)" 2
	between "$(sed -n "s/^$a,exact,//p" out)" 100001 149000
	between "$(sed -n "s/^$b,exact,//p" out)" 200001 249000
}

test_a_command_or_a_duration_sets_the_time()
{
	sleep 1000 &
	run 0 pfmon stat -p $! -x, -e duration_time sleep 0.2
	fields 13
	between "$(<out)" 200000000 100000000000
	run 0 pfmon stat -p $! --duration=.25 -x, -e duration_time
	fields 13
	between "$(<out)" 250000000 100000000000
	run 0 pfmon -p $! -t 0.1
	lines err "pfmon: session ended after 0.1 seconds"
	kill $!
}

test_cpus()
{
	need_cpus 2
	run 0 pfmon stat -a -x, -e branches taskset -c 1 "$SPIN" "${TEN_MILLION[@]}"
	fields 2,12,13
	between "$(sed -n 's/^total,exact,//p' out)" 5000001 5500000
	run 0 pfmon stat -C 0 -x, -e branches taskset -c 1 "$SPIN" "${TEN_MILLION[@]}"
	fields 13
	between "$(<out)" 0 500000
	run 0 pfmon stat -a -A -x, -e branches taskset -c 1 "$SPIN" "${TEN_MILLION[@]}"
	fields 2,3,13
	between "$(sed -n 's/^cpu,1,//p' out)" 5000001 5500000
}

test_a_cgroup()
{
	local top

	top=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
	[[ $top ]] || skip "needs cgroup2"
	mkdir "$top/stat$$"
	run 0 pfmon stat -G "stat$$" -x, -e branches sh -c \
		"$SPIN ${TEN_MILLION[*]}; echo 0 >$top/stat$$/cgroup.procs; exec $SPIN"
	rmdir "$top/stat$$"
	fields 13
	between "$(<out)" 50001 60000
	refused 255 "cannot open the cgroup 'stat$$': No such file or directory" stat -G "stat$$" true
	refused 1 "the cgroup's name is empty; the whole machine's is /" stat -G '' true
}

test_intervals_add_up()
{
	run 0 pfmon stat -I 5 -x, -e instructions "$SPIN" {1..999}
	fields 1,13
	between "$(grep -c ^interval, out)" 2 100000
	same "$(awk -F, '{ sum += $2 } END { print sum }' out)" 100000004
	run 0 pfmon stat -I 1000 -e instructions,cs "$SPIN"
	has err '^ +time +instructions +switches$'
	has err '^ +[0-9]+\.[0-9]{3} +100,004 +[0-9]+$'
}

test_ids_as_pidof_and_pgrep_print_them()
{
	local ids=() i

	for i in 0 1 2; do
		sleep 100 &
		ids[i]=$!
	done
	run 0 pfmon stat -p "${ids[0]}  ${ids[1]}"$'\r\n'"${ids[2]}, ${ids[0]}" true
	kill "${ids[@]}"
	has err "^Processes ${ids[0]},${ids[1]},${ids[2]}, "
	refused 1 "--pid needs process ids, such as 12 or 12,34, not '1, '" stat -p '1, '
}

test_a_command_named_like_a_verb()
{
	run 0 pfmon -- stat -c %F /
	has out '^directory$'
	run 0 pfmon stat "stat" -c %F /
	lines out directory
}

test_refusals()
{
	refused 1 "nothing to measure: give a command, -p, -a, -C or -G" stat
	refused 1 "-p cannot be used with -a, -C or -G" stat -a -p 1
	refused 1 "--per=cpu needs -a or -C" stat -A true
	refused 1 "--per is thread, process, cpu or core-type, not 'die'" stat --per=die true
	refused 1 "--pid needs process ids, such as 12 or 12,34, not '1,x'" stat -p 1,x
	refused 1 "'{cycles' lacks a closing brace" stat -e '{cycles' true
	refused 1 "--duration needs a positive number of seconds, such as 2 or 0.5, not '1,5'" \
		stat -a --duration 1,5
	refused 255 "cannot open no/file: No such file or directory" stat -o no/file true
	refused 1 "-o needs the name of a file, such as /dev/stdout" stat -o - true
	refused 1 "--timeout: --duration sets the time, in seconds" stat --timeout 100 true
	refused 1 "--no-inherit: --per=thread gives each task a row of its own" stat --no-inherit true
	run 1 pfmon calls -f malloc,free true
	has err '^pfmon: a comma does not separate names; pfmon calls takes one -f for each$'
	refused 2 "--format is text, csv or json, not 'xml'" compare --format=xml old new
}

test_messages_name_no_option_that_the_verb_lacks()
{
	refused 1 "-C: CPU 999 is offline or does not exist" stat -C 999 true
	run 1 pfmon calls -f main -e "$MANY" true
	has err '^pfmon: too many events: .* fixed\)$'
	run 0 pfmon stat sh -c 'sleep 100 & echo $! >pid'
	kill "$(<pid)"
	has err '^pfmon: no longer measuring 1 task .*; a verb ends with its command$'
}

test_software_events_where_they_cannot_be_had()
{
	local cause="is no hardware event: only pfmon stat counts it, with no modifier"

	refused 1 "task-clock $cause" stat -e task-clock:u true
	refused 1 "CPU-clock $cause" record -e CPU-clock true
	refused 1 "faults $cause" calls -f main -e instructions,faults true
}

test_saved_results_are_compared_and_merged()
{
	run 0 pfmon --format=json --outfile=old -e instructions "$SPIN"
	run 0 pfmon stat -j -o same -r 2 -e instructions,task-clock "$SPIN"
	run 0 pfmon stat -j -o new -e instructions "$SPIN" 1
	run 0 pfmon compare -t 0 old same
	run 1 pfmon compare -e instructions old new
	has out "^$INSNS +100,004 +200,004 +\+100.00% +WORSE$"
	run 0 pfmon merge old new
	has out "^$INSNS +2 +300,008 +100,004 +150,004 +200,004 +new \(\+33.3%\)$"
}

main "$@"
