// SPDX-License-Identifier: GPL-2.0-only
/* Changes kernel settings and puts them back, from a signal handler if need be. */
#include "host/setting.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sysfile.h"
#include "host/journal.h"
#include "host/vms.h"

struct setting {
	char *path;
	char *original; /* with a newline, ready for write() */
	char *current;	/* what was last written and read back, or NULL */
	char *record;
	struct setting *next;
};

static struct setting *volatile borrowed;

/* Safe in a signal handler. */
static bool write_line(const char *path, const char *line)
{
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, line, strlen(line)) == (ssize_t)strlen(line);

	return fd >= 0 && !close(fd) && written;
}

static void restore_and_die(int number)
{
	for (const struct setting *setting = borrowed; setting; setting = setting->next)
		if (write_line(setting->path, setting->original) && setting->record)
			unlink(setting->record);
	raise(number);
}

/* Each signal that would end the process at once now puts the settings back first. */
static void catch_fatal_signals(void)
{
	struct sigaction action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND }, old;

	sigfillset(&action.sa_mask);
	for (int number = 1; number <= SIGRTMAX; number++) {
		/* SIGCHLD to SIGURG, like SIGWINCH, stop the process or do nothing. */
		bool harmless = (number >= SIGCHLD && number <= SIGURG) || number == SIGWINCH;

		if (!harmless && !sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
	}
}

/* Ctrl-Z waits until nothing is borrowed: a stopped job would leave VMs unprotected. */
static void hold_job_control(void)
{
	sigset_t stops;

	sigemptyset(&stops);
	sigaddset(&stops, SIGTSTP);
	sigaddset(&stops, SIGTTIN);
	sigaddset(&stops, SIGTTOU);
	pthread_sigmask(borrowed ? SIG_BLOCK : SIG_UNBLOCK, &stops, NULL);
}

char *setting_read(const char *path, struct error *err)
{
	struct stat status;
	char *text, *chosen;

	if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		error_set(err, STATUS_USAGE, "%s is not a plain file", path);
		return NULL;
	}
	text = sysfile_text("%s", path);
	if (!text) {
		error_set(err, STATUS_UNAVAILABLE, "cannot read %s: %m", path);
		return NULL;
	}
	chosen = strchr(text, '[');
	if (chosen && strchr(chosen, ']')) {
		*strchr(chosen, ']') = '\0';
		memmove(text, chosen + 1, strlen(chosen + 1) + 1);
	}
	if (strchr(text, '\n') || strlen(text) > 255) {
		error_set(err, STATUS_USAGE,
			  "%s holds more than one short value, so it could not be put back", path);
		free(text);
		return NULL;
	}
	return text;
}

/* A boolean parameter reads as Y or N, and a number in decimal, however they were written. */
static bool same_value(const char *written, const char *read)
{
	char *written_end, *read_end;

	if (streq(written, read))
		return true;
	if (!*written || !*read)
		return false;
	if (streq(read, "Y"))
		return strchr("1yYtT", *written) || !strcasecmp(written, "on");
	if (streq(read, "N"))
		return strchr("0nNfF", *written) || !strcasecmp(written, "off");
	return strtoll(written, &written_end, 0) == strtoll(read, &read_end, 0) && !*written_end &&
	       !*read_end;
}

static int write_and_check(const char *path, const char *value, struct error *err)
{
	char *line = xasprintf("%s\n", value), *now = NULL;
	int status = -1;

	if (write_line(path, line))
		now = setting_read(path, err);
	else if (errno == EINVAL || errno == ERANGE)
		error_set(err, STATUS_USAGE,
			  "cannot write '%s' to %s: %m\nGive it values that it takes", value, path);
	else
		error_set(err, STATUS_FAILED, "cannot write '%s' to %s: %m", value, path);
	if (now && same_value(value, now))
		status = 0;
	else if (now)
		error_set(
			err, STATUS_UNAVAILABLE,
			"%s took '%s' but reads '%s', so the switch does nothing on this host, or "
			"that value reads back under another name",
			path, value, now);
	free(line);
	free(now);
	return status;
}

static void setting_free(struct setting *setting)
{
	free(setting->path);
	free(setting->original);
	free(setting->current);
	free(setting->record);
	free(setting);
}

