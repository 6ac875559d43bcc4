#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Output that cannot be written, and symbol files that cannot be read.

# shellcheck source=tools/testing/selftests/perfmon/pfmon_trigger_lib.sh
. ./pfmon_trigger_lib.sh

NO_SPACE="No space left on device"
PROFILE=(-e instructions --long-smpl-periods=1000 --smpl-per-function)

to_full()
{
	"$@" >/dev/full
}

to_closed_pipe()
{
	[[ -p pipe ]] || mkfifo pipe
	# shellcheck disable=SC2094
	"$@" 3<>pipe >pipe 3<&-
}

test_full_device()
{
	refused 255 "cannot write /dev/full: $NO_SPACE" --outfile=/dev/full "$SPIN"
	run 255 to_full pfmon --format=json "$SPIN"
	lines err "pfmon: cannot write standard output: $NO_SPACE"
	run 255 to_full pfmon -L
	lines err "pfmon: cannot write standard output: $NO_SPACE"
	run 1 to_full pfdbg -V
	lines err "pfdbg: cannot write standard output: $NO_SPACE"
}

test_disk_that_fills_up()
{
	mkdir disk
	mount -t tmpfs -o size=4k tmpfs disk
	trap 'umount disk' EXIT
	run 255 pfmon -e instructions --long-smpl-periods=100 --smpl-raw --smpl-outfile=disk/s \
		--smpl-print-counts "$SPIN"
	lines err "pfmon: cannot write disk/s: $NO_SPACE"
	lines out "100004 $INSNS"
	run 255 pfmon --follow-all --outfile=disk/f "$SPIN"
	has err "^pfmon: cannot write disk/f\.[0-9.]+: $NO_SPACE$"
}

test_limit_on_file_size()
{
	ulimit -f 1
	refused 255 "cannot write s: File too large" \
		-e instructions --long-smpl-periods=100 --smpl-raw --smpl-outfile=s "$SPIN"
}

test_closed_pipe()
{
	local broken="cannot write standard output: Broken pipe"

	run 255 to_closed_pipe pfmon "$SPIN"
	lines err "pfmon: $broken"
	run 1 to_closed_pipe pfdbg --help
	lines err "pfdbg: $broken"
	# The cause is given once, however much is written after it.
	run 255 to_closed_pipe pfmon -v --follow-all "$RELAY" "$SPIN"
	lines err "pfmon: $broken"
	# With no command, there is nothing to wait for.
	run 255 to_closed_pipe pfmon -p $BASHPID --print-interval=10 -t 500
	lines err "pfmon: $broken"
}

test_command_still_dies_of_a_closed_pipe()
{
	run 141 to_closed_pipe pfmon --outfile=counts echo word
	lines err
}

test_bad_symbol_files()
{
	head -c 5000 "$CALLS" >short
	refused 1 "--symbol-file short: the file is truncated" --function=f --symbol-file=short true
	refused 1 "--symbol-file /etc/passwd: not a valid ELF file" \
		"${PROFILE[@]}" --symbol-file=/etc/passwd true
	mkfifo fifo
	refused 1 "--symbol-file fifo: not a regular file" "${PROFILE[@]}" --symbol-file=fifo true
	refused 1 "--symbol-file /bin/true: it has no symbols of code" \
		"${PROFILE[@]}" --symbol-file=/bin/true true
	refused 1 "--sysmap-file short: line 1 is not ADDRESS TYPE NAME" \
		"${PROFILE[@]}" --sysmap-file=short true
	refused 1 "--sysmap-file /dev/null: it has no symbols of code" \
		"${PROFILE[@]}" --sysmap-file=/dev/null true
}

# Without the end of its section headers, a program still runs.
test_truncated_program()
{
	cp "$SPIN" short
	truncate -s -1 short
	run 0 pfmon "${PROFILE[@]}" ./short
	lines err "pfmon: no symbols for $PWD/short: the file is truncated"
	same "$(sum 1 'unknown.<short>')" 100
	refused 1 "cannot find the function 'spin' in the program or its libraries" \
		--no-follow --function=spin ./short
}

main "$@"
