#include "store/workdir.h"

#include "store/durability.h"
#include "store/folder.h"

#include <stdio.h>
#include <sys/file.h>
#include <xxhash.h>

#define LOCK_NAME "lock"

struct workdir workdir_in_place(int capture)
{
	return (struct workdir){
		.parent = capture, .name = WORKDIR_IN_PLACE, .fd = -1, .lock_fd = -1
	};
}

struct workdir workdir_beside(int parent, const char *output_name)
{
	struct workdir work = { .parent = parent, .fd = -1, .lock_fd = -1 };

	if (snprintf(work.name, sizeof work.name, ".%s" WORKDIR_SUFFIX, output_name) > NAME_MAX)
		snprintf(work.name, sizeof work.name, ".%016llx" WORKDIR_SUFFIX,
			 (unsigned long long)XXH3_64bits(output_name, strlen(output_name)));
	return work;
}

static bool busy(struct error *err)
{
	return fail(err, ST_REFUSED, "another hrrscrub is working on it");
}

bool lock_now(int fd, int operation, struct error *err)
{
	if (flock(fd, operation | LOCK_NB) == 0)
		return true;
	if (errno == EWOULDBLOCK)
		return busy(err);
	return io_lacks_locks(errno) || fail_errno(err, "cannot lock");
}

static bool lock(struct workdir *work, bool made, struct error *err)
{
	struct stat folder, held, named;

	if ((work->fd = io_open_folder(work->parent, work->name)) < 0 ||
	    fstat(work->fd, &folder) != 0)
		return fail_errno(err, "cannot open %s", work->name);
	/* In a shared folder such as /tmp, another user could have planted the work folder. */
	if (!made && folder.st_uid != geteuid() && strcmp(work->name, WORKDIR_IN_PLACE) != 0)
		return fail(err, ST_REFUSED, "%s belongs to another user", work->name);
	if ((work->lock_fd = io_open(work->fd, LOCK_NAME, O_RDWR | O_CREAT | O_NOFOLLOW)) < 0)
		return fail_errno(err, "cannot create %s/" LOCK_NAME, work->name);
	if (!lock_now(work->lock_fd, LOCK_EX, err))
		return false;
	/* The run before may have removed the file between our opening and locking it. */
	if (fstat(work->lock_fd, &held) != 0 || fstatat(work->fd, LOCK_NAME, &named, 0) != 0)
		return fail_errno(err, "cannot lock %s", work->name);
	return held.st_ino == named.st_ino || busy(err);
}

bool workdir_claim(struct workdir *work, struct error *err)
{
	bool made = mkdirat(work->parent, work->name, PRIVATE_FOLDER) == 0;

	if (!made && errno != EEXIST)
		return fail_errno(err, "cannot create %s", work->name);
	if (lock(work, made, err))
		return true;
	if (made && err->status != ST_REFUSED) {
		(void)unlinkat(work->fd, LOCK_NAME, 0);
		(void)unlinkat(work->parent, work->name, AT_REMOVEDIR);
	}
	workdir_abandon(work);
	return false;
}

bool workdir_clear(struct workdir *work, struct error *err)
{
	return folder_empty(work->fd, LOCK_NAME, err);
}

bool workdir_sync(struct workdir *work, size_t file_count, unsigned threads, struct error *err)
{
	return sync_all_below(work->fd, LOCK_NAME, file_count, threads, err);
}

bool workdir_remove(struct workdir *work, struct error *err)
{
	if (work->fd < 0)
		return true;

	bool ok = workdir_clear(work, err) && (unlinkat(work->fd, LOCK_NAME, 0) == 0 ||
					       fail_errno(err, "cannot remove its lock"));
	/* NFS keeps an unlinked file under another name for as long as it is open. */
	workdir_abandon(work);
	return ok && (unlinkat(work->parent, work->name, AT_REMOVEDIR) == 0 ||
		      fail_errno(err, "cannot remove %s", work->name));
}

void workdir_abandon(struct workdir *work)
{
	io_drop(&work->lock_fd);
	io_drop(&work->fd);
}
