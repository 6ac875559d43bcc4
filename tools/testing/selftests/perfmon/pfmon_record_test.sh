#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "pfmon record": its options, its summary, and its files. perf is the judge of perf.data.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_profile_lib.sh
. ./pfmon_profile_lib.sh

# perf_agrees FUNCTION...: with the summary in "err"
perf_agrees()
{
	local name ours

	perf report -i perf.data --stdio --no-children -g none -F sample,sym >totals 2>/dev/null
	for name; do
		ours=$(awk -v name="$name" '$4 == name { sub(",", "", $2); print $2 }' err)
		between "$ours" 1 100000
		same "$(awk -v name="$name" '$3 == name { print $1 }' totals)" "$ours"
	done
}

test_no_options()
{
	run 0 pfmon record "$SPIN" "${TEN_MILLION[@]}"
	lines out
	has err "^(19|20) samples of $CYCLES at user level, one in about 1,000,003$"
	has err '^100.0% +[0-9]+  pfmon_spin_prog  spin$'
	has err '^Wrote perf.data\. '
	same "$(stat -c %a perf.data)" 600
	between "$(perf script -i perf.data -F period | sort -u | wc -l)" 18 20
}

test_perf_has_the_same_totals()
{
	record -g sh -c "$STACKS two thread; $HERE/pfmon_stacks_32 two"
	perf script -i perf.data -F comm,period,event,ip,sym -G >out
	between "$(grep -cE "^ *own name +10000 $INSNS: .* hot$" out)" 99 101
	between "$(grep -cE "^ *pfmon_stacks_32 .* warm$" out)" 24 26
	record "$STACKS" two
	perf_agrees hot warm
	park "$STACKS" wait two
	with_parked record -g -p "$parked"
	perf_agrees hot warm
	park "$STACKS" wait two two two two
	with_parked record -a
	perf_agrees hot warm
}

test_perf_has_the_stacks()
{
	JIT_NAME=work record -g "$STACKS" chain no_table jit
	perf script -i perf.data -F ip,sym --no-inline |
		awk 'NF { stack = stack " " ($1 == "dead" ? $1 : $2); next } { print stack; stack = "" }' >out
	between "$(grep -c '^ hot inner chain main [^ ]* [^ ]* _start$' out)" 99 101
	between "$(grep -c '^ bare dead$' out)" 99 101
	between "$(grep -c '^ work jit main ' out)" 99 101
}

test_perf_has_build_ids_and_source_lines()
{
	record "$STACKS" two
	perf buildid-list -i perf.data >out
	has out "^$(readelf -n "$STACKS" | awk '/Build ID/ { print $3 }') $STACKS$"
	perf annotate -i perf.data --stdio -s hot >out
	has out '[0-9]+\.[0-9]+ +:.*dec +%ecx'
}

test_perf_diff_after_a_rebuild()
{
	cp "$STACKS" prog
	HOME=$PWD record ./prog two
	rm prog
	cp "$HERE/pfmon_stacks_swapped" prog
	HOME=$PWD record ./prog chain
	HOME=$PWD perf script -i perf.data.old -F ip,sym >out
	between "$(grep -c ' warm$' out)" 24 26
	HOME=$PWD perf diff perf.data.old perf.data </dev/null >out
	has out '^ +6[0-9]\.[0-9]+% +\+2[0-9]\.[0-9]+% +prog +\[\.\] hot'
}

test_perf_tells_two_processes_with_one_id_apart()
{
	local script="$STACKS thread & wait; echo \$! >/proc/sys/kernel/ns_last_pid
		$HERE/pfmon_stacks_swapped thread two"

	[[ -w /proc/sys/kernel/ns_last_pid ]] || skip "needs ns_last_pid"
	record sh -c "$script"
	perf script -i perf.data -F ip,sym >out
	between "$(grep -c ' hot$' out)" 272 278
}

test_a_link_is_followed()
{
	echo precious >target
	ln -s target perf.data
	record "$STACKS" two
	same "$(readlink perf.data) $(<target.old)" "target precious"
	perf_agrees hot
}

test_perf_names_the_kernel()
{
	record -k -g "$STACKS" in_kernel
	perf_agrees do_syscall_64
}

test_data_addresses()
{
	need_pmu "Intel architectural"
	need_pebs
	pfmon -e mem-loads:p --long-smpl-periods=1000 --check-events-only &>/dev/null ||
		skip "this PMU records no loads"
	run 0 pfmon record -e mem-loads:p -c 1000 "$STACKS" in_vdso
	perf script -i perf.data -F addr,weight,ip,sym >out
	between "$(grep -cE '^ *[1-9a-f][0-9a-f]{5,} .* [a-z_@]+$' out)" 1 100000
}

test_pebs()
{
	need_pebs
	run 0 pfmon record -e instructions:p -c 10000 "$STACKS" two
	perf_agrees hot warm
	refused 1 "PEBS records have no stack: leave out -g, or the event's :p" \
		record -g -e instructions:p true
}

test_an_existing_file_is_kept()
{
	echo precious >perf.data
	run 255 pfmon record ./absent
	run 1 pfmon record -e absent true
	same "$(echo perf.data*) $(<perf.data)" "perf.data precious"
	run 3 pfmon record "${SAMPLING[@]}" sh -c 'exit 3'
	same "$(echo perf.data*) $(<perf.data.old)" "perf.data perf.data.old precious"
}

