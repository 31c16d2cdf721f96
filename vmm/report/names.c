// SPDX-License-Identifier: GPL-2.0-only
/* Names a row by its workload and those of its params that say something. */
#include "report/names.h"

#include <stdlib.h>

#include "base/units.h"
#include "report/page.h"

/* In the order that they are shown. Any other param follows as key=value. */
static const struct param {
	const char *key;
	const char *prefix; /* of the value; for a flag, the whole word */
	double usual;	    /* is not shown */
} params[] = {
	{ "period_ns", "", NAN },
	{ "block_bytes", "", NAN },
	{ "random", "random", 0 },
	{ "direct", "direct", 0 },
	{ "working_set_bytes", "ws=", 0 },
	{ "host_working_set_bytes", "host-ws=", 0 },
	{ "dirty", "dirty", 0 },
	{ "vcpus", "vcpus=", 1 },
	{ "calls_per_exit", "calls=", NAN },
	{ "halt_poll_ns", "poll=", NAN },
	{ "rate_per_sec", "rate=", NAN },
	{ "baseline", "off=", NAN },
	{ "model_l1d", "l1d=", NAN },
};

static bool ends_with(const char *text, const char *suffix)
{
	return strlen(text) >= strlen(suffix) &&
	       streq(text + strlen(text) - strlen(suffix), suffix);
}

char *setting_text(const char *key, const json_t *value)
{
	double number = json_number_value(value);
	bool whole = number >= 0 && number < 0x1p63 && number == floor(number);

	if (!value || json_is_null(value))
		return xstrdup("-");
	if (json_is_string(value))
		return xstrdup(json_string_value(value));
	if (json_is_boolean(value))
		return xstrdup(json_is_true(value) ? "yes" : "no");
	if (!json_is_number(value))
		return json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
	if (whole && number && ends_with(key, "_ns"))
		return xstrdup(format_time(number).text);
	if (whole && number && ends_with(key, "_bytes"))
		return xstrdup(format_size(number).text);
	return xasprintf("%.15g", number);
}

static void append_param(char **title, const struct param *param, const json_t *value)
{
	char *text;

	if (!value || json_is_null(value) || json_is_false(value) ||
	    (json_is_number(value) && json_number_value(value) == param->usual))
		return;
	text = setting_text(param->key, value);
	text_append(title, " ", "%s%s", param->prefix,
		    json_is_true(value) && param->usual == 0 ? "" : text);
	free(text);
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, since the order of a file's keys means nothing. */
static struct strings unknown_params(const struct row *row)
{
	struct strings keys = { 0 };
	const char *key;
	json_t *value;

	json_object_foreach(row->params, key, value) {
		size_t i = 0;

		while (i < ARRAY_SIZE(params) && !streq(params[i].key, key))
			i++;
		if (i == ARRAY_SIZE(params))
			strings_add(&keys, key);
	}
	strings_sort(&keys);
	return keys;
}

char *row_title(const struct row *row, const char *omitted)
{
	struct strings others = unknown_params(row);
	char *title = xstrdup(row->workload);

	for (const struct param *param = params; param < params + ARRAY_SIZE(params); param++)
		if (!omitted || !streq(param->key, omitted))
			append_param(&title, param, json_object_get(row->params, param->key));
	for (size_t i = 0; i < others.count; i++) {
		char *prefix = xasprintf("%s=", others.item[i]);

		append_param(&title, &(struct param){ others.item[i], prefix, NAN },
			     json_object_get(row->params, others.item[i]));
		free(prefix);
	}
	strings_free(&others);
	if (row->with)
		text_append(&title, " ", "with %s", row->with);
	return title;
}

char *row_full_title(const struct row *row)
{
	char *title = row_title(row, NULL);

	text_append(&title, " ", "(%s)", row->flush);
	return title;
}

void strings_sort(struct strings *list)
{
	if (list->count)
		qsort(list->item, list->count, sizeof(*list->item), by_text);
}

struct strings metric_names(const struct row *row)
{
	struct strings names = { 0 }, others = { 0 };

	for (size_t id = 0; id < METRIC_COUNT; id++)
		if (row_metric(row, id))
			strings_add(&names, metric_table[id].name);
	for (size_t i = 0; i < row->metric_count; i++)
		if (!metric_find(row->metrics[i].name))
			strings_add(&others, row->metrics[i].name);
	strings_sort(&others);
	for (size_t i = 0; i < others.count; i++)
		strings_add(&names, others.item[i]);
	strings_free(&others);
	return names;
}

struct strings sorted_keys(json_t *object)
{
	struct strings keys = { 0 };
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value)
		strings_add(&keys, key);
	strings_sort(&keys);
	return keys;
}

void group_add(json_t *groups, const char *key, size_t index)
{
	json_t *list = json_object_get(groups, key), *last;

	if (!list) {
		list = json_array();
		json_object_set_new_nocheck(groups, key, list);
	}
	last = json_array_get(list, json_array_size(list) - 1);
	if (!last || (size_t)json_integer_value(last) != index)
		json_array_append_new(list, json_integer(index));
}
