// SPDX-License-Identifier: GPL-2.0-only
/* Draws the three kinds of panel: costs, a working-set curve and a latency distribution. */
#include "report/panel.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "report/names.h"
#include "report/notes.h"
#include "report/wrap.h"

#define LONGEST_TEXT 120
#define LONGEST_LABEL 40

void plot_quote(FILE *out, const char *text)
{
	char *plain = plain_text(text);

	fputc('\'', out);
	for (const char *c = plain; *c && c < plain + LONGEST_TEXT; c++)
		fputc(isalnum((unsigned char)*c) || strchr(" !%()+,-./:;=[]_", *c) ? *c : '?', out);
	fputc('\'', out);
	free(plain);
}

static void set_title(FILE *out, const struct row *row, const char *omitted, const char *subject)
{
	char *title = row_title(row, omitted);

	text_append(&title, " ", "(%s): %s", row->flush, subject);
	fputs("set title ", out);
	plot_quote(out, title);
	fputc('\n', out);
	free(title);
}

/* The row's cost, if it has one and it belongs in the panel. One result's rows line up in order. */
static bool cost_at(const struct lineup *lineup, const struct curves *curves, size_t match,
		    size_t column, struct metric *cost)
{
	const struct row *row = lineup->item[match].rows[column];

	if (!row || (curves && curves->of_row[match]))
		return false;
	*cost = row_headline(row);
	return isfinite(cost->value.delta);
}

size_t panel_cost_lines(const struct result_set *set, const struct lineup *lineup,
			const struct curves *curves)
{
	struct metric cost;
	size_t lines = 0;

	for (size_t i = 0; i < lineup->count; i++)
		for (size_t column = 0; column < set->count; column++)
			lines += cost_at(lineup, curves, i, column, &cost);
	return lines;
}

/* A point and the ends of its interval. */
static void put_figure(const struct page *page, const struct metric *metric)
{
	double factor = page_factor(page, UNIT_NS), delta = metric->value.delta;

	fprintf(page->out, " %g %g %g", delta * factor, fmin(metric->ci[0], delta) * factor,
		fmax(metric->ci[1], delta) * factor);
}

/* Tic labels would be taken as formats, so names and figures are labels beside the panel. */
static void put_label(FILE *out, const char *text, size_t line, bool on_left, size_t colour)
{
	size_t length = strlen(text);
	struct cell shown = length <= LONGEST_LABEL + 3 || !on_left ?
				    cell_printf("%s", text) :
				    cell_printf("%.*s...%s", LONGEST_LABEL / 2, text,
						text + length - LONGEST_LABEL / 2);

	fputs("set label ", out);
	plot_quote(out, shown.text);
	fprintf(out, " at graph %d, first %zu %s textcolor ", !on_left, line,
		on_left ? "right offset -1,0" : "left offset 1,0");
	fprintf(out, colour ? "linetype %zu\n" : "black\n", colour);
}

static void put_cost(struct page *page, const struct row *row, const struct metric *cost,
		     size_t line, size_t colour)
{
	struct cell text = format_difference(page, row, cost);
	char *bound = strchr(text.text, '<');

	if (bound)
		text = cell_printf("none seen (under %s", bound + 1);
	fprintf(page->out, "set print $costs append\nprint '%zu", line);
	put_figure(page, cost);
	fprintf(page->out, " %zu'\n", MAX(colour, 1));
	put_label(page->out,
		  cell_printf("%s%s %s", text.text, row->warnings.count ? " !" : "",
			      row_caveat(row) ?: "")
			  .text,
		  line, false, colour);
}

/* How far from zero the point or its interval lies. */
static double reach(const struct metric *cost)
{
	return fmax(fabs(cost->value.delta), fmax(-cost->ci[0], cost->ci[1]));
}

/* A boot's milliseconds would flatten an exit's nanoseconds; asinh is a log scale with a sign. */
static void set_cost_axis(const struct page *page, double least, double most)
{
	bool wide = most > 50 * fmax(least, 100);

	fprintf(page->out, "set xlabel 'cost for each operation, %s%s'\n", page_time_unit(page),
		wide ? " (log scale)" : "");
	if (!wide) {
		/* About five tics: gnuplot's own choice runs long numbers together. */
		double decade = pow(10, floor(log10(fmax(most, 1))));

		fprintf(page->out, "set xrange [*<0:0<*]\nset xtics %g\n",
			decade * (most > 5 * decade ? 2 :
				  most > 2 * decade ? 1 :
						      0.5));
		return;
	}
	fprintf(page->out,
		"set xrange [*<0:%g]\nset nonlinear x via asinh(x / 50) inverse 50 * sinh(x)\n"
		"set xtics (0)\nset for [power = 2:%d] xtics add (sprintf('1e%%d', power) 10. ** power)\n",
		fmin(2 * most, 1e30), (int)fmin(log10(most) + 1, 30));
}

