// SPDX-License-Identifier: GPL-2.0-only
/* Which CPUs there are, which of them we may use, and pinning. */
#include "host/cpus.h"

#include <stdlib.h>

#include "base/sysfile.h"

void cpu_list_parse(const char *list, cpu_set_t *set)
{
	CPU_ZERO(set);
	while (list && *list >= '0' && *list <= '9') {
		char *end;
		long first = strtol(list, &end, 10);
		long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

		for (long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
			CPU_SET(cpu, set);
		list = end + (*end == ',');
	}
}

static void take_list(char *list, cpu_set_t *set)
{
	cpu_list_parse(list, set);
	free(list);
}

/* A cpuset can keep us off an isolated CPU, and only trying tells. */
static void allow_isolated(struct cpus *cpus)
{
	cpu_set_t started_with = cpus->allowed, granted;

	if (!CPU_COUNT(&cpus->isolated) || sched_setaffinity(0, sizeof(granted), &cpus->isolated))
		return;
	if (!sched_getaffinity(0, sizeof(granted), &granted))
		CPU_OR(&cpus->allowed, &cpus->allowed, &granted);
	sched_setaffinity(0, sizeof(started_with), &started_with);
}

void cpus_read(struct cpus *cpus)
{
	cpu_set_t all;

	take_list(sysfile_text(CPU_SYSFS "/online"), &cpus->online);
	take_list(sysfile_text(CPU_SYSFS "/isolated"), &cpus->isolated);
	take_list(sysfile_text("/sys/devices/cpu_atom/cpus"), &cpus->efficiency);
	if (sched_getaffinity(0, sizeof(cpus->allowed), &cpus->allowed))
		cpus->allowed = cpus->online;
	CPU_OR(&cpus->online, &cpus->online, &cpus->allowed);

	/* A mask that taskset has narrowed is the user's choice, and stands. */
	CPU_OR(&all, &cpus->allowed, &cpus->isolated);
	if (CPU_EQUAL(&all, &cpus->online))
		allow_isolated(cpus);
}

void cpus_siblings(int cpu, cpu_set_t *siblings)
{
	take_list(sysfile_text(CPU_SYSFS "/cpu%d/topology/thread_siblings_list", cpu), siblings);
	CPU_CLR(cpu, siblings);
}

/* The best CPU of the candidates, the last of equals; or -1. */
static int best_cpu(const struct cpus *cpus, const cpu_set_t *candidates, const cpu_set_t *favoured)
{
	int best = -1, best_score = -1;

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		int score = 4 * !!CPU_ISSET(cpu, favoured) + 2 * !!CPU_ISSET(cpu, &cpus->isolated) +
			    !CPU_ISSET(cpu, &cpus->efficiency);

		if (CPU_ISSET(cpu, candidates) && score >= best_score) {
			best = cpu;
			best_score = score;
		}
	}
	return best;
}

int cpus_choose(const struct cpus *cpus, int wanted, struct error *err)
{
	int best = best_cpu(cpus, &cpus->allowed, &cpus->allowed);

	if (best < 0)
		return failure(err, "cannot tell which CPUs this process may use");
	if (wanted == ANY_CPU)
		return best;
	if (!CPU_ISSET(wanted, &cpus->online))
		return bad_usage(err,
				 "CPU %d is offline or does not exist\n"
				 "Try --cpu %d; " CPU_SYSFS "/online lists the others",
				 wanted, best);
	if (!CPU_ISSET(wanted, &cpus->allowed))
		return bad_usage(err,
				 "CPU %d is outside this process's affinity mask\n"
				 "Try --cpu %d, or widen the mask with taskset or the cpuset",
				 wanted, best);
	return wanted;
}

int cpus_choose_more(const struct cpus *cpus, int *chosen, unsigned int count, bool share_core,
		     struct error *err)
{
	cpu_set_t left = cpus->allowed, favoured = cpus->allowed, siblings;

	if (count > (unsigned int)CPU_COUNT(&left))
		return unavailable(err, "%u vCPUs need a CPU each, and this process may use %d",
				   count, CPU_COUNT(&left));
	for (unsigned int i = 1; i < count; i++) {
		CPU_CLR(chosen[i - 1], &left);
		cpus_siblings(chosen[i - 1], &siblings);
		if (share_core) {
			favoured = siblings;
		} else {
			CPU_AND(&siblings, &siblings, &favoured);
			CPU_XOR(&favoured, &favoured, &siblings);
		}
		chosen[i] = best_cpu(cpus, &left, &favoured);
	}
	return 0;
}

int cpus_pin(int cpu, struct error *err)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		return failure(err, "cannot move to CPU %d: %m\nChoose another with --cpu", cpu);
	return 0;
}
