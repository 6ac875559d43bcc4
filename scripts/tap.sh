# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For checks that run on the host: each function called test_* is one TAP test.

# shellcheck source=scripts/linux.sh
. "$(dirname "${BASH_SOURCE[0]}")/linux.sh"

# expect_equal ACTUAL EXPECTED
expect_equal()
{
	[[ $1 != "$2" ]] || return 0
	printf 'line %d: got %q, expected %q\n' "${BASH_LINENO[0]}" "$1" "$2"
	return 1
}

# expect_status STATUS COMMAND...
#
# The command's output is left in the files "stdout" and "stderr".
expect_status()
{
	local status=0

	"${@:2}" >stdout 2>stderr || status=$?
	((status != $1)) || return 0
	echo "line ${BASH_LINENO[0]}: status $status, expected $1"
	cat stdout stderr
	return 1
}

# expect_text FILE TEXT
expect_text()
{
	! grep -aqF -- "$2" "$1" || return 0
	echo "line ${BASH_LINENO[0]}: no '$2' in $1:"
	cat "$1"
	return 1
}

# small_tree DIR
#
# Make DIR hold as much of a kernel tree as the patch needs.
small_tree()
{
	{ print_edits | edited_files && printf '%s\n' Makefile Kbuild; } |
		rsync -p --files-from=- "$PRISTINE" "$1"
}

# Build ./loop, which retires exactly 2004 instructions.
build_loop()
{
	gcc -static -nostdlib -x assembler -o loop - <<-'END'
	.globl _start
	_start: mov $1000, %ecx
	1: dec %ecx; jnz 1b
	mov $60, %eax; xor %edi, %edi; syscall
	END
}

# run_tests [NAME...]
#
# Run the named tests, or all, each in an empty directory.
run_tests()
{
	local names=("$@") name number=0 status failed=0

	((${#names[@]})) || mapfile -t names < <(compgen -A function test_ | cut -c 6-)
	scratch=$(realpath "$(mktemp -d)")
	trap 'rm -rf "$scratch"' EXIT

	echo "1..${#names[@]}"
	for name in "${names[@]}"; do
		mkdir "$scratch/$name"
		set +e
		(set -e; cd "$scratch/$name"; "test_$name") </dev/null &>"$scratch/log"
		status=$?
		set -e
		if ((status)); then
			sed 's/^/# /' "$scratch/log"
			printf 'not '
			failed=1
		fi
		echo "ok $((++number)) $name"
	done
	return $failed
}
