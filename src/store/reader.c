#include "store/reader.h"

#include "base/activity.h"
#include "base/spill.h"

#include <inttypes.h>
#include <stdio.h>

static struct reader named(const struct tree *tree, const struct entry *entry)
{
	bool single = tree->type == TREE_FILE;

	return (struct reader){ .folder = single ? NULL : tree->name,
				.name = single ? tree->name : entry->path,
				.fd = -1,
				.size = entry->size,
				.is_blank = entry->is_blank };
}

bool reader_blame(const struct reader *reader, struct error *err)
{
	if (!reader->folder)
		return fail_in(err, "%s", reader->name);
	return fail_in(err, "%s%s%s", reader->folder,
		       span_ends(span_of(reader->folder), "/") ? "" : "/", reader->name);
}

bool tree_blame(const struct tree *tree, const struct entry *entry, struct error *err)
{
	struct reader reader = named(tree, entry);

	return reader_blame(&reader, err);
}

bool tree_refuse_unopened(const struct tree *tree, const struct entry *entry, struct error *err)
{
	error_set(err, ST_UNOPENED, "%s", entry->unopened);
	return tree_blame(tree, entry, err);
}

static bool changed(const struct reader *reader, struct error *err)
{
	error_set(err, ST_SYSTEM, "changed while it was being read");
	return reader_blame(reader, err);
}

static bool unreadable(const struct reader *reader, struct error *err)
{
	if (errno == ENODATA)
		return changed(reader, err);
	error_set_errno(err, "cannot read");
	return reader_blame(reader, err);
}

struct staged_name staged_name(uint64_t id)
{
	struct staged_name name;

	snprintf(name.text, sizeof name.text, "%" PRIu64, id);
	return name;
}

bool reader_open(const struct tree *tree, const struct entry *entry, struct reader *reader_ret,
		 struct error *err)
{
	*reader_ret = named(tree, entry);
	if (entry->holder == HELD_IN_FOLDER) {
		/* If a link or a pipe has replaced the file, reader_close sees another inode. */
		reader_ret->fd =
			io_open(tree->input_fd, entry->source ? entry->source : entry->path,
				O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
		reader_ret->owns_fd = true;
		reader_ret->listed = entry;
	} else if (entry->holder == HELD_IN_STASH_FOLDER) {
		reader_ret->fd = io_open(tree->stash_fd, staged_name(entry->place).text, O_RDONLY);
		reader_ret->owns_fd = true;
	} else {
		reader_ret->fd = tree_holder_fd(tree, entry->holder);
		reader_ret->base = entry->place;
	}
	return reader_ret->fd >= 0 || unreadable(reader_ret, err);
}

bool reader_read(const struct reader *reader, uint64_t offset, struct mut_span into,
		 struct error *err)
{
	assert(offset + into.len <= reader->size);
	if (reader->is_blank)
		mut_fill(into, 0);
	return activity_continue(err) &&
	       (reader->is_blank || io_read_at(reader->fd, reader->base + offset, into) ||
		unreadable(reader, err));
}

bool reader_close(struct reader *reader, bool ok, struct error *err)
{
	struct stat st;

	if (ok && reader->listed)
		ok = fstat(reader->fd, &st) != 0
			     ? unreadable(reader, err)
			     : entry_matches(reader->listed, &st) || changed(reader, err);
	if (reader->owns_fd)
		io_drop(&reader->fd);
	return ok;
}

bool reader_stream(const struct reader *reader, size_t overlap, chunk_fn *each, void *context,
		   struct error *err)
{
	size_t step = max_size(IO_CHUNK, 16 * overlap);
	struct buf chunk = { 0 };
	bool ok = true;

	for (uint64_t done = 0; ok && done < reader->size; done += step) {
		uint64_t from = done ? done - overlap : 0;

		ok = buf_reset(&chunk, min_size(reader->size, done + step) - from, err) &&
		     reader_read(reader, from, buf_mut(&chunk), err) &&
		     each(context, buf_span(&chunk), from, err);
	}
	buf_free(&chunk);
	return ok;
}

struct data_filter {
	chunk_fn *each;
	void *context;
};

static bool pass_data(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	const struct data_filter *filter = context;

	return span_is_zero(chunk) || filter->each(filter->context, chunk, offset, err);
}

bool reader_stream_data(const struct reader *reader, chunk_fn *each, void *context,
			struct error *err)
{
	struct data_filter filter = { .each = each, .context = context };

	return reader->is_blank || reader_stream(reader, 0, pass_data, &filter, err);
}

bool readers_differ(const struct reader *a, const struct reader *b, uint64_t *offset_ret,
		    struct error *err)
{
	size_t common = min_size(a->size, b->size), step = min_size(common, IO_CHUNK);
	struct buf both = { 0 };
	bool ok = buf_reset(&both, 2 * step, err);

	*offset_ret = a->size == b->size ? UINT64_MAX : common;
	for (uint64_t at = 0; ok && at < common; at += step) {
		struct mut_span x = mut_cut(buf_mut(&both), 0, min_size(step, common - at));
		struct mut_span y = mut_cut(buf_mut(&both), step, x.len);

		ok = reader_read(a, at, x, err) && reader_read(b, at, y, err);
		if (!ok || span_equal(mut_view(x), mut_view(y)))
			continue;
		for (*offset_ret = at; *x.data++ == *y.data++;)
			++*offset_ret;
		break;
	}
	buf_free(&both);
	return ok;
}

static bool load(const struct tree *tree, const struct entry *entry, struct mut_span into,
		 struct error *err)
{
	struct reader reader;
	bool ok = true;

	if (!reader_open(tree, entry, &reader, err))
		return false;
	spill_each(step, mut_view(into))
		ok = ok && reader_read(&reader, (size_t)(step.data - into.data),
				       mut_part(into, step), err);
	return reader_close(&reader, ok, err);
}

bool tree_load(const struct tree *tree, const struct entry *entry, size_t most,
	       struct buf *content_ret, struct error *err)
{
	if (!buf_reset(content_ret, min_size(entry->size, most), err))
		return tree_blame(tree, entry, err);
	return load(tree, entry, buf_mut(content_ret), err);
}

bool tree_load_large(const struct tree *tree, const struct entry *entry, struct buf *content_ret,
		     struct error *err)
{
	if (!buf_reset_large(content_ret, entry->size, err))
		return tree_blame(tree, entry, err);
	return load(tree, entry, buf_mut(content_ret), err);
}

bool tree_stream(const struct tree *tree, const struct entry *entry, size_t overlap, chunk_fn *each,
		 void *context, struct error *err)
{
	struct reader reader;

	return reader_open(tree, entry, &reader, err) &&
	       reader_close(&reader, reader_stream(&reader, overlap, each, context, err), err);
}
