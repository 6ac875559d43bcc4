#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Our code compiles without warnings in other configurations than the guest's,
# and leaves no trace when it is off. The objects are kept in the cache.

# shellcheck source=scripts/tests/compile.sh
. "$(dirname "$(realpath "$0")")/compile.sh"

DESCRIPTIONS=(PERFMON_{INTEL_CORE,INTEL_ARCH,AMD64})

# Print the directory of one configuration. They all share the patched tree.
work_for()
{
	mkdir -p "$CONFIGS/$1"
	ln -sfn "${2:-$CONFIGS/tree}" "$CONFIGS/$1/tree"
	echo "$CONFIGS/$1"
}

# vary WORK NAME=VALUE...: the guest's configuration, with these changes
vary()
{
	{ print_guest_config && printf 'CONFIG_%s\n' "${@:2}"; } |
		configure "$1" allnoconfig "${toolchain[@]}"
	expect_options "$@"
}

# expect_to_build WORK [ABSENT_VENDOR]
#
# All of perfmon's symbols must be found without the rest of the kernel.
expect_to_build()
{
	local work=$1 touched ours

	mapfile -t touched < <(printf '%s\n' "${TOUCHED[@]}" | grep -v "/events/${2-}/")
	compile "$work" "${toolchain[@]}" perfmon/ arch/x86/perfmon/ "${touched[@]}"
	mapfile -t ours < <(our_objects "$work" perfmon/ arch/x86/perfmon/)
	print_unresolved "$work" "${ours[@]}" "${touched[@]}" >unresolved
	expect_text unresolved mutex_lock
	expect_equal "$(grep -E 'pfm_|perfmon' unresolved)" ""
}

test_uniprocessor_built_in_for_amd()
{
	work=$(work_for uniprocessor)
	vary "$work" SMP=n CPU_SUP_INTEL=n PERFMON_{AMD64,CALLSTACK}=y
	expect_to_build "$work" intel
}

test_preempt_rt_modular_for_intel()
{
	work=$(work_for rt)
	vary "$work" PREEMPT_RT=y CPU_SUP_AMD=n PERFMON_INTEL_{CORE,ARCH}=m
	expect_to_build "$work" amd
}

test_clang()
{
	toolchain=(CC=clang)
	work=$(work_for clang)
	vary "$work" CC_IS_CLANG=y "${DESCRIPTIONS[@]/%/=m}"
	expect_to_build "$work"
}

test_debian()
{
	work=$(work_for debian)
	{ xz -dc /usr/src/linux-config-6.12/config.amd64_none_amd64.xz && echo CONFIG_PERFMON=y; } |
		configure "$work" olddefconfig
	expect_options "$work" PERFMON=y "${DESCRIPTIONS[@]/%/=m}"
	expect_to_build "$work"
}

# Small enough to link, which shows any missing symbol or dependency.
test_smallest_i386_links()
{
	local options=(EXPERT=y 64BIT=n CC_OPTIMIZE_FOR_SIZE=y X86_UP_APIC=y HIGH_RES_TIMERS=y
		MULTIUSER=y SECRETMEM=y PERFMON=y "${DESCRIPTIONS[@]/%/=y}" PERFMON_CALLSTACK=y)

	work=$(work_for i386)
	printf 'CONFIG_%s\n' "${options[@]}" | configure "$work" allnoconfig
	expect_options "$work" "${options[@]}" {SMP,MODULES,PROC_FS,SYSFS,JUMP_LABEL}=n
	compile "$work" vmlinux
	expect_text "$work/objects/System.map" sys_perfmonctl
}

# Print an object's code, data and relocations, less the numbers that the
# compiler gives to local names.
dump()
{
	env -C "$1/objects" objdump -sr "$2" | sed -E 's/(\.|_)[0-9]+\b//g'
}

# Line numbers are left out of both kernels.
test_off_is_the_unpatched_kernel()
{
	local off unpatched work object

	off=$(work_for off)
	unpatched=$(work_for unpatched "$PRISTINE")
	for work in "$off" "$unpatched"; do
		vary "$work" PERFMON=n DEBUG_BUGVERBOSE=n
		compile "$work" "${TOUCHED[@]}"
	done

	for object in "${TOUCHED[@]}"; do
		[[ $object == kernel/sys_ni.o ]] ||
			diff <(dump "$unpatched" "$object") <(dump "$off" "$object")
	done
	expect_equal "$(comm -3 <(nm -j "$unpatched/objects/kernel/sys_ni.o") \
		<(nm -j "$off/objects/kernel/sys_ni.o") | grep -v __pfx | xargs)" \
		"__ia32_sys_perfmonctl __x64_sys_perfmonctl"
}

test_exported_headers_compile_alone()
{
	local header compiler bits

	kbuild "$(work_for off)" -s INSTALL_HDR_PATH="$PWD" headers_install
	for header in "$ROOT"/include/uapi/linux/*.h; do
		for compiler in 'gcc -xc -std=c99' 'clang -xc -std=c99' 'g++ -xc++' 'clang -xc++'; do
			for bits in 32 64; do
				$compiler -m$bits -nostdinc -Iinclude -Wall -Wextra -Werror \
					-fsyntax-only - <<<"#include <linux/${header##*/}>"
			done
		done
	done
}

run()
{
	patch_tree "$CONFIGS" "${KERNEL_DIRS[@]}"
	run_tests "$@"
}

"$ROOT/scripts/setup" configs
LINUX=6.12
find_linux
CONFIGS=$LINUX_CACHE/configs
mapfile -t TOUCHED < <(print_edits | touched_objects)
toolchain=()
locked configs run "$@"
