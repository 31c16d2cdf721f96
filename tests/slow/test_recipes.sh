#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source-path=SCRIPTDIR disable=SC2016
# Each recipe from end to end at a tiny size. On an emulated host that shows counts, and no cost.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# By port I/O, each of the five boots would take minutes here.
boot_with_qemu disk <<'SCRIPT'
DISK=virtio record boot /recipes/boot -o boot.json
SCRIPT

boot_with_qemu build <<'SCRIPT'
CONFIG=one-file record build /recipes/kernel-build -o build.json
QEMU_ARGS=-no-such-option record refused /recipes/kernel-build
ls /tmp >left
pidof qemu-system-x86_64 >>left
SCRIPT

boot_with_qemu timer <<'SCRIPT'
INTERVAL_US=2000 LOOPS=100 record timer /recipes/cyclictest -o timer.json
SCRIPT

boot_with_qemu network <<'SCRIPT'
insmod /guest/modules/tun.ko
for direction in to-host to-guest; do
	DURATION_S=1 record $direction /recipes/network $direction -o $direction.json
done
ls /sys/class/net >links
SCRIPT

# ran STEP COMMAND: by KVM's count of exits, each entry was flushed when on and none when off.
ran() {
	ended "$1" 0
	holds "$1.json" "row(\"exec\"; \"bpf\") | .status == \"ok\" and .params.command == \"$2\""
	holds "$1.json" 'row("exec").metrics | .exits_per_op.on as $exits |
		$exits > 100 and .flushes_per_op.off == 0 and (.flushes_per_op.on | within(0.02; $exits))'
	lacks "$1.json" '/guest|/recipes|/tmp'
	has "$1.out" 'times mean nothing as cost'
}

test_boot_reaches_the_first_process() {
	booted_with_qemu disk
	ran boot 'boot virtio'
	holds boot.json 'row("exec").metrics.kernel_boot_s.off | between(0.01; 600)'
}

test_kernel_build_compiles() {
	booted_with_qemu build
	ran build 'kernel-build one-file'
}

test_a_recipe_leaves_nothing_and_says_why_qemu_failed() {
	booted_with_qemu build
	ended refused 1
	has refused.err 'the guest did not start.*no-such-option'
	[[ ! -s left ]] || fail "left behind: $(cat left)"
}

test_cyclictest_gives_latencies() {
	booted_with_qemu timer
	ran timer 'cyclictest 2000us x100'
	holds timer.json 'row("exec").metrics | .wakeup_mean_ns.on > 0 and .wakeup_max_ns.on > .wakeup_mean_ns.on'
}

test_network_runs_both_ways_on_a_private_link() {
	local direction
	booted_with_qemu network
	for direction in to-host to-guest; do
		ran "$direction" "iperf3 $direction"
		holds "$direction.json" 'row("exec").metrics.mbit_per_sec | .off > 0 and .on > 0'
	done
	lacks links l1dbench
}

run_tests
