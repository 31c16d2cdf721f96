// SPDX-License-Identifier: GPL-2.0-only
/* Points KVM's statistics and the perf counters at another program's VM. */
#include "foreign/meters.h"

#include <errno.h>
#include <stdlib.h>

#include "foreign/process.h"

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

static void drop_counters(struct run_meters *meters, size_t kept)
{
	while (meters->counter_count > kept)
		meter_delete(meters->counters[--meters->counter_count]);
}

static int count_threads(struct run_meters *meters, pid_t process, const struct event *events,
			 size_t count, struct error *err)
{
	struct numbers threads = directory_numbers("/proc/%d/task", process);
	size_t before = meters->counter_count;
	int status = 0;

	meters->counters =
		xreallocarray(meters->counters, before + threads.count + 1, sizeof(struct meter *));
	for (size_t i = 0; !status && i < threads.count; i++) {
		struct counter_target target = { -1, threads.item[i] };
		struct meter *meter = counters_open(events, count, target, err);

		if (meter)
			meters->counters[meters->counter_count++] = meter;
		else if (errno != ESRCH)
			status = -1;
	}
	if (status)
		drop_counters(meters, before);
	free(threads.item);
	return status;
}

static void open_pmu(struct run_meters *meters, struct pmu *pmu, pid_t process)
{
	struct error why;

	if (!pmu->event_count ||
	    !count_threads(meters, process, pmu->events, pmu->event_count, &why))
		return;
	while (pmu->event_count)
		pmu->absent[pmu->events[--pmu->event_count].tally] = xstrdup(why.text);
}

static int open_proof(struct run_meters *meters, const struct session *session, pid_t process,
		      struct error *err)
{
	const char *proof = session->spec->proof;
	struct event event;

	if (!proof || session->proof_statistic)
		return 0;
	return event_lookup(strchr(proof, ':') + 1, TALLY_FIRINGS, &event, err) ?:
		       count_threads(meters, process, &event, 1, err);
}

/* A VM has no statistics if an earlier one of the same thread and descriptor is still held. */
static void open_witness(struct run_meters *meters, const struct host *host, pid_t keeper)
{
	const char *name = host->backend == BACKEND_PVM ? "kvm:kvm_userspace_exit" : "kvm:kvm_exit";
	struct error ignored;
	struct event event;

	if (!event_lookup(name, TALLY_EXITS, &event, &ignored))
		meters->witness =
			counters_open(&event, 1, (struct counter_target){ -1, keeper }, &ignored);
}

int run_meters_open(struct run_meters *meters, struct session *session, pid_t keeper,
		    bool witnessed, struct error *err)
{
	pid_t vmm = session->spec->vmm;
	struct error why;

	if (statistics_open(&meters->kvm, session->proof_statistic, &why) ||
	    (vmm ? statistics_hold(&meters->kvm, vmm, &why) :
		   statistics_expect(&meters->kvm, keeper, &why))) {
		statistics_close(&meters->kvm);
		meters->no_counts = why;
		if (session->proof_statistic) {
			error_set(err, why.status, "--proof: %s", why.text);
			return -1;
		}
	} else if (witnessed && !vmm) {
		open_witness(meters, &session->host, keeper);
	}
	open_pmu(meters, &session->pmu, vmm ?: keeper);
	return open_proof(meters, session, vmm ?: keeper, err);
}

void run_meters_close(struct run_meters *meters)
{
	statistics_close(&meters->kvm);
	drop_counters(meters, 0);
	free(meters->counters);
	meter_delete(meters->witness);
	meters->counters = NULL;
	meters->witness = NULL;
}

int run_meters_read(struct run_meters *meters, const struct session *session,
		    struct reading *reading, struct error *err)
{
	struct reading seen = { 0 };
	double *total = reading->total;

	for (size_t i = 0; i < meters->counter_count; i++)
		if (meter_read(meters->counters[i], reading, err))
			return -1;
	if (statistics_read(&meters->kvm, reading, err) || meter_read(meters->witness, &seen, err))
		return -1;
	meters->miscounts |= total[TALLY_EXITS] < WITNESS_SHARE * seen.total[TALLY_EXITS];
	if (meters->kvm.missed || meters->miscounts)
		error_set(&meters->no_counts, STATUS_UNAVAILABLE,
			  "KVM's statistics of some of the command's VMs could not be caught\n"
			  "Start one VM in each process, and let it live for a few milliseconds");
	else if (meters->kvm.top >= 0)
		return 0;

	total[TALLY_EXITS] = NAN;
	/* Only kvm_intel has a flush, so elsewhere a method's own count is all of them. */
	if (session->host.backend == BACKEND_VMX)
		total[TALLY_KVM_FLUSHES] = NAN;
	if (session->proof_statistic)
		total[TALLY_FIRINGS] = NAN;
	return 0;
}
