#include "store/workdir.h"

#include "base/workers.h"
#include "store/folder.h"
#include "store/tree.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <xxhash.h>

#define LOCK_NAME "lock"
/* syncfs also waits for other people's writes, so a few files are synced one by one. */
#define FEW_FILES 128

struct workdir workdir_in_place(int capture)
{
	return (struct workdir){ capture, WORKDIR_IN_PLACE, -1, -1 };
}

struct workdir workdir_beside(int parent, const char *output_name)
{
	struct workdir work = { parent, "", -1, -1 };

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
	return errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP || errno == EBADF ||
	       fail_errno(err, "cannot lock");
}

static bool lock(struct workdir *work, bool made, struct error *err)
{
	struct stat folder, held, named;

	if ((work->fd = io_open_folder(work->parent, work->name)) < 0 ||
	    fstat(work->fd, &folder) != 0)
		return fail_errno(err, "cannot open %s", work->name);
	/* In a shared folder such as /tmp, someone else could have laid it there. */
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

/* Before Linux 5.8, syncfs kept quiet about writes that had failed. */
static bool syncfs_reports_errors(void)
{
	struct utsname system;
	char *rest;

	if (uname(&system) != 0)
		return false;

	unsigned long major = strtoul(system.release, &rest, 10);
	return major > 5 || (major == 5 && *rest && strtoul(rest + 1, NULL, 10) >= 8);
}

static bool sync_entry(struct task task, struct error *err)
{
	const struct tree *tree = task.context;
	const struct entry *entry = &tree->entries.at[task.index];

	if (entry->type > ENTRY_FOLDER || strcmp(entry->path, LOCK_NAME) == 0)
		return true;

	int fd = io_open(tree->input_fd, entry->path, O_RDONLY);
	bool ok = (fd >= 0 && io_sync(fd)) || fail_errno(err, "cannot sync");
	io_drop(&fd);
	return ok;
}

static bool sync_each(struct workdir *work, unsigned threads, struct error *err)
{
	struct tree tree = TREE_EMPTY;
	struct limits limits = { .most[LIMIT_MEMBERS] = UINT64_MAX };

	tree.name = work->name;
	tree.input_fd = work->fd;

	bool ok = folder_list(&tree, &limits, err) &&
		  workers_run(threads, tree.entries.len, sync_entry, NULL, &tree, err);
	tree.input_fd = -1;
	tree_close(&tree);
	return ok && (io_sync(work->fd) || fail_errno(err, "cannot sync"));
}

bool workdir_sync(struct workdir *work, size_t file_count, unsigned threads, struct error *err)
{
	if (file_count <= FEW_FILES)
		return sync_each(work, threads, err);
	if (syncfs(work->fd) != 0)
		return fail_errno(err, "cannot sync");
	return syncfs_reports_errors() || sync_each(work, threads, err);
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