void panel_costs(struct page *page, const struct result_set *set, const struct lineup *lineup,
		 const struct curves *curves)
{
	double least = INFINITY, most = 0;
	struct metric cost;
	size_t line = 0;

	for (size_t i = 0; i < lineup->count; i++) {
		char *title = row_full_title(lineup->item[i].first);

		for (size_t column = 0; column < set->count; column++) {
			size_t colour = set->count > 1 ? column + 1 : 0;
			char *name;

			if (!cost_at(lineup, curves, i, column, &cost))
				continue;
			page_use(page, set->item[column]);
			name = xasprintf(colour ? "%s, %s" : "%s", title, set->item[column]->label);
			put_label(page->out, name, ++line, true, colour);
			put_cost(page, lineup->item[i].rows[column], &cost, line, colour);
			least = fmin(least, reach(&cost) * page_factor(page, UNIT_NS));
			most = fmax(most, reach(&cost) * page_factor(page, UNIT_NS));
			free(name);
		}
		free(title);
	}
	set_cost_axis(page, least, most);
	fprintf(page->out,
		"unset print\nset lmargin at screen 0.32\nset rmargin at screen 0.68\n"
		"set yrange [%zu.6:0.4]\nunset ytics\nset yzeroaxis linetype -1\n"
		"plot $costs using 2:1:3:4:5 with xerrorbars pointtype 7 linecolor variable notitle\n",
		line);
}

static bool put_series(struct page *page, const struct curve *curve, enum metric_id id)
{
	bool any = false;

	fprintf(page->out, "$%s << END\n", metric_table[id].name);
	for (size_t i = 0; i < curve->count; i++) {
		const struct metric *part = row_metric(curve->rows[i], id);
		struct metric metric = id == METRIC_NS_PER_OP ? row_headline(curve->rows[i]) :
				       part		      ? *part :
								NO_METRIC;

		if (!isfinite(metric.value.delta))
			continue;
		fprintf(page->out, "%g", curve_bytes(curve, i) / KIB);
		put_figure(page, &metric);
		fputc('\n', page->out);
		any = true;
	}
	fputs("END\n", page->out);
	return any;
}

void panel_curve(struct page *page, const struct curve *curve)
{
	static const enum metric_id series[] = { METRIC_NS_PER_OP, METRIC_FLUSH_NS,
						 METRIC_REFILL_NS };
	char *plots = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(series); i++)
		if (put_series(page, curve, series[i]))
			text_append(&plots, ", ",
				    "$%s with yerrorlines linetype %zu pointtype 7 title '%s'",
				    metric_table[series[i]].name, i + 1,
				    i ? metric_table[series[i]].label : "whole cost");
	set_title(page->out, curve->rows[0], curve->param, "cost by working set");
	fprintf(page->out,
		"set xlabel '%s, KiB'\nset ylabel '%s for each operation'\nset yrange [*<0:0<*]\n"
		"set offsets graph 0.02, graph 0.02, 0, 0\nset autoscale xfix\nplot %s\n",
		curve->axis, page_time_unit(page), plots ?: "[0:1][0:1] NaN notitle");
	free(plots);
}

void panel_latency(struct page *page, const struct row *row)
{
	const struct latency_histogram *off = &row->latency[ARM_OFF], *on = &row->latency[ARM_ON];
	size_t buckets = MAX(MAX(off->buckets, on->buckets), 10);
	FILE *out = page->out;
	double most = 5;

	/* Both axes are logarithmic, to show the body and the tail: 0 is drawn off the edge. */
	fputs("$latency << END\n", out);
	for (size_t us = 0; us <= buckets; us++) {
		fprintf(out, "%g", fmax(us, 0.5));
		for (const struct latency_histogram *arm = off; arm <= on; arm++) {
			double count = us < arm->buckets ? arm->count[us] : 0;

			fprintf(out, " %g", fmax(count, 0.1));
			most = fmax(most, count);
		}
		fputc('\n', out);
	}
	fputs("END\n", out);
	set_title(out, row, NULL, "wake-up latency");
	fprintf(out,
		"set xlabel 'latency in buckets of 1 us; at %d us or more: %" PRIu64
		" off, %" PRIu64 " on'\n"
		"set ylabel 'periods'\nset logscale xy\nset xrange [0.5:%zu]\nset yrange [0.5:%g]\n"
		"set xtics (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000)\n"
		"plot $latency using 1:2 with steps linetype 1 title 'flush off', "
		"$latency using 1:3 with steps linetype 2 dashtype (8, 3) title 'flush on'\n",
		LATENCY_LIMIT_US, off->overflows, on->overflows, buckets + 1, 2 * most);
}
