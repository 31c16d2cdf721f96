# SPDX-License-Identifier: GPL-2.0-only
# Turns one part of its input into roff, and fails if that part is not there. Of --help, the parts
# are "usage" and "body"; of "l1dbench list", a table is named by its first heading.

function escape(text,    out, i, c) {
	gsub(/^ +| +$/, "", text)
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		out = out (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c)
	}
	return (out ~ /^\./ ? "\\&" : "") out
}

function put(line) {
	print line
	found = 1
}

# The name is bold, and the value that follows an option is italic.
function item(term, text,    value) {
	if (term ~ /^-/ && match(term, / [^- ][^ ]*/)) {
		value = " \\fI" escape(substr(term, RSTART)) "\\fR"
		term = substr(term, 1, RSTART - 1)
	}
	put(".TP\n\\fB" escape(term) "\\fR" value)
	if (text ~ /[^ ]/)
		put(escape(text))
}

part == "usage" {
	if (!NF)
		exit
	sub(/^usage:/, "")
	put((found ? ".br\n" : "") "\\fB" escape($0) "\\fR")
}

part == "body" && !in_body {
	in_body = !NF
	next
}

part == "body" {
	if (/^  [^ ]/) {
		line = substr($0, 3) "  "
		gap = index(line, "  ")
		item(substr(line, 1, gap - 1), substr(line, gap))
	} else if (NF) {
		put((/^ / || in_paragraph || !found ? "" : ".PP\n") escape($0))
	}
	in_paragraph = /^[^ ]/
}

# A table's last column is about the host that ran this, and so is left out.
part !~ /^(usage|body)$/ {
	if (!NF) {
		from = 0
	} else if (from && /^ /) {
		put(escape(substr($0, from, to - from)))
	} else if (from) {
		item($1, substr($0, from, to - from))
	} else if ($1 == part && $NF == "here") {
		from = index($0, " " $2) + 1
		to = match($0, /(exits +)?here$/)
	}
}

END {
	if (!found) {
		print "roff.awk: the program's output has no " part >"/dev/stderr"
		exit 1
	}
}
