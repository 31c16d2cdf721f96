// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's entry to the target that TARGET names. */
#include "fuzz.h"

#ifndef TARGET
#define TARGET fuzz_result
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TARGET(data, size);
	return 0;
}
