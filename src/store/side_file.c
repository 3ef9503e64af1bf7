#include "store/side_file.h"

#include "base/activity.h"
#include "store/workdir.h"

#include <sys/file.h>
#include <time.h>

#define COPY_CHUNK (16 * KIB)
#define LOCK_PAUSE_NS 5000000

static bool write_failed(const char *path, struct error *err)
{
	return fail_errno(err, "cannot write %s", path);
}

bool side_file_is_direct(const char *path)
{
	static const char *const inherited[] = { "/dev/std", "/dev/fd/", "/proc/self/fd/" };
	struct stat st;

	for (size_t i = 0; i < COUNT_OF(inherited); i++)
		if (span_starts(span_of(path), inherited[i]))
			return true;
	return stat(path, &st) == 0 && !S_ISREG(st.st_mode);
}

struct side_target {
	int folder;
	const char *name;
	struct arena text;
};

/* A link is written through, not replaced. `target_ret` needs target_close either way. */
static bool target_open(const char *path, struct side_target *target_ret, struct error *err)
{
	*target_ret = (struct side_target){ .folder = -1 };

	const char *folder = path_split(&target_ret->text, path, &target_ret->name, err);
	if (!folder)
		return false;
	target_ret->folder = io_open(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY);
	return target_ret->folder >= 0 || write_failed(path, err);
}

static void target_close(struct side_target *target)
{
	io_drop(&target->folder);
	arena_free(&target->text);
}

/* The draft has no name, so that a killed run leaves nothing behind. */
static bool open_draft(const char *path, int *fd_ret, struct error *err)
{
	struct side_target target;

	if (access(path, W_OK) != 0 && errno != ENOENT)
		return write_failed(path, err);

	bool ok = target_open(path, &target, err) &&
		  ((*fd_ret = io_open_nameless(target.folder)) >= 0 || write_failed(path, err));
	target_close(&target);
	return ok;
}

bool side_file_open(struct side_file *file, const char *path, mode_t mode, struct error *err)
{
	int fd = -1;

	*file = (struct side_file){ .path = path,
				    .mode = mode,
				    .direct = side_file_is_direct(path) };
	if (file->direct)
		fd = io_open(AT_FDCWD, path, O_WRONLY | O_APPEND);
	else if (!open_draft(path, &fd, err))
		return false;
	if (fd >= 0 && (file->out = fdopen(fd, "w")))
		return true;
	io_drop(&fd);
	return write_failed(path, err);
}

static bool copy_draft(int from, int to)
{
	uint8_t bytes[COPY_CHUNK];
	struct mut_span chunk = { .data = bytes, .len = sizeof bytes };

	if (lseek(from, 0, SEEK_SET) != 0)
		return false;
	while (chunk.len == sizeof bytes)
		if (!io_read(from, chunk, &chunk.len) || !io_write(to, mut_view(chunk)))
			return false;
	return true;
}

static int create_beside(const struct side_target *target, mode_t mode, char name_ret[NAME_MAX])
{
	struct stat old;
	int fd = -1;

	/* The new file is no more readable than the one that it replaces. */
	if (fstatat(target->folder, target->name, &old, 0) == 0)
		mode &= old.st_mode;
	for (unsigned attempt = 0; fd < 0 && (attempt == 0 || errno == EEXIST); attempt++) {
		snprintf(name_ret, NAME_MAX, ".%ld.%u" WORKDIR_SUFFIX, (long)getpid(), attempt);
		fd = io_open_as(target->folder, name_ret, O_WRONLY | O_CREAT | O_EXCL, mode);
	}
	return fd;
}

/* `fd` is the new file `name`. It is closed, and removed unless it `is_whole`. */
static bool put_in_place(const char *path, const struct side_target *target, const char *name,
			 int fd, bool is_whole, struct error *err)
{
	if (is_whole && io_sync(fd) && io_close(&fd) &&
	    renameat(target->folder, name, target->folder, target->name) == 0)
		return io_sync(target->folder) || write_failed(path, err);
	error_set_errno(err, "cannot write %s", path);
	io_drop(&fd);
	(void)unlinkat(target->folder, name, 0);
	return false;
}

static bool replace(const struct side_file *file, const struct side_target *target,
		    struct error *err)
{
	char name[NAME_MAX];
	int fd = create_beside(target, file->mode, name);

	if (fd < 0)
		return write_failed(file->path, err);
	return put_in_place(file->path, target, name, fd, copy_draft(fileno(file->out), fd), err);
}

