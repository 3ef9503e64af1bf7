/* Compresses a stream into zstd frames that depend on nothing but its bytes and the windows asked
 * for. libarchive's own writer has no checksum, no long window and no shortcut for zeros. */
#ifndef STORE_ZSTD_WRITER_H
#define STORE_ZSTD_WRITER_H

#include "base/memory.h"

struct zstd_writer {
	bool (*emit)(void *context, struct span packed);
	void *context;
	unsigned threads;
	uint64_t memory;
	struct error *err;

	struct ZSTD_CCtx_s *state;
	struct buf packed, zero_frame;
	uint64_t zeros; /* taken, and not compressed yet */
	bool in_frame, looks_far;
};

/* How far back a writer can look within `memory`, for stock zstd to unpack without options. */
uint64_t zstd_reach_most(uint64_t memory);
/* The caller fills in the fields down to `err`. Needs zstd_writer_free either way. */
bool zstd_writer_start(struct zstd_writer *writer);
bool zstd_writer_add(struct zstd_writer *writer, struct span bytes);
/* From here on, bytes that repeat within `reach` cost next to nothing. */
bool zstd_writer_look_far(struct zstd_writer *writer, uint64_t reach);
bool zstd_writer_finish(struct zstd_writer *writer);
void zstd_writer_free(struct zstd_writer *writer);

#endif
