// SPDX-License-Identifier: GPL-2.0-only
/* Sends a result to standard output and to the files that the options name. */
#include "cli/output.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/notes.h"
#include "report/view.h"
#include "result/save.h"
#include "result/write.h"

static int parse_result_path(void *target, const char *value, struct error *err)
{
	((struct output *)target)->result_path = value;
	return 0;
}

static int parse_format(void *target, const char *value, struct error *err)
{
	static const char *const names[] = { "text", "json", NULL };
	int choice = options_choose(value, names, err);

	if (choice < 0)
		return -1;
	((struct output *)target)->format = choice;
	return 0;
}

static int parse_unit(void *target, const char *value, struct error *err)
{
	int choice = options_choose(value, (const char *const[]){ "ns", "cycles", NULL }, err);

	((struct output *)target)->cycles = choice == 1;
	return choice < 0 ? -1 : 0;
}

static int parse_label(void *target, const char *value, struct error *err)
{
	((struct output *)target)->label = value;
	return *value ? 0 : bad_usage(err, "the label is empty");
}

static int parse_all_metrics(void *target, const char *value, struct error *err)
{
	((struct output *)target)->all_metrics = true;
	return 0;
}

const struct option_row output_options[] = {
	{ "output", "FILE", "save the result, as JSON", parse_result_path, 'o' },
	{ "format", "FORMAT", "of standard output: text or json", parse_format },
	{ "unit", "ns|cycles", "show times in ns (default) or TSC cycles", parse_unit },
	{ "all-metrics", NULL, "also show those that follow from others", parse_all_metrics },
	{ "label", "TEXT", "name this result in reports", parse_label },
	{ 0 },
};

int output_prepare(struct output *output, struct error *err)
{
	return output->result_path ? save_check(output->result_path, err) : 0;
}

static struct page open_page(const struct output *output, FILE *out)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return (struct page){
		.out = out,
		.colour = isatty(fileno(out)) && !(no_colour && *no_colour) && terminal &&
			  !streq(terminal, "dumb"),
		.cycles = output->cycles,
		.all_metrics = output->all_metrics,
	};
}

static int save_result(const char *path, const struct result *result, struct error *err)
{
	char *data;
	size_t size;
	FILE *memory = open_memstream(&data, &size);
	int failed;

	if (!memory)
		return failure(err, "cannot write %s: %m", path);
	result_write(memory, result);
	failed = fclose(memory) ? failure(err, "cannot write %s: %m", path) :
				  save_file(path, data, size, err);
	free(data);
	return failed;
}

int output_emit(struct output *output, struct result *result, struct error *err)
{
	struct page page = open_page(output, stdout), warnings = open_page(output, stderr);
	bool stdout_taken = output->result_path && save_is_stdout(output->result_path);
	int failed = 0;

	if (output->label) {
		free(result->label);
		result->label = xstrdup(output->label);
	}
	if (output->result_path)
		failed = save_result(output->result_path, result, err);
	if (!stdout_taken && output->format == FORMAT_JSON)
		result_write(stdout, result);
	else if (!stdout_taken)
		view_result(&page, result);
	fflush(stdout);
	/* The table has the warnings too, and one screen need not show them twice. */
	if (!page.started || !save_is_stdout("/dev/stderr"))
		print_warnings(&warnings, result);
	page_free(&page);
	return failed;
}
