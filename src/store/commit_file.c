/* Publishes a result that is one file. The file has no name until it is whole and synced, so a kill
 * leaves nothing behind. Where the file system has no nameless files, a work folder holds it. */
#include "base/activity.h"
#include "store/sink.h"

#include <stdio.h>

#define RESULT "result"

struct file_output {
	struct sink *sink;
	int fd;
};

static bool append(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	const struct file_output *output = context;

	(void)offset;
	return sha256_tap(&output->sink->output_hash, chunk, err) &&
	       (io_write(output->fd, chunk) || fail_errno(err, "cannot write the result"));
}

static bool write_result(struct sink *sink, const struct items *items, int fd, unsigned threads,
			 struct error *err)
{
	struct file_output output = { .sink = sink, .fd = fd };
	struct reader reader;

	if (sink->type == TREE_PACKED)
		return pack_archive(sink, items, fd, threads, err);
	return item_open(sink, items->at, &reader, err) &&
	       reader_close(&reader, reader_stream(&reader, 0, append, &output, err), err) &&
	       tree_unchanged(sink->tree, err);
}

static bool write_failed(const struct sink *sink, struct error *err)
{
	return fail_errno(err, "cannot write %s", sink->name);
}

/* Claims the work folder, and creates the result there unless `fd_ret` is NULL. */
static bool create_in_workdir(struct sink *sink, int *fd_ret, struct error *err)
{
	if (sink->work.fd < 0 &&
	    !(workdir_claim(&sink->work, err) && workdir_clear(&sink->work, err)))
		return fail_in(err, "%s", sink->name);
	return !fd_ret ||
	       (*fd_ret = io_open(sink->work.fd, RESULT, O_RDWR | O_CREAT | O_EXCL)) >= 0 ||
	       write_failed(sink, err);
}

static bool finish(struct sink *sink, int fd, struct error *err)
{
	struct entry origin = entry_from_stat("", &sink->tree->input_stat);
	struct stat st;

	if (fstat(fd, &st) != 0)
		return write_failed(sink, err);
	sink->stored_bytes = (uint64_t)st.st_size;
	activity_begin("syncing", 0);
	if (sink->in_place && !adopt_attributes(fd, &origin))
		return fail_errno(err, "cannot give the new %s its mode and owner", sink->name);
	return (io_sync(fd) || write_failed(sink, err)) && activity_continue(err);
}

static bool link_nameless(int fd, int folder, const char *name)
{
	char self[32];

	snprintf(self, sizeof self, "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, self, folder, name, AT_SYMLINK_FOLLOW) == 0;
}

/* For a file system without hard links, or a machine without /proc. */
static bool copy_nameless(struct sink *sink, int fd, struct error *err)
{
	struct reader from = { .name = sink->name, .fd = fd };
	struct writer to = { .name = sink->name, .fd = -1, .owns_fd = true };
	struct stat st;

	if (fstat(fd, &st) != 0)
		return write_failed(sink, err);
	from.size = to.size = (uint64_t)st.st_size;

	bool ok = create_in_workdir(sink, &to.fd, err) && writer_copy(&to, &from, err) &&
		  (io_set_length(to.fd, to.size) || write_failed(sink, err)) &&
		  finish(sink, to.fd, err);
	return writer_close(&to, ok, err);
}

static bool rename_result(struct sink *sink, struct error *err)
{
	struct entry opened = entry_from_stat("", &sink->tree->input_stat);
	struct stat st;

	if (!sink->in_place)
		return io_rename_new(sink->work.fd, RESULT, sink->parent_fd, sink->base) ||
		       write_failed(sink, err);
	if (fstatat(sink->parent_fd, sink->base, &st, AT_SYMLINK_NOFOLLOW) != 0)
		return write_failed(sink, err);
	if (!entry_check(&opened, &st, sink->name, err))
		return false;
	return renameat(sink->work.fd, RESULT, sink->parent_fd, sink->base) == 0 ||
	       write_failed(sink, err);
}

static bool publish(struct sink *sink, int *fd, struct error *err)
{
	if (sink->work.fd < 0) {
		if (!sink->in_place && link_nameless(*fd, sink->parent_fd, sink->base))
			return true;
		if (!create_in_workdir(sink, NULL, err) ||
		    !(link_nameless(*fd, sink->work.fd, RESULT) || copy_nameless(sink, *fd, err)))
			return false;
	}
	return (io_close(fd) || write_failed(sink, err)) && rename_result(sink, err);
}

bool commit_file(struct sink *sink, const struct items *items, unsigned threads, struct error *err)
{
	if (sink->to_stdout)
		return write_result(sink, items, STDOUT_FILENO, threads, err) &&
		       (io_flush(STDOUT_FILENO) || write_failed(sink, err));

	bool stale = faccessat(sink->parent_fd, sink->work.name, F_OK, 0) == 0;
	int fd = stale ? -1 : io_open(sink->parent_fd, ".", O_TMPFILE | O_RDWR);
	bool ok = (fd >= 0 || create_in_workdir(sink, &fd, err)) &&
		  write_result(sink, items, fd, threads, err) && finish(sink, fd, err) &&
		  publish(sink, &fd, err);

	io_drop(&fd);
	if (!ok || io_sync(sink->parent_fd))
		return ok;
	error_set_errno(err, "cannot sync the folder of %s", sink->name);
	if (!sink->in_place)
		(void)unlinkat(sink->parent_fd, sink->base, 0);
	return false;
}
