#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Event sets that take turns.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

test_raw_counts_add_up()
{
	run 0 pfmon --format=csv --switch-timeout=1 -e instructions -e instructions -e instructions \
		"$SPIN" "${TEN_MILLION[@]}"
	same "$(awk -F, '{ raw += $14 } END { print raw }' out)" 10000004
	same "$(grep -c ,exact, out)" 0
}

test_an_estimate_is_marked()
{
	local estimate='# estimated: raw [0-9]+ in [0-9.]+% of the time, 95% interval [0-9]+ to [0-9]+$'

	run 0 pfmon -e instructions -e branches "$WORK" functions 10000000
	has out "^ *~[0-9]+ $INSNS $estimate"
	has out "^ *~[0-9]+ $BRANCHES $estimate"
	run 0 pfmon --system-wide --cpu-list=0 -e instructions -e branches -t 1
	has out "^CPU0 +~[0-9]+ $BRANCHES $estimate"
}

test_a_set_that_never_ran_says_so()
{
	run 0 pfmon --switch-timeout=1000000 -e instructions -e branches "$SPIN"
	lines out "100004 $INSNS" "not-counted $BRANCHES # its set never ran"
	run 0 pfmon --switch-timeout=1000000 --format=csv -e instructions -e branches "$SPIN"
	has out ",$BRANCHES,user,1,not-counted,,,0.0000,,$"
}

test_options_bind_to_the_latest_set()
{
	run 0 pfmon --format=csv --priv-levels=k -e cycles -e cycles -e cycles --priv-levels=uk "$SPIN"
	same "$(cut -d, -f 10 out | xargs)" "levels kernel user user+kernel"
}

main "$@"
