/* System calls that are retried when they are interrupted or fall short. They return false with
 * errno set, and leave the message to the caller, who knows the file's name. */
#ifndef STORE_IO_H
#define STORE_IO_H

#include "store/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The modes that HRR's writer uses, so that a copy is no more readable than its input. */
#define PRIVATE_FILE 0600
#define PRIVATE_FOLDER 0700
#define IO_CHUNK (256 * KIB)
#define SMALLEST_HOLE (32 * KIB)

/* A file that io_open creates has the mode PRIVATE_FILE. */
int io_open(int dir, const char *path, int flags);
int io_open_as(int dir, const char *path, int flags, mode_t mode);
int io_open_folder(int dir, const char *path);
/* Opens the folder that holds `path`, following no link on the way. */
int io_open_parent(int root, const char *path);
/* Closes *fd unless it is -1, and sets it to -1. Keeps errno. */
void io_drop(int *fd);
/* The same for a file that was written. It can fail: NFS reports a full disk only here. */
bool io_close(int *fd);
/* Reports the errors that io_close would, such as a full quota on NFS, but leaves `fd` open. */
bool io_flush(int fd);
/* Whether it is a pipe or a socket whose other end is closed. Keeps errno. */
bool io_lost_its_reader(int fd);
/* Whether flock's errno says that the file system has no locks. */
bool io_lacks_locks(int error);

/* Fills `into` unless the input ends first. */
bool io_read(int fd, struct mut_span into, size_t *got_ret);
/* Waits only until there is anything to read. At the end of the input it gets 0 bytes. */
bool io_read_some(int fd, struct mut_span into, size_t *got_ret);
/* Fails with ENODATA if the file is shorter. */
bool io_read_at(int fd, uint64_t offset, struct mut_span into);
bool io_write(int fd, struct span bytes);
/* Long runs of zeros are left as holes, so the range must be unwritten, and the caller sets the
 * file's length. */
bool io_write_sparse(int fd, uint64_t offset, struct span bytes);
/* `most` zero bytes, or IO_CHUNK if that is less. */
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
