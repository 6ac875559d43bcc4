#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What needs no perfmon kernel: the library's exports, and pfmon's completion.

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../tap.sh"

SOURCE=$ROOT/tools/perfmon
BUILD=$ROOT/build/tools

"$ROOT/scripts/build-tools"
export LIBPFM_FORCE_PMU=core PATH=$BUILD/bin:$PATH

test_library_has_a_soname()
{
	expect_equal "$(objdump -p "$BUILD/lib/libperfmon.so" | awk '$1 == "SONAME" { print $2 }')" \
		libperfmon.so.1
}

test_library_exports_what_its_headers_declare()
{
	printf '#include "%s"\n' "$SOURCE"/lib/include/perfmon/*.h >all.c
	gcc -I"$SOURCE/lib/include" -I"$BUILD/include" -aux-info declared -fsyntax-only all.c
	{
		sed -En 's|.*/perfmon/[a-z_]+\.h:.* extern [^(]*[ *](\w+) \(.*|\1|p' declared
		echo __pfm_self_view
	} | sed -E 's/$/@@LIBPERFMON_1/; /^pfm_(event_pmd|open|open_file|report_maps)@/s/1$/2/' |
		sort >wanted
	nm -D --defined-only "$BUILD/lib/libperfmon.so" | awk '$2 != "A" { print $3 }' | sort >found
	diff wanted found
}

# offers LINE: what completion gives at the end of LINE
offers()
(
	set +eu
	# shellcheck source=tools/perfmon/pfmon/completion.bash
	. "$SOURCE/pfmon/completion.bash"
	COMP_LINE=$1 COMP_POINT=${#1} COMPREPLY=()
	_pfmon pfmon "${1##*[ =:]}"
	printf '%s\n' "${COMPREPLY[@]}" | sort -u | xargs
)

test_completion_of_options()
{
	expect_equal "$(offers 'pfmon --follow-e')" "--follow-exec --follow-exec-exclude="
	expect_equal "$(offers 'pfmon -e cycles -k --sy')" \
		"--symbol-file= --sysmap-file= --system-wide"
	expect_equal "$(offers 'pfmon -' | wc -w)" "$(pfmon --help | grep -cE '^  (-., |    )--')"
}

test_completion_of_events()
{
	expect_equal "$(offers 'pfmon -e instructions_')" instructions_retired
	expect_equal "$(offers 'pfmon -ebranches,UNHALTED_C')" -ebranches,UNHALTED_CORE_CYCLES
	expect_equal "$(offers 'pfmon --events=cycles:k,branche')" k,branches
	expect_equal "$(offers 'pfmon --events inst_retired:')" "any_p loads other stores"
}

test_completion_of_other_values()
{
	touch some-file
	expect_equal "$(offers 'pfmon --format=')" "csv json text"
	expect_equal "$(offers 'pfmon --smpl-module=')" "compact detailed folded inst-hist pebs raw"
	expect_equal "$(offers 'pfmon --outfile=so')" some-file
	expect_equal "$(offers "pfmon -p $$" | grep -cw $$)" 1
}

test_completion_of_the_command()
{
	expect_equal "$(offers 'pfmon -e cycles pfdb')" pfdbg
	expect_equal "$(offers 'pfmon -- pfdb')" pfdbg
	expect_equal "$(offers 'pfmon ls --fo')" ""
}

test_completion_is_installed()
{
	"$ROOT/scripts/build-tools" --install /usr "$PWD"
	cmp usr/share/bash-completion/completions/pfmon "$SOURCE/pfmon/completion.bash"
}

run_tests "$@"
