// SPDX-License-Identifier: GPL-2.0-only
/* Looks for other VMs: in debugfs, which sees into every container, or else in /proc. */
#include "host/vms.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/sysfile.h"
#include "host/kernfs.h"

#define NOBODY 0
#define UNKNOWN (-1)

static bool is_thread_of(long thread, pid_t process)
{
	char *path = xasprintf("/proc/%d/task/%ld", process, thread);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

static DIR *open_directory(int parent, const char *path)
{
	int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? NULL : fdopendir(fd);
}

/* KVM names a VM's directory <creating thread>-<descriptor>. */
static long owner_in_debugfs(pid_t measured)
{
	struct error ignored;
	int debugfs = debugfs_open(&ignored);
	DIR *vms = debugfs < 0 ? NULL : open_directory(debugfs, "kvm");
	long owner = vms ? NOBODY : UNKNOWN;

	for (struct dirent *entry; vms && !owner && (entry = readdir(vms));) {
		long thread = strtol(entry->d_name, NULL, 10);

		if (thread > 0 && !is_thread_of(thread, getpid()) &&
		    !is_thread_of(thread, measured))
			owner = thread;
	}
	if (vms)
		closedir(vms);
	if (debugfs >= 0)
		close(debugfs);
	return owner;
}

/* The process itself, NOBODY, or UNKNOWN if we may not look. */
static long owner_if_vmm(long process)
{
	char *path = xasprintf("/proc/%ld/fd", process), target[32];
	DIR *descriptors = open_directory(AT_FDCWD, path);
	long owner = descriptors || errno != EACCES ? NOBODY : UNKNOWN;

	for (struct dirent *entry; descriptors && !owner && (entry = readdir(descriptors));) {
		ssize_t length =
			readlinkat(dirfd(descriptors), entry->d_name, target, sizeof(target) - 1);

		target[MAX(length, 0)] = '\0';
		if (starts_with(target, "anon_inode:kvm-v"))
			owner = process;
	}
	if (descriptors)
		closedir(descriptors);
	free(path);
	return owner;
}

static long owner_in_proc(pid_t measured)
{
	DIR *processes = opendir("/proc");
	long owner = processes ? NOBODY : UNKNOWN;

	for (struct dirent *entry; processes && !owner && (entry = readdir(processes));) {
		long process = strtol(entry->d_name, NULL, 10);

		if (process > 0 && process != getpid() && process != measured)
			owner = owner_if_vmm(process);
	}
	if (processes)
		closedir(processes);
	return owner;
}

int vms_require_alone(pid_t measured, struct error *err)
{
	long owner = owner_in_debugfs(measured);
	char *name;

	if (owner == UNKNOWN)
		owner = owner_in_proc(measured);
	if (owner == NOBODY)
		return 0;
	if (owner == UNKNOWN)
		return unavailable(err, "cannot tell whether another VM is running, which the "
					"switch would act on too\nRun as root");
	name = sysfile_text("/proc/%ld/comm", owner);
	error_set(err, STATUS_UNAVAILABLE,
		  "another VM is running (PID %ld, %s), and the switch acts on every VM of the "
		  "host\nStop it first",
		  owner, name ?: "name unknown");
	free(name);
	return -1;
}
