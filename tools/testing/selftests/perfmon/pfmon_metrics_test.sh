#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The vendors' metrics, on the models that have their events. A model's events are fixed
# multiples of the instructions, so the figures are exact but not lifelike. The unmodified
# perf of Linux 7.3 prints the same ones.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

MODEL=$(awk '/^cpu family/ { family = $4 } /^model\t/ { print family "-" $3; exit }' /proc/cpuinfo)

need_table()
{
	pfmon list --names metrics | grep -qE '^(tma_)?retiring$' || skip "needs the vendor's table"
}

# Leave the metrics of the summary in "out".
metrics()
{
	sed -En 's/^ +([-~0-9.]+%  [^#]*[^ #]).*/\1/p' err >out
}

test_topdown()
{
	need_table
	run 0 taskset -c 0 pfmon stat --exact --topdown "$SPIN" {1..30}
	metrics
	case $MODEL in
	6-94)
		has out '^294.44%  tma_frontend_bound$'
		has out '^340.74%  tma_retiring$'
		;;
	6-143)
		lines out "33.33% tma_backend_bound" "2090.00% tma_bad_speculation" \
			"-2063.33% tma_frontend_bound" "40.00% tma_retiring"
		;;
	6-151)
		lines out "33.33% tma_backend_bound (cpu_core)" \
			"2090.00% tma_bad_speculation (cpu_core)" \
			"-2063.33% tma_frontend_bound (cpu_core)" "40.00% tma_retiring (cpu_core)"
		;;
	26-2)
		lines out "1312.50% frontend_bound" "-712.50% bad_speculation" \
			"637.50% backend_bound" "318.75% smt_contention" "1306.25% retiring"
		;;
	*) skip "no figures for this processor" ;;
	esac
}

# The turns differ in length and in rate, which a ratio within one set does not feel.
test_a_ratio_is_counted_together()
{
	local others

	others=$(for i in {1..9}; do printf 'cpu/branches,name=b%s/,' "$i"; done)cycles
	run 0 pfmon stat -j -e "$others" -M ipc "$SPIN" {1..999}
	has err '"metric":"IPC",.*"quality":"estimated","value":0\.(49999|50000|5,)'
}

test_what_we_lack_is_refused_by_name()
{
	need_table
	refused 1 "there is no metric or group 'nope'; try pfmon list metrics" \
		stat -M nope true
	[[ $MODEL == 6-* ]] || return 0
	refused 1 "the metric smi_num needs msr/smi/, which perfmon cannot count here" \
		stat -M SMI_num true
}

test_list()
{
	need_table
	run 0 pfmon list metrics
	has out '^  (tma_)?retiring  \['
	has out '^      Not available: it needs '
	! grep -q 'cannot read' out || fail "a formula cannot be read"
	run 0 pfmon list --names 'branch-miss*'
	lines out BRANCH-MISSES branch-miss-rate
	run 0 pfmon list --names $' branch-miss-rate\r'
	lines out branch-miss-rate
	run 0 pfmon list -l Metric per CYCLE pfmon
	lines out "Metrics, for pfmon stat -M:" "IPC [pfmon]" "Instructions per cycle" \
		"Formula: instructions / cycles"
	refused 1 "no event or metric matches" list nothing-like-it
}

test_list_ends_quietly_with_its_reader()
{
	local status=0

	exec 3> >(:)
	wait $!
	env --default-signal=PIPE pfmon list >&3 2>err || status=$?
	same $status 141
	lines err
}

test_core_types()
{
	[[ $MODEL == 6-151 ]] || return 0
	run 0 taskset -c 1 pfmon stat --per=core-type -e instructions,cycles "$SPIN"
	has err '^ cpu_atom +100,004 +200,006 +0.50$'
	# A hybrid record has its shares between the counts and the totals.
	run 0 pfmon -e instructions --long-smpl-periods=10000 "$SPIN"
	lines err
}

main "$@"
