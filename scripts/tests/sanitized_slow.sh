#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: scripts/tests/sanitized_slow.sh [NAME_test.sh...]
#
# Tests of pfmon and pfdbg in a guest, with the tools built under ASan, LSan and
# UBSan. A report changes the status, which every test checks.

# shellcheck source=scripts/lib.sh
. "$(dirname "$(realpath "$0")")/../lib.sh"

(($#)) || set -- pfmon_{follow,output,sample,failure}_test.sh

"$ROOT/scripts/build-tools" selftests sanitized
cd "$ROOT/build/selftests"
exec "$ROOT/scripts/vm" --timeout=1700 -- \
	env PATH="$ROOT/build/sanitized/bin:/usr/sbin:/usr/bin" \
	ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
	LSAN_OPTIONS="suppressions='$ROOT/scripts/tests/sanitized.supp':print_suppressions=0" \
	"$ROOT/scripts/guest/batch" "$@"
