#include "base/spill.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#define TMPFS_MAGIC 0x01021994
/* A page fault maps neighbours too, but none outside the aligned block of this size. */
#define FAULT_REACH (2 * MIB)

struct mapping {
	struct mut_span bytes;
	struct mapping *next;
};

static const char *spill_folder;
static size_t most_in_memory = SIZE_MAX;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mapping *mappings;
static atomic_size_t mapping_count;

void spill_allow(const char *folder, size_t held_most)
{
	spill_folder = folder;
	most_in_memory = max_size(held_most, SPILL_STEP);
}

/* The room is taken at once, since a write to a mapped file cannot report a full disk. O_TMPFILE is
 * missing from the overlayfs of many containers. */
static void *map_new_file(size_t len)
{
	void *data = MAP_FAILED;
	char path[PATH_MAX];
	struct statfs fs;

	snprintf(path, sizeof path, "%s/hrrscrub-XXXXXX", spill_folder);

	int fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return data;
	if (unlink(path) == 0 && fstatfs(fd, &fs) == 0 && fs.f_type != TMPFS_MAGIC &&
	    len / max_size(fs.f_bsize, 1) < fs.f_bavail && fallocate(fd, 0, 0, (off_t)len) == 0)
		data = mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	return data;
}

uint8_t *spill_map(size_t len)
{
	struct mapping *mapping = len > most_in_memory ? malloc(sizeof *mapping) : NULL;
	void *data = mapping ? map_new_file(len) : MAP_FAILED;

	if (data == MAP_FAILED) {
		free(mapping);
		return NULL;
	}
	madvise(data, len, MADV_HUGEPAGE);
	pthread_mutex_lock(&lock);
	*mapping = (struct mapping){ .bytes = { data, len }, .next = mappings };
	mappings = mapping;
	mapping_count++;
	pthread_mutex_unlock(&lock);
	return data;
}

/* The link to the mapping that holds the byte, or the list's empty end. The caller has the lock. */
static struct mapping **link_to(const uint8_t *byte)
{
	struct mapping **link = &mappings;

	while (*link && (uintptr_t)byte - (uintptr_t)(*link)->bytes.data >= (*link)->bytes.len)
		link = &(*link)->next;
	return link;
}

void spill_unmap(uint8_t *data)
{
	pthread_mutex_lock(&lock);
	struct mapping **link = link_to(data), *mapping = *link;
	assert(mapping);
	*link = mapping->next;
	mapping_count--;
	pthread_mutex_unlock(&lock);
	munmap(data, mapping->bytes.len);
	free(mapping);
}

void spill_release(struct span bytes)
{
	if (!bytes.len || !mapping_count)
		return;
	pthread_mutex_lock(&lock);
	const struct mapping *mapping = *link_to(bytes.data);
	struct mut_span all = mapping ? mapping->bytes : (struct mut_span){ 0 };
	pthread_mutex_unlock(&lock);
	if (!all.len)
		return;

	/* On any memory but a shared file's, this advice would zero the bytes. */
	uintptr_t base = (uintptr_t)all.data, start = (uintptr_t)bytes.data;
	size_t from = max_size(start - start % FAULT_REACH, base) - base;
	size_t to = min_size(align_up(start + bytes.len, FAULT_REACH) - base, all.len);
	madvise(all.data + from, to - from, MADV_DONTNEED);
}

struct span spill_step(struct span bytes, size_t at)
{
	size_t done = min_size(at, SPILL_STEP);

	if (bytes.len > SPILL_STEP)
		spill_release(span_cut(bytes, at - done, done));
	return span_cut(bytes, at, min_size(bytes.len - at, SPILL_STEP));
}

bool spill_equal(struct span a, struct span b)
{
	if (a.len != b.len)
		return false;
	spill_each(step, a)
		if (!span_equal(step, spill_step(b, (size_t)(step.data - a.data))))
			return false;
	return true;
}

size_t spill_zeros(struct span bytes)
{
	spill_each(step, bytes) {
		size_t zeros = span_zeros(step);

		if (zeros < step.len)
			return (size_t)(step.data - bytes.data) + zeros;
	}
	return bytes.len;
}

size_t spill_find(struct span bytes, struct span needle)
{
	spill_each(step, bytes) {
		size_t at = (size_t)(step.data - bytes.data);
		size_t found = span_find(
			span_cut(bytes, at, min_size(bytes.len - at, step.len + needle.len)),
			needle);

		if (found < step.len)
			return at + found;
	}
	return bytes.len;
}

void spill_put(struct mut_span into, struct span bytes)
{
	assert(bytes.len <= into.len);
	spill_each(step, bytes) {
		size_t at = (size_t)(step.data - bytes.data);

		mut_put(mut_part(into, spill_step(mut_view(into), at)), step);
	}
}

void spill_clear(struct mut_span bytes)
{
	spill_each(step, mut_view(bytes))
		mut_fill(mut_part(bytes, step), 0);
}
