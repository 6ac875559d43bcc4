# SPDX-License-Identifier: GPL-2.0
#
# Usage: awk -v status=EXIT_STATUS -f count-tap.awk LOG
#
# Print "PASSED FAILED SKIPPED [PROBLEM]" for one program's TAP, which may be
# several streams in a row. A problem counts as one more failure.

/^1\.\.[0-9]+/ {
	plans++
	count = substr($1, 4) + 0
	planned += count
	if (!count && toupper($0) ~ /# *SKIP/)
		empty_skips++
}

/^ok([ \t]|$)/ {
	if (toupper($0) ~ /# *(SKIP|XFAIL|TODO)/)
		skipped++
	else
		passed++
}

/^not ok([ \t]|$)/ { failed++ }
/^Bail out!/ { bailed = 1 }

END {
	results = passed + failed + skipped
	skipped += empty_skips
	# kselftest programs exit with 1 after a failure and 4 after a skip.
	explained = failed && status < 124 || status == 4 && skipped

	if (status == 124)
		problem = "timed out"
	else if (status == 125)
		problem = "kernel fault"
	else if (status && !explained)
		problem = "exit status " status
	else if (!results && !skipped)
		problem = "no results"
	else if (!plans)
		problem = "no plan"
	else if (planned != results)
		problem = "planned " planned ", ran " results
	else if (bailed && !failed)
		problem = "bailed out"

	printf "%d %d %d", passed, failed + (problem != ""), skipped
	print problem ? " " problem : ""
}
