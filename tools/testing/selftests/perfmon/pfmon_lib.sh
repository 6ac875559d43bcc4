# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of the tools share. Each function called test_* is a test.
# They expect an emulated PMU, whose counts are exact.

# kselftest's runner preloads a library, which would be measured too.
unset LD_PRELOAD

HERE=$(realpath .)
SPIN=$HERE/pfmon_spin_prog
RELAY=$HERE/pfmon_relay_prog
WORK=$HERE/pfmon_work_prog

SKIP=4
WATCHDOG_FILE=/proc/sys/kernel/nmi_watchdog
WATCHDOG=$(cat $WATCHDOG_FILE 2>/dev/null)
PMU=$(cat /sys/kernel/perfmon/pmu_desc/model 2>/dev/null)

# This processor's names for the portable events, and the counters that
# "-e instructions,branches" gets
INSNS=INSTRUCTIONS_RETIRED BRANCHES=BRANCH_INSTRUCTIONS_RETIRED CYCLES=UNHALTED_CORE_CYCLES
INSNS_PMD=16 BRANCHES_PMD=0
case $PMU in
"Intel architectural")
	BRANCHES=BR_INST_RETIRED:ALL_BRANCHES
	;;
AMD64)
	INSNS=RETIRED_INSTRUCTIONS BRANCHES=RETIRED_BRANCH_INSTRUCTIONS CYCLES=CYCLES_NOT_IN_HALT
	INSNS_PMD=$((WATCHDOG)) BRANCHES_PMD=$((WATCHDOG + 1))
	;;
esac

# What makes $SPIN retire 10,000,004 instructions
mapfile -t TEN_MILLION < <(seq 99)

fail()
{
	echo "line ${BASH_LINENO[-4]}: $*"
	tail -n 30 out err 2>/dev/null
	exit 1
}

skip()
{
	echo "$*"
	exit $SKIP
}

# run STATUS COMMAND...: leaves the output in the files "out" and "err".
run()
{
	local wanted=$1 status=0
	shift

	"$@" >out 2>err || status=$?
	same $status "$wanted"
}

# same ACTUAL EXPECTED
same()
{
	[[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# between ACTUAL LEAST MOST
between()
{
	[[ $1 =~ ^[0-9]+$ && $1 -ge $2 && $1 -le $3 ]] || fail "got '$1', expected $2 to $3"
}

# lines FILE LINE...: the file's whole text, apart from runs of spaces
lines()
{
	local wanted

	printf -v wanted '%s\n' "${@:2}"
	same "$(awk '{ $1 = $1; print }' "$1")" "${wanted%$'\n'}"
}

# has FILE REGEX
has()
{
	grep -aqE -- "$2" "$1" || fail "nothing in $1 matches '$2'"
}

# refused STATUS MESSAGE PFMON_ARGUMENT...: and it writes no result.
refused()
{
	run "$1" pfmon "${@:3}"
	lines err "pfmon: $2"
	lines out
}

# sum COLUMN [REGEX]: over the lines of "out" that match, or are no comment
sum()
{
	awk -v column="$1" -v pattern="${2:-^[^#]}" \
		'$0 ~ pattern { sum += $column } END { printf "%.0f\n", sum }' out
}

# Drop the ids that follow a task's count.
strip_ids()
{
	sed -Ei 's/ \([0-9]+,[0-9]+,[0-9]+\)$//' out
}

# wait_until COMMAND...
wait_until()
{
	local deadline=$((SECONDS + 120))

	until "$@" &>/dev/null; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		sleep 0.05
	done
}

need_cpus()
{
	(($(nproc) >= $1)) || skip "needs $1 CPUs"
}

# need_pmu MODEL
need_pmu()
{
	[[ $PMU == "$1" ]] || skip "needs the $1 PMU"
}

has_pebs()
{
	[[ -e /sys/kernel/perfmon/pmu_desc/pmc17 ]]
}

need_pebs()
{
	has_pebs || skip "this PMU has no PEBS"
}

need_watchdog()
{
	((WATCHDOG)) || skip "the NMI watchdog is off"
}

# Free its counter until the test ends.
stop_watchdog()
{
	((WATCHDOG)) || return 0
	trap 'echo 1 >$WATCHDOG_FILE' EXIT
	echo 0 >$WATCHDOG_FILE
}

# as_nobody COMMAND...: its files are in reach only if they are in this directory.
as_nobody()
{
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# main [NAME...]
main()
{
	local top name number=0 failures=0 status

	# shellcheck disable=SC2046
	(($#)) || set -- $(declare -F | sed -n 's/^declare -f test_//p')
	echo "TAP version 13"
	if ! command -v pfmon >/dev/null; then
		echo "1..0 # SKIP pfmon is not on PATH"
		return $SKIP
	fi
	echo "1..$#"
	top=$(mktemp -d)
	chmod 755 "$top"
	for name; do
		mkdir -m 777 "$top/$name"
		(set -e; cd "$top/$name"; "test_$name") </dev/null &>"$top/log"
		status=$?
		((++number))
		((status == SKIP)) || sed 's/^/# /' "$top/log"
		case $status in
		0) echo "ok $number $name" ;;
		"$SKIP") echo "ok $number $name # SKIP $(<"$top/log")" ;;
		*) echo "not ok $number $name" && ((++failures)) ;;
		esac
	done
	rm -rf "$top"
	((!failures))
}
