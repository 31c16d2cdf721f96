// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses options from tables. This is not getopt_long(), which accepts abbreviations:
 * a script that used one would break when a later version adds an option.
 */
#include "cli/options.h"

#include <stdlib.h>

#define HELP_COLUMN 28

static void print_option(const struct option_row *row)
{
	const char *line = row->help;
	int column = printf("  ");

	if (row->letter)
		column += printf("-%c, ", row->letter);
	column += printf("--%s", row->name);
	if (row->value)
		column += printf(" %s", row->value);
	if (column > HELP_COLUMN - 2) {
		putchar('\n');
		column = 0;
	}
	do {
		int length = strcspn(line, "\n");

		printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
		column = 0;
		line += length;
	} while (*line++);
}

static void print_help(const struct usage *usage, const struct option_group *groups)
{
	printf("usage: l1dbench %s\n\n%s\n\n", usage->synopsis, usage->description);
	for (; groups->rows; groups++)
		for (const struct option_row *row = groups->rows; row->name; row++)
			print_option(row);
	print_option(&(struct option_row){ .name = "help", .letter = 'h', .help = "show this" });
}

/* Returns what follows the option's name in arg, or NULL if arg is another option. */
static const char *match(const struct option_row *row, const char *arg)
{
	size_t length = strlen(row->name);

	if (arg[1] != '-')
		return arg[1] == row->letter ? arg + 2 : NULL;
	if (!starts_with(arg + 2, row->name))
		return NULL;
	return !arg[2 + length] || arg[2 + length] == '=' ? arg + 2 + length : NULL;
}

static int unknown_option(const char *command, const char *arg, const struct option_group *groups,
			  struct error *err)
{
	struct strings names = { 0 };
	char word[64];

	snprintf(word, sizeof(word), "%.*s", (int)strcspn(arg, "="), arg);
	strings_add(&names, "help");
	for (; groups->rows; groups++)
		for (const struct option_row *row = groups->rows; row->name; row++)
			strings_add(&names, row->name);
	error_set(err, STATUS_USAGE,
		  "unknown option '%s'; the nearest is --%s\nSee: l1dbench %s --help", word,
		  strings_nearest(&names, word + strspn(word, "-")), command);
	strings_free(&names);
	return -1;
}

/* Returns how many arguments the option took up, or -1. next is NULL at the end of the line. */
static int apply(const struct option_row *row, void *target, const char *value, const char *next,
		 struct error *err)
{
	int used = 1;

	if (!row->value && value)
		return bad_usage(err, "--%s takes no value", row->name);
	if (row->value && !value) {
		if (!next)
			return bad_usage(err, "--%s needs a value: %s", row->name, row->value);
		value = next;
		used++;
	}
	if (row->parse(target, value, err)) {
		error_set(err, err->status, "--%s: %s", row->name, err->text);
		return -1;
	}
	return used;
}

static int parse_option(const char *command, const char *arg, const char *next,
			const struct option_group *groups, struct error *err)
{
	for (const struct option_group *group = groups; group->rows; group++) {
		for (const struct option_row *row = group->rows; row->name; row++) {
			const char *rest = match(row, arg);

			if (rest)
				return apply(row, group->target,
					     *rest ? rest + (*rest == '=') : NULL, next, err);
		}
	}
	return unknown_option(command, arg, groups, err);
}

int options_parse(int argc, char **argv, const struct usage *usage,
		  const struct option_group *groups, struct strings *operands, struct error *err)
{
	bool more_options = true;

	for (int i = 1, used; i < argc; i += used) {
		const char *arg = argv[i];

		used = 1;
		if (!more_options || arg[0] != '-' || !arg[1]) {
			if (!operands)
				return bad_usage(err, "unexpected '%.64s'\nSee: l1dbench %s --help",
						 arg, argv[0]);
			strings_add(operands, arg);
			more_options &= !usage->options_first;
		} else if (streq(arg, "--")) {
			more_options = false;
		} else if (streq(arg, "--help") || streq(arg, "-h")) {
			print_help(usage, groups);
			return 1;
		} else {
			used = parse_option(argv[0], arg, i + 1 < argc ? argv[i + 1] : NULL, groups,
					    err);
			if (used < 0)
				return -1;
		}
	}
	return 0;
}

int options_choose(const char *word, const char *const *choices, struct error *err)
{
	for (int i = 0; choices[i]; i++)
		if (streq(word, choices[i]))
			return i;
	error_set(err, STATUS_USAGE, "'%.64s' is not one of: %s", word, choices[0]);
	for (int i = 1; choices[i]; i++)
		error_set(err, STATUS_USAGE, "%s, %s", err->text, choices[i]);
	return -1;
}
