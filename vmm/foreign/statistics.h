/* SPDX-License-Identifier: GPL-2.0-only */
/* KVM's statistics of other processes' VMs, which only debugfs has. */
#ifndef FOREIGN_STATISTICS_H
#define FOREIGN_STATISTICS_H

#include <sys/types.h>

#include "base/util.h"
#include "meter/meter.h"

/* A VM that is in here keeps its statistics, and its memory, even after its process has ended. */
struct statistics {
	int top;	     /* debugfs's kvm/ */
	const char *firings; /* a further statistic to count as such, or NULL */
	struct held_vm {
		int directory, pin;
	} * vms;
	size_t count;

	/* For VMs that are yet to come. */
	int arrivals; /* readable when statistics_catch() has work to do; or -1 */
	pid_t ancestor;
	bool missed; /* one came and went before it could be caught */
};

/* Fails as "unavailable" without debugfs. Close it either way. */
int statistics_open(struct statistics *stats, const char *firings, struct error *err);
void statistics_close(struct statistics *stats);

/* Takes in the VMs that this process has now. */
int statistics_hold(struct statistics *stats, pid_t process, struct error *err);

/* Takes in those that the descendants of this one go on to create. */
int statistics_expect(struct statistics *stats, pid_t ancestor, struct error *err);
void statistics_catch(struct statistics *stats);

/* Adds the exits, KVM's flushes and the firings of them all. */
int statistics_read(const struct statistics *stats, struct reading *reading, struct error *err);

/* Whether KVM's own flush is in a mode that flushes. This needs no debugfs. */
bool kvm_flushes_now(void);

#endif
