#include "names/map_file.h"

#include "base/text.h"
#include "names/map_json.h"
#include "store/side_file.h"

#include <sys/random.h>

#define MAP_BYTES_MOST GIB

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
	if (!io_read_at(fd, 0, buf_mut(text_ret)))
		return fail_errno(err, "cannot read the map");
	return true;
}

/* An empty file is a map that nobody has written yet: it is created first, to be locked. */
static bool load(int fd, struct map *map_ret, bool *empty_ret, struct error *err)
{
	struct buf text = { 0 };
	bool ok = read_text(fd, &text, err);

	*empty_ret = ok && !text.len;
	if (ok && text.len)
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
	return !empty || start(map_ret, err);
}

bool map_read(const char *path, struct map *map_ret, struct error *err)
{
	return read_path(path, false, map_ret, err);
}

bool map_read_or_start(const char *path, struct map *map_ret, struct error *err)
{
	return path ? read_path(path, true, map_ret, err) : start(map_ret, err);
}

static bool replace(const char *path, const struct map *map, struct error *err)
{
	struct buf text = { 0 };
	bool ok = map_format(map, &text, err) &&
		  side_file_write(path, buf_span(&text), PRIVATE_FILE, err);

	buf_free(&text);
	return ok;
}

static size_t entries_of(const struct map *map)
{
	return map->aliases.keys.len + map->kernels.keys.len + map->files.keys.len;
}

static bool is_private(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && !(status.st_mode & ~(S_IFMT | PRIVATE_FILE));
}

static bool extend_locked(const char *path, int fd, map_extender *extend, void *context,
			  struct map *map, struct error *err)
{
	bool empty = false, ok = load(fd, map, &empty, err) ? true : fail_in(err, "%s", path);
	size_t entries = entries_of(map);

	ok = ok && extend(context, map, err);
	if (ok && (empty || entries_of(map) > entries || !is_private(fd)))
		ok = replace(path, map, err);
	return ok;
}

bool map_extend(const char *path, map_extender *extend, void *context, struct map *map,
		struct error *err)
{
	struct side_lock lock;
	bool ok =
		side_file_lock(path, PRIVATE_FILE, &lock, err) &&
		(lock.is_held ||
		 fail(err, ST_SYSTEM, "%s: cannot lock the map; keep it on a local disk", path)) &&
		extend_locked(path, lock.fd, extend, context, map, err);

	side_file_unlock(&lock);
	return ok;
}
