/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded random numbers (SplitMix64): the same seed gives the same run on any libc. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
	uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);

	z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
	return z ^ (z >> 31);
}

/* From 0 to limit - 1. */
static inline uint64_t random_below(uint64_t *state, uint64_t limit)
{
	return (unsigned __int128)random_next(state) * limit >> 64;
}

/* Fills order with 0 to count - 1, shuffled. */
static inline void random_order(uint64_t *state, uint32_t *order, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t j = random_below(state, i + 1);

		order[i] = i;
		order[i] = order[j];
		order[j] = i;
	}
}

#endif
