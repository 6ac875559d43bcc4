# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Linux source trees, and how our files go into one.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

LINUX=${LINUX:-6.12}

# The directories that the kernel's own build reads.
# shellcheck disable=SC2034
KERNEL_DIRS=(perfmon arch include)

require_supported_linux()
{
	local known=("$ROOT"/patches/linux-*)

	[[ $LINUX == 6.12 || -d $ROOT/patches/linux-$LINUX ]] ||
		die "Linux $LINUX is not supported; choose from: ${known[*]##*-}"
}

# Whether a kernel flavour can kexec, and wake from a suspend.
can_sleep()
{
	[[ $1 == power || $1 == coverage ]]
}

# copy_files DEST DIR...
#
# Copy our files under each DIR to DEST, laid out as in a kernel tree.
copy_files()
{
	local dest=$1
	shift

	mkdir -p "$dest/perfmon"
	(cd "$ROOT" && rsync -rRp --chmod=u+w,go=u,go-w --ignore-missing-args \
		--exclude='*~' --exclude='.*.sw?' --exclude='*.orig' \
		--exclude='*.rej' "$@" "$dest/")
	[[ ! -f $ROOT/Kconfig ]] || install -m 644 "$ROOT/Kconfig" "$dest/perfmon"
}

# Print our edits to existing kernel files, as one patch.
print_edits()
{
	cat /dev/null "$ROOT/patches/linux-$LINUX"/*.patch
}

# apply_in TREE [OPTION...] <PATCH
#
# git apply allows no fuzz and changes all files or none. It must not see a
# repository around TREE, or it would take paths from the top of that.
apply_in()
{
	local tree=$1
	shift

	GIT_DIR=/dev/null git -C "$tree" apply --whitespace=nowarn \
		--allow-empty "$@"
}

# unpack_linux TARBALL
unpack_linux()
{
	[[ ! -d $PRISTINE ]] || return 0
	rm -rf "$PRISTINE.new"
	mkdir -p "$PRISTINE.new"
	step "unpacking $1" "$LINUX_CACHE/unpack.log" \
		env XZ_OPT=-T0 tar -xf "$1" -C "$PRISTINE.new" \
		--strip-components=1 --no-same-owner
	mv "$PRISTINE.new" "$PRISTINE"
}

# Set PRISTINE to an unpatched tree, which nobody may write to, and LINUX_CACHE
# to the directory for all that is built from it.
find_linux()
{
	local variable=LINUX_TARBALL tarball id

	require_supported_linux
	[[ $LINUX == 6.12 ]] || variable=LINUX_${LINUX/./_}_TARBALL
	tarball=${!variable:-/usr/src/linux-source-$LINUX.tar.xz}
	[[ -f $tarball ]] || die "no $tarball: run scripts/setup, or set $variable"

	id=$(stat -L -c '%s %Y' "$tarball" | hash_text)
	LINUX_CACHE=$CACHE/linux-$LINUX-$id
	PRISTINE=$LINUX_CACHE/pristine
	[[ -d $PRISTINE ]] || locked "linux-$LINUX" unpack_linux "$tarball"
}
