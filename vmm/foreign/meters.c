// SPDX-License-Identifier: GPL-2.0-only
/* Points KVM's statistics and the perf counters at another program's VM. */
#include "foreign/meters.h"

#include "foreign/threads.h"

/* The tracepoint and the statistic do not stand at quite the same place in KVM. */
#define WITNESS_SHARE 0.75

void run_meters_take_over(struct session *session)
{
	meter_delete(session->proof);
	session->proof = NULL;
	/* The model has no events: it counts the whole of its host. */
	if (!session->pmu.event_count)
		return;
	session_misses_per_flush(session);
	meter_delete(session->pmu.meter);
	session->pmu.meter = NULL;
}

static void open_pmu(struct run_meters *meters, struct pmu *pmu, pid_t process)
{
	struct error why;

	if (pmu->event_count)
		meters->pmu = threads_count(process, pmu->events, pmu->event_count, &why);
	while (!meters->pmu && pmu->event_count)
		pmu->absent[pmu->events[--pmu->event_count].tally] = xstrdup(why.text);
}

static int open_statistics(struct run_meters *meters, const struct session *session, pid_t keeper)
{
	struct error *why = &meters->no_counts;
	pid_t vmm = session->spec->vmm;

	if (!statistics_open(&meters->kvm, session->proof_statistic, why) && !meters->miscounts &&
	    !(vmm ? statistics_hold(&meters->kvm, vmm, why) :
		    statistics_expect(&meters->kvm, keeper, why)))
		return 0;
	statistics_close(&meters->kvm);
	return -1;
}

int run_meters_open(struct run_meters *meters, struct session *session, pid_t keeper,
		    bool witnessed, struct error *err)
{
	bool pvm = session->host.backend == BACKEND_PVM;
	const char *tracepoint = pvm ? "kvm:kvm_userspace_exit" : "kvm:kvm_exit";
	const struct spec *spec = session->spec;
	pid_t process = spec->vmm ?: keeper;
	struct error ignored;

	if (!open_statistics(meters, session, keeper)) {
		/* A VM has none if an earlier one of the same thread and descriptor is held. */
		if (witnessed && !spec->vmm)
			meters->witness =
				threads_count_event(process, tracepoint, TALLY_EXITS, &ignored);
	} else if (session->proof_statistic) {
		error_set(err, meters->no_counts.status, "--proof: %s", meters->no_counts.text);
		return -1;
	} else if (!pvm) {
		meters->stand_in = threads_count_event(process, tracepoint, TALLY_EXITS, &ignored);
		meters->traced |= !!meters->stand_in;
	}
	open_pmu(meters, &session->pmu, process);
	if (!spec->proof || session->proof_statistic)
		return 0;
	meters->proof =
		threads_count_event(process, strchr(spec->proof, ':') + 1, TALLY_FIRINGS, err);
	return meters->proof ? 0 : -1;
}

void run_meters_close(struct run_meters *meters)
{
	statistics_close(&meters->kvm);
	meter_delete(meters->pmu);
	meter_delete(meters->proof);
	meter_delete(meters->witness);
	meter_delete(meters->stand_in);
	meters->pmu = meters->proof = meters->witness = meters->stand_in = NULL;
}

int run_meters_read(struct run_meters *meters, struct reading *reading, struct error *err)
{
	struct reading seen = { 0 };
	double *total = reading->total;

	if (meter_read(meters->pmu, reading, err) || meter_read(meters->proof, reading, err) ||
	    meter_read(meters->stand_in, reading, err) || meter_read(meters->witness, &seen, err) ||
	    statistics_read(&meters->kvm, reading, err))
		return -1;
	meters->miscounts |= total[TALLY_EXITS] < WITNESS_SHARE * seen.total[TALLY_EXITS];
	meters->counted = meters->kvm.top >= 0 && !meters->kvm.missed && !meters->miscounts;
	if (meters->counted)
		return 0;
	if (meters->kvm.top >= 0)
		error_set(&meters->no_counts, STATUS_UNAVAILABLE,
			  "KVM's statistics of some of the command's VMs could not be caught\n"
			  "Start one VM in each process, and let it live for a few milliseconds");
	if (!meters->stand_in)
		total[TALLY_EXITS] = NAN;
	/* Where KVM makes no flush, a method's own count is all of them. */
	if (kvm_flushes_now())
		total[TALLY_KVM_FLUSHES] = NAN;
	if (meters->kvm.firings)
		total[TALLY_FIRINGS] = NAN;
	return 0;
}