static int check_borrowable(const char *path, pid_t measured, struct error *err)
{
	for (const struct setting *other = borrowed; other; other = other->next)
		if (streq(other->path, path))
			return bad_usage(err, "two switches of one row cannot both be %s", path);
	if (access(path, W_OK))
		return unavailable(err, "cannot write to %s: %m\nRun as root", path);
	return journal_lock(err) ?: vms_require_alone(measured, err);
}

struct setting *setting_borrow(const char *path, pid_t measured, struct error *err)
{
	struct setting *setting = xcalloc(1, sizeof(*setting));

	setting->path = realpath(path, NULL) ?: xstrdup(path);
	if (check_borrowable(setting->path, measured, err))
		goto fail;
	setting->current = setting_read(setting->path, err);
	if (!setting->current)
		goto fail;
	setting->original = xasprintf("%s\n", setting->current);
	catch_fatal_signals();
	if (journal_add(setting->path, setting->current, &setting->record, err))
		goto fail;
	setting->next = borrowed;
	borrowed = setting;
	hold_job_control();
	return setting;
fail:
	setting_free(setting);
	return NULL;
}

int setting_write(struct setting *setting, const char *value, struct error *err)
{
	if (setting->current && streq(setting->current, value))
		return 0;
	free(setting->current);
	setting->current = NULL;
	if (write_and_check(setting->path, value, err))
		return -1;
	setting->current = xstrdup(value);
	return 0;
}

int setting_rehearse(const struct setting *setting, struct error *err)
{
	if (write_line(setting->path, setting->original))
		return 0;
	if (errno != EINVAL && errno != ERANGE)
		return unavailable(err, "cannot write to %s: %m", setting->path);
	return bad_usage(err,
			 "%s reads '%s' but does not take that, so it could not be put back\n"
			 "A knob must read as one of the values that it takes",
			 setting->path, setting->current);
}

/* A file that refuses every write may still hold the value. */
static int put_back(const char *path, const char *value, struct error *err)
{
	char *now = setting_read(path, err);
	bool as_it_was = now && streq(now, value);

	free(now);
	return as_it_was ? 0 : write_and_check(path, value, err);
}

int setting_return(struct setting *setting, struct error *err)
{
	struct setting *volatile *link = &borrowed;
	char *value;
	int status;

	if (!setting)
		return 0;
	value = xasprintf("%.*s", (int)strlen(setting->original) - 1, setting->original);
	status = put_back(setting->path, value, err);
	if (status)
		error_set(err, STATUS_FAILED,
			  "cannot put a host setting back: %s\n"
			  "Run: l1dbench restore",
			  err->text);
	else if (setting->record)
		unlink(setting->record);
	while (*link != setting)
		link = &(*link)->next;
	*link = setting->next;
	setting_free(setting);
	free(value);
	hold_job_control();
	return status;
}

static int warn_of_entry(const struct journal_entry *entry, void *warnings)
{
	strings_add_once(warnings,
			 "A run was killed before it could put %s back to '%s'. As root, run: "
			 "l1dbench restore",
			 entry->path, entry->value);
	return 0;
}

void settings_warn_of_stale(struct strings *warnings)
{
	journal_for_each_stale(warn_of_entry, warnings);
}

struct restoration {
	struct strings *done, *failed;
};

static int restore_entry(const struct journal_entry *entry, void *context)
{
	const struct restoration *lines = context;
	struct error err;

	if (access(entry->path, F_OK)) {
		strings_add_once(lines->done, "%s is gone; it was '%s'", entry->path, entry->value);
	} else if (put_back(entry->path, entry->value, &err)) {
		strings_add(lines->failed, err.text);
		return -1;
	} else {
		strings_add_once(lines->done, "%s is '%s' again", entry->path, entry->value);
	}
	unlink(entry->record);
	return 0;
}

int settings_restore_stale(struct strings *done, struct strings *failed, struct error *err)
{
	struct strings stale = { 0 };
	bool any;

	settings_warn_of_stale(&stale);
	any = stale.count;
	strings_free(&stale);
	if (any && journal_lock(err))
		return -1;
	journal_for_each_stale(restore_entry, &(struct restoration){ done, failed });
	return 0;
}
