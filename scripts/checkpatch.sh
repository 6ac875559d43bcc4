# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The kernel's checkpatch, less the findings in scripts/checkpatch-exceptions.

# checkpatch OPTION <NAMES
#
# Check files (--file) or patches (--showfile), whose names end in NUL. It is
# slow, so what it says about each version of a file is kept. It leaves files in
# the current directory, which must not be the checkout.
checkpatch()
{
	local kept sum file reports=() status=0

	find_linux
	kept=$LINUX_CACHE/checkpatch/$(hash_files .checkpatch.conf)
	mkdir -p "$kept"
	cp "$ROOT/.checkpatch.conf" .

	while read -rd '' sum file; do
		reports+=("$kept/$sum-${file//\//-}")
		[[ -e ${reports[-1]} ]] || printf '%s\0' "$file" "${reports[-1]}"
	done < <(xargs -0 sha256sum -z) >unchecked

	# Status 1 is for findings. Given a repository, checkpatch would want
	# Python modules to parse the licence tags.
	# shellcheck disable=SC2016
	GIT_DIR=/nonexistent xargs -0r -n 2 -P "$JOBS" -a unchecked sh -c \
		'"$0/scripts/checkpatch.pl" --root="$0" "$1" "$2" >"$3.$$"; [ $? -le 1 ] && mv "$3.$$" "$3"' \
		"$PRISTINE" "$1"

	sed -En 's/^([^# ]+) +(.*)/^\1.*: [A-Z]+:\2/p' "$ROOT/scripts/checkpatch-exceptions" >exceptions
	grep -hvEf exceptions "${reports[@]}" || status=$?
	((status == 1))
}
