# SPDX-License-Identifier: GPL-2.0
#
# Usage: awk -v status=EXIT_STATUS -f count-tap.awk LOG
#
# Print "PASSED FAILED SKIPPED [PROBLEMS]" for the TAP of one program, which may
# be several streams in a row, or of a batch. A problem is one more failure.

function find_problem(code,    results, explained)
{
	results = passed + failed + skipped
	# kselftest programs exit with 1 after a failure and 4 after a skip.
	explained = failed && code < 124 || code == 4 && skipped + empty_skips

	if (code == 124)
		return "timed out"
	if (code == 125)
		return "kernel fault"
	if (code && !explained)
		return "exit status " code
	if (!results && !empty_skips)
		return "no results"
	if (!plans)
		return "no plan"
	if (planned != results)
		return "planned " planned ", ran " results
	if (bailed && !failed)
		return "bailed out"
	return ""
}

function end_program(prefix, code,    problem)
{
	problem = find_problem(code)
	if (problem)
		problems = problems (problems ? "; " : " ") prefix problem
	all_passed += passed
	all_failed += failed + (problem != "")
	all_skipped += skipped + empty_skips
	passed = failed = skipped = empty_skips = plans = planned = bailed = 0
}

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

/^# batch: .* ended with status [0-9]+$/ {
	batch = 1
	end_program($3 ": ", $NF + 0)
}

END {
	if (!batch || status)
		end_program("", status + 0)
	printf "%d %d %d%s\n", all_passed, all_failed, all_skipped, problems
}
