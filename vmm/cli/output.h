/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a result goes: the options that every subcommand with a result shares. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/options.h"
#include "result/result.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_BENCHSTAT, FORMAT_MARKDOWN };

/* All zeros is the default. The strings point into argv, so there is nothing to free. */
struct output {
	enum format format; /* of standard output */
	bool cycles;	    /* times in TSC cycles */
	bool all_metrics;
	const char *label;
	const char *result_path;
	const char *histogram_path;
	const char *plot_path;
};

/* -o, --format, --unit, --label, --histogram and --plot. Their target is a struct output. */
extern const struct option_row output_options[];

/* Call before measuring: finds out now what would fail afterwards. Changes no file. */
int output_prepare(struct output *output, struct error *err);

/*
 * Labels the result, saves it, prints it, and prints its warnings on standard error.
 * One output that fails does not stop the others.
 */
int output_emit(struct output *output, struct result *result, struct error *err);

#endif
