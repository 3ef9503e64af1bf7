#include "policy/map_file.h"

#include "base/activity.h"
#include "base/text.h"
#include "policy/map_json.h"
#include "store/io.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <time.h>

#define MAP_BYTES_MOST GIB
#define LOCK_PAUSE_NS 5000000
/* Only the holder of the lock writes this file, so one name serves, and a killed run's is reused.
 */
#define NEXT_SUFFIX ".hrrscrub-next"

static bool start(struct map *map, struct error *err)
{
	if (getentropy(map->key, sizeof map->key) != 0)
		return fail_errno(err, "cannot get random bytes for the map's key");
	return true;
}

static bool read_text(int fd, struct buf *text_ret, struct error *err)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return fail_errno(err, "cannot read the map");
	if (!S_ISREG(status.st_mode))
		return fail(err, ST_REFUSED, "the map is not a regular file");
	if ((uint64_t)status.st_size > MAP_BYTES_MOST)
		return fail(err, ST_LIMIT, "the map is larger than %s",
			    label_size(MAP_BYTES_MOST).text);
	if (!buf_reset(text_ret, status.st_size, err))
		return false;
	if (!io_read_at(fd, 0, buf_span(text_ret)))
		return fail_errno(err, "cannot read the map");
	return true;
}

/* An empty file is a map that nobody has written yet: it is created first, to be locked. */
static bool load(int fd, struct map *map_ret, bool *empty_ret, struct error *err)
{
	struct buf text = { 0 };
	bool ok = read_text(fd, &text, err);

	*empty_ret = ok && !text.len;
	if (*empty_ret)
		ok = start(map_ret, err);
	else if (ok)
		ok = text_normalize(&text, err) && map_parse(buf_span(&text), map_ret, err);
	buf_free(&text);
	return ok;
}

static bool read_path(const char *path, bool may_be_new, struct map *map_ret, struct error *err)
{
	int fd = io_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
	bool empty;

	if (fd < 0 && errno == ENOENT && may_be_new)
		return start(map_ret, err);
	if (fd < 0)
		return fail_errno(err, "%s: cannot open the map", path);

	bool ok = load(fd, map_ret, &empty, err);
	io_drop(&fd);
	if (!ok)
		return fail_in(err, "%s", path);
	if (empty && !may_be_new)
		return fail(err, ST_CORRUPT, "%s: the map is empty", path);
	return true;
}

bool map_read(const char *path, struct map *map_ret, struct error *err)
{
	return read_path(path, false, map_ret, err);
}

bool map_read_or_start(const char *path, struct map *map_ret, struct error *err)
{
	return path ? read_path(path, true, map_ret, err) : start(map_ret, err);
}

/* Polls, so that a signal ends the wait whichever thread it reaches. */
static bool wait_for_lock(int fd, struct error *err)
{
	while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
		if (errno != EWOULDBLOCK && errno != EINTR)
			return fail_errno(err, "cannot lock the map; keep it on a local disk");
		if (!activity_continue(err))
			return false;
		nanosleep(&(struct timespec){ .tv_nsec = LOCK_PAUSE_NS }, NULL);
	}
	return true;
}

/* The holder of the lock replaces the file, so whoever waited for it has locked an old one. */
static bool lock(const char *path, int *fd_ret, struct error *err)
{
	for (;; io_drop(fd_ret)) {
		struct stat held, named;

		*fd_ret = io_open(AT_FDCWD, path, O_RDWR | O_CREAT | O_NONBLOCK);
		if (*fd_ret < 0)
			return fail_errno(err, "cannot open the map for writing");
		if (!wait_for_lock(*fd_ret, err))
			return false;
		if (fstat(*fd_ret, &held) != 0)
			return fail_errno(err, "cannot read the map");
		if (stat(path, &named) == 0) {
			if (held.st_dev == named.st_dev && held.st_ino == named.st_ino)
				return true;
		} else if (errno != ENOENT) {
			return fail_errno(err, "cannot read the map");
		}
	}
}

static bool write_new(const char *path, struct span text, struct error *err)
{
	if (unlink(path) != 0 && errno != ENOENT)
		return fail_errno(err, "cannot write the map");

	int fd = io_open(AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL);
	bool ok = fd >= 0 && io_write(fd, text) && io_sync(fd) && io_close(&fd);
	io_drop(&fd);
	return ok ? true : fail_errno(err, "cannot write the map");
}

static bool sync_folder_of(struct arena *arena, const char *path, struct error *err)
{
	struct span parent = path_parent(path);
	const char *folder = parent.len ? arena_copy(arena, parent, err) : "/";

	if (!folder)
		return false;

	int fd = io_open_folder(AT_FDCWD, folder);
	bool ok = fd >= 0 && io_sync(fd);
	io_drop(&fd);
	return ok ? true : fail_errno(err, "cannot sync the map's folder");
}

static bool replace(struct arena *arena, const char *path, const struct map *map, struct error *err)
{
	const char *next = arena_printf(arena, err, "%s" NEXT_SUFFIX, path);
	struct buf text = { 0 };

	if (!next)
		return false;

	bool ok = map_format(map, &text, err) && write_new(next, buf_span(&text), err);
	if (ok && rename(next, path) != 0)
		ok = fail_errno(err, "cannot replace the map");
	if (!ok)
		unlink(next);
	buf_free(&text);
	return ok;
}

static size_t entries_of(const struct map *map)
{
	return map->aliases.keys.len + map->kernels.keys.len + map->files.keys.len;
}

static bool extend_locked(struct arena *arena, const char *path, int fd, map_extender *extend,
			  void *context, struct map *map, struct error *err)
{
	bool empty = false, ok = load(fd, map, &empty, err);
	size_t entries = entries_of(map);

	ok = ok && extend(context, map, err);
	if (ok && (empty || entries_of(map) > entries))
		ok = replace(arena, path, map, err);
	if (!ok && empty)
		unlink(path);
	/* Also if nothing was added: the run that did add it may not have synced the folder yet. */
	return ok && sync_folder_of(arena, path, err);
}

bool map_extend(const char *path, map_extender *extend, void *context, struct map *map_ret,
		struct error *err)
{
	struct arena arena = { 0 };
	const char *resolved = path_resolve(&arena, path, err);
	int fd = -1;
	bool ok = resolved && lock(resolved, &fd, err) &&
		  extend_locked(&arena, resolved, fd, extend, context, map_ret, err);

	io_drop(&fd);
	arena_free(&arena);
	return ok ? true : fail_in(err, "%s", path);
}
