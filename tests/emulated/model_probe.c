// SPDX-License-Identifier: GPL-2.0-only
/* Runs code whose counts are known on the model host, and prints as JSON what the plugin saw. */
#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/protocol.h"

#define PAGE 4096
#define TURNS 1000

static volatile struct model_page *page;
static struct model_page start;

static int must(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

#define MUST(call) must(call, #call)

static void *map(void *where, size_t bytes, int fd, off_t offset)
{
	int flags = MAP_SHARED | MAP_POPULATE | (where ? MAP_FIXED : 0);
	void *memory = mmap(where, bytes, PROT_READ | PROT_WRITE, flags, fd, offset);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static int new_memory(size_t bytes)
{
	int fd = MUST(memfd_create("probe", 0));

	MUST(ftruncate(fd, bytes));
	return fd;
}

static void begin(void)
{
	start = *page;
}

static void end(const char *name, double turns)
{
	struct model_page now = *page;

	printf("\"%s\": {\"instructions\": %f, \"misses\": %f, \"entries\": %f, \"flushes\": %f},\n",
	       name, (now.instructions - start.instructions) / turns,
	       (now.misses - start.misses) / turns, (now.entries - start.entries) / turns,
	       (now.flushes - start.flushes) / turns);
}

static void spin(const char *name)
{
	unsigned int left = 100000;

	begin();
	asm volatile("1: dec %0; jnz 1b" : "+r"(left) : : "cc");
	end(name, 100000);
}

/* Touches 8 bytes every stride bytes, over and over. */
static void sweep(const char *name, char *memory, size_t count, size_t stride, int write)
{
	begin();
	for (int turn = 0; turn < TURNS; turn++) {
		for (char *at = memory; at < memory + count * stride; at += stride) {
			if (write)
				asm volatile("movq $1, %0" : "=m"(*at));
			else
				asm volatile("cmpq $0, %0" : : "m"(*at) : "cc");
		}
	}
	end(name, TURNS);
}

static void probe_memory(int page_fd)
{
	size_t lines = page->size_bytes / page->line_bytes;
	int fd = new_memory(1 << 20);
	char *memory = map(NULL, 1 << 20, fd, 0);

	sweep("fits", memory, lines, page->line_bytes, 0);
	sweep("twice", memory, 2 * lines, page->line_bytes, 0);
	sweep("twice_written", memory, 2 * lines, page->line_bytes, 1);
	sweep("one_set", memory, 32, PAGE, 0);
	sweep("across_pages", memory + PAGE - 4, 32, PAGE, 0);

	for (int i = 0; i < 33; i++)
		map(memory + i * PAGE, PAGE, fd, 0);
	sweep("aliases", memory, 32, PAGE, 0);
	sweep("aliases_across_pages", memory + PAGE - 4, 32, PAGE, 0);

	map(memory, page->size_bytes, fd, 0);
	map(memory + page->size_bytes, PAGE, page_fd, 0);
	sweep("fits_and_own_page", memory, lines + PAGE / page->line_bytes, page->line_bytes, 0);
}

static void run_guest(const char *name, int vcpu, int flush)
{
	page->flush_on = flush;
	MUST(ioctl(vcpu, KVM_RUN, 0));
	begin();
	for (int turn = 0; turn < TURNS; turn++)
		MUST(ioctl(vcpu, KVM_RUN, 0));
	end(name, TURNS);
}

/* A real-mode guest that reads each line from address DI down, then exits. */
static void probe_guest(void)
{
	static const uint8_t code[] = {
		0x89, 0xfb,	  /* 0: mov %di, %bx */
		0x8a, 0x07,	  /* 2: mov (%bx), %al */
		0x83, 0xeb, 0x40, /*    sub $64, %bx */
		0x75, 0xf9,	  /*    jnz 2 */
		0xe6, 0x80,	  /*    out %al, $0x80 */
		0xeb, 0xf3,	  /*    jmp 0 */
	};
	int vm = MUST(ioctl(MUST(open("/dev/kvm", O_RDWR)), KVM_CREATE_VM, 0));
	int vcpu = MUST(ioctl(vm, KVM_CREATE_VCPU, 0)), fd = new_memory(1 << 16);
	struct kvm_userspace_memory_region region = {
		.memory_size = 1 << 16,
		.userspace_addr = (uintptr_t)map(NULL, 1 << 16, fd, 0),
	};
	struct kvm_regs regs = { .rdi = 64, .rflags = 2 };
	struct kvm_sregs sregs;

	MUST(write(fd, code, sizeof(code)));
	MUST(ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region));
	MUST(ioctl(vcpu, KVM_GET_SREGS, &sregs));
	sregs.cs.base = sregs.cs.selector = 0;
	MUST(ioctl(vcpu, KVM_SET_SREGS, &sregs));
	MUST(ioctl(vcpu, KVM_SET_REGS, &regs));
	run_guest("guest_off", vcpu, 0);
	run_guest("guest_on", vcpu, 1);

	MUST(ioctl(vcpu, KVM_GET_REGS, &regs));
	regs.rdi += 128 * 64;
	MUST(ioctl(vcpu, KVM_SET_REGS, &regs));
	run_guest("larger_guest_on", vcpu, 1);
	page->enabled = 0;
	run_guest("guest_disabled", vcpu, 1);
}

int main(int argc, char **argv)
{
	int fd;

	if (argc != 2)
		errx(2, "usage: model_probe RESOURCE");
	fd = MUST(open(argv[1], O_RDWR));
	page = map(NULL, MODEL_PAGE_BYTES, fd, 0);
	if (page->magic != MODEL_MAGIC)
		errx(1, "%s is not the model's page", argv[1]);

	printf("{\n");
	spin("before");
	page->enabled = 1;
	spin("spin");
	probe_memory(fd);
	probe_guest();
	printf("\"geometry\": [%lu, %lu, %lu]}\n", page->size_bytes, page->ways, page->line_bytes);
	return 0;
}
