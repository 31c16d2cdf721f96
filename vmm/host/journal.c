// SPDX-License-Identifier: GPL-2.0-only
/* A record is a file of two lines, the path and its old value, named after a hash of the path. */
#include "host/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/sysfile.h"

const char *journal_directory = "/run/l1dbench";
static int lock_fd = -1;

static int open_lock(int flags)
{
	char *path = xasprintf("%s/lock", journal_directory);
	int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0644);

	free(path);
	return fd;
}

int journal_lock(struct error *err)
{
	if (lock_fd >= 0)
		return 0;
	if (!mkdir(journal_directory, 0755) || errno == EEXIST)
		lock_fd = open_lock(O_RDWR | O_CREAT);
	if (lock_fd < 0)
		return unavailable(err,
				   "cannot keep a record of host settings in %s: %m\nRun as root",
				   journal_directory);
	if (fcntl(lock_fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK })) {
		journal_unlock();
		return unavailable(err, "another l1dbench is changing this host's settings\n"
					"Wait for it to end");
	}
	return 0;
}

void journal_unlock(void)
{
	if (lock_fd >= 0)
		close(lock_fd);
	lock_fd = -1;
}

static bool locked_by_another(void)
{
	struct flock lock = { .l_type = F_RDLCK };
	int fd = lock_fd < 0 ? open_lock(O_RDONLY) : -1;
	bool locked = fd >= 0 && !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;

	if (fd >= 0)
		close(fd);
	return locked;
}

static int write_record(const char *record, const char *path, const char *value)
{
	char *draft = xasprintf("%s/draft", journal_directory);
	FILE *file = fopen(draft, "we");
	int status = -1;

	if (file) {
		fprintf(file, "%s\n%s\n", path, value);
		status = fclose(file) ?: rename(draft, record);
	}
	free(draft);
	return status;
}

int journal_add(const char *path, const char *value, char **record, struct error *err)
{
	char *name = xasprintf("%s/%08lx.was", journal_directory,
			       crc32(0, (const Bytef *)path, strlen(path)));
	int status = 0;

	*record = NULL;
	if (access(name, F_OK)) {
		if (!write_record(name, path, value)) {
			*record = name;
			return 0;
		}
		status = failure(err,
				 "cannot record the value of %s in %s, so it stays as it is: %m",
				 path, journal_directory);
	}
	free(name);
	return status;
}

int journal_for_each_stale(int (*visit)(const struct journal_entry *entry, void *context),
			   void *context)
{
	char *pattern = xasprintf("%s/*.was", journal_directory);
	glob_t records = { 0 };
	int failures = 0;

	if (!locked_by_another())
		glob(pattern, 0, NULL, &records);
	for (size_t i = 0; i < records.gl_pathc; i++) {
		char *text = sysfile_text("%s", records.gl_pathv[i]), *value = text;
		struct journal_entry entry = { records.gl_pathv[i], strsep(&value, "\n") };

		entry.value = value ?: "";
		if (text && visit(&entry, context))
			failures++;
		free(text);
	}
	globfree(&records);
	free(pattern);
	return failures;
}
