/* SPDX-License-Identifier: GPL-2.0-only */
/* All that is counted during one run of a user's command. */
#ifndef FOREIGN_METERS_H
#define FOREIGN_METERS_H

#include "experiment/session.h"
#include "foreign/statistics.h"

struct run_meters {
	struct statistics kvm;
	struct meter *pmu, *proof;
	struct meter *witness;	/* counts exits by a tracepoint, to check the statistics */
	struct meter *stand_in; /* the same, where there are none */
	bool counted;		/* the last reading had KVM's statistics */

	/* These outlast a run. */
	struct error no_counts; /* why a run had none, unless its status is OK */
	bool miscounts;		/* the witness saw exits that they lack */
	bool traced;		/* the stand-in was used */
};

/* Closes the session's own meters, which watch our CPU and thread. */
void run_meters_take_over(struct session *session);

/* For the VM of spec->vmm, or without one for all that the keeper starts. Close them either way. */
int run_meters_open(struct run_meters *meters, struct session *session, pid_t keeper,
		    bool witnessed, struct error *err);
void run_meters_close(struct run_meters *meters);

/* What cannot be had becomes NAN. */
int run_meters_read(struct run_meters *meters, struct reading *reading, struct error *err);

#endif
