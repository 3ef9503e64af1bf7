#include "store/stream.h"

#include "base/activity.h"

/* Enough for a few of a tar's headers, since the data between them is skipped. */
#define HEADER_CHUNK (8 * KIB)

bool unpacking_open_spool(const struct unpacking *job, int *fd)
{
	if (*fd >= 0)
		return true;

	int dir = io_open(AT_FDCWD, job->rules->spool_folder, O_PATH | O_DIRECTORY);
	*fd = dir < 0 ? -1 : io_open_nameless(dir);
	io_drop(&dir);
	return *fd >= 0 ||
	       fail_errno(job->err, "cannot make a spool in %s", job->rules->spool_folder);
}

bool unpacking_spool_failed(const struct unpacking *job)
{
	return fail_errno(job->err, "cannot write the spool in %s", job->rules->spool_folder);
}

static bool read_held(const struct unpacking *job, enum holder holder, uint64_t offset,
		      struct mut_span into)
{
	if (io_read_at(tree_holder_fd(job->tree, holder), offset, into))
		return activity_continue(job->err);
	return errno == ENODATA ? fail(job->err, ST_SYSTEM, "changed while it was being read")
				: fail_errno(job->err, "cannot read");
}

static bool read_pipe(void *context, struct mut_span into, size_t *got_ret)
{
	const struct unpacking *job = ((struct stream *)context)->job;

	if (!io_read(job->tree->input_fd, into, got_ret))
		return activity_continue(job->err) && fail_errno(job->err, "cannot read");
	activity_advance(*got_ret);
	return sha256_tap(&job->tree->input_hash, span_cut(mut_view(into), 0, *got_ret), job->err);
}

static bool read_entry(void *context, struct mut_span into, size_t *got_ret)
{
	struct stream *s = context;
	uint64_t offset = s->source->place + s->source_read;

	*got_ret = into.len = min_size(into.len, s->source->size - s->source_read);
	s->source_read += into.len;
	activity_advance(into.len);
	return read_held(s->job, s->source->holder, offset, into);
}

static bool read_layer(void *decoder, struct mut_span into, size_t *got_ret)
{
	return decoder_read(decoder, into, got_ret);
}

static struct decoder *last_layer(const struct stream *s)
{
	return s->layers.at[s->layers.len - 1];
}

static bool add_layer(struct stream *s, struct byte_source source)
{
	struct error *err = s->job->err;

	if (!vec_push(&s->layers, err, NULL))
		return false;
	s->layers.at[s->layers.len - 1] = alloc_array(1, sizeof(struct decoder), err);
	return last_layer(s) && decoder_open(last_layer(s), source, &s->job->tree->texts, err);
}

bool stream_open(struct unpacking *job, const struct entry *source, uint64_t lead, unsigned depth,
		 struct stream *stream_ret)
{
	struct stream *s = stream_ret;
	bool is_rpm = false;

	*s = (struct stream){
		.job = job, .source = source, .lead = lead, .source_read = lead, .depth = depth
	};
	if (!add_layer(s, (struct byte_source){ .read = source ? read_entry : read_pipe,
						.context = s }))
		return false;
	s->outermost = last_layer(s)->packing;
	while (last_layer(s)->state) {
		is_rpm |= last_layer(s)->packing == PACKING_RPM;
		/* A tarball is one level, like a zip. */
		s->depth += s->layers.len > 1;
		if (!limit_check(job->rules->limits, LIMIT_NESTING, s->depth, job->err) ||
		    !add_layer(s, (struct byte_source){ .read = read_layer,
							.context = last_layer(s) }))
			return false;
	}
	s->format = is_rpm ? PACKING_RPM : last_layer(s)->packing;
	s->head = last_layer(s)->unread;
	s->spooling = !source || s->layers.len > 1;
	if (s->spooling) {
		s->holder = HELD_IN_STREAM;
		s->base = job->stream_end = align_up(job->stream_end, 4 * KIB);
	} else {
		s->holder = source->holder;
		s->base = source->place;
		s->len = source->size;
	}
	return buf_reset(&s->block, IO_CHUNK, job->err);
}

static bool spool_block(struct stream *s, struct mut_span *block)
{
	struct unpacking *job = s->job;

	if (!unpacking_open_spool(job, &job->tree->stream_fd) ||
	    !decoder_read(last_layer(s), *block, &block->len) ||
	    !limit_check(job->rules->limits, LIMIT_UNPACKED_SIZE, job->stream_end, job->err))
		return false;
	job->stream_end += block->len;
	if (!io_write_sparse(job->tree->stream_fd, s->base + s->len, mut_view(*block)))
		return unpacking_spool_failed(job);
	s->len += block->len;
	return activity_continue(job->err);
}

bool stream_next(struct stream *stream, struct mut_span *block_ret)
{
	struct stream *s = stream;
	bool ok;

	*block_ret = buf_mut(&s->block);
	if (s->spooling) {
		ok = spool_block(s, block_ret);
	} else {
		block_ret->len = min_size(s->format == PACKING_TAR ? HEADER_CHUNK : IO_CHUNK,
					  s->len - s->position);
		ok = read_held(s->job, s->holder, s->base + s->position, *block_ret);
	}
	s->position += block_ret->len;
	return ok;
}

bool stream_finish(struct stream *stream)
{
	struct mut_span block = { .len = 1 };

	if (!stream->spooling)
		return true;
	while (block.len)
		if (!stream_next(stream, &block))
			return false;
	stream->spooling = false;
	return io_set_length(stream->job->tree->stream_fd, stream->job->stream_end) ||
	       unpacking_spool_failed(stream->job);
}

bool stream_load(const struct stream *stream, uint64_t offset, size_t len, struct buf *into)
{
	assert(!stream->spooling && offset + len <= stream->len);
	return buf_reset(into, len, stream->job->err) &&
	       read_held(stream->job, stream->holder, stream->base + offset, buf_mut(into));
}

bool stream_note_text(const struct stream *stream, enum text_type type, struct range range)
{
	struct texts *texts = &stream->job->tree->texts;
	struct buf text = { 0 };

	if (range.from >= range.to)
		return true;

	bool ok = texts_have_room(texts, range.to - range.from, stream->job->err) &&
		  stream_load(stream, range.from, range.to - range.from, &text) &&
		  texts_add(texts, type, buf_span(&text), stream->job->err);
	buf_free(&text);
	return ok;
}

void stream_close(struct stream *stream)
{
	for (; stream->layers.len; stream->layers.len--) {
		if (last_layer(stream))
			decoder_close(last_layer(stream));
		free(last_layer(stream));
	}
	free(stream->layers.at);
	buf_free(&stream->block);
}
