/* SPDX-License-Identifier: GPL-2.0-only */
/* Other processes as /proc shows them, and those among them that have a VM. */
#ifndef FOREIGN_PROCESS_H
#define FOREIGN_PROCESS_H

#include <jansson.h>

#include "base/error.h"
#include "experiment/spec.h"

/* The numbers among a directory's names: processes, threads or descriptors. Free its items. */
struct numbers directory_numbers(const char *path_format, ...) PRINTF(1);

/* The process of that thread, or -1 if it is gone. */
pid_t process_of(pid_t thread);
/* 1 if the thread is in a descendant of the ancestor, 0 if not, and -1 if it is gone. */
int process_descends(pid_t thread, pid_t ancestor);

struct vmm {
	pid_t process;
	int pidfd; /* readable once the process has ended */
	unsigned int vcpus;
};

/* From a PID as the user typed it. One that has no VM is wrong usage. */
int vmm_open(struct vmm *vmm, const char *pid, struct error *err);
void vmm_close(struct vmm *vmm);
/* Whether the process has ended, or has closed its VM. */
bool vmm_is_gone(const struct vmm *vmm);

/* Takes the CPU that we looked at out of a result's host: another's VM runs where it likes. */
void forget_pinning(json_t *host);

#endif
