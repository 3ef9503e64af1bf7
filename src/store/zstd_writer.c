#include "store/zstd_writer.h"

#include "store/io.h"

#include <pthread.h>
#include <zstd.h>

#define LEVEL 3
/* With a fixed job size, the output is the same for any number of workers. */
#define JOB_SIZE (4 * MIB)
#define WORKERS_MOST 32
/* A job's input, two outputs and its tables. */
#define WORKER_MEMORY (4 * JOB_SIZE)
#define WINDOW_LOG_LEAST 21
#define WINDOW_LOG_MOST 27
/* Longer runs of zeros are copies of one ready-made frame. Each run stalls the workers once. */
#define ZERO_FRAME_SIZE (4 * MIB)

static bool check(const struct zstd_writer *w, size_t result)
{
	return !ZSTD_isError(result) ||
	       fail(w->err, ST_SYSTEM, "cannot compress: %s", ZSTD_getErrorName(result));
}

uint64_t zstd_reach_most(uint64_t memory)
{
	uint64_t reach = (uint64_t)1 << WINDOW_LOG_MOST;

	while (reach > max_size(memory, 2 * JOB_SIZE))
		reach /= 2;
	return reach;
}

/* zstd's threads have the default stack, which counts under `ulimit -v`. */
static size_t stack_size(void)
{
	pthread_attr_t attributes;
	size_t size = 0;

	if (pthread_attr_init(&attributes) == 0) {
		pthread_attr_getstacksize(&attributes, &size);
		pthread_attr_destroy(&attributes);
	}
	return size;
}

static bool make_state(struct zstd_writer *w, uint64_t window)
{
	uint64_t fitting =
		(w->memory - min_size(w->memory, window)) / (WORKER_MEMORY + stack_size());
	size_t workers = max_size(1, min_size(min_size(w->threads, WORKERS_MOST), fitting));

	ZSTD_freeCCtx(w->state);
	if (!(w->state = ZSTD_createCCtx()))
		return fail_memory(w->err);
	ZSTD_CCtx_setParameter(w->state, ZSTD_c_compressionLevel, LEVEL);
	ZSTD_CCtx_setParameter(w->state, ZSTD_c_checksumFlag, 1);
	/* A library built without threads refuses these, and works on the calling one. */
	ZSTD_CCtx_setParameter(w->state, ZSTD_c_nbWorkers, (int)workers);
	ZSTD_CCtx_setParameter(w->state, ZSTD_c_jobSize, JOB_SIZE);
	return true;
}

bool zstd_writer_start(struct zstd_writer *writer)
{
	return make_state(writer, 0) && buf_reset(&writer->packed, IO_CHUNK, writer->err);
}

static bool compress(struct zstd_writer *w, struct span bytes, ZSTD_EndDirective directive)
{
	ZSTD_inBuffer in = { .src = bytes.data, .size = bytes.len };
	size_t left;

	do {
		ZSTD_outBuffer out = { .dst = w->packed.data, .size = w->packed.len };

		left = ZSTD_compressStream2(w->state, &out, &in, directive);
		if (!check(w, left) ||
		    !w->emit(w->context, span_cut(buf_span(&w->packed), 0, out.pos)))
			return false;
	} while (directive == ZSTD_e_end ? left != 0 : in.pos < in.size);
	w->in_frame = directive != ZSTD_e_end;
	return true;
}

static bool end_frame(struct zstd_writer *w)
{
	return !w->in_frame || compress(w, (struct span){ 0 }, ZSTD_e_end);
}

static bool make_zero_frame(struct zstd_writer *w)
{
	uint8_t *zeros = alloc_array(ZERO_FRAME_SIZE, 1, w->err);

	if (!zeros)
		return false;

	size_t len =
		ZSTD_compress2(w->state, w->packed.data, w->packed.len, zeros, ZERO_FRAME_SIZE);
	free(zeros);
	return check(w, len) &&
	       buf_append(&w->zero_frame, span_cut(buf_span(&w->packed), 0, len), w->err);
}

/* At least one zero is held back, so that no frame ends where a tar's member does: a stream that
 * broke off there would pass for a whole one. */
static bool write_zero_frames(struct zstd_writer *w)
{
	for (; w->zeros > ZERO_FRAME_SIZE; w->zeros -= ZERO_FRAME_SIZE) {
		if (!end_frame(w) || (!w->zero_frame.len && !make_zero_frame(w)) ||
		    !w->emit(w->context, buf_span(&w->zero_frame)))
			return false;
	}
	return true;
}

static bool write_zeros(struct zstd_writer *w)
{
	while (w->zeros) {
		struct span zeros = io_zeros(w->zeros);

		w->zeros -= zeros.len;
		if (!compress(w, zeros, ZSTD_e_continue))
			return false;
	}
	return true;
}

bool zstd_writer_add(struct zstd_writer *writer, struct span bytes)
{
	/* No zero frames while looking far back: each new frame starts with an empty window. */
	if (!writer->looks_far && span_is_zero(bytes)) {
		writer->zeros += bytes.len;
		return write_zero_frames(writer);
	}
	return write_zeros(writer) && compress(writer, bytes, ZSTD_e_continue);
}

bool zstd_writer_look_far(struct zstd_writer *writer, uint64_t reach)
{
	int window_log = WINDOW_LOG_LEAST;

	while (((uint64_t)1 << window_log) < reach)
		window_log++;
	writer->looks_far = true;
	return zstd_writer_finish(writer) && make_state(writer, (uint64_t)1 << window_log) &&
	       check(writer, ZSTD_CCtx_setParameter(writer->state, ZSTD_c_windowLog, window_log)) &&
	       check(writer,
		     ZSTD_CCtx_setParameter(writer->state, ZSTD_c_enableLongDistanceMatching, 1));
}

bool zstd_writer_finish(struct zstd_writer *writer)
{
	return write_zeros(writer) && end_frame(writer);
}

void zstd_writer_free(struct zstd_writer *writer)
{
	ZSTD_freeCCtx(writer->state);
	buf_free(&writer->packed);
	buf_free(&writer->zero_frame);
}
