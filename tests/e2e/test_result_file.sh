#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Reading and writing result files.
# shellcheck source=tests/e2e/results.sh
. "$(dirname "$0")/results.sh"

# The files in tests/results are what l1dbench wrote. Add to them; never change one.
test_every_kept_file_opens_whole() {
	for file in "$ROOT"/tests/results/*.json "$SAMPLE"; do
		for format in text markdown csv benchstat; do
			expect 0 l1dbench report "$file" --format $format -o copy.json
			[[ -s out ]]
			[[ $format != text ]] || fit_for_mail out
		done
		# shellcheck disable=SC2016
		jq -e --slurpfile copy copy.json \
			'. as $old | all(paths(type != "object" and type != "array"); . as $path |
				($old | getpath($path)) == ($copy[0] | getpath($path)))' "$file" >/dev/null ||
			fail "$file lost something on the way through"
	done
}

test_a_file_is_kept_from_each_subcommand() {
	jq -s 'map(.tool.command)' "$ROOT"/tests/results/*.json >commands
	holds commands '["run", "reproduce", "exec", "attach"] - . == []'
}

reads_the_same() {
	l1dbench report "$1" | diff - <(l1dbench report "$SAMPLE") || fail "$1 reads differently"
}

test_editors_and_mail_programs_change_nothing() {
	{ printf '\xef\xbb\xbf' && cat "$SAMPLE"; } >bom
	sed 's/$/\r/' "$SAMPLE" >crlf
	tr '\n' '\r' <"$SAMPLE" >cr
	sed 's/\t/\xc2\xa0 /g' "$SAMPLE" >no-break-spaces
	jq -c . "$SAMPLE" >one-line
	jq -S --indent 7 . "$SAMPLE" >sorted
	edited reversed 'walk(if type == "object" then to_entries | reverse | from_entries else . end)'
	edited extra '(., .tool, .host, .results[], .results[].metrics[], .results[].rounds[]).later = {a: [1]}'
	for encoding in UTF-16 UTF-16LE UTF-16BE; do
		iconv -t $encoding crlf >"in-$encoding"
	done
	for file in *; do
		reads_the_same "$file"
	done
	reads_the_same <(cat "$SAMPLE")
}

test_text_beyond_ascii_survives() {
	edited wide.json '.label = "Z\u00fcrich \u4e2d \ud83d\ude00"'
	iconv -f UTF-8 -t UTF-16 wide.json | l1dbench report - -o copy.json
	holds copy.json '.label == "Z\u00fcrich \u4e2d \ud83d\ude00"'
	l1dbench report wide.json --label $'bad \xff' -o copy.json
	holds copy.json '.label == "bad ?"'
}

test_unknown_fields_and_a_long_seed_are_kept() {
	edited in.json '(., .tool, .host, .results[0], .results[0].metrics.ns_per_op).later = 5 |
		.tool.seed = "18446744073709551615"'
	expect 0 l1dbench report in.json --format json
	holds out '[(., .tool, .host, .results[0], .results[0].metrics.ns_per_op).later] == [5, 5, 5, 5, 5]'
	holds out '.tool.seed == "18446744073709551615"'
}

refused() {
	expect 2 l1dbench report "$1"
	has err "^l1dbench: $1: $2"
	[[ ! -s out ]]
}

refused_edit() {
	edited bad.json "$1"
	refused bad.json "$2"
}

test_files_that_are_no_result() {
	: >empty
	head -c 1000 "$SAMPLE" >short
	cat "$SAMPLE" "$SAMPLE" >twice
	gzip <"$SAMPLE" >packed
	l1dbench report "$SAMPLE" >table
	echo '{"name": "x"}' >foreign
	printf '{"format": 1,\n"format": 1}' >repeated
	printf '{"format": 1,\n \033[2J}' >escape
	echo '{"format": 1,}' >comma
	mkdir folder
	refused comma 'line 1, column 14'
	lacks err truncated
	refused missing 'cannot open it: No such file'
	refused folder 'cannot read it: Is a directory'
	refused empty 'it is empty'
	refused short 'line [0-9]+, column [0-9]+: .*truncated'
	refused twice 'line [0-9]+, .*one result'
	refused packed 'it is compressed'
	refused table 'it is a printed table'
	refused foreign 'not an l1dbench result'
	refused "$BUILD/l1dbench" '(not an l1dbench result|line)'
	refused repeated 'line 2, .*duplicate'
	refused escape 'line 2, column 2'
	lacks err $'\e'
	expect 2 l1dbench report - <empty
	has err 'standard input: it is empty'
}

test_wrong_fields_are_named() {
	refused_edit '.format = 2 | del(.results)' 'format: 2 is newer'
	refused_edit '.format = "1"' 'format: should be a number, but is a string'
	refused_edit 'del(.host)' 'host: should be an object, but is missing'
	refused_edit '.host.platform = 1' 'host.platform: should be a string'
	refused_edit '.results = {}' 'results: should be a list'
	refused_edit '.results[1].metrics.ns_per_op.off = "5100"' 'results\[1\].metrics.ns_per_op.off: should be a number'
	refused_edit '.results[0].metrics.ns_per_op.ci |= reverse' '.*ci: should be two numbers, the lower first'
	refused_edit '.results[0].metrics.ns_per_op.source = "guessed"' ".*source: .*'guessed'"
	refused_edit '.results[0].rounds[2].ops = -1' 'results\[0\].rounds\[2\].ops: should be a whole number'
	refused_edit '.results[2].reason = null' 'results\[2\].reason: should be a string, but is null'
}

test_absurd_files_are_refused() {
	truncate -s 257M huge
	refused huge 'over the limit of 256 MiB'
	printf '{"a":%.0s' {1..100000} >deep
	refused deep 'line 1: nested more than 32 deep'
	{ echo '{"a": [' && yes '{},' | head -n 7000000; } >many
	refused many 'line [0-9]+: over the limit of [0-9]+ values'
	refused_edit '.results[0].notes = [range(100001) | tostring]' 'results: over the limit'
	refused_edit '.results = [range(10001) | {}]' 'results: over the limit'
}

save() {
	l1dbench report "$SAMPLE" -o "$@"
}

test_saving_replaces_the_file_and_keeps_its_mode() {
	echo old >result.json
	chmod 640 result.json
	ln result.json before
	expect 0 save result.json
	cmp result.json "$SAMPLE"
	[[ $(cat before) == old && $(stat -c %a result.json) == 640 && -z $(find . -name '.l1d*') ]]
}

test_a_failed_save_keeps_the_old_file_and_prints_the_table() {
	echo old >result.json
	(
		trap '' XFSZ
		ulimit -f 8
		expect 1 save result.json
	)
	has err 'cannot write result.json: File too large'
	has out 'pio vmm'
	[[ $(cat result.json) == old && -z $(find . -name '.l1d*') ]]
}

test_saving_follows_links() {
	mkdir folder
	ln -s real.json folder/link
	ln -s folder/link link
	for _ in dangling existing; do
		expect 0 save link
		[[ -L link && -L folder/link ]]
		cmp folder/real.json "$SAMPLE"
	done
}

test_saving_to_streams() {
	save /dev/stdout | cmp - "$SAMPLE"
	save - | cmp - "$SAMPLE"
	echo first >log
	save /dev/stdout >>log
	cmp log <(echo first && cat "$SAMPLE")
	{ save /dev/fd/3 && cmp - "$SAMPLE" <&3; } 3<>held
	mkfifo fifo
	timeout 10 cat fifo >piped &
	save fifo
	wait $!
	cmp piped "$SAMPLE"
	[[ -p fifo ]]
}

test_bad_output_paths_are_refused_first() {
	ln -s loop loop
	for path in missing/x.json . loop '' "$SAMPLE/x" "$(printf 'x%.0s' {1..300})"; do
		expect 2 save "$path"
		[[ ! -s out ]]
	done
	expect 2 save x --histogram ./x
	has err 'two outputs'
	cp "$SAMPLE" mine.json
	expect 2 l1dbench report mine.json --histogram ./mine.json
	cmp mine.json "$SAMPLE"
	expect 2 save x "$SAMPLE"
	[[ ! -e x ]]
}

run_tests
