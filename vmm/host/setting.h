/* SPDX-License-Identifier: GPL-2.0-only */
/* A kernel setting in a file, borrowed for a while and put back on every way out. */
#ifndef HOST_SETTING_H
#define HOST_SETTING_H

#include <sys/types.h>

#include "base/error.h"
#include "base/util.h"

struct setting;

/* The value as it would be written: of "always [never]", never. For the caller to free. */
char *setting_read(const char *path, struct error *err);

/*
 * Takes the lock and records the value. Refuses while a VM runs that is neither ours nor that of
 * process measured. The caller has the user's permission.
 */
struct setting *setting_borrow(const char *path, pid_t measured, struct error *err);

/*
 * Writes unless it is so already, and reads back. A write that does nothing is "unavailable",
 * and a value that the kernel rejects is bad usage.
 */
int setting_write(struct setting *setting, const char *value, struct error *err);

/* Writes the value that it has, to see that it could be put back. If not, that is bad usage. */
int setting_rehearse(const struct setting *setting, struct error *err);

/* Puts the value back and frees the setting, which may be NULL. */
int setting_return(struct setting *setting, struct error *err);

/* Adds a warning for each setting that a killed run has left changed. */
void settings_warn_of_stale(struct strings *warnings);

/* Puts those back, and adds a line to done or to failed for each. */
int settings_restore_stale(struct strings *done, struct strings *failed, struct error *err);

#endif
