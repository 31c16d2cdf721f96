// SPDX-License-Identifier: GPL-2.0-only
/* Describes the host in the few lines that a reviewer asks for. */
#include "report/host.h"

#include <stdlib.h>

#include "report/names.h"

/* A fact starts a line if it has a heading. What the file lacks is left out. */
static const struct fact {
	const char *heading;
	const char *key;
	const char *separator, *before, *after;
} facts[] = {
	{ "CPU", "cpu", "", "", "" },
	{ NULL, "microcode", ", ", "microcode ", "" },
	{ NULL, "l1d_bytes", ", ", "L1D ", "" },
	{ NULL, "l1d_ways", " ", "", "-way" },
	{ "Kernel", "kernel", "", "", "" },
	{ NULL, "backend", ", ", "KVM backend ", "" },
	{ NULL, "platform", ", ", "", "" },
	{ "Boot", "boot_options", "", "", "" },
	{ "Set-up", "pinned_cpu", "", "on CPU ", "" },
	{ NULL, "core_type", " ", "(", ")" },
	{ NULL, "isolated", ", ", "isolated: ", "" },
	{ NULL, "smt", ", ", "SMT: ", "" },
	{ NULL, "governor", ", ", "governor: ", "" },
};

static void print_vulnerabilities(struct page *page, const json_t *states)
{
	const char *l1tf = json_get_text(states, "l1tf"), *mds = json_get_text(states, "mds");

	if (l1tf && mds && streq(l1tf, mds)) {
		char *both = xasprintf("%s; MDS: %s", l1tf, mds);

		page_field(page, "L1TF", both);
		free(both);
		return;
	}
	page_field(page, "L1TF", l1tf);
	page_field(page, "MDS", mds);
}

void print_host(struct page *page, const struct result *result)
{
	const struct fact *fact = facts, *end = facts + ARRAY_SIZE(facts);

	while (fact < end) {
		const char *heading = fact->heading;
		char *line = NULL;

		do {
			const json_t *value = json_object_get(result->host, fact->key);
			char *text = setting_text(fact->key, value);

			if (*text && !streq(text, "-"))
				text_append(&line, fact->separator, "%s%s%s", fact->before, text,
					    fact->after);
			free(text);
		} while (++fact < end && !fact->heading);
		if (page->cycles && streq(heading, "CPU"))
			text_append(&line, ", ", "TSC %.0f MHz",
				    json_get_number(result->host, "tsc_khz") / 1000);
		page_field(page, heading, line);
		free(line);
	}
	print_vulnerabilities(page, json_object_get(result->host, "vulnerabilities"));
}

const char *platform_caveat(const struct result *result)
{
	const char *platform = json_get_text(result->host, "platform");

	if (platform && streq(platform, "emulated"))
		return "This host is emulated: its times mean nothing as cost.";
	if (platform && streq(platform, "model"))
		return "This host is a cache model: its times mean nothing as cost.";
	return NULL;
}

void print_header(struct page *page, const struct result *result, const char *title)
{
	const char *caveat = platform_caveat(result);

	page_use(page, result);
	page_text(page, STYLE_HEADING, "l1dbench %s: %s", result->version, title);
	page_field(page, "Label", result->label);
	print_host(page, result);
	page_gap(page);
	if (caveat)
		page_text(page, STYLE_WARNING, "%s", caveat);
	if (result->interrupted)
		page_text(
			page, STYLE_WARNING,
			"The run was interrupted: these figures are from the rounds that finished.");
	page_gap(page);
}
