// SPDX-License-Identifier: GPL-2.0-only
/* Keeps each set as a list of line numbers, the most recently used first. */
#include "model/cache.h"

#include <stdbool.h>
#include <stdlib.h>

/* No address has this line number, since a line is longer than one byte. */
#define EMPTY UINT64_MAX

struct cache {
	unsigned int line_shift;
	unsigned int ways;
	uint64_t set_mask;
	size_t line_count;
	uint64_t lines[];
};

static bool is_power_of_two(uint64_t n)
{
	return n && !(n & (n - 1));
}

const char *cache_geometry_problem(const struct cache_geometry *geometry)
{
	uint64_t set_bytes = geometry->ways * geometry->line_bytes;

	if (!is_power_of_two(geometry->line_bytes) || geometry->line_bytes < 16 ||
	    geometry->line_bytes > 256)
		return "a line must be 16, 32, 64, 128 or 256 bytes";
	if (geometry->ways < 1 || geometry->ways > 1024)
		return "there must be from 1 to 1024 ways";
	if (geometry->size_bytes > 1024 * 1024)
		return "the size must be at most 1 MiB";
	if (geometry->size_bytes % set_bytes || !is_power_of_two(geometry->size_bytes / set_bytes))
		return "the number of sets, size / (ways * line), must be a power of two";
	return NULL;
}

struct cache *cache_new(const struct cache_geometry *geometry)
{
	struct cache *cache;
	size_t line_count;

	if (cache_geometry_problem(geometry))
		return NULL;
	line_count = geometry->size_bytes / geometry->line_bytes;
	cache = malloc(sizeof(*cache) + line_count * sizeof(cache->lines[0]));
	if (!cache)
		return NULL;
	cache->line_shift = __builtin_ctzll(geometry->line_bytes);
	cache->ways = geometry->ways;
	cache->set_mask = line_count / geometry->ways - 1;
	cache->line_count = line_count;
	cache_flush(cache);
	return cache;
}

void cache_delete(struct cache *cache)
{
	free(cache);
}

/* Puts the line first and moves the others down, as far as its old place or off the end. */
static bool touch_line(struct cache *cache, uint64_t line)
{
	uint64_t *set = &cache->lines[(line & cache->set_mask) * cache->ways];
	uint64_t moving = line;

	for (unsigned int way = 0; way < cache->ways; way++) {
		uint64_t displaced = set[way];

		set[way] = moving;
		if (displaced == line)
			return true;
		moving = displaced;
	}
	return false;
}

unsigned int cache_access(struct cache *cache, uint64_t address, unsigned int bytes)
{
	uint64_t last = (address + bytes - 1) >> cache->line_shift;
	unsigned int filled = 0;

	for (uint64_t line = address >> cache->line_shift; line <= last; line++)
		filled += !touch_line(cache, line);
	return filled;
}

void cache_flush(struct cache *cache)
{
	for (size_t i = 0; i < cache->line_count; i++)
		cache->lines[i] = EMPTY;
}
