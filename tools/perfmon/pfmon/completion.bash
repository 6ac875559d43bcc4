# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for pfmon. The options, their values and the events all come from
# pfmon itself.

# _pfmon_values PFMON ARGUMENT_NAME WORD: print what WORD could become.
_pfmon_values()
{
	local pfmon=$1 word=$3 earlier='' events

	case $2 in
	EVENT | EVENT,... | 'REGEX|CODE')
		[[ $word != *,* ]] || earlier=${word%,*},
		word=${word#"$earlier"}
		# Unit masks are offered after a colon.
		if [[ $word == *:* ]]; then
			events=$("$pfmon" -L 2>/dev/null | tr . :)
		elif [[ $verb ]]; then
			events=$("$pfmon" list --names events 2>/dev/null)
			events=${events^^}
		else
			events=$("$pfmon" -l 2>/dev/null)$'\nINSTRUCTIONS\nCYCLES\nBRANCHES'
		fi
		[[ $word == *[[:upper:]]* ]] && word=${word^^} || events=${events,,}
		compgen -P "$earlier" -W "$events" -- "$word"
		;;
	METRIC,...)
		[[ $word != *,* ]] || earlier=${word%,*},
		compgen -P "$earlier" -W "$("$pfmon" list --names metrics 2>/dev/null)" -- \
			"${word#"$earlier"}"
		;;
	*'|'*) compgen -W "${2//|/ }" -- "$word" ;;
	MODULE) compgen -W "$(_pfmon_modules "$pfmon")" -- "$word" ;;
	PID,...) compgen -W "$(cd /proc && echo [0-9]*)" -- "$word" ;;
	FILE) compgen -f -- "$word" ;;
	esac
}

_pfmon_modules()
{
	"$1" --help | sed -En '/^ *--smpl-module=/ { s/^ *[^ ]+//; s/,| or//g; p }'
}

_pfmon()
{
	local pfmon=$1 line words word option='' value='' command='' verb='' verbs
	local -A takes=() # the name of each option's argument
	local pattern='^  (-.)?[, ]+(--[a-z0-9-]+)(=([^ ]+))?'

	# COMP_WORDS is also cut at "=" and ":". The dot keeps an empty last word.
	read -ra words <<<"${COMP_LINE:0:COMP_POINT}."
	verbs=$("$pfmon" --help 2>/dev/null | sed -En '/^Verbs/,/^$/ s/^  ([a-z]+) .*/\1/p')
	if ((${#words[@]} > 2)) && grep -qxF -- "${words[1]}" <<<"$verbs"; then
		verb=${words[1]}
		words=("${words[@]:1}")
	fi

	while IFS= read -r line; do
		[[ $line =~ $pattern ]] || continue
		takes[${BASH_REMATCH[2]}]=${BASH_REMATCH[4]}
		takes[${BASH_REMATCH[1]:---}]=${BASH_REMATCH[4]}
	done < <("$pfmon" ${verb:+"$verb"} --help 2>/dev/null)

	for word in "${words[@]:1:${#words[@]}-2}"; do
		if [[ $option ]]; then
			option=''
		elif [[ $command == -- || $word != -* ]]; then
			# To the files that bash offers, unless options can still follow
			[[ $verb && $verb != @(stat|record|calls) ]] || return
		elif [[ $word == -- ]]; then
			command=--
		elif [[ ${takes[$word]-} ]]; then
			option=$word
		fi
	done
	word=${words[-1]%.} value=$word

	if [[ ! $option && ! $command ]]; then
		case $word in
		--*=*) option=${word%%=*} value=${word#*=} ;;
		-[!-]?*) option=${word:0:2} value=${word:2} ;;
		esac
	fi
	if [[ $option ]]; then
		mapfile -t COMPREPLY < <(_pfmon_values "$pfmon" "${takes[$option]-}" "$value")
	elif [[ $word == -* && ! $command ]]; then
		for option in "${!takes[@]}"; do
			[[ $option != --?* || $option != "$word"* ]] ||
				COMPREPLY+=("$option${takes[$option]:+=}")
		done
		[[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null
	elif [[ ! $verb || $verb == @(stat|record|calls) ]]; then
		[[ ! $verb && ${#words[@]} == 2 ]] || verbs=''
		mapfile -t COMPREPLY < <(compgen -c -W "$verbs" -- "$word")
	fi

	# Bash replaces only $2, the end of the word.
	COMPREPLY=("${COMPREPLY[@]/#/"${word%"$value"}"}")
	line=${word%"$2"}
	COMPREPLY=("${COMPREPLY[@]#"$line"}")
}

complete -o default -F _pfmon pfmon
