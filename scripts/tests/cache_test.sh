#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kernel cache never serves stale code and rebuilds no more than it must.
# These tests run scripts/build-kernel on a miniature kernel and checkout.

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../tap.sh"

# Its vmlinux is the text of its sources, and it notes each one it "compiles".
make_miniature()
{
	mkdir -p linux ours/{perfmon,patches/linux-6.12,tools/testing/perfmon/ia64/mock}
	touch ours/tools/testing/perfmon/ia64/mock/hooks.patch
	echo one >linux/one.c
	echo two >linux/two.c
	cat >linux/Makefile <<-'END'
	.RECIPEPREFIX = >
	allnoconfig:
	> mkdir -p $(O)/include/config $(O)/perfmon
	> grep -v IMPOSSIBLE $(KCONFIG_ALLCONFIG) >$(O)/.config
	> echo 6.12.0 >$(O)/include/config/kernel.release
	vmlinux: $(patsubst %.c,$(O)/%.o,$(wildcard *.c perfmon/*.c))
	> cat $^ | tee $(O)/System.map >$(O)/vmlinux
	modules:
	> cd $(O) && touch modules.order modules.builtin modules.builtin.modinfo
	$(O)/%.o: %.c
	> @cp $< $@ && echo compiled $<
	END
	tar -cf linux.tar linux
	cp -r "$ROOT/scripts" ours
	echo first >ours/perfmon/a.c
	export LINUX_TARBALL=$PWD/linux.tar PERFMON_CACHE=$PWD/cache
}

# edit_kernel FILE OLD NEW
edit_kernel()
{
	printf '%s\n' "--- a/$1" "+++ b/$1" '@@ -1 +1 @@' "-$2" "+$3" \
		>ours/patches/linux-6.12/edit.patch
}

# expect_build "TEXT OF VMLINUX" "FILES COMPILED"
expect_build()
{
	local log=ours/build/logs/kernel-normal.log image

	mkdir -p "${log%/*}"
	: >"$log"
	image=$(timeout 60 ours/scripts/build-kernel)
	expect_equal "$(xargs <"$image/vmlinux")" "$1"
	expect_equal "$(sed -n 's/^compiled //p' "$log" | sort | xargs)" "$2"
}

test_only_changed_files_are_compiled()
{
	make_miniature
	edit_kernel one.c one uno
	expect_build "uno two first" "one.c perfmon/a.c two.c"

	# An old date must not hide a change.
	echo other >ours/perfmon/a.c
	touch -d 2001-01-01 ours/perfmon/a.c
	expect_build "uno two other" perfmon/a.c

	edit_kernel one.c one eins
	expect_build "eins two other" one.c
}

test_what_is_dropped_leaves_the_tree()
{
	make_miniature
	edit_kernel one.c one uno
	expect_build "uno two first" "one.c perfmon/a.c two.c"

	edit_kernel two.c two dos
	mv ours/perfmon/{a,b}.c
	expect_build "one dos first" "one.c perfmon/b.c two.c"
	diff -r linux cache/linux-*/pristine
}

test_known_image_needs_no_lock()
{
	make_miniature
	expect_build "one two first" "one.c perfmon/a.c two.c"
	echo other >ours/perfmon/a.c
	expect_build "one two other" perfmon/a.c

	exec {held}>cache/locks/linux-6.12-normal
	flock "$held"
	echo first >ours/perfmon/a.c
	mkdir -p ours/{Documentation,tools}
	touch ours/{Documentation,tools}/new
	expect_build "one two first" ""
}

test_lost_option_stops_the_build()
{
	make_miniature
	echo CONFIG_IMPOSSIBLE=y >>ours/scripts/config/normal.config
	expect_status 1 ours/scripts/build-kernel
	expect_text stderr "options did not take: CONFIG_IMPOSSIBLE=y"
	expect_status 1 ours/scripts/build-kernel
}

test_edit_that_does_not_fit_stops_the_build()
{
	make_miniature
	edit_kernel one.c three tres
	expect_status 1 ours/scripts/build-kernel
	expect_text stderr "one.c: patch does not apply"
}

run_tests "$@"
