#include "store/stash.h"

#include "base/activity.h"
#include "base/spill.h"
#include "store/journal.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

#define SHARE_BLOCKS _IOW(0x94, 9, int) /* FICLONE; its header clashes with the C library's */
#define COPY_STEP (16 * MIB)

static bool write_failed(const char *name, struct error *err)
{
	return fail_errno(err, "cannot write %s", name);
}

static bool make_ready(struct stash *stash, struct error *err)
{
	if (!stash->work)
		return stash->spool_fd >= 0 ||
		       (stash->spool_fd = io_open_nameless(stash->spool_folder)) >= 0 ||
		       fail_errno(err, "cannot make a spool for %s", stash->name);
	if (stash->work->fd >= 0)
		return true;
	if (!workdir_claim(stash->work, err))
		return fail_in(err, "%s", stash->name);
	if (journal_absent(stash->work, err) && workdir_clear(stash->work, err))
		return true;
	workdir_abandon(stash->work);
	return fail_in(err, "%s", stash->name);
}

bool stash_ready(struct stash *stash, struct error *err)
{
	pthread_mutex_lock(&stash->lock);
	bool ok = make_ready(stash, err);
	pthread_mutex_unlock(&stash->lock);
	return ok;
}

uint64_t stash_reserve(struct stash *stash)
{
	pthread_mutex_lock(&stash->lock);
	uint64_t id = stash->next++;
	pthread_mutex_unlock(&stash->lock);
	return id;
}

bool stash_create(struct stash *stash, uint64_t size, struct staged_file *staged_ret,
		  struct writer *writer_ret, struct error *err)
{
	if (!stash_ready(stash, err))
		return false;
	*staged_ret = (struct staged_file){ .size = size };
	*writer_ret = (struct writer){ .name = stash->name, .fd = stash->spool_fd, .size = size };
	if (stash->work) {
		staged_ret->id = stash_reserve(stash);
		writer_ret->owns_fd = true;
		writer_ret->fd = io_open(stash->work->fd, staged_name(staged_ret->id).text,
					 O_WRONLY | O_CREAT | O_EXCL);
		return writer_ret->fd >= 0 || write_failed(stash->name, err);
	}
	pthread_mutex_lock(&stash->lock);
	staged_ret->id = writer_ret->base = stash->next;
	stash->next += align_up(size, 4 * KIB);
	bool ok = io_set_length(stash->spool_fd, stash->next) || write_failed(stash->name, err);
	pthread_mutex_unlock(&stash->lock);
	return ok;
}

bool stash_put(struct stash *stash, struct span bytes, struct staged_file *staged_ret,
	       struct error *err)
{
	struct writer writer;
	bool ok = true;

	if (!stash_create(stash, bytes.len, staged_ret, &writer, err))
		return false;
	spill_each(step, bytes)
		ok = ok && writer_write(&writer, step, (size_t)(step.data - bytes.data), err);
	return writer_close(&writer, ok, err);
}

bool stash_put_blank(struct stash *stash, uint64_t size, struct staged_file *staged_ret,
		     struct error *err)
{
	struct writer writer;

	if (!stash_create(stash, size, staged_ret, &writer, err))
		return false;
	staged_ret->is_blank = true;
	return writer_close(&writer, true, err);
}

bool stash_open(const struct stash *stash, struct staged_file staged, struct reader *reader_ret,
		struct error *err)
{
	*reader_ret = (struct reader){ .name = stash->name,
				       .size = staged.size,
				       .is_blank = staged.is_blank };
	if (stash->work) {
		reader_ret->fd = io_open(stash->work->fd, staged_name(staged.id).text, O_RDONLY);
		reader_ret->owns_fd = true;
	} else {
		reader_ret->fd = stash->spool_fd;
		reader_ret->base = staged.id;
	}
	return reader_ret->fd >= 0 || fail_errno(err, "cannot read back %s", stash->name);
}

bool writer_write(void *writer, struct span chunk, uint64_t offset, struct error *err)
{
	const struct writer *w = writer;

	assert(offset + chunk.len <= w->size);
	return io_write_sparse(w->fd, w->base + offset, chunk) || write_failed(w->name, err);
}

bool writer_close(struct writer *writer, bool ok, struct error *err)
{
	struct stat st;

	if (!writer->owns_fd)
		return ok;
	/* Only a file that ends in a hole is short, and truncating any other is not free. */
	if (ok && (fstat(writer->fd, &st) != 0 || (uint64_t)st.st_size != writer->size))
		ok = io_set_length(writer->fd, writer->size) || write_failed(writer->name, err);
	if (ok)
		io_start_writeback(writer->fd, writer->size);
	return io_close(&writer->fd) ? ok : ok && write_failed(writer->name, err);
}

static bool write_counted(void *writer, struct span chunk, uint64_t offset, struct error *err)
{
	activity_advance(chunk.len);
	return writer_write(writer, chunk, offset, err);
}

static bool copy_in_kernel(const struct writer *writer, const struct reader *from,
			   struct error *err)
{
	struct reader rest = *from;
	struct writer tail = *writer;

	while (rest.size) {
		off_t in = (off_t)rest.base, out = (off_t)tail.base;
		long moved = syscall(SYS_copy_file_range, rest.fd, &in, tail.fd, &out,
				     min_size(rest.size, COPY_STEP), 0);

		/* Plain reads and writes will either work or say which side is at fault. */
		if (moved <= 0)
			break;
		rest.base += moved;
		tail.base += moved;
		rest.size -= moved;
		activity_advance(moved);
		if (rest.size)
			io_start_writeback(tail.fd, moved);
		if (!activity_continue(err))
			return false;
	}
	return reader_stream(&rest, 0, write_counted, &tail, err);
}

/* A wrong answer does no harm: both ways of copying read every byte. */
static bool seems_sparse(int fd)
{
	struct stat st;

	return fstat(fd, &st) == 0 && st.st_blocks * S_BLKSIZE + (off_t)SMALLEST_HOLE < st.st_size;
}

bool writer_copy(struct writer *writer, const struct reader *from, struct error *err)
{
	/* A reader with a descriptor of its own spans a whole file. */
	if (from->is_blank || (from->owns_fd && from->size >= IO_CHUNK &&
			       ioctl(writer->fd, SHARE_BLOCKS, from->fd) == 0)) {
		activity_advance(from->size);
		return true;
	}
	if (from->size > SMALLEST_HOLE && seems_sparse(from->fd))
		return reader_stream(from, 0, write_counted, writer, err);
	return copy_in_kernel(writer, from, err);
}
