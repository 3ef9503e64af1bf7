/* Linked around the product with -Wl,--wrap, this counts its allocations and file system calls and
 * makes one of them go wrong. The environment steers it:
 *
 *   FAULT_LOG=FILE    gets "NAME STACK" for every call; with FAULT_AT, only for the one hit
 *   FAULT_AT=N        the call to hit, from 0
 *   FAULT=WHAT        an errno's number; "short"; or "signal N", raised before the call
 *   FAULT_STAYS=1     every later call of the same name fails too, as on a disk that stays full
 *   FAULT_LIBRARIES=1 count the allocations inside libraries, and nothing else
 *   FAULT_LACKS=LIST  what the file system cannot do: see the calls of lacks()
 *
 * faults.mk wraps each name that follows WRAP in this file. */
#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <unwind.h>

#define WRAP(name, type, parameters) \
	type __real_##name parameters; \
	type __wrap_##name parameters; \
	type __wrap_##name parameters

#define WRAP_FAILING(name, type, failure, parameters, arguments) \
	WRAP(name, type, parameters) \
	{ \
		return fails(#name) ? failure : __real_##name arguments; \
	}

static struct {
	bool in_main, libraries, stays;
	atomic_bool lists_above;
	long at;
	const char *what, *lacks;
	int log;
	atomic_long count;
	_Atomic(const char *) hit;
} plan;

/* Calls with the same stack take the same path back, so a sample needs only one of them. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *digest)
{
	*(unsigned long *)digest = *(unsigned long *)digest * 1000003 + _Unwind_GetIP(frame);
	return _URC_NO_REASON;
}

static void log_call(const char *name)
{
	unsigned long stack = 0;
	char line[64];

	if (!plan.libraries) /* unwinding may allocate */
		_Unwind_Backtrace(add_frame, &stack);

	struct iovec text = { line, (size_t)snprintf(line, sizeof line, "%s %lx\n", name, stack) };
	if (writev(plan.log, &text, 1) < 0)
		abort();
}

static bool fails_counted(const char *name)
{
	if (plan.lists_above)
		return false;

	bool chosen = plan.count++ == plan.at;
	int saved = errno;

	if (plan.log >= 0 && (chosen || plan.at < 0))
		log_call(name);
	errno = saved;
	if (chosen)
		plan.hit = name;
	else if (!plan.stays || !plan.hit || strcmp(plan.hit, name) != 0)
		return false;
	if (strncmp(plan.what, "signal ", 7) == 0) {
		raise(atoi(plan.what + 7));
		return false;
	}
	errno = atoi(plan.what);
	return true;
}

static bool fails(const char *name)
{
	return plan.in_main && !plan.libraries && fails_counted(name);
}

/* For a transfer: a short one goes ahead, with less. */
static bool transfer_fails(const char *name, size_t *len)
{
	if (!fails(name))
		return false;
	*len = (*len + 1) / 2;
	return strcmp(plan.what, "short") != 0;
}

static bool lacks(const char *feature, int error)
{
	if (!plan.in_main || !strstr(plan.lacks, feature))
		return false;
	errno = error;
	return true;
}

static const char *setting(const char *name, const char *otherwise)
{
	return getenv(name) ? getenv(name) : otherwise;
}

/* What `reduce` forks has calls of its own, which are not the run's. */
static void leave_main(void)
{
	plan.in_main = false;
}

