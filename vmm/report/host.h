/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines above a table: what was run, and on what. */
#ifndef REPORT_HOST_H
#define REPORT_HOST_H

#include "report/page.h"

/* The title, the host, and whether the run was interrupted or its times mean nothing. */
void print_header(struct page *page, const struct result *result, const char *title);

/* The fields of print_header() alone. */
void print_host(struct page *page, const struct result *result);

/* On an emulated or model host, the sentence that every view must carry; otherwise NULL. */
const char *platform_caveat(const struct result *result);

#endif