bool side_file_commit(struct side_file *file, struct error *err)
{
	bool ok = (fflush(file->out) == 0 && !ferror(file->out)) || write_failed(file->path, err);

	if (ok && !file->direct) {
		struct side_target target;

		ok = target_open(file->path, &target, err) && replace(file, &target, err);
		target_close(&target);
	}
	side_file_discard(file);
	return ok;
}

void side_file_discard(struct side_file *file)
{
	if (file->out)
		(void)fclose(file->out);
	file->out = NULL;
}

bool side_file_write(const char *path, struct span content, mode_t mode, struct error *err)
{
	struct side_file file;

	if (!side_file_open(&file, path, mode, err))
		return false;
	if (io_write(fileno(file.out), content))
		return side_file_commit(&file, err);
	error_set_errno(err, "cannot write %s", path);
	side_file_discard(&file);
	return false;
}

/* Polls, so that a signal ends the wait whichever thread it reaches. */
static bool wait_for_lock(struct side_lock *lock, struct error *err)
{
	while (!(lock->is_held = flock(lock->fd, LOCK_EX | LOCK_NB) == 0)) {
		if (errno != EWOULDBLOCK && errno != EINTR)
			return io_lacks_locks(errno) ||
			       fail_errno(err, "cannot lock %s", lock->path);
		if (!activity_continue(err))
			return false;
		nanosleep(&(struct timespec){ .tv_nsec = LOCK_PAUSE_NS }, NULL);
	}
	return true;
}

/* The run that holds the lock replaces the file. A run that waited has then locked the old file,
 * and must open and lock the new one. */
bool side_file_lock(const char *path, mode_t mode, struct side_lock *lock_ret, struct error *err)
{
	for (*lock_ret = (struct side_lock){ .path = path };; io_drop(&lock_ret->fd)) {
		struct stat held, named;

		lock_ret->fd = io_open_as(AT_FDCWD, path, O_RDWR | O_CREAT | O_NONBLOCK, mode);
		if (lock_ret->fd < 0)
			return write_failed(path, err);
		if (!wait_for_lock(lock_ret, err))
			return false;
		if (fstat(lock_ret->fd, &held) != 0)
			return fail_errno(err, "cannot read %s", path);
		if (stat(path, &named) == 0) {
			if (held.st_dev == named.st_dev && held.st_ino == named.st_ino)
				return true;
		} else if (errno != ENOENT) {
			return fail_errno(err, "cannot read %s", path);
		}
	}
}

/* When root extends a user's private file, the user must still be able to read it. */
static bool keep_owner(int old_fd, int new_fd)
{
	struct stat was, now;

	if (fstat(old_fd, &was) != 0 || fstat(new_fd, &now) != 0)
		return false;
	return (was.st_uid == now.st_uid || fchown(new_fd, was.st_uid, was.st_gid) == 0) &&
	       (now.st_mode & S_IRUSR || fchmod(new_fd, PRIVATE_FILE) == 0);
}

static bool renew_in(const struct side_lock *lock, const struct side_target *target,
		     const struct span *content, struct error *err)
{
	struct workdir copy = workdir_beside(target->folder, target->name);

	if (unlinkat(target->folder, copy.name, 0) != 0 && errno != ENOENT)
		return fail_errno(err, "cannot remove %s beside %s", copy.name, lock->path);
	if (!content)
		return true;

	int fd = io_open(target->folder, copy.name, O_WRONLY | O_CREAT | O_EXCL);
	if (fd < 0)
		return write_failed(lock->path, err);
	return put_in_place(lock->path, target, copy.name, fd,
			    keep_owner(lock->fd, fd) && io_write(fd, *content), err);
}

bool side_file_renew(const struct side_lock *lock, const struct span *content, struct error *err)
{
	struct side_target target;
	bool ok = target_open(lock->path, &target, err) && renew_in(lock, &target, content, err);

	target_close(&target);
	return ok;
}

void side_file_unlock(struct side_lock *lock)
{
	struct stat st;

	/* If the wait for the lock was interrupted, the file belongs to another run. */
	if (lock->fd >= 0 && (lock->is_held || !activity_interrupted()) &&
	    lstat(lock->path, &st) == 0 && S_ISREG(st.st_mode) && !st.st_size)
		(void)unlink(lock->path);
	io_drop(&lock->fd);
}
