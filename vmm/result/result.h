/* SPDX-License-Identifier: GPL-2.0-only */
/* A result in memory: what the experiment writes, the file holds and the reports show. */
#ifndef RESULT_RESULT_H
#define RESULT_RESULT_H

#include <jansson.h>
#include <math.h>

#include "base/util.h"
#include "result/metric.h"

enum source { SOURCE_MEASURED, SOURCE_COUNTED, SOURCE_ESTIMATED, SOURCE_MODELLED };

enum row_status { ROW_OK, ROW_SKIPPED, ROW_FAILED };

/* An arm is the set of mitigations that are on: bit 0 is --flush, bit 1 is --with. */
enum arm { ARM_OFF, ARM_ON, ARM_WITH, ARM_BOTH, MAX_ARMS };

/* As the file spells them; NULL ends each list. */
extern const char *const source_names[], *const status_names[], *const arm_names[];

/* Whatever is absent is NAN, never 0. */
struct figure {
	double arm[MAX_ARMS];
	double delta; /* the paired estimate of on less off */
};

#define NO_FIGURE ((struct figure){ { NAN, NAN, NAN, NAN }, NAN })

struct metric {
	char *name;
	enum source source;
	struct figure value;
	double ci[2];	       /* 95%, of value.delta */
	struct figure *rounds; /* one for each of the row's rounds */
	json_t *details;       /* further fields of the metric's object, or NULL */
};

#define NO_METRIC ((struct metric){ .value = NO_FIGURE, .ci = { NAN, NAN } })

/* Wake-up latencies of one arm, in cyclictest's buckets of one microsecond. */
struct latency_histogram {
	uint64_t *count;
	size_t buckets;	    /* 0 if there is no histogram; trailing empty buckets are left out */
	uint64_t overflows; /* LATENCY_LIMIT_US or later */
	double min_ns, mean_ns, max_ns;
};

#define LATENCY_LIMIT_US 1000

struct row {
	/* These four identify the row. */
	char *workload;
	char *flush;
	char *with;	/* or NULL */
	json_t *params; /* an object of scalars */

	char *flush_kind; /* hardware, software, model, control or user */
	enum row_status status;
	char *reason;		 /* unless the status is ROW_OK */
	struct strings warnings; /* what may have spoilt the figures */
	struct strings notes;	 /* what a reader must know to understand them */
	json_t *details;	 /* further fields of the row's object, such as "counters" */

	struct metric *metrics;
	size_t metric_count;
	json_t *absent; /* metric name: reason */

	uint64_t *round_ops;
	size_t round_count;
	struct latency_histogram latency[2]; /* ARM_OFF and ARM_ON */
};

struct result {
	char *version;
	char *command; /* the subcommand that made it */
	char *label;   /* or NULL */
	uint64_t seed;
	bool interrupted;
	json_t *host;		 /* an object */
	json_t *settings;	 /* an object: how it was run, beyond the rows' params */
	struct strings warnings; /* those that concern every row */
	json_t *details;	 /* further fields of the file's top level */

	struct row **rows;
	size_t row_count;
};

/* Results that are shown together. Where there are several, each has a label of its own. */
struct result_set {
	struct result **item;
	size_t count;
};

#define SET_OF(one) ((struct result_set){ (struct result *[]){ (struct result *)(one) }, 1 })

struct result *result_new(const char *command);
void result_delete(struct result *result);

/* The result owns the row. The strings are copied. */
struct row *result_add_row(struct result *result, const char *workload, const char *flush,
			   const char *flush_kind, const char *with);

/* Adds a round in which every metric is absent, and returns its index. */
size_t row_add_round(struct row *row, uint64_t ops);

/* Finds the metric, or adds it with every figure absent. Valid until the next is added or dropped.
 */
struct metric *row_add_metric(struct row *row, const char *name, enum source source);

/* NULL if the row lacks it. */
struct metric *row_find_metric(const struct row *row, const char *name);
struct metric *row_metric(const struct row *row, enum metric_id id);

/* Drops the metric, if the row has it, and records why it is absent. */
void row_set_absent(struct row *row, const char *name, const char *reason);

/* The same, for a metric of the table. */
static inline void row_lacks(struct row *row, enum metric_id id, const char *reason)
{
	row_set_absent(row, metric_table[id].name, reason);
}

/* Marks the row skipped or failed and drops its figures, so that no view can show them. */
void row_abandon(struct row *row, enum row_status status, const char *reason);

/* The metric that states the row's cost: busy time for timers, else the time of an operation. */
struct metric *row_cost(const struct row *row);

bool row_has_histogram(const struct row *row);

/* True for --flush none --with X, which prices X alone. */
bool row_prices_second(const struct row *row);

/*
 * The metric as a report shows it. Where the row prices the second mitigation alone, "on" is that
 * one's arm, and the difference is that one's or absent. The copy owns nothing. NULL gives
 * NO_METRIC.
 */
struct metric row_shown(const struct row *row, const struct metric *metric);

/* What a report leads with: row_shown() of row_cost(). */
struct metric row_headline(const struct row *row);

/* The string under this key, or NULL if there is none. */
const char *json_get_text(const json_t *object, const char *key);
/* The number under this key, or NAN. */
double json_get_number(const json_t *object, const char *key);

/* Overwrites with '?' whatever a terminal would act on, but for the characters spared. */
void defuse_text(char *text, const char *spared);

/* A JSON string from any bytes: if they are not UTF-8, all but ASCII become '?'. */
json_t *json_text(const char *text);

#endif
