/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways into ring 3 and back: a call from ring 0, its return, and system calls. */
#include "x86.h"

	.text
	.globl call_in_ring3, syscall_entry
call_in_ring3:
	mov %rsp, kernel_stack_pointer
	push $USER_DATA_SELECTOR
	push $user_stack_top
	push $2 /* RFLAGS, with interrupts off */
	push $USER_CODE_SELECTOR
	push $1f
	iretq
1:	xchg %rdi, %rsi
	call *%rsi
	xor %edi, %edi
	syscall

/* RDI is the block, or NULL to return from call_in_ring3() with the value in RAX. */
syscall_entry:
	mov %rsp, %rdx
	mov kernel_stack_pointer, %rsp
	test %rdi, %rdi
	jnz 1f
	ret
1:	push %rdx
	push %rcx
	push %r11
	call handle_syscall
	pop %r11
	pop %rcx
	pop %rsp
	sysretq

	.bss
	.balign 16
	.skip 4096
user_stack_top:
kernel_stack_pointer:
	.skip 8
