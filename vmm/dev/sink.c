// SPDX-License-Identifier: GPL-2.0-only
/* Devices that do nothing, so that an access to one costs the exit alone. */
#include <string.h>

#include "dev/device.h"
#include "guest_abi.h"

static int sink_access(struct device *device, const struct access *access, struct error *err)
{
	if (!access->write)
		memset(access->data, 0, (size_t)access->width * access->count);
	return 0;
}

struct device port_sink = { .base = PORT_SINK, .size = 1, .access = sink_access };
struct device mmio_sink = { true, GUEST_MMIO_SINK, GUEST_PAGE_BYTES, sink_access };
