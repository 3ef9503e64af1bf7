#include "store/io.h"

#include "base/activity.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>

#define WAIT_STEP_MS 200
#define NO_REPLACE 1 /* RENAME_NOREPLACE, which old C libraries lack */

/* Whether to repeat a call that a signal interrupted. A request to stop ends the wait instead. */
static bool again(long result)
{
	return result < 0 && errno == EINTR && !activity_interrupted();
}

/* Waits in short steps: a signal that came just before the call, or that another thread took,
 * would not end a wait in read(). This also serves a pipe that was handed over non-blocking. */
static bool ready(int fd, short events)
{
	struct pollfd wanted = { .fd = fd, .events = events };

	for (int result; (result = poll(&wanted, 1, WAIT_STEP_MS)) <= 0;) {
		if (result < 0 && errno != EINTR)
			return false;
		if (activity_interrupted()) {
			errno = EINTR;
			return false;
		}
	}
	return true;
}

int io_open_as(int dir, const char *path, int flags, mode_t mode)
{
	int fd;

	while (again(fd = openat(dir, path, flags | O_CLOEXEC, mode)))
		;
	return fd;
}

int io_open(int dir, const char *path, int flags)
{
	return io_open_as(dir, path, flags, PRIVATE_FILE);
}

int io_open_folder(int dir, const char *path)
{
	return io_open(dir, *path ? path : ".", O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
}

int io_open_parent(int root, const char *path)
{
	int dir = io_open_folder(root, "");

	for (const char *slash; dir >= 0 && (slash = strchr(path, '/')); path = slash + 1) {
		char name[NAME_MAX + 2];
		int outer = dir;

		snprintf(name, sizeof name, "%.*s", (int)(slash - path), path);
		dir = io_open_folder(outer, name);
		io_drop(&outer);
	}
	return dir;
}

void io_drop(int *fd)
{
	int saved = errno;

	(void)io_close(fd);
	errno = saved;
}

bool io_close(int *fd)
{
	int result = *fd < 0 ? 0 : close(*fd);

	*fd = -1;
	return result == 0;
}

bool io_flush(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	return copy >= 0 && io_close(&copy);
}

bool io_lost_its_reader(int fd)
{
	struct pollfd wanted = { .fd = fd };
	int saved = errno;
	bool is_lost = poll(&wanted, 1, 0) > 0 && wanted.revents & (POLLERR | POLLHUP);

	errno = saved;
	return is_lost;
}

bool io_lacks_locks(int error)
{
	enum { KERNEL_NOT_SUPPORTED = 524 }; /* ENOTSUPP, which a Cray's mounts return */

	return error == ENOSYS || error == ENOLCK || error == EOPNOTSUPP || error == EBADF ||
	       error == KERNEL_NOT_SUPPORTED;
}

bool io_read_some(int fd, struct mut_span into, size_t *got_ret)
{
	for (;;) {
		ssize_t got = ready(fd, POLLIN) ? read(fd, into.data, into.len) : -1;

		*got_ret = got > 0 ? (size_t)got : 0;
		if (got >= 0 || (errno != EAGAIN && !again(got)))
			return got >= 0;
	}
}

bool io_read(int fd, struct mut_span into, size_t *got_ret)
{
	size_t got = 1;

	for (*got_ret = 0; got && *got_ret < into.len; *got_ret += got)
		if (!io_read_some(fd, mut_from(into, *got_ret), &got))
			return false;
	return true;
}

bool io_read_at(int fd, uint64_t offset, struct mut_span into)
{
	for (size_t done = 0; done < into.len;) {
		ssize_t got = pread(fd, into.data + done, into.len - done, (off_t)(offset + done));

		if (got == 0)
			errno = ENODATA;
		if (got > 0)
			done += (size_t)got;
		else if (!again(got))
			return false;
	}
	return true;
}

/* An offset of -1 is the file's own position. */
static bool write_all(int fd, off_t offset, struct span bytes)
{
	for (size_t done = 0; done < bytes.len;) {
		struct span rest = span_from(bytes, done);
		ssize_t put = offset >= 0 ? pwrite(fd, rest.data, rest.len, offset + (off_t)done)
			      : ready(fd, POLLOUT) ? write(fd, rest.data, rest.len)
						   : -1;

		if (put >= 0)
			done += (size_t)put;
		else if (!(errno == EAGAIN && offset < 0) && !again(put))
			return false;
	}
	return true;
}

bool io_write(int fd, struct span bytes)
{
	return write_all(fd, -1, bytes);
}

bool io_write_sparse(int fd, uint64_t offset, struct span bytes)
{
	for (size_t at = 0; at < bytes.len;) {
		struct span filled = span_from(bytes, at);

		filled.len = span_until_hole(filled, SMALLEST_HOLE);
		if (!write_all(fd, (off_t)(offset + at), filled))
			return false;
		at += filled.len;
		at += span_zeros(span_from(bytes, at)) & ~(4 * KIB - 1);
	}
	return true;
}

struct span io_zeros(uint64_t most)
{
	static uint8_t zeros[IO_CHUNK];

	return (struct span){ .data = zeros, .len = min_size(most, sizeof zeros) };
}

bool io_set_length(int fd, uint64_t len)
{
	int result;

	while (again(result = ftruncate(fd, (off_t)len)))
		;
	return result == 0;
}

bool io_sync(int fd)
{
	int result;

	while (again(result = fsync(fd)))
		;
	/* Some network file systems cannot sync a folder, and have no need to. */
	return result == 0 || errno == EINVAL;
}

void io_start_writeback(int fd, uint64_t len)
{
	if (len >= 128 * KIB)
		(void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

bool io_rename_new(int from_dir, const char *from, int to_dir, const char *to)
{
	struct stat st;

	if (syscall(SYS_renameat2, from_dir, from, to_dir, to, NO_REPLACE) == 0)
		return true;
	if (errno != EINVAL && errno != ENOSYS && errno != EPERM && errno != EOPNOTSUPP)
		return false;
	/* NFS lacks RENAME_NOREPLACE, and a sandbox may lack the call. Looking first is safe
	 * against other runs of this tool, which take a lock. */
	if (fstatat(to_dir, to, &st, AT_SYMLINK_NOFOLLOW) == 0)
		errno = EEXIST;
	return errno == ENOENT && renameat(from_dir, from, to_dir, to) == 0;
}

int io_open_nameless(int dir)
{
	int fd = io_open(dir, ".", O_TMPFILE | O_RDWR);

	if (fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
		return fd;
	for (unsigned attempt = 0; attempt == 0 || errno == EEXIST; attempt++) {
		char name[64];

		snprintf(name, sizeof name, ".hrrscrub-spool.%ld.%u", (long)getpid(), attempt);
		if ((fd = io_open(dir, name, O_RDWR | O_CREAT | O_EXCL)) < 0)
			continue;
		if (unlinkat(dir, name, 0) != 0)
			io_drop(&fd);
		break;
	}
	return fd;
}

bool io_peek(const char *path, struct mut_span room, struct span *head_ret)
{
	int fd = io_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK);

	*head_ret = (struct span){ .data = room.data };

	bool ok = fd >= 0 && io_read(fd, room, &head_ret->len);
	io_drop(&fd);
	return ok;
}

bool io_load(const char *path, size_t most, struct buf *content_ret, struct error *err)
{
	int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : io_open(AT_FDCWD, path, O_RDONLY);
	bool ok = fd >= 0 || fail_errno(err, "%s", path);
	uint8_t chunk[4096];

	for (size_t got = sizeof chunk; ok && got == sizeof chunk;) {
		ok = (io_read(fd, MUT_OF_ARRAY(chunk), &got) || fail_errno(err, "%s", path)) &&
		     buf_append(content_ret, (struct span){ chunk, got }, err) &&
		     (content_ret->len <= most ||
		      fail(err, ST_REFUSED, "%s: longer than %zu bytes", path, most));
	}
	io_drop(&fd);
	return ok;
}
