// SPDX-License-Identifier: GPL-2.0-only
/* Choosing CPUs on machines that we do not have, and warning of a debugging kernel. */
/* wrap: sysfile_text gzopen */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "bench.h"

static const char *kernel_config;
static struct error err;

/* Eight CPUs on four cores: N and N + 4 are siblings. */
char *__wrap_sysfile_text(const char *format, ...)
{
	va_list args;
	int cpu;

	assert_contains(format, "thread_siblings_list");
	va_start(args, format);
	cpu = va_arg(args, int) % 4;
	va_end(args);
	return xasprintf("%d,%d", cpu, cpu + 4);
}

gzFile __wrap_gzopen(const char *path, const char *mode)
{
	int fd = memfd_create("config", 0);

	assert_int_equal(pwrite(fd, kernel_config, strlen(kernel_config), 0),
			 strlen(kernel_config));
	return gzdopen(fd, "r");
}

static struct cpus machine(const char *allowed, const char *isolated, const char *efficiency)
{
	struct cpus cpus;

	cpu_list_parse("0-7", &cpus.online);
	cpu_list_parse(allowed, &cpus.allowed);
	cpu_list_parse(isolated, &cpus.isolated);
	cpu_list_parse(efficiency, &cpus.efficiency);
	return cpus;
}

static int choice(const char *allowed, const char *isolated, const char *efficiency, int wanted)
{
	struct cpus cpus = machine(allowed, isolated, efficiency);

	return cpus_choose(&cpus, wanted, &err);
}

static void the_default_is_isolated_or_the_last_performance_core(void **state)
{
	assert_int_equal(choice("0-7", "", "", ANY_CPU), 7);
	assert_int_equal(choice("0-7", "2", "", ANY_CPU), 2);
	assert_int_equal(choice("0-7", "", "4-7", ANY_CPU), 3);
	assert_int_equal(choice("0-7", "3-4", "4-7", ANY_CPU), 3);
	assert_int_equal(choice("0,2-3,5", "6", "", ANY_CPU), 5);
	assert_int_equal(choice("5-6", "", "4-7", ANY_CPU), 6);
}

static void a_cpu_that_cannot_be_had_says_why(void **state)
{
	assert_int_equal(choice("0-3", "", "", 0), 0);
	assert_int_equal(choice("0-3", "", "", 5), -1);
	assert_contains(err.text, "affinity mask");
	assert_int_equal(choice("0-3", "", "", 8), -1);
	assert_contains(err.text, "offline");
	assert_int_equal(err.status, STATUS_USAGE);
}

static void further_vcpus_get_cores_of_their_own_and_a_gang_shares_one(void **state)
{
	struct cpus cpus = machine("0-7", "", "");
	int chosen[9] = { 7 };

	assert_int_equal(cpus_choose_more(&cpus, chosen, 6, false, &err), 0);
	assert_memory_equal(chosen, ((int[]){ 7, 6, 5, 4, 3, 2 }), 6 * sizeof(int));
	chosen[0] = 1;
	assert_int_equal(cpus_choose_more(&cpus, chosen, 2, true, &err), 0);
	assert_int_equal(chosen[1], 5);
	chosen[0] = 3;
	assert_int_equal(cpus_choose_more(&cpus, chosen, 2, false, &err), 0);
	assert_int_equal(chosen[1], 6);
	assert_int_equal(cpus_choose_more(&cpus, chosen, 9, false, &err), -1);
}

static void a_debugging_kernel_is_warned_of(void **state)
{
	struct strings warnings = { 0 };

	kernel_config = "CONFIG_LOCKDEP_SUPPORT=y\nCONFIG_LOCKDEP=y\nCONFIG_KASAN=y\n"
			"# CONFIG_KCSAN is not set\nCONFIG_HAVE_ARCH_KMSAN=y\n";
	host_warn_of_kernel(&warnings);
	assert_true(mentions(&warnings, "CONFIG_LOCKDEP,") && mentions(&warnings, "CONFIG_KASAN,"));
	assert_int_equal(warnings.count, 2);
	strings_free(&warnings);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_default_is_isolated_or_the_last_performance_core),
		cmocka_unit_test(a_cpu_that_cannot_be_had_says_why),
		cmocka_unit_test(further_vcpus_get_cores_of_their_own_and_a_gang_shares_one),
		cmocka_unit_test(a_debugging_kernel_is_warned_of),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
