/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays the guest out as a flat image. Its memory starts as zeros, so .bss needs no clearing. */
#include "guest_abi.h"

ENTRY(start)

SECTIONS
{
	. = GUEST_IMAGE;
	.text : { *(.text.start) *(.text .text.*) } :text
	.rodata : { *(.rodata .rodata.*) }
	. = ALIGN(GUEST_PAGE_BYTES);
	.data : { *(.data .data.*) } :data
	.bss : { *(.bss .bss.*) *(COMMON) }
	ASSERT(. <= GUEST_REQUESTS, "the guest has outgrown its place in the memory map")
	/DISCARD/ : { *(.note .note.*) *(.comment) *(.eh_frame) }
}

PHDRS
{
	text PT_LOAD FLAGS(5);
	data PT_LOAD FLAGS(6);
}
