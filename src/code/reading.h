/* What a format's reader is given, and how it yields what it finds. A reader is a pure function of
 * reading->part.bytes. It first proves that they parse, and may fail with ST_CORRUPT until it
 * calls reading_begin; damage that it meets later goes to reading_unreadable. */
#ifndef CODE_READING_H
#define CODE_READING_H

#include "code/region.h"

/* Decoded texts that cannot be written back get their offsets from here on. */
#define READ_ONLY_TEXTS_AT ((uint64_t)1 << 62)

#define LONGEST_TARGET 128

struct reading {
	struct code_part part; /* the reader fills in part.facts */
	const struct code_visitor *visitor;
	const struct limits *limits;
	struct code_memory *memory;
	struct error *err;

	/* Private: */
	uint8_t target[LONGEST_TARGET];
	bool begun;
	unsigned depth;
	uint64_t held;      /* unpacked bytes of the compressed bundles around it */
	uint64_t *unpacked; /* by the outermost of those and all inside it */
	uint64_t writable_len, read_only_len; /* of all texts so far */
	size_t embedded_count;                /* of the members that embedded_read has found */
};

typedef bool reader_fn(struct reading *r);

bool reading_begin(struct reading *r);

/* For the reader of code for a CPU: whether it is to yield only the GPU code that it holds. If so,
 * the part is no image from now on. */
bool reading_skips_host_code(struct reading *r);

static inline bool reading_wants_regions(const struct reading *r)
{
	return r->visitor->region != NULL;
}

/* A region of bytes that lie in the part. */
struct region reading_at(const struct reading *r, struct span bytes, enum region_role role);
bool reading_region(struct reading *r, const struct region *region);
/* Yields the ST_CORRUPT error at hand as a REGION_UNREADABLE like `where`. Any other error stays
 * one. */
bool reading_unreadable(struct reading *r, const struct region *where);
/* Yields bytes of the part that nothing owns, as `leftover`. */
bool reading_padding(struct reading *r, struct span bytes);
/* A copy that lasts until the part is left, for a target that had to be decoded. */
struct span reading_keep_target(struct reading *r, struct span target);
bool reading_symbol(struct reading *r, enum symbol_type type, struct span name);
bool reading_value(struct reading *r, struct span name, struct span bytes);
/* Hands bytes of the part back to the dispatcher. Of `member`, set bytes, container, and id,
 * section or number if it has one. */
bool reading_member(struct reading *r, struct code_part member);
/* The same for bytes that the reader has decoded. The member gets a copy of its own. */
bool reading_decoded_member(struct reading *r, struct code_part member);
/* Yields bytes of the part as a member that does not parse, for the ST_CORRUPT error at hand. */
bool reading_damaged(struct reading *r, struct span bytes);

/* The two steps of reading_member, for a part whose reader is known. */
struct reading reading_within(const struct reading *outer, struct code_part part);
bool reading_run(struct reading *r, reader_fn *read);

/* Gives a text its offsets. Edits of it lead to nothing. */
struct decoded reading_decode(struct reading *r, struct span text, uint64_t stored_at);
/* The same for a text whose edits code_encode stores. Of `how`, set all but offset and len. */
bool reading_decode_editable(struct reading *r, struct span text, uint64_t stored_at,
			     struct encoded_text how, struct decoded *decoded_ret);
/* All of a decoded text, as REGION_NUMBERS. */
struct region region_of_decoded(const struct decoded *decoded);

#endif