test_no_sample_is_still_a_file()
{
	run 0 pfmon record "$SPIN"
	has err '^pfmon: no sample was taken; try a shorter period$'
	run 0 perf script -i perf.data
	lines out
}

test_a_full_disk()
{
	local total kept lost

	mkdir disk
	mount -t tmpfs -o size=64k none disk
	trap 'umount disk' EXIT
	run 255 pfmon record -e instructions -c 1000 -o disk/perf.data "$STACKS" two two two
	has err '^pfmon: cannot write disk/perf.data: No space left on device$'
	total=$(awk '/ samples of / { print $1 }' err | tr -d ,)
	kept=$(perf script -i disk/perf.data -F ip,sym 2>/dev/null | wc -l)
	lost=$(perf script -D -i disk/perf.data 2>/dev/null | sed -n 's/.*lost samples ://p')
	between "$kept" 1000 1300
	same $((kept + lost)) "$total"

	run 255 pfmon record "${SAMPLING[@]}" -g -o disk/out.svg "$STACKS" deep
	same "$(echo disk/*)" disk/perf.data
}

test_an_interrupt()
{
	env --default-signal=INT pfmon record "${SAMPLING[@]}" -g "$STACKS" two wait for_ever \
		</dev/null >ready 2>err &
	wait_until grep -q ready ready
	kill -INT $!
	wait $! || same $? 130
	perf_agrees hot warm
}

test_a_gap_is_in_every_output()
{
	local name

	for name in perf.data out.folded out.svg; do
		run 0 pfmon record -e instructions -k -c 2 -o $name "$SPIN"
		has err '^Partial: sampling was throttled for a time$'
	done
	has out.folded '^\[partial: sampling was throttled for a time\] '
	has out.svg '; partial: sampling was throttled for a time</text>'
	perf report -i perf.data --stats >out 2>/dev/null
	has out ' LOST(_SAMPLES)? events: +1 '
}

test_names_stay_text()
{
	local name=$'</text><script>a&b;"c"\e[1m\xff\xef\xbf\xbf'

	JIT_NAME=$name record -g -o Out.SVG "$STACKS" jit
	has err '</text><script>a&b;"c"\\x1b\[1m\\xff'
	same "$(grep -c '<script' Out.SVG)" 1
	has Out.SVG '>&#60;/text&#62;&#60;script&#62;a&#38;b;"c"\\x1b\[1m\\xff\\xef\\xbf\\xbf</text></svg>$'
	JIT_NAME=$name fold "$STACKS" jit
	scene '.*;jit;</text><script>a&b:"c".x1b.1m.xff.*'
}

test_the_pictures_widths()
{
	local all hot

	record -g -o out.svg "$STACKS" two
	all=$(sed -n 's/.*data-size="\([0-9]*\)"><title>all .*/\1/p' out.svg)
	hot=$(sed -n 's/.*data-size="\([0-9]*\)"><title>hot .*/\1/p' out.svg)
	has err "^$all samples of "
	between "$hot" 74 76
	has out.svg "width=\"$(awk "BEGIN { printf \"%.3f\", 99 * $hot / $all }")%\".*<title>hot "
}

test_progress_only_on_a_terminal()
{
	TERM=xterm script -qec "pfmon record sleep 2" /dev/null >out
	has out $'\e7.* pfmon: [0-9]+ samples\e8'
	run 0 pfmon record sleep 2
	same "$(grep -c $'\e' err)" 0
}

test_a_plain_user()
{
	cp "$STACKS" "$(command -v pfmon)" .
	run 0 as_nobody ./pfmon record "${SAMPLING[@]}" -g -o stacks.folded ./pfmon_stacks_64 chain
	mv stacks.folded out
	scene '.*;main;chain;inner;hot'
}

test_refusals()
{
	refused 1 "nothing to measure: give a command, -p, -a, -C or -G" record
	refused 1 "a profile is of one event" record -e cycles,instructions true
	refused 1 "-o needs the name of a file" record -o - true
	refused 1 "cannot write .: it is not a regular file" record -o . true
	refused 255 "cannot create absent/f: No such file or directory" record -o absent/f true
	run 1 pfmon record -F 99 true
	has err 'set that with -c$'
}

test_call_graph_as_perf_spells_it()
{
	local method

	for method in dwarf 'DWARF, 8' dwarf,65528 Fp; do
		run 0 pfmon record --call-graph "$method" "${SAMPLING[@]}" -o f.folded "$STACKS" chain
		has f.folded ';main;chain;inner;hot [0-9]+$'
	done
	refused 1 "--call-graph=lbr: perfmon does not read branch records; use dwarf" \
		record --call-graph=LBR true
	for method in nonsense '' fp,8; do
		refused 1 "--call-graph is dwarf, dwarf,SIZE or fp, not '$method'" \
			record --call-graph="$method" true
	done
	for method in '' 0 65529 8k; do
		refused 1 "--call-graph=dwarf,SIZE needs a number of bytes from 1 to 65528, not '$method'" \
			record --call-graph=dwarf,$method true
	done
}

main "$@"
