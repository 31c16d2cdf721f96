# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the shell tests share. A test file defines functions named test_*, then calls run_tests.
# Each function runs under "set -e", in a subshell and an empty directory of its own.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD:$ROOT/scripts:$PATH
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
readonly SKIPPED=77

skip() {
	echo "$*"
	exit "$SKIPPED"
}

fail() {
	echo "$*"
	exit 1
}

need_command() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

need_kvm() {
	[[ -r /dev/kvm && -w /dev/kvm ]] || skip "no usable /dev/kvm"
}

# expect STATUS COMMAND...: runs it, with its output in the files "out" and "err".
expect() {
	local wanted=$1 status=0
	shift
	"$@" >out 2>err || status=$?
	((status == wanted)) || fail "$*: status $status, not $wanted"$'\n'"$(tail -n 40 out err)"
}

# has FILE REGEX, lacks FILE REGEX: line breaks count as spaces, since tables wrap their text.
has() {
	tr -s '\n ' ' ' <"$1" | grep -E -- "$2" >/dev/null || fail "$1 lacks /$2/:"$'\n'"$(head -n 80 "$1")"
}

lacks() {
	[[ -e $1 ]] || fail "$1 is missing"
	! tr -s '\n ' ' ' <"$1" | grep -E -- "$2" >/dev/null || fail "$1 has /$2/:"$'\n'"$(head -n 80 "$1")"
}

# holds FILE FILTER: the jq filter gives true, and nothing else. It may use the functions of lib.jq.
holds() {
	local answers
	answers=$(jq -c -L "$ROOT/tests" "include \"lib\"; $2" "$1" | sort -u)
	[[ $answers == true ]] || fail "$1: $2 gives ${answers:-nothing}"$'\n'"$(
		jq -c '.results[]? | del(.rounds, .latency_histogram)' "$1" | cut -c -1500 | head -n 12
	)"
}

# ONLY=REGEX picks tests by name.
run_tests() {
	local name count=0 failed=0 log=$SCRATCH/log
	for name in $(compgen -A function test_ | grep -E "${ONLY:-.}"); do
		mkdir "$SCRATCH/$name"
		(
			set -eE
			trap 'echo "line $LINENO: $BASH_COMMAND: status $?"' ERR
			cd "$SCRATCH/$name"
			"$name"
		) >"$log" 2>&1
		case $? in
		0) echo "ok $((++count)) - $name" ;;
		"$SKIPPED") echo "ok $((++count)) - $name # SKIP $(tail -n 1 "$log")" ;;
		*)
			echo "not ok $((++count)) - $name"
			sed 's/^/#   /' "$log"
			failed=1
			;;
		esac
	done
	echo "1..$count"
	return "$failed"
}
