#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kexec while sampling. This boots the guest of "scripts/vm --coverage" a second
# time, where it runs again and reports.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_lib.sh
. ./pfmon_lib.sh

INITRAMFS=/proc/1/root
MARK=after_kexec

nmis()
{
	awk -v cpu="$1" '$1 == "NMI:" { print $(cpu + 2) }' /proc/interrupts
}

is_sampling()
{
	(($(nmis "$1") > 20))
}

# sample_on CPU MODULE
sample_on()
{
	taskset -c "$1" pfmon -e instructions --long-smpl-periods=10000 --smpl-module="$2" \
		--smpl-entries=64 "$WORK" functions 100000000000 >/dev/null &
	wait_until is_sampling "$1"
}

# Returns only if it fails.
boot_again()
{
	local module=inst-hist

	(cd $INITRAMFS && { find init job bin sbin lib && printf '%s\n' dev proc sys; } |
		cpio --quiet -o -H newc) >/tmp/initrd
	kexec -c -l $INITRAMFS/bzImage --initrd=/tmp/initrd --append="$(</proc/cmdline) $MARK" ||
		return
	! has_pebs || module=pebs
	sample_on 0 $module
	sample_on 1 inst-hist
	kexec -e -x
}

need_kexec()
{
	[[ -e $INITRAMFS/bzImage ]] || grep -qw $MARK /proc/cmdline || skip "needs scripts/vm --coverage"
	has /proc/cmdline $MARK
}

# perf blames the firmware for a counter that it finds enabled.
test_next_kernel_finds_the_pmu_idle()
{
	need_kexec
	same "$(dmesg | grep 'corrupted hw-PMU')" ""
}

test_next_kernel_counts_and_samples()
{
	need_kexec
	run 0 pfmon --self-test
}

if [[ -e $INITRAMFS/bzImage ]]; then
	boot_again
fi
main "$@"
