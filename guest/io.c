// SPDX-License-Identifier: GPL-2.0-only
/* Workloads that access ports and memory. */
#include "guest.h"

/* A register of the interrupt controller in KVM that is harmless to read and to clear. */
#define PORT_PIC_TRIGGER_MODE 0x4d0

/* One exit to the VMM for each operation: the pattern of a PIO disk boot. */
WORKLOAD(pio)
{
	REPEAT(block, outb(PORT_SINK, 0));
}

WORKLOAD(pio_in)
{
	REPEAT(block, inb(PORT_SINK));
}

/* KVM fetches the whole sector in one exit, because it does not cross a page. */
WORKLOAD(pio_string)
{
	REPEAT(block, insw(PORT_SINK, (void *)GUEST_DISK_BUFFER, SECTOR_BYTES / 2));
}

WORKLOAD(pio_kernel)
{
	REPEAT(block, outb(PORT_PIC_TRIGGER_MODE, 0));
}

WORKLOAD(pio_kernel_in)
{
	REPEAT(block, inb(PORT_PIC_TRIGGER_MODE));
}

WORKLOAD(ioeventfd)
{
	REPEAT(block, outb(PORT_EVENTFD, 0));
}

WORKLOAD(mmio)
{
	volatile uint32_t *sink = (uint32_t *)GUEST_MMIO_SINK;

	REPEAT(block, *sink = 0);
}

/* The VMM takes these pages out of KVM's tables before each block, and resets the index. */
WORKLOAD(page_fault)
{
	volatile char *area = (char *)GUEST_FAULT_AREA;
	uint64_t page = block->result;

	REPEAT(block, (void)area[page++ * GUEST_FAULT_STRIDE]);
	block->result = page;
}
