// SPDX-License-Identifier: GPL-2.0-only
/* Finds VMs in debugfs, where KVM names each <creating thread>-<descriptor>, and holds them. */
#include "foreign/statistics.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sysfile.h"
#include "foreign/process.h"
#include "host/kernfs.h"
#include "mitigation/switch.h"

#define INITIAL_PID_NAMESPACE 0xeffffffc
#define CREATION_NS NS_PER_SEC /* KVM fills a VM's directory after it has made it */

static int open_directory(int parent, const char *name)
{
	return openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int statistics_open(struct statistics *stats, const char *firings, struct error *err)
{
	struct stat status;
	int debugfs, probe;

	*stats = (struct statistics){ .top = -1, .firings = firings, .arrivals = -1 };
	if (!stat("/proc/self/ns/pid", &status) && status.st_ino != INITIAL_PID_NAMESPACE)
		return unavailable(err, "KVM names VMs by the host's PIDs, and this container has "
					"its own\nRun outside it, or in the host's PID namespace");
	debugfs = debugfs_open(err);
	if (debugfs < 0)
		return -1;
	stats->top = open_directory(debugfs, "kvm");
	if (stats->top < 0)
		error_set(err, STATUS_UNAVAILABLE, "cannot open kvm/ in debugfs: %m");
	close(debugfs);
	if (stats->top < 0)
		return -1;
	probe = openat(stats->top, "exits", O_RDONLY | O_CLOEXEC);
	if (probe < 0)
		return unavailable(err, "cannot open KVM's statistics in debugfs: %m%s",
				   errno == EPERM ? "\nKernel lockdown, as under Secure Boot, "
						    "forbids that even to root" :
						    "");
	close(probe);
	if (firings && (strchr(firings, '/') || fstatat(stats->top, firings, &status, 0) ||
			!S_ISREG(status.st_mode)))
		return bad_usage(err,
				 "this KVM has no counter '%.64s'\nSee: ls /sys/kernel/debug/kvm",
				 firings);
	return 0;
}

void statistics_close(struct statistics *stats)
{
	for (size_t i = 0; i < stats->count; i++) {
		close(stats->vms[i].directory);
		close(stats->vms[i].pin);
	}
	free(stats->vms);
	if (stats->arrivals >= 0)
		close(stats->arrivals);
	if (stats->top >= 0)
		close(stats->top);
	*stats = (struct statistics){ .top = -1, .arrivals = -1 };
}

/* Any open file of statistics is a reference to its VM. */
static int hold(struct statistics *stats, const char *name)
{
	int directory = open_directory(stats->top, name);
	int pin = directory < 0 ? -1 : openat(directory, "exits", O_RDONLY | O_CLOEXEC);

	if (pin < 0) {
		if (directory >= 0)
			close(directory);
		return -1;
	}
	stats->vms = xreallocarray(stats->vms, stats->count + 1, sizeof(*stats->vms));
	stats->vms[stats->count++] = (struct held_vm){ directory, pin };
	return 0;
}

/* The thread that created it may have ended. Since Linux 6.0, a vCPU says which one runs it. */
static bool belongs_to(const struct statistics *stats, const char *name, pid_t process)
{
	char *path = xasprintf("%s/vcpu0/pid", name), *text = sysfile_text_at(stats->top, path);
	pid_t thread = text ? strtol(text, NULL, 10) : 0;

	free(path);
	free(text);
	return process_of(thread ?: strtol(name, NULL, 10)) == process;
}

int statistics_hold(struct statistics *stats, pid_t process, struct error *err)
{
	DIR *vms = fdopendir(open_directory(stats->top, "."));
	int status = 0;

	if (!vms)
		return unavailable(err, "cannot list kvm/ in debugfs: %m");
	for (struct dirent *entry; !status && (entry = readdir(vms));)
		if (strtol(entry->d_name, NULL, 10) > 0 &&
		    belongs_to(stats, entry->d_name, process) && hold(stats, entry->d_name))
			status = unavailable(err, "cannot open the VM's statistics in debugfs: %m");
	closedir(vms);
	if (!status && !stats->count)
		return unavailable(err, "debugfs has no statistics of that process's VM");
	return status;
}

int statistics_expect(struct statistics *stats, pid_t ancestor, struct error *err)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", stats->top);
	stats->ancestor = ancestor;
	stats->arrivals = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (stats->arrivals < 0 || inotify_add_watch(stats->arrivals, path, IN_CREATE) < 0)
		return unavailable(err, "cannot watch debugfs for new VMs: %m");
	return 0;
}

static void catch_one(struct statistics *stats, const char *name)
{
	int ours = process_descends(strtol(name, NULL, 10), stats->ancestor);
	uint64_t deadline = now_ns() + CREATION_NS;

	stats->missed |= ours < 0;
	while (ours > 0 && hold(stats, name)) {
		if (errno != ENOENT || faccessat(stats->top, name, F_OK, 0) ||
		    now_ns() > deadline) {
			stats->missed = true;
			return;
		}
		sleep_until(now_ns() + 50 * NS_PER_US);
	}
}

void statistics_catch(struct statistics *stats)
{
	char buffer[4096] __attribute__((aligned(__alignof__(struct inotify_event))));
	const struct inotify_event *event;
	ssize_t length;

	while (stats->arrivals >= 0 && (length = read(stats->arrivals, buffer, sizeof(buffer))) > 0)
		for (char *at = buffer; at < buffer + length; at += sizeof(*event) + event->len) {
			event = (struct inotify_event *)at;
			if (event->mask & IN_CREATE)
				catch_one(stats, event->name);
			else
				stats->missed = true;
		}
}

/* These files cannot seek, so each reading opens them anew. */
static int add_statistic(int directory, const char *name, double *total, struct error *err)
{
	char *text = name ? sysfile_text_at(directory, name) : NULL;

	if (name && !text)
		return failure(err, "cannot read KVM's statistic '%s': %m", name);
	*total += text ? strtod(text, NULL) : 0;
	free(text);
	return 0;
}

int statistics_read(const struct statistics *stats, struct reading *reading, struct error *err)
{
	double *total = reading->total;

	for (const struct held_vm *vm = stats->vms; vm < stats->vms + stats->count; vm++)
		if (add_statistic(vm->directory, "exits", &total[TALLY_EXITS], err) ||
		    add_statistic(vm->directory, "l1d_flush", &total[TALLY_KVM_FLUSHES], err) ||
		    add_statistic(vm->directory, stats->firings, &total[TALLY_FIRINGS], err))
			return -1;
	return 0;
}

bool kvm_flushes_now(void)
{
	char *mode = sysfile_text(KVM_FLUSH_PATH);
	bool flushes = mode && (streq(mode, "cond") || streq(mode, "always"));

	free(mode);
	return flushes;
}