WRAP(main, int, (int argc, char **argv))
{
	plan.at = atol(setting("FAULT_AT", "-1"));
	plan.what = setting("FAULT", "");
	plan.lacks = setting("FAULT_LACKS", "");
	plan.stays = getenv("FAULT_STAYS");
	plan.libraries = getenv("FAULT_LIBRARIES");
	plan.log = open(setting("FAULT_LOG", ""), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
	pthread_atfork(NULL, NULL, leave_main);
	plan.in_main = true;

	int code = __real_main(argc, argv);
	plan.in_main = false;
	return code;
}

/* Allocations. */

WRAP_FAILING(malloc, void *, NULL, (size_t size), (size))
WRAP_FAILING(calloc, void *, NULL, (size_t count, size_t size), (count, size))
WRAP_FAILING(realloc, void *, NULL, (void *old, size_t size), (old, size))
WRAP_FAILING(aligned_alloc, void *, NULL, (size_t unit, size_t size), (unit, size))

/* glibc lets a program replace its allocator for every library too. A sanitizer has done that. */
#if defined __GLIBC__ && !defined SANITIZED
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static bool library_fails(const char *name)
{
	return plan.in_main && plan.libraries && fails_counted(name);
}

void *malloc(size_t size)
{
	return library_fails("malloc") ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return library_fails("calloc") ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	return library_fails("realloc") ? NULL : __libc_realloc(old, size);
}
#endif

/* Opening and closing. */

static mode_t mode_argument(int flags, va_list rest)
{
	return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
}

WRAP(openat, int, (int dir, const char *path, int flags, ...))
{
	va_list rest;

	va_start(rest, flags);
	mode_t mode = mode_argument(flags, rest);
	va_end(rest);
	if (((flags & O_TMPFILE) == O_TMPFILE && lacks("tmpfile", EOPNOTSUPP)) ||
	    fails((flags & O_ACCMODE) == O_RDONLY ? "open" : "create"))
		return -1;
	return __real_openat(dir, path, flags, mode);
}

WRAP(open, int, (const char *path, int flags, ...))
{
	va_list rest;

	va_start(rest, flags);
	mode_t mode = mode_argument(flags, rest);
	va_end(rest);
	return fails("open_report") ? -1 : __real_openat(AT_FDCWD, path, flags, mode);
}

/* Linux releases the descriptor even when it reports an error. */
WRAP(close, int, (int fd))
{
	int result = __real_close(fd);

	return fails("close") ? -1 : result;
}

WRAP(fclose, int, (FILE * file))
{
	int result = __real_fclose(file);

	return fails("fclose") ? EOF : result;
}

WRAP_FAILING(dup, int, -1, (int fd), (fd))
WRAP_FAILING(fdopen, FILE *, NULL, (int fd, const char *mode), (fd, mode))

/* Looking. */

WRAP_FAILING(readdir, struct dirent *, NULL, (DIR * stream), (stream))
WRAP_FAILING(stat, int, -1, (const char *path, struct stat *st), (path, st))
WRAP_FAILING(lstat, int, -1, (const char *path, struct stat *st), (path, st))
WRAP_FAILING(fstat, int, -1, (int fd, struct stat *st), (fd, st))
WRAP_FAILING(fstatat, int, -1, (int dir, const char *path, struct stat *st, int flags),
	     (dir, path, st, flags))
WRAP_FAILING(access, int, -1, (const char *path, int mode), (path, mode))
WRAP_FAILING(faccessat, int, -1, (int dir, const char *path, int mode, int flags),
	     (dir, path, mode, flags))
WRAP_FAILING(readlink, ssize_t, -1, (const char *path, char *into, size_t len), (path, into, len))
WRAP_FAILING(readlinkat, ssize_t, -1, (int dir, const char *path, char *into, size_t len),
	     (dir, path, into, len))
WRAP_FAILING(realpath, char *, NULL, (const char *path, char *into), (path, into))
WRAP_FAILING(lseek, off_t, -1, (int fd, off_t offset, int whence), (fd, offset, whence))

WRAP(uname, int, (struct utsname * system))
{
	int result = __real_uname(system);

	if (lacks("syncfs-errors", 0))
		strcpy(system->release, "4.18.0");
	return fails("uname") ? -1 : result;
}

/* Transfers. */

WRAP(read, ssize_t, (int fd, void *into, size_t len))
{
	return transfer_fails("read", &len) ? -1 : __real_read(fd, into, len);
}

WRAP(pread, ssize_t, (int fd, void *into, size_t len, off_t at))
{
	return transfer_fails("pread", &len) ? -1 : __real_pread(fd, into, len, at);
}

WRAP(write, ssize_t, (int fd, const void *bytes, size_t len))
{
	return transfer_fails("write", &len) ? -1 : __real_write(fd, bytes, len);
}

WRAP(pwrite, ssize_t, (int fd, const void *bytes, size_t len, off_t at))
{
	return transfer_fails("pwrite", &len) ? -1 : __real_pwrite(fd, bytes, len, at);
}

WRAP(ioctl, int, (int fd, unsigned long request, void *argument))
{
	return lacks("reflink", EOPNOTSUPP) || fails("ioctl") ? -1
							      : __real_ioctl(fd, request, argument);
}

WRAP(syscall, long, (long number, long a, long b, long c, long d, long e, long f))
{
	size_t last = (size_t)e;

	if (number == SYS_renameat2 && (lacks("renameat2", EINVAL) || fails("renameat2")))
		return -1;
	if (number == SYS_copy_file_range &&
	    (lacks("copy_file_range", EXDEV) || transfer_fails("copy_file_range", &last)))
		return -1;
	return __real_syscall(number, a, b, c, d, (long)last, f);
}

/* Changes. */

WRAP_FAILING(ftruncate, int, -1, (int fd, off_t len), (fd, len))
WRAP_FAILING(fchmod, int, -1, (int fd, mode_t mode), (fd, mode))
WRAP_FAILING(fchown, int, -1, (int fd, uid_t owner, gid_t group), (fd, owner, group))
WRAP_FAILING(futimens, int, -1, (int fd, const struct timespec *times), (fd, times))
WRAP_FAILING(mkdirat, int, -1, (int dir, const char *path, mode_t mode), (dir, path, mode))
WRAP_FAILING(unlinkat, int, -1, (int dir, const char *path, int flags), (dir, path, flags))
WRAP_FAILING(symlinkat, int, -1, (const char *target, int dir, const char *path),
	     (target, dir, path))
WRAP_FAILING(renameat, int, -1, (int from_dir, const char *from, int to_dir, const char *to),
	     (from_dir, from, to_dir, to))

WRAP(linkat, int, (int from_dir, const char *from, int to_dir, const char *to, int flags))
{
	return lacks("hardlink", EPERM) || fails("linkat")
		       ? -1
		       : __real_linkat(from_dir, from, to_dir, to, flags);
}

WRAP(flock, int, (int fd, int operation))
{
	return lacks("flock", ENOLCK) || fails("flock") ? -1 : __real_flock(fd, operation);
}

/* No test here cuts the power, so waiting for the disk would only cost time. */

WRAP(fsync, int, (int fd))
{
	return fails("fsync") || fcntl(fd, F_GETFD) < 0 ? -1 : 0;
}

WRAP(syncfs, int, (int fd))
{
	return fails("syncfs") || fcntl(fd, F_GETFD) < 0 ? -1 : 0;
}

/* What _FORTIFY_SOURCE turns some of those calls into. */

WRAP(__realpath_chk, char *, (const char *path, char *into))
{
	return __wrap_realpath(path, into);
}

WRAP(__read_chk, ssize_t, (int fd, void *into, size_t len))
{
	return __wrap_read(fd, into, len);
}

WRAP(__pread_chk, ssize_t, (int fd, void *into, size_t len, off_t at))
{
	return __wrap_pread(fd, into, len, at);
}

/* The product lists the folders above a file that it writes. Other tests fill those meanwhile, so
 * the calls for their entries are not counted. */
static bool is_above_working_folder(int fd)
{
	char self[32], listed[PATH_MAX], working[PATH_MAX];

	snprintf(self, sizeof self, "/proc/self/fd/%d", fd);

	ssize_t len = __real_readlink(self, listed, sizeof listed);
	return len > 0 && getcwd(working, sizeof working) &&
	       strncmp(working, listed, (size_t)len) == 0 && working[len] == '/';
}

WRAP(fdopendir, DIR *, (int fd))
{
	if (fails("fdopendir"))
		return NULL;
	plan.lists_above = is_above_working_folder(fd);
	return __real_fdopendir(fd);
}

WRAP(closedir, int, (DIR * folder))
{
	plan.lists_above = false;
	return __real_closedir(folder);
}
