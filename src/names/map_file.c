#include "names/map_file.h"

#include "base/text.h"
#include "names/map_json.h"
#include "store/side_file.h"

#include <sys/random.h>

static bool start(struct map *map, struct error *err)
{
	if (getentropy(map->key, sizeof map->key) != 0)
		return fail_errno(err, "cannot get random bytes for the map's key");
	return true;
}

static bool check_size(uint64_t size, struct error *err)
{
	return size <= MAP_BYTES_MOST ||
	       fail(err, ST_LIMIT, "a map may have at most %s", label_size(MAP_BYTES_MOST).text);
}

static bool examine(const char *path, int fd, struct stat *status_ret, struct error *err)
{
	if (fstat(fd, status_ret) != 0)
		return fail_errno(err, "%s: cannot read the map", path);
	if (!S_ISREG(status_ret->st_mode))
		return fail(err, ST_REFUSED, "%s: the map is not a regular file", path);
	return true;
}

static bool load(const char *path, int fd, uint64_t size, struct map *map_ret, struct error *err)
{
	struct buf text = { 0 };
	bool ok = check_size(size, err) && buf_reset(&text, size, err) &&
		  (io_read_at(fd, 0, buf_mut(&text)) || fail_errno(err, "cannot read the map")) &&
		  text_normalize(&text, err) && map_parse(buf_span(&text), map_ret, err);

	buf_free(&text);
	return ok || fail_in(err, "%s", path);
}

bool map_read(const char *path, struct map *map_ret, struct error *err)
{
	int fd = io_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
	struct stat status;

	if (fd < 0)
		return fail_errno(err, "%s: cannot open the map", path);

	bool ok = examine(path, fd, &status, err) &&
		  (status.st_size || fail(err, ST_CORRUPT, "%s: the map is empty", path)) &&
		  load(path, fd, status.st_size, map_ret, err);
	io_drop(&fd);
	return ok;
}

static size_t entries_in(struct map_size size)
{
	return size.aliases + size.kernels + size.files + size.results;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* Another run has extended the file, or someone has put another in its place. */
static bool take_over(struct map_file *file, int fd, uint64_t size, struct error *err)
{
	struct map found = { 0 };
	bool ok = load(file->path, fd, size, &found, err);
	size_t on_disk = entries_in(map_size(&found));

	ok = ok && (map_merge(&found, &file->map, file->saved, err) ||
		    fail_in(err, "%s: another map has taken its place", file->path));
	if (!ok) {
		map_free(&found);
		return false;
	}
	map_free(&file->map);
	file->map = found;
	file->saved = map_size(&found);
	file->lacks_saved = entries_in(file->saved) > on_disk;
	return true;
}

/* `fd` is -1 if there is no file. An empty one, which is made to be locked, counts as none. */
static bool refresh(struct map_file *file, int fd, struct error *err)
{
	struct stat now = { 0 };

	if (fd >= 0 && !examine(file->path, fd, &now, err))
		return false;
	if (!now.st_size) {
		file->lacks_saved = true;
		if (!file->is_read && !start(&file->map, err))
			return false;
	} else if (!is_same_file(&now, &file->seen) && !take_over(file, fd, now.st_size, err)) {
		return false;
	}
	file->seen = now;
	file->is_read = true;
	return true;
}

bool map_file_read(struct map_file *file, struct error *err)
{
	int fd = file->path ? io_open(AT_FDCWD, file->path, O_RDONLY | O_NONBLOCK) : -1;

	if (file->path && fd < 0 && errno != ENOENT)
		return fail_errno(err, "%s: cannot open the map", file->path);

	bool ok = refresh(file, fd, err);
	io_drop(&fd);
	return ok;
}

bool map_file_add(struct map_file *file, const struct map *additions, struct error *err)
{
	if (map_merge(&file->map, additions, map_size(additions), err))
		return true;
	/* Its tables may no longer agree with each other. */
	map_free(&file->map);
	*file = (struct map_file){ .path = file->path };
	return false;
}

static bool check_reads_back(const struct map *map, struct span text, struct error *err)
{
	struct map again = { 0 };
	bool ok = check_size(text.len, err) && map_parse(text, &again, err) &&
		  map_merge(&again, map, map_size(map), err);

	if (ok && entries_in(map_size(&again)) != entries_in(map_size(map)))
		ok = fail(err, ST_CORRUPT, "its names would read differently");
	map_free(&again);
	return ok;
}

static bool write_map(struct map_file *file, const struct side_lock *lock, struct error *err)
{
	struct buf text = { 0 };
	bool ok = map_format(&file->map, &text, err);
	struct span content = buf_span(&text);

	ok = ok &&
	     (check_reads_back(&file->map, content, err) ||
	      fail_in(err, "%s: the map is not written, since it could not be read back",
		      file->path)) &&
	     side_file_renew(lock, &content, err);
	buf_free(&text);
	if (!ok)
		return false;
	file->saved = map_size(&file->map);
	file->lacks_saved = false;
	file->bytes_written += content.len;
	/* If another run has replaced it already, it is longer, and is read next time. */
	if (stat(file->path, &file->seen) != 0 || (size_t)file->seen.st_size != content.len)
		file->seen = (struct stat){ 0 };
	return true;
}

static bool needs_writing(const struct map_file *file)
{
	return file->lacks_saved || entries_in(map_size(&file->map)) > entries_in(file->saved) ||
	       file->seen.st_mode & ~(S_IFMT | PRIVATE_FILE);
}

bool map_file_extend(struct map_file *file, map_extender *extend, void *context, struct error *err)
{
	struct side_lock lock;

	if (side_file_is_direct(file->path))
		return fail(err, ST_REFUSED,
			    "%s: the map is not a regular file that can be replaced", file->path);

	bool ok = side_file_lock(file->path, PRIVATE_FILE, &lock, err) &&
		  (lock.is_held ||
		   fail(err, ST_SYSTEM, "%s: cannot lock the map; keep it on a local disk",
			file->path)) &&
		  refresh(file, lock.fd, err) && (!extend || extend(context, err)) &&
		  (needs_writing(file) ? write_map(file, &lock, err)
				       : side_file_renew(&lock, NULL, err));

	side_file_unlock(&lock);
	return ok;
}

bool map_file_restore(struct map_file *file, struct error *err)
{
	struct stat now;

	return (stat(file->path, &now) == 0 && is_same_file(&now, &file->seen)) ||
	       map_file_extend(file, NULL, NULL, err);
}
