/* SPDX-License-Identifier: GPL-2.0-only */
/* All that is counted during one run of a user's command. */
#ifndef FOREIGN_METERS_H
#define FOREIGN_METERS_H

#include "experiment/session.h"
#include "foreign/statistics.h"

struct run_meters {
	struct statistics kvm;
	struct meter **counters; /* for each thread, and for those that it starts */
	size_t counter_count;
	struct meter *witness; /* counts exits by a tracepoint, to check the statistics */

	struct error no_counts; /* why KVM's counts cannot be had, unless its status is OK */
	bool miscounts;		/* the witness saw exits that the statistics lack */
};

/* Closes the session's own meters, which watch our CPU and thread. */
void run_meters_take_over(struct session *session);

/* For the VM of spec->vmm, or without one for all that the keeper starts. Close them either way. */
int run_meters_open(struct run_meters *meters, struct session *session, pid_t keeper,
		    bool witnessed, struct error *err);
void run_meters_close(struct run_meters *meters);

/* What cannot be had becomes NAN. */
int run_meters_read(struct run_meters *meters, const struct session *session,
		    struct reading *reading, struct error *err);

#endif
