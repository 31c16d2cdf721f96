/* SPDX-License-Identifier: GPL-2.0-only */
/* An ATA drive that can do one thing: read sectors by PIO, with 28-bit addresses. */
#ifndef DEV_ATA_H
#define DEV_ATA_H

#include <stddef.h>

#include "dev/device.h"

/* The descriptor stays the caller's, and is only ever read. Free the device with free(). */
struct device *ata_new(int fd, uint64_t sectors);

#endif
