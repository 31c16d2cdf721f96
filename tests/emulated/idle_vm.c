// SPDX-License-Identifier: GPL-2.0-only
/* Somebody else's VM: creates one, says so, and holds it until it is killed. */
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

int main(void)
{
	int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);

	if (kvm < 0 || ioctl(kvm, KVM_CREATE_VM, 0) < 0) {
		perror("idle_vm");
		return 1;
	}
	puts("ready");
	fflush(stdout);
	return pause();
}
