/* System calls made whole: retried when interrupted or short. These return false with errno set,
 * and leave the wording to the caller, who knows the file's name. */
#ifndef STORE_IO_H
#define STORE_IO_H

#include "store/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* What HRR's writer uses. No copy is more readable than this, so none is more than its input. */
#define PRIVATE_FILE 0600
#define PRIVATE_FOLDER 0700
#define IO_CHUNK (256 * KIB)
#define SMALLEST_HOLE (32 * KIB)

/* What it creates is private. */
int io_open(int dir, const char *path, int flags);
int io_open_as(int dir, const char *path, int flags, mode_t mode);
int io_open_folder(int dir, const char *path);
/* Opens the folder that holds `path`, following no link on the way. */
int io_open_parent(int root, const char *path);
/* Leaves errno alone. Accepts -1, and sets *fd to that. */
void io_drop(int *fd);
/* For files that were written: NFS reports a full disk only here. */
bool io_close(int *fd);
/* Asks what closing would tell, and leaves it open. NFS reports a full quota only then. */
bool io_flush(int fd);
/* Whether it is a pipe or a socket whose other end is closed. Keeps errno. */
bool io_lost_its_reader(int fd);
/* Whether flock's errno says that the file system has no locks. */
bool io_lacks_locks(int error);

/* Fills `into` unless the input ends first. */
bool io_read(int fd, struct mut_span into, size_t *got_ret);
/* Fails with ENODATA if the file is shorter. */
bool io_read_at(int fd, uint64_t offset, struct mut_span into);
bool io_write(int fd, struct span bytes);
/* Long runs of zeros are left as holes, so the range must be unwritten, and the caller sets the
 * file's length. */
bool io_write_sparse(int fd, uint64_t offset, struct span bytes);
/* Up to IO_CHUNK of them, for reading only. */
struct span io_zeros(uint64_t most);
bool io_set_length(int fd, uint64_t len);
bool io_sync(int fd);
/* Starts writing to disk without waiting, so that the final sync finds little to do. */
void io_start_writeback(int fd, uint64_t len);

/* Fails with EEXIST rather than replace `to`. */
bool io_rename_new(int from_dir, const char *from, int to_dir, const char *to);
/* A private file with no name, which therefore does not outlive the process. */
int io_open_nameless(int dir);

/* Reads the start of a regular file into `room`. */
bool io_peek(const char *path, struct mut_span room, struct span *head_ret);
/* Reads a small file that the user named; "-" is standard input. */
bool io_load(const char *path, size_t most, struct buf *content_ret, struct error *err);

#endif
