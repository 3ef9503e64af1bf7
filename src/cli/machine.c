#include "cli/machine.h"

#include "base/workers.h"

#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>

#define FILES_PER_THREAD 2
#define FILES_RESERVED 24
/* Lists, stacks and zstd's tables, which the budget does not count. */
#define MEMORY_RESERVED (64 * MIB)

/* `text` is all zeros, and stays a string: an empty one if the file cannot be read. */
static void read_text(const char *path, char *text, size_t size)
{
	int fd = io_open(AT_FDCWD, path, O_RDONLY);
	size_t got;

	if (fd < 0 || !io_read(fd, (struct span){ (uint8_t *)text, size - 1 }, &got))
		text[0] = '\0';
	io_drop(&fd);
}

/* The file's first two numbers. "max" and a missing file give 0. */
static void read_numbers(const char *group, const char *name, uint64_t numbers_ret[2])
{
	char path[PATH_MAX + 64], text[64] = "", *rest;

	snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group, name);
	read_text(path, text, sizeof text);
	numbers_ret[0] = strtoull(text, &rest, 10);
	numbers_ret[1] = strtoull(rest, NULL, 10);
}

/* A limit may be set on any ancestor: Slurm sets it on the job, and runs tasks further down. */
static void apply_group(char *group, struct resources *most)
{
	for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
		uint64_t numbers[2];

		*slash = '\0';
		read_numbers(group, "memory.max", numbers);
		if (!numbers[0])
			read_numbers(group, "memory.limit_in_bytes", numbers);
		most->memory = numbers[0] ? min_size(most->memory, numbers[0]) : most->memory;
		read_numbers(group, "cpu.max", numbers);
		if (numbers[0] && numbers[1])
			most->threads = (unsigned)min_size(
				most->threads, (numbers[0] + numbers[1] - 1) / numbers[1]);
	}
}

static void apply_groups(struct resources *most)
{
	char text[4096] = "", group[PATH_MAX], *rest;

	read_text("/proc/self/cgroup", text, sizeof text);
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		const char *first_version = strstr(line, ":memory:");

		if (!first_version && strncmp(line, "0::", 3) != 0)
			continue;
		snprintf(group, sizeof group, "%s%s", first_version ? "/memory" : "",
			 strchr(strchr(line, ':') + 1, ':') + 1);
		apply_group(group, most);
	}
}

static uint64_t soft_limit(int resource)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	(void)getrlimit(resource, &limit);
	return limit.rlim_cur;
}

struct resources machine_resources(struct resources asked)
{
	struct resources most = { (unsigned)sysconf(_SC_NPROCESSORS_ONLN),
				  (uint64_t)sysconf(_SC_PHYS_PAGES) *
					  (uint64_t)sysconf(_SC_PAGESIZE) };
	size_t files = max_size(soft_limit(RLIMIT_NOFILE), FILES_RESERVED + FILES_PER_THREAD);
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
		most.threads = (unsigned)CPU_COUNT(&allowed);
	apply_groups(&most);
#ifdef M_ARENA_MAX
	/* glibc reserves 64 MiB of address space for each thread's own heap. */
	if (soft_limit(RLIMIT_AS) != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
#endif
	/* Half, since the page cache and other programs need room too. */
	asked.memory =
		asked.memory ? asked.memory : min_size(most.memory, soft_limit(RLIMIT_AS)) / 2;
	asked.memory -= min_size(asked.memory, MEMORY_RESERVED);
	asked.threads = (unsigned)min_size(
		min_size(asked.threads ? asked.threads : most.threads, WORKERS_MAX),
		(files - FILES_RESERVED) / FILES_PER_THREAD);
	return asked;
}
