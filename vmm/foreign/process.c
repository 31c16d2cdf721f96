// SPDX-License-Identifier: GPL-2.0-only
/* Looks at other processes through /proc. */
#include "foreign/process.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/sysfile.h"
#include "base/units.h"

struct numbers directory_numbers(const char *path_format, ...)
{
	struct numbers list = { 0 };
	char path[PATH_MAX];
	DIR *directory;
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	directory = opendir(path);
	if (!directory)
		return list;
	for (struct dirent *entry; (entry = readdir(directory));) {
		if (!isdigit((unsigned char)entry->d_name[0]))
			continue;
		list.item = xreallocarray(list.item, list.count + 1, sizeof(*list.item));
		list.item[list.count++] = strtoull(entry->d_name, NULL, 10);
	}
	closedir(directory);
	return list;
}

static pid_t status_field(pid_t thread, const char *line_start)
{
	char *status = sysfile_text("/proc/%d/status", thread);
	const char *line = status ? strstr(status, line_start) : NULL;
	pid_t value = line ? strtol(line + strlen(line_start), NULL, 10) : -1;

	free(status);
	return value;
}

pid_t process_of(pid_t thread)
{
	return status_field(thread, "\nTgid:");
}

int process_descends(pid_t thread, pid_t ancestor)
{
	do
		thread = status_field(thread, "\nPPid:");
	while (thread > 0 && thread != ancestor);
	return thread < 0 ? -1 : thread == ancestor;
}

/* Whether it holds a VM or a vCPU. errno is EACCES if we may not look. */
static bool find_vm(pid_t process, unsigned int *vcpus)
{
	struct numbers descriptors;
	struct strings seen = { 0 };
	bool found = false, forbidden;

	errno = 0;
	descriptors = directory_numbers("/proc/%d/fd", process);
	forbidden = errno == EACCES;
	for (size_t i = 0; i < descriptors.count; i++) {
		char path[64], target[64] = "";

		snprintf(path, sizeof(path), "/proc/%d/fd/%d", process, (int)descriptors.item[i]);
		if (readlink(path, target, sizeof(target) - 1) < 0)
			forbidden |= errno == EACCES;
		found |= starts_with(target, "anon_inode:kvm-v");
		if (starts_with(target, "anon_inode:kvm-vcpu:"))
			strings_add_once(&seen, "%s", target);
	}
	*vcpus = seen.count;
	strings_free(&seen);
	free(descriptors.item);
	errno = forbidden ? EACCES : 0;
	return found;
}

int vmm_open(struct vmm *vmm, const char *pid, struct error *err)
{
	uint64_t number;

	*vmm = (struct vmm){ 0 };
	if (parse_count(pid, 1, INT32_MAX, &number, err))
		return bad_usage(err, "'%.64s' is not a process ID", pid);
	/* Tools that list VMs often give a thread. */
	number = MAX(process_of(number), 0);
	if (!number)
		return bad_usage(err, "there is no process %s\nIs the VM still running?", pid);
	if (!find_vm(number, &vmm->vcpus)) {
		if (errno == EACCES)
			return unavailable(err, "cannot look into process %s: %m\nRun as root",
					   pid);
		return bad_usage(
			err,
			"process %s has no KVM virtual machine\nName the VMM itself, not a "
			"wrapper; QEMU needs -accel kvm. See: fuser -v /dev/kvm",
			pid);
	}
	vmm->pidfd = syscall(SYS_pidfd_open, (pid_t)number, 0);
	if (vmm->pidfd < 0)
		return unavailable(err, "cannot follow process %s: %m", pid);
	vmm->process = number;
	return 0;
}

void vmm_close(struct vmm *vmm)
{
	if (vmm->process)
		close(vmm->pidfd);
	vmm->process = 0;
}

bool vmm_is_gone(const struct vmm *vmm)
{
	struct pollfd ended = { vmm->pidfd, POLLIN };
	unsigned int vcpus;

	return poll(&ended, 1, 0) > 0 || !find_vm(vmm->process, &vcpus);
}

void forget_pinning(json_t *host)
{
	json_object_del(host, "pinned_cpu");
	json_object_del(host, "core_type");
	json_object_del(host, "isolated");
}
