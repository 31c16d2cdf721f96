/* SPDX-License-Identifier: GPL-2.0-only */
/* A device on the port or the memory bus. All that the guest passes to one is untrusted. */
#ifndef DEV_DEVICE_H
#define DEV_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct access {
	uint64_t offset; /* from the device's base, and less than its size */
	uint8_t *data;	 /* width * count bytes */
	uint32_t width;
	uint32_t count; /* over 1 for a string instruction */
	bool write;
};

struct device {
	bool mmio;
	uint64_t base, size;
	/* A failure ends the block. */
	int (*access)(struct device *device, const struct access *access, struct error *err);
};

/* Both ignore writes and read as zeros. */
extern struct device port_sink, mmio_sink;

#endif
