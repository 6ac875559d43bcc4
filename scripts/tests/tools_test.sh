#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What needs no perfmon kernel: the library's exports, and pfmon's completion.

# shellcheck source=scripts/tap.sh
. "$(dirname "$(realpath "$0")")/../tap.sh"

SOURCE=$ROOT/tools/perfmon
BUILD=$ROOT/build/tools

"$ROOT/scripts/build-tools"
export PERFMON_CPUID=GenuineIntel-6-F LIBPFM_FORCE_PMU=core PATH=$BUILD/bin:$PATH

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
		sed -E '/^pfm_(counters_share|event_(details|source)|events_place|get_pmu)@/s/1$/3/
			/^pfm_(list_(events|metrics)|next_name|query_event|read_shares)@/s/1$/3/
			/^pfm_(re(gion.*|lease)|set_(points|triggers))@/s/1$/4/' |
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

test_completion_of_the_vendors_events()
{
	export PERFMON_CPUID=GenuineIntel-6-8F
	expect_equal "$(offers 'pfmon -e cycles,longest_lat')" \
		"cycles,longest_lat_cache.miss cycles,longest_lat_cache.reference"
	expect_equal "$(offers 'pfmon -e longest_lat_cache:')" "miss reference"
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

test_completion_of_verbs()
{
	expect_equal "$(offers 'pfmon compar' | grep -cw compare)" 1
	expect_equal "$(offers 'pfmon stat --top')" --topdown
	expect_equal "$(offers 'pfmon stat --per=c')" "core-type cpu"
	expect_equal "$(offers 'pfmon stat -M IPC,branch-m')" IPC,branch-miss-rate
	expect_equal "$(offers 'pfmon stat -e page-')" page-faults
	expect_equal "$(offers 'pfmon stat -r 3 pfdb')" pfdbg
	expect_equal "$(offers 'pfmon calls -f x pfdb')" pfdbg
	expect_equal "$(offers 'pfmon compare old --tol')" --tolerance=
	expect_equal "$(offers 'pfmon merge pfdb')" ""
}

test_the_help_of_a_verb_fits_a_screen()
{
	local verb

	for verb in stat list compare merge; do
		pfmon $verb --help >help
		grep -q "^  .*pfmon $verb " help
		(($(wc -l <help) <= 32 && $(wc -L <help) <= 80))
	done
}

# A folder includes only itself and those before it, and nothing private of the library's.
test_pfmon_has_layers()
{
	local folder below=''

	cd "$SOURCE/pfmon"
	for folder in util arch symbols counters output profile tasks calls run metrics saved stat \
		cli; do
		below+=${below:+|}$folder
		[[ $folder != cli ]] || below+='|self_test'
		expect_equal "$(grep -r '#include "' $folder | grep -vE "\"($below)/")" ""
	done
}

test_the_scope_guard_compiles()
{
	c++ -Wall -Werror -I"$SOURCE/lib/include" -I"$BUILD/include" -xc++ - -L"$BUILD/lib" \
		-lperfmon -o guard <<-'END'
	#include <perfmon/regions.h>
	int main() { pfm::region whole("main"); }
	END
	expect_equal "$(nm -u guard | grep -oE 'pfm_[a-z_]+' | xargs)" "pfm_region_begin pfm_region_end"
	LD_LIBRARY_PATH=$BUILD/lib ./guard
}

test_completion_is_installed()
{
	"$ROOT/scripts/build-tools" --install /usr "$PWD"
	cmp usr/share/bash-completion/completions/pfmon "$SOURCE/pfmon/completion.bash"
}

write_lister()
{
	cat >list.c <<-'END'
	#include <stdio.h>
	#include <perfmon/events.h>

	int main(void)
	{
		struct pfm_event event;
		char source[4096];

		if (pfm_event_source(source, sizeof(source)) ||
		    pfm_event_parse("uops_retired.ms", PFM_LEVEL_USER, &event))
			return puts(pfm_reason()), 1;
		return printf("%#lx from %s\n", event.select, source) < 0;
	}
	END
}

test_a_static_program_finds_the_installed_tables()
{
	local newest='v[0-9.]*'

	export PERFMON_CPUID=GenuineIntel-6-AD PKG_CONFIG_PATH=$PWD/usr/lib/pkgconfig
	"$ROOT/scripts/build-tools" --install "$PWD/usr"
	grep -q 'GNU GENERAL PUBLIC LICENSE' usr/share/perfmon/LICENSE
	write_lister
	# shellcheck disable=SC2046
	cc -static list.c $(pkg-config --static --cflags --libs perfmon) -o list
	./list | grep -x "0x5104c2 from the vendor's table for graniterapids, $newest, in $PWD/usr/share/perfmon/events.bin"

	# Tables of one's own, as they are and compiled
	mkdir -p newer/arch/x86/future
	printf 'Family-model\nGenuineIntel-6-AD,v9,future,core\n' >newer/arch/x86/mapfile.csv
	echo '[{"EventName": "UOPS_RETIRED.MS", "EventCode": "0x99"}]' >newer/arch/x86/future/a.json
	usr/bin/pfmtables newer newer.bin
	for tables in newer newer.bin; do
		expect_equal "$(PERFMON_EVENTS=$tables ./list)" \
			"0x510099 from the vendor's table for future, v9, in $tables"
	done

	# The link line that has always worked
	cc -I usr/include list.c usr/lib/libperfmon.a -lpfm -o plain
	expect_equal "$(./plain)" "$(./list)"
	expect_equal "$(PERFMON_EVENTS=newer ./plain)" \
		"newer: this program needs the tables compiled by pfmtables"
}

run_tests "$@"
