/* SPDX-License-Identifier: GPL-2.0-only */
/* The lock on host settings, and the record that lets one be put back after SIGKILL. */
#ifndef HOST_JOURNAL_H
#define HOST_JOURNAL_H

#include "base/error.h"
#include "base/util.h"

/* In /run, which a reboot empties, just as it resets the settings. Tests point it elsewhere. */
extern const char *journal_directory;

/* Held from the first call until journal_unlock() or the end of the process. */
int journal_lock(struct error *err);
void journal_unlock(void);

/*
 * Records the file's value, before it is changed. If a killed run's record is there, that one
 * holds the true original: it stays, and *record is NULL. Otherwise *record is the path to remove
 * once the value is back, which the caller frees.
 */
int journal_add(const char *path, const char *value, char **record, struct error *err);

struct journal_entry {
	const char *record, *path, *value;
};

/* Calls visit for each record that no running l1dbench owns. Returns how many calls failed. */
int journal_for_each_stale(int (*visit)(const struct journal_entry *entry, void *context),
			   void *context);

#endif
