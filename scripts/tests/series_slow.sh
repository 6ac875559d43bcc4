#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The series is fit for upstream's trees: each step applies and builds, and
# checkpatch accepts it. What has passed is remembered in the cache.

# shellcheck source=scripts/tests/compile.sh
. "$(dirname "$(realpath "$0")")/compile.sh"
# shellcheck source=scripts/checkpatch.sh
. "$ROOT/scripts/checkpatch.sh"

# Debian's source packages hold upstream's tarballs.
declare -A SOURCE_PACKAGES=([6.12]=linux-6.12 [6.1]=linux)

download_upstream()
{
	download_source "${SOURCE_PACKAGES[$LINUX]}"
	mv ./*.orig.tar.xz "$1"
}

# Leave PRISTINE at upstream's counterpart of Debian's tree.
find_upstream()
{
	local tarball

	find_linux
	tarball=$LINUX_CACHE/upstream.tar.xz
	[[ -f $tarball ]] || download_upstream "$tarball"
	LINUX_TARBALL=$tarball LINUX_6_1_TARBALL=$tarball find_linux
}

# build_step WORK EDITS SYSTEM_MAP
#
# What our objects need must be theirs, or else in the rest of the guest's kernel.
build_step()
{
	local work=$1 touched ours directories=(perfmon/)

	mapfile -t touched < <(touched_objects <"$2")
	print_guest_config | configure "$work" allnoconfig
	expect_options "$work" PERFMON=y
	! grep -q perfmon/ "$work/tree/arch/x86/Kbuild" || directories+=(arch/x86/perfmon/)
	compile "$work" "${directories[@]}" "${touched[@]}"

	mapfile -t ours < <(our_objects "$work" "${directories[@]}")
	# KUnit is a module, so the map lacks its symbols.
	print_unresolved "$work" "${ours[@]}" "${touched[@]}" | grep -v kunit_ >unresolved
	expect_text unresolved mutex_lock
	expect_equal "$(awk '!/pfm_|perfmon/ { print $3 } END { print "__this_module" }' "$3" |
		grep -vxFf - unresolved)" ""
}

# Print the diffs of the files that the kernel's build reads.
for_the_kernel()
{
	awk '/^From 0/ { keep = 0 } /^diff --git/ { keep = !/ a\/(tools|Documentation)\// } keep' "$1"
}

walk_series()
{
	local work=$LINUX_CACHE/steps map=$1 patch passed

	mkdir -p "$work/passed"
	for patch in series/*; do
		echo "$patch"
		apply_in applied <"$patch"
		for_the_kernel "$patch" >>edits
		# New files alone cannot break the build.
		[[ $(edited_files <edits) ]] || continue
		passed=$work/passed/$(print_guest_config |
			cat - edits "$ROOT"/scripts/tests/{compile,series_slow}.sh | hash_text)
		[[ ! -e $passed ]] || continue

		rm -rf inputs
		mkdir -p inputs/files
		cp edits inputs
		sync_tree "$work" "$PWD/inputs"
		build_step "$work" edits "$map"
		touch "$passed"
	done
}

# expect_steps_to_build SERIES
expect_steps_to_build()
{
	local map

	export LINUX=$1
	map=$("$ROOT/scripts/build-kernel")/System.map
	"$ROOT/scripts/make-series" series
	find_upstream
	small_tree applied
	locked "linux-$LINUX-steps" walk_series "$map"
}

test_steps_on_6_12()
{
	expect_steps_to_build 6.12
}

test_steps_on_6_1()
{
	expect_steps_to_build 6.1
}

test_checkpatch()
{
	# This series has every step of the other.
	LINUX=6.1 "$ROOT/scripts/make-series" .
	sed -i '3{/^Date: /d}' ./*.patch
	printf '%s\0' *.patch | checkpatch --showfile
}

run_tests "$@"
