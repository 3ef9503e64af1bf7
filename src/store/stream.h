/* The bytes of one container, with all compression taken off. What is plain and can be read in any
 * order stays where it lies; anything else is spooled as it is read. */
#ifndef STORE_STREAM_H
#define STORE_STREAM_H

#include "base/ranges.h"
#include "store/decoder.h"
#include "store/tree.h"

/* What an input shares with the archives inside it. */
struct unpacking {
	struct tree *tree;
	const struct listing_rules *rules;
	uint64_t stream_end, spool_end; /* of what is used in the tree's two spools */
	uint64_t unpacked, members;     /* so far, for the limits */
	struct error *err;
};

struct stream {
	struct unpacking *job;
	const struct entry *source; /* NULL for a pipe */
	uint64_t lead;              /* of a zip: the bytes before it that its offsets count */
	uint64_t source_read;
	VEC(struct decoder *) layers; /* each reads the one before it */
	enum packing outermost, format;
	unsigned depth;   /* how many archives and compressions are around its contents */
	struct span head; /* valid until the first block is read */

	enum holder holder;
	uint64_t base, len, position;
	bool spooling; /* `len` still grows */
	struct buf block;
};

/* `stream_ret` needs stream_close either way. */
bool stream_open(struct unpacking *job, const struct entry *source, uint64_t lead, unsigned depth,
		 struct stream *stream_ret);
/* Reads on from `position`. The block is empty at the end. */
bool stream_next(struct stream *stream, struct mut_span *block_ret);
/* Spools the rest, and so proves the compressed streams whole. */
bool stream_finish(struct stream *stream);
/* Of a finished stream. The range lies within it. */
bool stream_load(const struct stream *stream, uint64_t offset, size_t len, struct buf *into);
/* Adds a range of a finished stream to the tree's texts. */
bool stream_note_text(const struct stream *stream, enum text_type type, struct range range);
void stream_close(struct stream *stream);

/* Makes the spool unless *fd is one already. */
bool unpacking_open_spool(const struct unpacking *job, int *fd);
bool unpacking_spool_failed(const struct unpacking *job);

#endif
