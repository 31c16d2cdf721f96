#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# KVM's flush switch acts on every VM of a host: who may touch it, and that it always goes back.
# shellcheck source-path=SCRIPTDIR
# shellcheck source=checks.sh
. "$(dirname "$0")/checks.sh"

boot_with_steps switch intel <<'EOF'
# A run that has the switch at "never" from the start of a long round to its end.
start_silenced() {
	start "$@" --flush vmm --rounds 2
	await reads "$SWITCH" never
}

watch_switch
for method in kernel vmm; do
	run $method pio --flush $method
	after $method
	writes $method.writes
done
run forbidden pio --flush kernel --flush vmm --no-host-changes
writes forbidden.writes
run baseline pio hypercall --baseline cond
run baseline-vmm pio --flush vmm --baseline cond
after baseline
writes baseline.writes

run rejected pio --flush "knob:$SWITCH=sometimes,always"
after rejected
writes rejected.writes
head -c 4096 /dev/zero >/tmp/image
start_silenced error disk-boot --image /tmp/image
: >/tmp/image
finish error
after error

for signal in INT TERM HUP QUIT PIPE USR1 SEGV ABRT; do
	start_silenced $signal pio
	kill -$signal "$job"
	finish $signal
	after $signal
done
start paired pio --flush kernel --rounds 2
await reads "$SWITCH" always
kill -TERM "$job"
finish paired
after paired

start stopped pio --flush kernel
await reads "$SWITCH" never
kill -TSTP "$job"
await job_is_stopped
after stopped
kill -CONT "$job"
await reads "$SWITCH" never
kill -INT "$job"
finish stopped

start_silenced first pio
run second pio --flush kernel
record meddling l1dbench restore
after second
kill -KILL "$job"
finish first
after first
run next no-guest
record restore l1dbench restore
after restore
run mended no-guest

writes earlier.writes
start_other_vm
run crowded pio --flush kernel --flush vmm
writes crowded.writes
umount /sys/kernel/debug
run unmounted pio --flush kernel
mount -t debugfs debugfs /sys/kernel/debug
stop_other_vm

start newcomer pio --flush kernel
await job_has_vm
start_other_vm
finish newcomer
after newcomer
stop_other_vm

chmod 666 /dev/kvm
as_user user pio --flush kernel --flush vmm --allow-host-changes
EOF

test_a_normal_end_puts_it_back() {
	booted switch
	ended kernel 0
	has kernel.writes 'always.*never.* cond $'
	left_as_found kernel
}

test_an_error_puts_it_back() {
	booted switch
	ended rejected 2
	has rejected.writes '^always sometimes cond $'
	left_as_found rejected
	shows error 1 'row("disk-boot") | .status == "failed"'
	left_as_found error
}

test_a_request_to_end_puts_it_back() {
	local step
	booted switch
	for step in INT TERM HUP QUIT paired; do
		ended "$step" 130
		left_as_found "$step"
	done
}

test_a_fatal_signal_puts_it_back() {
	local signal
	booted switch
	for signal in PIPE USR1 SEGV ABRT; do
		ended "$signal" $((128 + $(kill -l "$signal")))
		left_as_found "$signal"
	done
}

test_ctrl_z_stops_with_it_put_back() {
	booted switch
	left_as_found stopped
	shows stopped 130 'row("pio") | .status == "ok"'
}

test_after_sigkill_the_next_run_warns_and_restore_mends() {
	booted switch
	ended first 137
	has first.switch never
	has next.err "killed before it could put .*vmentry_l1d_flush back to 'cond'.*l1dbench restore"
	ended restore 0
	has restore.out "is 'cond' again"
	left_as_found restore
	ended mended 0
	lacks mended.err killed
}

test_a_second_run_is_refused_and_disturbs_nothing() {
	booted switch
	shows second 4 'row("pio") | skipped("another l1dbench")'
	lacks second.err killed
	has meddling.out 'Nothing to restore'
	has second.switch never
	has second.journal was
}

test_another_vm_forbids_it() {
	booted switch
	shows crowded 4 '.results[] | skipped("another VM is running \\(PID [0-9]+, idle_vm")'
	lacks crowded.writes .
	shows unmounted 4 'row("pio") | skipped("another VM is running")'
}

test_a_vm_that_appears_ends_the_row() {
	booted switch
	shows newcomer 4 'row("pio") | skipped("another VM is running")'
	left_as_found newcomer
}

test_without_permission_nothing_is_written() {
	booted switch
	shows forbidden 4 'row("pio"; "kernel") | skipped("--allow-host-changes")'
	shows forbidden 4 'row("pio"; "vmm") |
		skipped("already flushes 100%.*\n.*l1dbench run pio --flush vmm --allow-host-changes")'
	lacks forbidden.writes .
}

test_permission_without_privilege_asks_for_root() {
	booted switch
	ended user 4
	holds user.out '.results[] | skipped("Permission denied\nRun as root")'
}

test_an_imitation_gets_a_quiet_off_arm() {
	booted switch
	shows vmm 0 'row("pio") | flushes.off == 0 and (flushes.on | within(0.05; 1))'
	has vmm.out "set to 'never' in both arms"
	has vmm.writes '^(never cond )+$'
	left_as_found vmm
}

test_baseline_cond_never_writes_never() {
	booted switch
	has baseline.writes '^((always|cond) )+$'
	left_as_found baseline
	shows baseline 0 '[.results[] | .flush, .params.baseline] == ["kernel", "cond", "kernel", "cond"]'
	shows baseline 0 'row("pio") | all(flushes.off, flushes.on; within(0.05; 1))'
	shows baseline 0 'row("hypercall") | flushes | (.off | below(0.01)) and (.on | within(0.05; 1))'
	shows baseline-vmm 4 'row("pio") | skipped("Without --baseline cond")'
}

run_tests
