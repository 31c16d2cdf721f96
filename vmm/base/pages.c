// SPDX-License-Identifier: GPL-2.0-only
/* Maps memory on huge-page boundaries. */
#include "base/pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_BYTES (2 * MIB)

void *pages_new(size_t bytes)
{
	size_t size = roundup(bytes, HUGE_BYTES), lead;
	char *mapping = mmap(NULL, size + HUGE_BYTES, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (mapping == MAP_FAILED) {
		fprintf(stderr, "l1dbench: cannot map %zu MiB: %m\n", (size_t)(size / MIB));
		abort();
	}
	lead = -(uintptr_t)mapping % HUGE_BYTES;
	if (lead)
		munmap(mapping, lead);
	munmap(mapping + lead + size, HUGE_BYTES - lead);
	madvise(mapping + lead, size, MADV_NOHUGEPAGE);
	return mapping + lead;
}

void pages_delete(void *pages, size_t bytes)
{
	if (pages)
		munmap(pages, roundup(bytes, HUGE_BYTES));
}

void pages_prefer_huge(void *pages, size_t bytes)
{
	madvise(pages, roundup(bytes, HUGE_BYTES), MADV_HUGEPAGE);
}
