#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Files, CSV, JSON, repeats and intervals.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

COLUMNS_COUNT=type,scope,cpu,pid,tid,ppid,program,thread,event,levels,set,quality,count,raw,coverage,low,high

test_outfile_and_append()
{
	echo old >f
	run 0 pfmon --outfile=f -e instructions "$SPIN"
	run 0 pfmon --outfile=f --append -e branches "$SPIN"
	lines out
	lines f "100004 $INSNS" "50001 $BRANCHES"
	run 0 pfmon --outfile=none/f -e instructions "$SPIN"
	lines err "pfmon: cannot open none/f (No such file or directory); using standard output"
	lines out "100004 $INSNS"
}

test_names_expand()
{
	RANK=3 pfmon '--outfile=f.%h.%q{RANK}.%p' -e instructions "$SPIN" &
	wait $!
	lines "f.$(uname -n).3.$!" "100004 $INSNS"
}

test_a_file_for_each_mpi_rank()
{
	run 0 mpirun.mpich -n 2 pfmon '--outfile=counts.%q{PMI_RANK}' -e instructions "$SPIN"
	lines counts.0 "100004 $INSNS"
	lines counts.1 "100004 $INSNS"
}

test_csv()
{
	local row="count,total,,,,,,,$INSNS,user,0,exact,100004,100004,1.0000,,"

	run 0 pfmon --format=CSV --aggregate-results --outfile=f -e instructions "$SPIN"
	run 0 pfmon --format=csv --aggregate-results --outfile=f --append -e instructions "$SPIN"
	lines f $COLUMNS_COUNT "$row" "$row"
}

test_json()
{
	run 0 pfmon --format=json --verbose --aggregate-results -e instructions "$SPIN"
	lines out '{"type":"count","scope":"total","cpu":null,"pid":null,"tid":null,"ppid":null,"program":null,"thread":null,"event":"'$INSNS'","levels":"user","set":0,"quality":"exact","count":100004,"raw":100004,"coverage":1.0000,"low":null,"high":null}'
}

test_odd_bytes_stay_text()
{
	local name=$'a,"b"\n\e[2J\xff\\é' shown=$PWD'/a,"b"\x0a\x1b[2J\xff\\é'

	cp "$SPIN" "$name"
	run 0 pfmon --follow-all -e instructions "./$name"
	strip_ids
	lines out "100004 $INSNS $shown"
	pfmon --format=csv "./$name" >csv
	pfmon --format=json "./$name" >json
	run 0 python3 -IS -c 'import csv, json
print(next(csv.DictReader(open("csv")))["program"])
print(json.load(open("json"))["program"])'
	lines out "$shown" "$shown"
}

test_repeat()
{
	run 0 pfmon --repeat=3 --follow-all -e instructions "$RELAY" "$SPIN"
	lines out "200030 $INSNS # mean of 3 runs, stddev 0.0, min 200030, max 200030"
	# Each run has one more argument than the last.
	run 0 pfmon --repeat=3 --format=csv --follow-exec='^[^ ]*spin' -e instructions \
		sh -c "echo x >>words; exec $SPIN \$(cat words)"
	has out "^mean,total,,,,,,,$INSNS,user,0,exact,3,300004.0000,100000.0000,200004,400004$"
}

test_intervals_lose_nothing()
{
	run 0 pfmon --print-interval=2 -e instructions,branches "$SPIN" "${TEN_MILLION[@]}"
	same "$(sum 2) $(sum 3)" "10000004 5000001"
	between "$(grep -c '^#$' out)" 2 100000
	run 0 pfmon --print-interval=2 --follow-all --aggregate-results --format=csv \
		-e instructions "$RELAY" "$SPIN" "${TEN_MILLION[@]}"
	same "$(head -n 1 out)" $COLUMNS_COUNT,round,elapsed_ns
	same "$(awk -F, '{ sum += $13 } END { print sum }' out)" 20000030
}

main "$@"
