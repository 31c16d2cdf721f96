// SPDX-License-Identifier: GPL-2.0-only
/*
 * Assembles the BPF flush. It is some forty instructions, sized for this CPU's cache at run time,
 * so writing them out spares every user a BPF compiler.
 */
#include "mitigation/bpf_program.h"

#include <assert.h>
#include <bpf/bpf.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/util.h"
#include "guest_abi.h"

#define INITIAL_PID_NAMESPACE 0xeffffffc
#define SHARED(field) ((int)offsetof(struct bpf_shared, field))

/* R6 and R7 outlive calls. */
enum { R0, R1, R2, R3, R4, R_SHARED = 6, R_START = 7, R_FRAME = 10 };

struct program {
	struct bpf_insn code[96];
	int length;
};

/* Returns the instruction's index. */
static int emit(struct program *p, int code, int to, int from, int offset, int value)
{
	assert(p->length < (int)ARRAY_SIZE(p->code));
	p->code[p->length] = (struct bpf_insn){ code, to, from, offset, value };
	return p->length++;
}

#define set(p, to, value) emit(p, BPF_ALU64 | BPF_MOV | BPF_K, to, 0, 0, value)
#define copy(p, to, from) emit(p, BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0)
#define add(p, to, value) emit(p, BPF_ALU64 | BPF_ADD | BPF_K, to, 0, 0, value)
#define load(p, size, to, base, offset) emit(p, BPF_LDX | BPF_MEM | (size), to, base, offset, 0)
#define call(p, helper) emit(p, BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define count(p, field, amount)                                                                    \
	emit(p, BPF_STX | BPF_ATOMIC | BPF_DW, R_SHARED, amount, SHARED(field), BPF_ADD)
#define skip_if_zero(p, reg) emit(p, BPF_JMP | BPF_JEQ | BPF_K, reg, 0, 0, 0)

static void land(struct program *p, int jump)
{
	p->code[jump].off = p->length - jump - 1;
}

static void set_wide(struct program *p, int to, int meaning, uint64_t value)
{
	emit(p, BPF_LD | BPF_DW | BPF_IMM, to, meaning, 0, (uint32_t)value);
	emit(p, 0, 0, 0, 0, value >> 32);
}

/* Leaves in R0 the current process's number, as our PID namespace has it. */
static void get_process(struct program *p)
{
	const int info = -(int)sizeof(struct bpf_pidns_info);
	struct stat space;

	if (stat("/proc/self/ns/pid", &space) || space.st_ino == INITIAL_PID_NAMESPACE) {
		call(p, get_current_pid_tgid);
		emit(p, BPF_ALU64 | BPF_RSH | BPF_K, R0, 0, 0, 32);
		return;
	}
	/* For a thread in another namespace this gives zeros. */
	set_wide(p, R1, 0, (uint64_t)major(space.st_dev) << 20 | minor(space.st_dev));
	set_wide(p, R2, 0, space.st_ino);
	copy(p, R3, R_FRAME);
	add(p, R3, info);
	set(p, R4, -info);
	call(p, get_ns_current_pid_tgid);
	load(p, BPF_W, R0, R_FRAME, info + (int)offsetof(struct bpf_pidns_info, tgid));
}

static void read_buffer(struct program *p, size_t bytes, int stride, int unroll)
{
	int top;

	copy(p, R1, R_SHARED);
	set(p, R2, bytes / stride / unroll);
	top = p->length;
	for (int i = 0; i < unroll; i++)
		load(p, BPF_B, R0, R1, SHARED(buffer) + i * stride);
	add(p, R1, unroll * stride);
	add(p, R2, -1);
	emit(p, BPF_JMP | BPF_JNE | BPF_K, R2, 0, top - p->length - 1, 0);
}

static void assemble(struct program *p, int map_fd, size_t bytes)
{
	int other_vm, untimed, off;

	set_wide(p, R_SHARED, BPF_PSEUDO_MAP_VALUE, map_fd);
	get_process(p);
	load(p, BPF_W, R1, R_SHARED, SHARED(process));
	other_vm = emit(p, BPF_JMP | BPF_JNE | BPF_X, R0, R1, 0, 0);

	load(p, BPF_W, R_START, R_SHARED, SHARED(timed));
	untimed = skip_if_zero(p, R_START);
	call(p, ktime_get_ns);
	copy(p, R_START, R0);
	land(p, untimed);

	load(p, BPF_W, R1, R_SHARED, SHARED(on));
	off = skip_if_zero(p, R1);
	set(p, R1, 1);
	count(p, flushes, R1);
	read_buffer(p, bytes, GUEST_PAGE_BYTES, 1);
	read_buffer(p, bytes, LINE_BYTES, 8);
	land(p, off);

	untimed = skip_if_zero(p, R_START);
	call(p, ktime_get_ns);
	emit(p, BPF_ALU64 | BPF_SUB | BPF_X, R0, R_START, 0, 0);
	count(p, ns, R0);
	set(p, R1, 1);
	count(p, laps, R1);
	land(p, untimed);

	land(p, other_vm);
	set(p, R0, 0);
	emit(p, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

int bpf_flush_load(int map_fd, size_t buffer_bytes, struct error *err)
{
	struct program program = { 0 };
	int fd;

	assemble(&program, map_fd, buffer_bytes);
	fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "l1dbench_flush", "GPL", program.code,
			   program.length, NULL);
	if (fd < 0)
		return unavailable(err,
				   "the kernel refuses our BPF program: %s\nIt takes root, or "
				   "CAP_BPF and CAP_PERFMON, and CONFIG_BPF_EVENTS",
				   strerror(errno));
	return fd;
}
