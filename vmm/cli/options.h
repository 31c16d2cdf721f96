/* SPDX-License-Identifier: GPL-2.0-only */
/* One table for each group of options drives both the parser and --help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdio.h>

#include "base/error.h"
#include "base/util.h"

struct option_row {
	const char *name;  /* without the dashes; NULL ends a table */
	const char *value; /* its name in the help; NULL if it takes none */
	const char *help;  /* lines of at most 44 characters */
	int (*parse)(void *target, const char *value, struct error *err);
	char letter;
};

struct option_group {
	const struct option_row *rows; /* NULL ends a list of groups */
	void *target;
};

struct usage {
	const char *synopsis; /* what follows "l1dbench " */
	const char *description;
	bool options_first; /* the first operand ends the options */
};

/*
 * argv[0] is the subcommand. Returns 0 to go on, 1 when it has printed the help, or -1.
 * The caller frees the operands in each case; without a list for them, they are an error.
 */
int options_parse(int argc, char **argv, const struct usage *usage,
		  const struct option_group *groups, struct strings *operands, struct error *err);

/* The index of word in a NULL-terminated list, or -1 with an error that lists the choices. */
int options_choose(const char *word, const char *const *choices, struct error *err);

#endif
