// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a command as an interactive shell would. A script's background commands ignore SIGINT,
 * and the kernel discards Ctrl-Z for their process group, which is an orphan.
 */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGQUIT, SIG_DFL);
	if (argc > 1 && !setpgid(0, 0))
		execvp(argv[1], argv + 1);
	perror("as_job");
	return 127;
}
