#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# An NMI that no overflow explains is still reported while sessions run. It has
# to come from outside the guest, so QEMU gets a second monitor.

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../tap.sh"

# Runs in the guest. The pause outlasts the time that a late NMI of the samples may take.
# shellcheck disable=SC2016
GUEST='
	pfmon -e instructions --long-smpl-periods=1000 true >/dev/null
	pfmon --system-wide -e instructions sh -c "$0"'
# shellcheck disable=SC2016
AWAIT_NMI='
	sleep 1
	before=$(grep NMI: /proc/interrupts)
	echo ready
	while [ "$(grep NMI: /proc/interrupts)" = "$before" ]; do sleep 0.1; done'

# perf would claim every NMI if the watchdog were on.
send_nmi_during_sessions()
{
	local qemu line

	qemu=${QEMU:-$("$ROOT/scripts/build-qemu")}
	mkfifo injector.in
	touch injector.out
	printf '#!/bin/bash\nexec %q "$@" -monitor pipe:%q\n' "$qemu" "$PWD/injector" >qemu
	chmod +x qemu

	QEMU=$PWD/qemu "$ROOT/scripts/vm" --pmu="$1" --append=nmi_watchdog=0 -- \
		sh -c "$GUEST" "$AWAIT_NMI" |
		while read -r line; do
			[[ $line != ready ]] || echo nmi | tee sent 1<>injector.in
		done
}

expect_report()
{
	expect_status 125 send_nmi_during_sessions "$1"
	expect_text sent nmi
	expect_text stderr "NMI received for unknown reason"
}

test_intel_reports_a_foreign_nmi()
{
	expect_report core2
}

test_amd_reports_a_foreign_nmi()
{
	expect_report zen
}

test_amd_without_a_status_register_reports_a_foreign_nmi()
{
	expect_report zen-legacy
}

run_tests "$@"
