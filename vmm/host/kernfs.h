/* SPDX-License-Identifier: GPL-2.0-only */
/* debugfs and tracefs, whether or not they are mounted. */
#ifndef HOST_KERNFS_H
#define HOST_KERNFS_H

#include "base/error.h"

/* Each gives a descriptor of the top directory, or fails as "unavailable". Both need root. */
int debugfs_open(struct error *err);
int tracefs_open(struct error *err);

#endif
