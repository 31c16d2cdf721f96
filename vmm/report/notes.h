/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines beneath a table: what its figures are, what is missing, and what may be wrong. */
#ifndef REPORT_NOTES_H
#define REPORT_NOTES_H

#include "report/page.h"

/* All of the four below, in that order, as one block. */
void print_footer(struct page *page, const struct result *result);

/* The unit, and what an interval means and the time that it speaks for. */
void print_legend(struct page *page, const struct result *result);
/* The source of each metric that went through page_cite(). */
void print_sources(struct page *page);
/* What each flush method is, and that only kernel* is the mitigation itself. */
void print_methods(struct page *page, struct result *const *results, size_t count);
/* Each failure, skip, absence, note and warning once, with the rows that it concerns. */
void print_notes(struct page *page, const struct result *result);

/* The failures and warnings of print_notes() alone. */
void print_warnings(struct page *page, const struct result *result);

/* For formats that have no footer: what the row's method is, as "the mitigation itself". */
const char *method_meaning(const struct row *row);

/* "unverified", "did not exit", both, or NULL: what must stand next to the row's figures. */
const char *row_caveat(const struct row *row);

#endif
