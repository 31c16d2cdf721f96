/* SPDX-License-Identifier: GPL-2.0-only */
/* Which CPUs there are, which of them we may use, and pinning. */
#ifndef HOST_CPUS_H
#define HOST_CPUS_H

#include <sched.h>
#include <stdbool.h>

#include "base/error.h"

#define CPU_SYSFS "/sys/devices/system/cpu"
#define ANY_CPU (-1)

struct cpus {
	cpu_set_t online;
	cpu_set_t allowed;    /* by the affinity mask that we started with, or isolated */
	cpu_set_t isolated;   /* which no task has in its mask until it asks */
	cpu_set_t efficiency; /* the E-cores of a hybrid CPU */
};

/* From a list such as "0-3,8". What cannot be parsed is left out. */
void cpu_list_parse(const char *list, cpu_set_t *set);

void cpus_read(struct cpus *cpus);
/* The other threads of that CPU's core. */
void cpus_siblings(int cpu, cpu_set_t *siblings);

/* Checks the wanted CPU; for ANY_CPU, picks an isolated one, else the last performance core. */
int cpus_choose(const struct cpus *cpus, int wanted, struct error *err);

/*
 * Fills chosen[1] onwards with CPUs for further vCPUs, given chosen[0]. They are on cores of
 * their own where possible, or on that of chosen[0] if share_core.
 */
int cpus_choose_more(const struct cpus *cpus, int *chosen, unsigned int count, bool share_core,
		     struct error *err);

int cpus_pin(int cpu, struct error *err);

#endif
