/* SPDX-License-Identifier: GPL-2.0-only */
/* The panels of a plot, as gnuplot commands on page->out. */
#ifndef REPORT_PANEL_H
#define REPORT_PANEL_H

#include "report/curve.h"
#include "report/lineup.h"

/* Prints the text as a gnuplot string that can hold neither a command nor markup. */
void plot_quote(FILE *out, const char *text);

/* How many lines panel_costs() would have. Rows of a curve are left out if curves is given. */
size_t panel_cost_lines(const struct result_set *set, const struct lineup *lineup,
			const struct curves *curves);

void panel_costs(struct page *page, const struct result_set *set, const struct lineup *lineup,
		 const struct curves *curves);
void panel_curve(struct page *page, const struct curve *curve);
void panel_latency(struct page *page, const struct row *row);

#endif
