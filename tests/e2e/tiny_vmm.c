// SPDX-License-Identifier: GPL-2.0-only
/*
 * Somebody else's VMM, for the tests of exec and attach: tiny_vmm OUTS [VCPUS [VMS]].
 * Each vCPU makes so many port writes and as many CPUIDs, or with 0 goes on for ever. The VMs
 * come one after another. It prints "running" once they do, and KVM's count of exits at the end.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE_BYTES 4096
#define MAX_VCPUS 8
#define must(call) checked(call, #call)

static const uint8_t code[] = { 0x0f, 0xa2, 0xe6, 0xe0, 0xeb, 0xfa }; /* 1: cpuid; out; jmp 1b */
static long outs;

static int checked(int status, const char *call)
{
	if (status < 0)
		err(1, "%s", call);
	return status;
}

static void *run_vcpu(void *descriptor)
{
	int vcpu = *(int *)descriptor;
	struct kvm_regs regs = { .rflags = 2 };
	struct kvm_sregs sregs;

	must(ioctl(vcpu, KVM_GET_SREGS, &sregs));
	sregs.cs.base = sregs.cs.selector = 0;
	must(ioctl(vcpu, KVM_SET_SREGS, &sregs));
	must(ioctl(vcpu, KVM_SET_REGS, &regs));
	for (long done = 0; !outs || done < outs;)
		done += !ioctl(vcpu, KVM_RUN, 0);
	return NULL;
}

static uint64_t exits_of(int vcpu)
{
	int stats = must(ioctl(vcpu, KVM_GET_STATS_FD, 0));
	static char bytes[64 * 1024] __attribute__((aligned(8)));
	const struct kvm_stats_header *header = (void *)bytes;

	must(read(stats, bytes, sizeof(bytes)));
	close(stats);
	for (size_t i = 0; i < header->num_desc; i++) {
		const struct kvm_stats_desc *one = (void *)(bytes + header->desc_offset +
							    i * (sizeof(*one) + header->name_size));

		if (strcmp(one->name, "exits") == 0)
			return *(uint64_t *)(bytes + header->data_offset + one->offset);
	}
	errx(1, "KVM does not count exits");
}

static uint64_t run_vm(int kvm, void *memory, int count)
{
	struct kvm_userspace_memory_region region = { .memory_size = PAGE_BYTES,
						      .userspace_addr = (uintptr_t)memory };
	int vm = must(ioctl(kvm, KVM_CREATE_VM, 0)), vcpus[MAX_VCPUS];
	pthread_t threads[MAX_VCPUS];
	uint64_t exits = 0;

	must(ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region));
	for (int i = 0; i < count; i++) {
		vcpus[i] = must(ioctl(vm, KVM_CREATE_VCPU, i));
		must(-pthread_create(&threads[i], NULL, run_vcpu, &vcpus[i]));
	}
	puts("running");
	fflush(stdout);
	for (int i = 0; i < count; i++) {
		pthread_join(threads[i], NULL);
		exits += exits_of(vcpus[i]);
		close(vcpus[i]);
	}
	close(vm);
	return exits;
}

int main(int argc, char **argv)
{
	static uint8_t memory[PAGE_BYTES] __attribute__((aligned(PAGE_BYTES)));
	long vcpus = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
	long vms = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
	int kvm = must(open("/dev/kvm", O_RDWR));
	unsigned long long exits = 0;

	if (argc < 2 || vcpus < 1 || vcpus > MAX_VCPUS)
		errx(2, "usage: tiny_vmm OUTS [VCPUS [VMS]]");
	outs = strtol(argv[1], NULL, 10);
	memcpy(memory, code, sizeof(code));
	while (vms--)
		exits += run_vm(kvm, memory, vcpus);
	printf("exits: %llu\n", exits);
	return 0;
}
