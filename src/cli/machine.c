#include "cli/machine.h"

#include "base/spill.h"
#include "base/workers.h"
#include "store/io.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>

#define FILES_PER_THREAD 2
#define FILES_RESERVED 24
/* Lists, stacks and zstd's tables, which the budget does not count. */
#define MEMORY_RESERVED (64 * MIB)
/* What a thread holds outside the budget: its read buffers and scratch. */
#define MEMORY_PER_THREAD (8 * MIB)
/* A thread's address space: that, its stack and a compressor's state, much of it never touched. */
#define ADDRESSES_PER_THREAD (32 * MIB)
#define LIBRARY_STACK_SIZE MIB
#define HELD_MOST (256 * MIB)

/* `text` must start zeroed. It is left empty if the file cannot be read. */
static void read_text(const char *path, char *text, size_t size)
{
	int fd = io_open(AT_FDCWD, path, O_RDONLY);
	size_t got;

	if (fd < 0 ||
	    !io_read(fd, (struct mut_span){ .data = (uint8_t *)text, .len = size - 1 }, &got))
		text[0] = '\0';
	io_drop(&fd);
}

/* The file's first or second number. "max", -1 and a missing file give 0. */
static uint64_t read_number(const char *folder, const char *name, bool second)
{
	char path[PATH_MAX + 64], text[64] = "";

	snprintf(path, sizeof path, "%s/%s", folder, name);
	read_text(path, text, sizeof text);

	long long number = strtoll(text + (second ? strcspn(text, " ") : 0), NULL, 10);
	return number > 0 ? (uint64_t)number : 0;
}

static void apply_quota(uint64_t quota, uint64_t period, struct resources *most)
{
	if (quota && period)
		most->threads = (unsigned)min_size(most->threads, (quota + period - 1) / period);
}

static void apply_memory(uint64_t memory, struct resources *most)
{
	if (memory)
		most->memory = min_size(most->memory, memory);
}

/* Walks up from the cgroup, since a limit may be set on any ancestor: Slurm sets it on the job, and
 * runs tasks further down. */
static void apply_group(const char *mount, const char *group, struct resources *most)
{
	char folder[PATH_MAX];
	size_t top = (size_t)snprintf(folder, sizeof folder, "/sys/fs/cgroup%s", mount);

	snprintf(folder + top, sizeof folder - top, "%s", group);
	for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + top, '/')) {
		*end = '\0';
		apply_memory(read_number(folder, "memory.max", false), most);
		apply_memory(read_number(folder, "memory.limit_in_bytes", false), most);
		apply_quota(read_number(folder, "cpu.max", false),
			    read_number(folder, "cpu.max", true), most);
		apply_quota(read_number(folder, "cpu.cfs_quota_us", false),
			    read_number(folder, "cpu.cfs_period_us", false), most);
	}
}

/* A line of /proc/self/cgroup is NUMBER:CONTROLLERS:GROUP. In cgroup v2, CONTROLLERS is empty. In
 * v1 it is a list such as "cpu,cpuacct", mounted under that name and often also as "cpu". */
static void apply_line(const char *line, struct resources *most)
{
	const char *first = strchr(line, ':'), *second = first ? strchr(first + 1, ':') : NULL;
	char mount[64], list[sizeof mount + 2];

	if (!second)
		return;
	snprintf(mount, sizeof mount, "/%.*s", (int)(second - first - 1), first + 1);
	snprintf(list, sizeof list, ",%s,", mount + 1);

	bool has_cpu = strstr(list, ",cpu,");
	if (!mount[1])
		apply_group("", second + 1, most);
	if (has_cpu || strstr(list, ",memory,"))
		apply_group(mount, second + 1, most);
	if (has_cpu && strcmp(mount, "/cpu") != 0)
		apply_group("/cpu", second + 1, most);
}

static struct resources machine_size(void)
{
	struct resources most = { .threads = (unsigned)sysconf(_SC_NPROCESSORS_ONLN),
				  .memory = (uint64_t)sysconf(_SC_PHYS_PAGES) *
					    (uint64_t)sysconf(_SC_PAGESIZE) };
	char groups[16 * KIB] = "", *rest;
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
		most.threads = (unsigned)CPU_COUNT(&allowed);
	read_text("/proc/self/cgroup", groups, sizeof groups);
	for (char *line = strtok_r(groups, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		apply_line(line, &most);
	return most;
}

static uint64_t soft_limit(int resource)
{
	struct rlimit limit = { .rlim_cur = RLIM_INFINITY };

	(void)getrlimit(resource, &limit);
	return limit.rlim_cur;
}

/* What `ulimit -v` and `ulimit -d` leave, beside the program and its libraries. */
static uint64_t address_room(void)
{
	uint64_t addresses = soft_limit(RLIMIT_AS);

	if (addresses != RLIM_INFINITY) {
		uint64_t used =
			read_number("/proc/self", "statm", false) * (uint64_t)sysconf(_SC_PAGESIZE);

		addresses -= min_size(addresses, used);
	}
	return min_size(addresses, soft_limit(RLIMIT_DATA));
}

/* Makes threads take less address space. By default glibc reserves 64 MiB for each one's heap,
 * and `ulimit -s` for the stack of each thread that a library starts. */
static void spare_addresses(void)
{
#ifdef __GLIBC__
	pthread_attr_t attributes;

	mallopt(M_ARENA_MAX, 1);
	if (pthread_attr_init(&attributes) != 0)
		return;
	if (pthread_attr_setstacksize(&attributes, LIBRARY_STACK_SIZE) == 0)
		(void)pthread_setattr_default_np(&attributes);
	pthread_attr_destroy(&attributes);
#endif
}

/* By default glibc learns to keep freed blocks of up to 32 MiB, in each thread's heap, where the
 * budget does not see them. */
static void return_freed_blocks(void)
{
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, (int)MIB);
#endif
}

struct resources machine_resources(struct resources asked)
{
	struct resources most = machine_size();
	size_t files = max_size(soft_limit(RLIMIT_NOFILE), FILES_RESERVED);
	uint64_t room = address_room();
	/* Half, since the page cache and other programs need room too. */
	uint64_t memory = min_size(asked.memory ? asked.memory : most.memory / 2, room / 2);
	size_t threads = min_size(asked.threads ? asked.threads : most.threads, WORKERS_MAX);

	return_freed_blocks();
	if (room != RLIM_INFINITY)
		spare_addresses();
	threads = min_size(threads, (files - FILES_RESERVED) / FILES_PER_THREAD);
	threads = min_size(threads, memory / MEMORY_PER_THREAD);
	threads = min_size(threads, room / 2 / ADDRESSES_PER_THREAD);
	return (struct resources){ .threads = (unsigned)max_size(threads, 1),
				   .memory = memory - min_size(memory, MEMORY_RESERVED) };
}

/* A comparison holds two files and two payloads at once, and they get half of the memory. Unlike
 * /tmp, /var/tmp is on a disk nearly everywhere. */
void machine_allow_spilling(uint64_t memory)
{
	const char *folder = getenv("TMPDIR");

	spill_allow(folder && *folder ? folder : "/var/tmp", min_size(memory / 8, HELD_MOST));
}
