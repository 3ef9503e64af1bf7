/* Reads LLVM's bitstream container record by record, and encodes new operands in the bits of the
 * old. */
#ifndef CODE_BITSTREAM_H
#define CODE_BITSTREAM_H

#include "base/edit.h"

#define BITCODE_WRAPPER_SIZE 20
#define BITSTREAM_DEPTH_MAX 16
/* Abbreviations can be shared with blocks of ids below this; LLVM uses up to 26. */
#define BITSTREAM_BLOCK_IDS 32

enum bit_event { BIT_DONE, BIT_ENTER, BIT_LEAVE, BIT_RECORD };

struct abbreviation {
	size_t first, count; /* in `fields` */
};

struct bit_field {
	uint64_t value; /* a literal, or a width */
	unsigned encoding;
};

struct bit_block {
	unsigned id, width;
	size_t end;          /* in bits */
	size_t shared_count; /* abbreviations that it inherited */
	size_t own_first;    /* where its own start in `own` */
};

struct bitstream {
	struct span bytes;
	size_t at; /* in bits */
	/* The last event: */
	enum bit_event event;
	unsigned block, code;
	VEC(uint64_t) ops;
	struct span blob;
	size_t record_at; /* in bits */
	unsigned depth;

	/* Private: */
	struct bit_block blocks[BITSTREAM_DEPTH_MAX + 1];
	VEC(struct bit_field) fields;
	VEC(struct abbreviation) own, shared[BITSTREAM_BLOCK_IDS];
	uint64_t shared_target;
	size_t abbreviation_id;
	bool overrun;
};

/* The stream inside `file`, which may have a wrapper header and padding. Fails with ST_CORRUPT. */
bool bitstream_locate(struct span file, struct span *stream_ret, struct error *err);
void bitstream_start(struct bitstream *b, struct span stream);
bool bitstream_next(struct bitstream *b, struct error *err);

/* Of the last record; 0 past its end. */
static inline uint64_t bitstream_operand(const struct bitstream *b, size_t index)
{
	return index < b->ops.len ? b->ops.at[index] : 0;
}

/* The last record's operands as bytes; larger values come out as zeros. */
bool bitstream_text(const struct bitstream *b, struct buf *text_ret, struct error *err);
/* Appends the edit that makes `text` the last record's operands, in a stream that lies at offset
 * `base`. Fails with ST_CORRUPT if a new value does not fit in the bits that the old one has.
 * Only zeros may follow the operands. */
bool bitstream_encode(struct bitstream *b, struct span text, size_t base, struct edits *edits,
		      struct error *err);
/* Reads a variable-width number from a blob; *at counts bits. False past the end. */
bool bitstream_vbr(struct span bytes, size_t *at, unsigned width, uint64_t *value_ret);
void bitstream_free(struct bitstream *b);

#endif
