// SPDX-License-Identifier: GPL-2.0-only
/* Fills in an error. */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *err, enum exit_status status, const char *format, ...)
{
	struct error fresh = { .status = status };
	int saved_errno = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(fresh.text, sizeof(fresh.text), format, args);
	va_end(args);
	*err = fresh;
	errno = saved_errno;
}
