// SPDX-License-Identifier: GPL-2.0-only
/* Reads KVM's counts of some VMs twice, and sorts their exits by vCPU and reason in between. */
#include "foreign/watch.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/signals.h"
#include "foreign/threads.h"

#define READINGS 4
#define WAIT_MS 100 /* between looks at the clock, and at whether the VMs are still there */

static struct watched *find_vm(const struct watch *watch, pid_t process)
{
	for (size_t i = 0; i < watch->count; i++)
		if (watch->vms[i].vmm.process == process)
			return &watch->vms[i];
	return NULL;
}

int watch_add(struct watch *watch, const char *pid, struct error *err)
{
	struct watched vm = { 0 };

	if (vmm_open(&vm.vmm, pid, err))
		return -1;
	if (find_vm(watch, vm.vmm.process)) {
		vmm_close(&vm.vmm);
		return 0;
	}
	if (statistics_open(&vm.stats, NULL, &vm.no_counts) ||
	    statistics_hold(&vm.stats, vm.vmm.process, &vm.no_counts))
		statistics_close(&vm.stats);
	watch->vms = xreallocarray(watch->vms, watch->count + 1, sizeof(vm));
	watch->vms[watch->count++] = vm;
	return 0;
}

void watch_free(struct watch *watch)
{
	for (size_t i = 0; i < watch->count; i++) {
		statistics_close(&watch->vms[i].stats);
		vmm_close(&watch->vms[i].vmm);
		meter_delete(watch->vms[i].vmm_exits);
		free(watch->vms[i].exits);
	}
	free(watch->vms);
}

static uint64_t key_of(const struct vm_exit *exit)
{
	return (uint64_t)exit->vcpu << 32 | exit->reason;
}

void watch_count_exit(const struct vm_exit *exit, void *context)
{
	struct watched *vm = find_vm(context, exit->process);
	size_t low = 0;

	/* The trace starts before the first reading and ends after the last. */
	if (!vm || exit->ns < vm->before_ns || (vm->after_ns && exit->ns > vm->after_ns))
		return;
	for (size_t high = vm->exit_kinds; low < high;) {
		size_t middle = (low + high) / 2;

		if (key_of(&vm->exits[middle].kind) < key_of(exit))
			low = middle + 1;
		else
			high = middle;
	}
	if (low == vm->exit_kinds || key_of(&vm->exits[low].kind) != key_of(exit)) {
		vm->exits = xreallocarray(vm->exits, vm->exit_kinds + 1, sizeof(*vm->exits));
		memmove(vm->exits + low + 1, vm->exits + low,
			(vm->exit_kinds++ - low) * sizeof(*vm->exits));
		vm->exits[low] = (struct exit_count){ *exit };
	}
	vm->exits[low].count++;
}

/* The quickest of a few, since the time of one that was held up is not known well. */
static int read_vm(const struct watched *vm, struct reading *reading, uint64_t *ns,
		   struct error *err)
{
	uint64_t quickest = UINT64_MAX;

	for (int try = 0; try < READINGS; try++) {
		struct reading fresh = { 0 };
		uint64_t start = now_ns(), took;

		if (statistics_read(&vm->stats, &fresh, err) ||
		    meter_read(vm->vmm_exits, &fresh, err))
			return -1;
		took = now_ns() - start;
		if (took < quickest) {
			quickest = took;
			*reading = fresh;
			*ns = start + took / 2;
		}
	}
	return 0;
}

static int read_all(struct watch *watch, bool last, struct error *err)
{
	for (struct watched *vm = watch->vms; vm < watch->vms + watch->count; vm++)
		if (!vm->gone && (last ? read_vm(vm, &vm->after, &vm->after_ns, err) :
					 read_vm(vm, &vm->before, &vm->before_ns, err)))
			return -1;
	return 0;
}

/* One that has gone is let go at once, or we would keep its memory from being freed. */
static bool any_left(struct watch *watch)
{
	bool any = false;

	for (struct watched *vm = watch->vms; vm < watch->vms + watch->count; vm++) {
		if (!vm->gone && vmm_is_gone(&vm->vmm)) {
			vm->gone = true;
			statistics_close(&vm->stats);
		}
		any |= !vm->gone;
	}
	return any;
}

static void follow(struct watch *watch, struct exit_trace *trace, uint64_t time_ns)
{
	uint64_t now = now_ns(), end = now + time_ns, next_look = now;

	for (; now < end && !signals.stop; now = now_ns()) {
		if (now >= next_look) {
			if (!any_left(watch))
				return;
			/* Looking takes long where there are many descriptors. */
			next_look = now_ns() + MAX(WAIT_MS * NS_PER_MS, 100 * (now_ns() - now));
			continue;
		}
		exit_trace_drain(trace, MIN(howmany(end - now, NS_PER_MS), WAIT_MS));
	}
}

/* With no trace. Returns whether anything of any VM can be counted. */
static bool count_what_is_left(struct watch *watch)
{
	struct error ignored;
	bool any = false;

	for (struct watched *vm = watch->vms; vm < watch->vms + watch->count; vm++) {
		if (!vm->stats.count)
			vm->vmm_exits = threads_count_event(
				vm->vmm.process, "kvm:kvm_userspace_exit", TALLY_EVENTS, &ignored);
		any |= vm->stats.count || vm->vmm_exits;
	}
	return any;
}

int watch_run(struct watch *watch, enum backend backend, uint64_t time_ns, struct error *err)
{
	struct exit_trace *trace = NULL;
	uint64_t start;
	int status;

	if (backend == BACKEND_PVM)
		error_set(&watch->no_trace, STATUS_UNAVAILABLE,
			  "PVM never passes the tracepoint kvm_exit");
	else
		trace = exit_trace_open(watch_count_exit, watch, &watch->no_trace);
	if (!trace && !count_what_is_left(watch)) {
		*err = watch->vms[0].no_counts;
		return -1;
	}

	exit_trace_enable(trace, true);
	start = now_ns();
	status = read_all(watch, false, err);
	if (!status) {
		follow(watch, trace, time_ns);
		status = read_all(watch, true, err);
	}
	watch->span_ns = now_ns() - start;
	exit_trace_enable(trace, false);
	exit_trace_drain(trace, 0);
	any_left(watch);
	watch->lost = trace ? exit_trace_lost(trace) : 0;
	exit_trace_close(trace);
	return status;
}
