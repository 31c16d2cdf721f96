/* SPDX-License-Identifier: GPL-2.0-only */
/* Embeds the guest. */
	.section .rodata
	.globl guest_image, guest_image_end
guest_image:
	.incbin GUEST_BINARY
guest_image_end:

	.section .note.GNU-stack, "", @progbits
