// SPDX-License-Identifier: GPL-2.0-only
/* Makes a row of what was seen of each watched VM. */
#include <inttypes.h>

#include "foreign/watch.h"

/* The two counts start and stop a little apart. */
#define AGREEMENT 0.02
#define STRAY_EXITS 10

static uint64_t span_ns(const struct watched *vm)
{
	return vm->after_ns - vm->before_ns;
}

static void set_rate(struct row *row, enum metric_id id, double count, uint64_t ns)
{
	row_add_metric(row, metric_table[id].name, SOURCE_COUNTED)->value.arm[ARM_OFF] =
		count * NS_PER_SEC / ns;
}

static double counted(const struct watched *vm, enum tally tally)
{
	return vm->after.total[tally] - vm->before.total[tally];
}

/* Gives how many exits that is. */
static uint64_t record_trace(const struct watch *watch, const struct watched *vm, struct row *row)
{
	json_t *list = json_array();
	uint64_t total = 0;

	for (const struct exit_count *one = vm->exits; one < vm->exits + vm->exit_kinds; one++) {
		struct quantity reason = exit_reason_name(one->kind.isa, one->kind.reason);

		total += one->count;
		json_array_append_new(
			list, json_pack("{sI ss sI}", "vcpu", (json_int_t)one->kind.vcpu, "reason",
					reason.text, "count", (json_int_t)one->count));
	}
	json_object_set_new(row->details, "trace",
			    json_pack("{sI sI so}", "span_ns", (json_int_t)span_ns(vm), "lost",
				      (json_int_t)watch->lost, "exits", list));
	return total;
}

static void record_counts(const struct watched *vm, struct row *row)
{
	set_rate(row, METRIC_EXITS_PER_SEC, counted(vm, TALLY_EXITS), span_ns(vm));
	set_rate(row, METRIC_FLUSHES_PER_SEC, counted(vm, TALLY_KVM_FLUSHES), span_ns(vm));
	if (!counted(vm, TALLY_EXITS))
		strings_add(&row->warnings, "The VM made no exit. It is paused, or sleeps.");
}

static void record_vm(const struct watch *watch, const struct watched *vm, struct row *row)
{
	bool has_counts = vm->no_counts.status == STATUS_OK;
	bool has_trace = watch->no_trace.status == STATUS_OK;
	double exits = counted(vm, TALLY_EXITS);
	uint64_t traced = has_trace ? record_trace(watch, vm, row) : 0;

	if (has_counts) {
		record_counts(vm, row);
	} else {
		row_lacks(row, METRIC_FLUSHES_PER_SEC, vm->no_counts.text);
		if (has_trace && !watch->lost)
			set_rate(row, METRIC_EXITS_PER_SEC, traced, span_ns(vm));
		else
			row_lacks(row, METRIC_EXITS_PER_SEC, vm->no_counts.text);
	}

	if (vm->vmm_exits)
		set_rate(row, METRIC_VMM_EXITS_PER_SEC, counted(vm, TALLY_EVENTS), span_ns(vm));

	if (!has_trace)
		strings_add_once(&row->notes, "There are no reasons or vCPUs: %s",
				 watch->no_trace.text);
	else if (watch->lost)
		strings_add_once(&row->warnings,
				 "%" PRIu64
				 " samples of this host's exits were lost, so the rates by "
				 "reason and vCPU may be too low. Give l1dbench an idle CPU.",
				 watch->lost);
	else if (has_counts && fabs(traced - exits) > AGREEMENT * exits + STRAY_EXITS)
		strings_add_once(&row->warnings,
				 "The tracepoint showed %" PRIu64 " exits, and KVM counted %.0f. "
				 "Watch for longer; if that stays, trust neither.",
				 traced, exits);
}

void watch_record(const struct watch *watch, struct result *result)
{
	for (const struct watched *vm = watch->vms; vm < watch->vms + watch->count; vm++) {
		struct row *row = result_add_row(result, "attach", "none", "control", NULL);
		struct error why;

		json_object_set_new(row->params, "pid", json_integer(vm->vmm.process));
		json_object_set_new(row->params, "vcpus", json_integer(vm->vmm.vcpus));
		if (vm->gone) {
			error_set(&why, STATUS_FAILED,
				  "the VM of process %d ended while it was being watched\nTry a "
				  "shorter --time, or start it under l1dbench exec",
				  vm->vmm.process);
			row_abandon(row, ROW_FAILED, why.text);
		} else if (vm->no_counts.status != STATUS_OK &&
			   watch->no_trace.status != STATUS_OK && !vm->vmm_exits) {
			row_abandon(row, ROW_SKIPPED, vm->no_counts.text);
		} else {
			record_vm(watch, vm, row);
		}
	}
	json_object_set_new(result->settings, "span_ns", json_integer(watch->span_ns));
}
