#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source-path=SCRIPTDIR disable=SC2016
# attach on a real QEMU with a Linux guest, against a count that the test takes from KVM itself.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

boot_with_qemu linux <<'SCRIPT'
cat >/recipes/watch <<'RECIPE'
. /recipes/lib.sh
start_guest
exits=$(echo /sys/kernel/debug/kvm/$vm-*/exits)
# The guest is stopped but for a while within the watch, so both see the same exits.
/recipes/in-guest 'cyclictest --quiet --interval 2000 >/dev/null &'
l1dbench attach $vm --time 5s -o busy.json >busy.out
kill -STOP $vm
sleep 0.5
before=$(cat $exits)
l1dbench attach $vm --time 6s -o window.json >/dev/null &
until grep -qs perf_event /proc/$!/maps; do sleep 0.1; done
sleep 1
kill -CONT $vm
sleep 3
kill -STOP $vm
wait $!
echo $(($(cat $exits) - before)) >window.exits
kill -CONT $vm
RECIPE
record watch sh /recipes/watch
SCRIPT

test_attach_agrees_with_kvm_within_2_percent() {
	booted_with_qemu linux
	ended watch 0
	holds busy.json 'row("attach") | .metrics.exits_per_sec.off as $kvm | $kvm > 100 and .warnings == [] and
		(([.trace.exits[].count] | add) * 1e9 / .trace.span_ns | within(0.02; $kvm))'
	holds window.json "row(\"attach\") | [.trace.exits[].count] | add | . > 300 and within(0.02; $(<window.exits))"
	holds window.json "row(\"attach\") | .metrics.exits_per_sec.off * .trace.span_ns / 1e9 |
		within(0.02; $(<window.exits))"
	has busy.out 'by reason.* hlt '
}

run_tests
