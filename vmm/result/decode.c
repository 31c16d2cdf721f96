// SPDX-License-Identifier: GPL-2.0-only
/* Loads a file, undoes its encoding, bounds the work that it asks for, and parses it. */
#include "result/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A result nests 8 deep, and one of RESULT_MAX_BYTES has about 10 million values. */
#define MAX_DEPTH 32
#define MAX_VALUES 12000000

#define SAVE_HINT "\nA result is what l1dbench run -o FILE saves."

static char *too_large(struct error *err)
{
	error_set(err, STATUS_USAGE, "over the limit of %" PRIu64 " MiB for a result file",
		  RESULT_MAX_BYTES / MIB);
	return NULL;
}

static char *read_all(int fd, size_t *size, struct error *err)
{
	size_t room = 64 * KIB;
	struct stat file;
	char *bytes;

	if (!fstat(fd, &file) && S_ISREG(file.st_mode)) {
		if ((uint64_t)file.st_size > RESULT_MAX_BYTES)
			return too_large(err);
		room = file.st_size + 1;
	}
	bytes = xreallocarray(NULL, room, 1);
	for (*size = 0; *size <= RESULT_MAX_BYTES;) {
		ssize_t got;

		if (*size == room) {
			room = MIN(2 * room, RESULT_MAX_BYTES + 1);
			bytes = xreallocarray(bytes, room, 1);
		}
		got = read(fd, bytes + *size, room - *size);
		if (!got)
			return bytes;
		if (got < 0 && errno != EINTR) {
			error_set(err, STATUS_USAGE, "cannot read it: %m");
			free(bytes);
			return NULL;
		}
		*size += MAX(got, 0);
	}
	free(bytes);
	return too_large(err);
}

char *load_bytes(const char *path, size_t *size, struct error *err)
{
	int fd = streq(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
	char *bytes;

	if (fd < 0) {
		error_set(err, STATUS_USAGE, "cannot open it: %m");
		return NULL;
	}
	bytes = read_all(fd, size, err);
	close(fd);
	return bytes;
}

static uint32_t code_unit(const char *bytes, bool big_endian)
{
	return (uint8_t)bytes[!big_endian] << 8 | (uint8_t)bytes[big_endian];
}

/* JSON starts with a byte-order mark or with ASCII, which gives UTF-16 away. */
static bool is_utf16(const char *bytes, size_t size, bool big_endian)
{
	uint32_t first = size < 2 ? 0 : code_unit(bytes, big_endian);

	return first == 0xfeff || (first && first < 0x80);
}

static char *put_utf8(char *out, uint32_t code)
{
	int later = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*out++ = later ? (0xff80 >> later) | (code >> 6 * later) : code;
	while (later--)
		*out++ = 0x80 | ((code >> 6 * later) & 0x3f);
	return out;
}

/* Not iconv(), whose converters a static binary cannot load. jansson refuses what is invalid. */
static char *to_utf8(const char *bytes, size_t *size)
{
	bool big_endian = is_utf16(bytes, *size, true);
	const char *end = bytes + *size - *size % 2;
	char *text, *out;

	if (!big_endian && !is_utf16(bytes, *size, false))
		return memcpy(xcalloc(*size + 1, 1), bytes, *size);
	out = text = xcalloc(*size / 2 * 3 + 1, 1);
	for (; bytes < end; bytes += 2) {
		uint32_t code = code_unit(bytes, big_endian);
		uint32_t next = bytes + 2 < end ? code_unit(bytes + 2, big_endian) : 0;

		if (code >> 10 == 0x36 && next >> 10 == 0x37) { /* a surrogate pair */
			code = 0x10000 + ((code & 0x3ff) << 10) + (next & 0x3ff);
			bytes += 2;
		}
		out = put_utf8(out, code);
	}
	*size = out - text;
	return text;
}

/* Blanks out a byte-order mark, or the no-break space that mail programs indent with. */
static void blank_debris(char *text)
{
	static const char *const debris[] = { "\xef\xbb\xbf", "\xc2\xa0" };

	for (size_t i = 0; i < ARRAY_SIZE(debris); i++)
		if (starts_with(text, debris[i]))
			memset(text, ' ', strlen(debris[i]));
}

/* One pass over what lies outside strings, before the parser allocates anything. */
static int survey(char *text, size_t size, bool *unclosed, struct error *err)
{
	size_t line = 1, values = 0;
	int depth = 0;

	for (size_t i = 0; i < size; i++) {
		switch (text[i]) {
		case '"':
			while (++i < size && text[i] != '"')
				i += text[i] == '\\';
			break;
		case '\r':
			if (text[i + 1] != '\n')
				text[i--] = '\n'; /* jansson counts only these */
			break;
		case '\n':
			line++;
			break;
		case '[':
		case '{':
			if (++depth > MAX_DEPTH)
				return bad_usage(err,
						 "line %zu: nested more than %d deep" SAVE_HINT,
						 line, MAX_DEPTH);
			/* fallthrough */
		case ',':
			if (++values > MAX_VALUES)
				return bad_usage(err, "line %zu: over the limit of %d values", line,
						 MAX_VALUES);
			break;
		case ']':
		case '}':
			depth -= depth > 0;
			break;
		default:
			if (text[i] & 0x80)
				blank_debris(text + i);
		}
	}
	*unclosed = depth > 0;
	return 0;
}

static int check_start(const char *text, size_t size, struct error *err)
{
	const char *start = text + strspn(text, " \t\r\n");

	if (start == text + size)
		return bad_usage(err, "it is empty" SAVE_HINT);
	if (starts_with(text, "\x1f\x8b"))
		return bad_usage(
			err,
			"it is compressed\nUnpack it first, or pipe zcat into l1dbench report -");
	if (starts_with(start, "l1dbench "))
		return bad_usage(err, "it is a printed table, not a result" SAVE_HINT);
	if (*start != '{')
		return bad_usage(err,
				 "not an l1dbench result: it does not start with '{'" SAVE_HINT);
	return 0;
}

static json_t *parse(const char *text, size_t size, bool unclosed, struct error *err)
{
	json_error_t problem;
	json_t *json = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem);
	const char *hint = "";

	/* Some tools write a large real with neither a point nor an exponent. */
	if (!json && json_error_code(&problem) == json_error_numeric_overflow)
		json = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL,
				  &problem);
	if (json)
		return json;
	if (json_error_code(&problem) == json_error_end_of_input_expected)
		hint = "\nA file holds one result and nothing after it.";
	else if (unclosed &&
		 (size_t)problem.position + strspn(text + problem.position, " \t\r\n") >= size)
		hint = "\nThe file ends here: it looks truncated. Copy it again.";
	if (json_error_code(&problem) == json_error_null_character)
		snprintf(problem.text, JSON_ERROR_TEXT_LENGTH - 1, "a string holds \\u0000");
	error_set(err, STATUS_USAGE, "line %d, column %d: %s%s", problem.line, problem.column,
		  problem.text, hint);
	return NULL;
}

json_t *decode_json(const char *bytes, size_t size, struct error *err)
{
	char *text = to_utf8(bytes, &size);
	json_t *json = NULL;
	bool unclosed;

	if (!survey(text, size, &unclosed, err) && !check_start(text, size, err))
		json = parse(text, size, unclosed, err);
	free(text);
	return json;
}
