/* SPDX-License-Identifier: GPL-2.0-only */
/* The other VMs of this host. */
#ifndef HOST_VMS_H
#define HOST_VMS_H

#include <sys/types.h>

#include "base/error.h"

/*
 * Fails as "unavailable" if a VM exists that is neither ours nor that of process measured,
 * which may be 0; or if that cannot be ruled out.
 */
int vms_require_alone(pid_t measured, struct error *err);

#endif
