/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a result file, trusting nothing in it. */
#ifndef RESULT_READ_H
#define RESULT_READ_H

#include "base/error.h"
#include "result/result.h"

/* "-" is standard input. NULL comes with an error that names the file, the place and the cause. */
struct result *result_read(const char *path, struct error *err);

/* Adds the file to the set. If named is true, it is labelled, by its name if need be. */
int result_set_read(struct result_set *set, const char *path, bool named, struct error *err);
void result_set_free(struct result_set *set);

/* The same as result_read() for the contents of a file. */
struct result *result_parse(const char *bytes, size_t size, struct error *err);

#endif
