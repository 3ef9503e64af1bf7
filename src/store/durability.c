#include "store/durability.h"

#include "base/workers.h"
#include "store/tree.h"

#include <sys/statfs.h>
#include <sys/utsname.h>

/* syncfs also waits for other people's writes, so a few files are synced one by one. */
#define FEW_FILES 128

/* On other file systems syncfs may do nothing: it never reaches a FUSE server, nor Lustre's. On
 * overlayfs it can lose an error. */
static bool honours_syncfs(int fd)
{
	static const uint32_t types[] = {
		0x0000ef53, /* ext2 to ext4 */
		0x58465342, /* XFS */
		0x9123683e, /* Btrfs */
		0xf2f52010, /* F2FS */
		0x01021994, /* tmpfs */
	};
	struct statfs st;

	if (fstatfs(fd, &st) != 0)
		return false;
	for (size_t i = 0; i < COUNT_OF(types); i++)
		if ((uint32_t)st.f_type == types[i])
			return true;
	return false;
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

/* Unless *done_ret is set, each file still needs its own sync. */
static bool sync_at_once(int fd, size_t count, bool *done_ret, struct error *err)
{
	*done_ret = false;
	if (count <= FEW_FILES || !honours_syncfs(fd))
		return true;
	if (syncfs(fd) != 0)
		return fail_errno(err, "cannot sync");
	*done_ret = syncfs_reports_errors();
	return true;
}

struct tree_sync {
	struct tree tree;
	const char *spared;
};

static bool sync_entry(struct task task, struct error *err)
{
	const struct tree_sync *job = task.context;
	const struct entry *entry = &job->tree.entries.at[task.index];

	if (!entry_has_content(entry) || strcmp(entry->path, job->spared) == 0)
		return true;

	int fd = io_open(job->tree.input_fd, entry->path, O_RDONLY);
	bool ok = (fd >= 0 && io_sync(fd)) || fail_errno(err, "cannot sync");
	io_drop(&fd);
	return ok;
}

bool sync_all_below(int dir, const char *spared, size_t count, unsigned threads, struct error *err)
{
	struct tree_sync job = { .tree = TREE_EMPTY, .spared = spared };
	struct limits limits = { .most[LIMIT_MEMBERS] = UINT64_MAX };
	bool done;

	if (!sync_at_once(dir, count, &done, err))
		return false;
	if (done)
		return true;
	job.tree.name = "the work folder";
	job.tree.input_fd = dir;

	bool ok = folder_list(&job.tree, &limits, err) &&
		  workers_run(threads, job.tree.entries.len, sync_entry, NULL, &job, err);
	job.tree.input_fd = -1;
	tree_close(&job.tree);
	return ok && (io_sync(dir) || fail_errno(err, "cannot sync"));
}

bool sync_folders(int root, const struct table *folders, struct error *err)
{
	bool done;

	if (!sync_at_once(root, folders->keys.len, &done, err))
		return false;
	for (size_t i = 0; !done && i < folders->keys.len; i++) {
		const char *path = (const char *)folders->keys.at[i].data;
		int fd = io_open_folder(root, path);
		bool ok = fd >= 0 ? io_sync(fd) : errno == ENOENT;

		io_drop(&fd);
		if (!ok)
			return fail_errno(err, "cannot sync %s", *path ? path : "the capture");
	}
	return true;
}
