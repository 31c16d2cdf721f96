/* SPDX-License-Identifier: GPL-2.0-only */
/* cmocka, the headers that it needs first, and the checks that our tests share. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* Unlike assert_float_equal(), this keeps double precision and fails on NAN. */
#define assert_near(value, wanted, tolerance)                                                      \
	do {                                                                                       \
		double value_ = (value), wanted_ = (wanted);                                       \
		if (!(fabs(value_ - wanted_) <= (tolerance)))                                      \
			fail_msg("%s is %.10g, not %.10g", #value, value_, wanted_);               \
	} while (0)

#define assert_contains(text, part)                                                                \
	do {                                                                                       \
		const char *text_ = (text);                                                        \
		if (!text_ || !strstr(text_, part))                                                \
			fail_msg("\"%s\" lacks \"%s\"", text_ ? text_ : "(null)", part);           \
	} while (0)

#define skip_because(reason)                                                                       \
	do {                                                                                       \
		print_message("# skipped: %s\n", reason);                                          \
		skip();                                                                            \
	} while (0)

#endif
