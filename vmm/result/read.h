/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a result file, trusting nothing in it. */
#ifndef RESULT_READ_H
#define RESULT_READ_H

#include "base/error.h"
#include "result/result.h"

/* "-" is standard input. NULL comes with an error that names the file, the place and the cause. */
struct result *result_read(const char *path, struct error *err);

/* The same for the contents of a file. */
struct result *result_parse(const char *bytes, size_t size, struct error *err);

#endif
