# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Compiling our part of a kernel, and no more. WORK is a directory for kbuild().

# shellcheck source=scripts/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"

export LC_ALL=C

# Print the configuration of the guest's kernel.
print_guest_config()
{
	local renames=("$ROOT/scripts/config/linux-$LINUX".se[d])

	sed -e '' "${renames[@]/#/--file=}" "$ROOT/scripts/config/normal.config"
}

# configure WORK TARGET [ARGUMENT...] <OPTIONS
#
# TARGET says what becomes of the options that are not named.
configure()
{
	local work=$1

	mkdir -p "$work/objects"
	cat >"$work/wanted"
	cp "$work/wanted" "$work/objects/.config"
	kbuild "$work" -s KCONFIG_ALLCONFIG="$work/wanted" "${@:2}" 2>&1 |
		sed '/warning: override/d'
}

# expect_options WORK NAME=VALUE...
expect_options()
{
	local work=$1 option value
	shift

	for option; do
		value=$(sed -n "s/^CONFIG_${option%=*}=//p" "$work/objects/.config")
		expect_equal "${option%=*}=${value:-n}" "$option"
	done
}

# Print the x86 objects of the files that the patch on stdin changes.
touched_objects()
{
	edited_files | sed -n '/^arch\/ia64/d; s/\.c$/.o/p'
}

# compile WORK ARGUMENT...
#
# objtool has no -Werror, so what it warns of is deleted, to be seen again.
compile()
{
	local work=$1

	kbuild "$work" -s -k KCFLAGS=-Werror "${@:2}" 2>&1 | tee compile.log
	sed -n 's/^\(.*\.o\): warning.*/\1/p' compile.log | env -C "$work/objects" xargs -r rm -f
	expect_equal "$(grep -i warning compile.log)" ""
}

# print_unresolved WORK OBJECT...
#
# Print the symbols that these objects use and do not define.
print_unresolved()
{
	env -C "$1/objects" nm -P "${@:2}" | awk '
		$2 == "U" { used[$1] }
		NF > 1 && $2 ~ /[A-TV-Z]/ { defined[$1] }
		END { for (name in used) if (!(name in defined)) print name }' | sort
}

# our_objects WORK DIRECTORY/...
#
# Print what was built there, for the kernel itself or as modules.
our_objects()
{
	local directory

	for directory in "${@:2}"; do
		echo "${directory}built-in.a"
		sed 's/\.ko$/.o/' "$1/objects/${directory}modules.order"
	done
}
