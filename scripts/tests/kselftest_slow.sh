#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Build and run the selftests as a kernel developer would, in a patched tree.

# shellcheck source=scripts/linux.sh
. "$(dirname "$(realpath "$0")")/../linux.sh"

find_linux
work=$(mktemp -d "$LINUX_CACHE/kselftest-XXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
unset MAKEFLAGS MAKELEVEL
# The same programs as in the guest, or make would configure again there.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

cp -al "$PRISTINE" linux
"$ROOT/scripts/apply" linux >&2
kmake=(make -s -C linux O="$work/out" TARGETS=perfmon)
step "configuring" "$ROOT/build/logs/kselftest.log" "${kmake[@]}" allnoconfig
step "building the selftests" "$ROOT/build/logs/kselftest.log" \
	"${kmake[@]}" -j"$JOBS" kselftest-all
"$ROOT/scripts/vm" --timeout=1500 -- "${kmake[@]}" kselftest
