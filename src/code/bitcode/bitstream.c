#include "code/bitcode/bitstream.h"

#include "base/ranges.h"

#define MAGIC "BC\xc0\xde"
#define WRAPPER_MAGIC "\xde\xc0\x17\x0b"
#define BLOCKINFO_BLOCK 0
#define SET_BLOCK_ID 1
/* Fields without bits cost time but no input. LLVM's longest abbreviation has about 20. */
#define FIELDS_MAX 128

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, UNABBREVIATED, FIRST_ABBREVIATION };
enum { LITERAL, FIXED, VBR, ARRAY, CHAR6, BLOB };

static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

bool bitstream_locate(struct span file, struct span *stream_ret, struct error *err)
{
	*stream_ret = file;
	if (span_starts(file, WRAPPER_MAGIC)) {
		if (file.len < BITCODE_WRAPPER_SIZE || le32(file.data + 8) < BITCODE_WRAPPER_SIZE ||
		    !span_holds(file, le32(file.data + 8), le32(file.data + 12)))
			return fail(err, ST_CORRUPT, "the bitcode wrapper is damaged or cut short");
		*stream_ret = span_cut(file, le32(file.data + 8), le32(file.data + 12));
	}
	return span_starts(*stream_ret, MAGIC) || fail(err, ST_CORRUPT, "no bitcode magic");
}

void bitstream_start(struct bitstream *b, struct span stream)
{
	*b = (struct bitstream){ .bytes = stream, .shared_target = UINT64_MAX };
	b->blocks[0] = (struct bit_block){ .id = UINT32_MAX, .width = 2, .end = 8 * stream.len };
}

void bitstream_free(struct bitstream *b)
{
	free(b->ops.at);
	free(b->fields.at);
	free(b->own.at);
	for (size_t i = 0; i < BITSTREAM_BLOCK_IDS; i++)
		free(b->shared[i].at);
}

/* `width` is at most 32. */
static bool take_bits(struct span bytes, size_t *at, unsigned width, uint64_t *value_ret)
{
	struct cursor c = { .rest = span_from(bytes, *at / 8) };

	*value_ret = 0;
	if (width > 8 * bytes.len - *at)
		return false;
	*value_ret = c.rest.len >= 8 ? le64(c.rest.data) : cursor_le(&c, c.rest.len);
	*value_ret = *value_ret >> *at % 8 & (((uint64_t)1 << width) - 1);
	*at += width;
	return true;
}

bool bitstream_vbr(struct span bytes, size_t *at, unsigned width, uint64_t *value_ret)
{
	uint64_t more = (uint64_t)1 << (width - 1), chunk;

	*value_ret = 0;
	for (unsigned shift = 0; shift < 64 && take_bits(bytes, at, width, &chunk);
	     shift += width - 1) {
		*value_ret |= (chunk & (more - 1)) << shift;
		if (!(chunk & more))
			return true;
	}
	return false;
}

static uint64_t read_fixed(struct bitstream *b, unsigned width)
{
	uint64_t value;

	b->overrun |= !take_bits(b->bytes, &b->at, width, &value);
	return value;
}

static uint64_t read_vbr(struct bitstream *b, unsigned width)
{
	uint64_t value;

	b->overrun |= !bitstream_vbr(b->bytes, &b->at, width, &value);
	return value;
}

static void align_to_word(struct bitstream *b)
{
	read_fixed(b, (unsigned)(align_up(b->at, 32) - b->at));
}

static uint64_t read_field(struct bitstream *b, struct bit_field f)
{
	switch (f.encoding) {
	case LITERAL:
		return f.value;
	case FIXED:
		return read_fixed(b, (unsigned)f.value);
	case VBR:
		return read_vbr(b, (unsigned)f.value);
	default:
		return (uint8_t)char6[read_fixed(b, 6)];
	}
}

static bool damaged(const struct bitstream *b, struct error *err)
{
	return fail(err, ST_CORRUPT, "the bitcode is damaged or cut short at byte %zu", b->at / 8);
}

static bool define_abbreviation(struct bitstream *b, struct error *err)
{
	struct abbreviation added = { .first = b->fields.len, .count = read_vbr(b, 5) };

	if (!added.count || added.count > FIELDS_MAX)
		return damaged(b, err);
	for (size_t i = 0; i < added.count; i++) {
		struct bit_field f = { .encoding = read_fixed(b, 1) ? LITERAL : BLOB + 1 };
		bool after_array = i && b->fields.at[b->fields.len - 1].encoding == ARRAY;

		if (f.encoding == LITERAL)
			f.value = read_vbr(b, 8);
		else if (!(f.encoding = (unsigned)read_fixed(b, 3)))
			return damaged(b, err);
		if ((f.encoding == FIXED || f.encoding == VBR) && !(f.value = read_vbr(b, 5)))
			f.encoding = LITERAL;
		if (f.encoding > BLOB || (f.encoding != LITERAL && f.value > 32) ||
		    (f.encoding == VBR && f.value < 2) ||
		    (f.encoding == ARRAY && (!i || i + 2 != added.count)) ||
		    (f.encoding == BLOB && (!i || i + 1 != added.count || after_array)) ||
		    (f.encoding == LITERAL && after_array))
			return damaged(b, err);
		if (!vec_push(&b->fields, err, f))
			return false;
	}
	if (b->blocks[b->depth].id != BLOCKINFO_BLOCK)
		return vec_push(&b->own, err, added);
	return b->shared_target < BITSTREAM_BLOCK_IDS
		       ? vec_push(&b->shared[b->shared_target], err, added)
		       : damaged(b, err);
}

static const struct abbreviation *find_abbreviation(const struct bitstream *b)
{
	const struct bit_block *block = &b->blocks[b->depth];
	size_t index = b->abbreviation_id - FIRST_ABBREVIATION;

	if (index < block->shared_count)
		return &b->shared[block->id].at[index];
	index += block->own_first - block->shared_count;
	return index < b->own.len ? &b->own.at[index] : NULL;
}

/* Called on each operand of a record, with b->at just past it. False stops the walk. */
typedef bool operand_fn(struct bitstream *b, struct bit_field field, size_t from, uint64_t value,
			void *context);

static bool walk_array(struct bitstream *b, struct bit_field element, uint64_t count,
		       operand_fn *each, void *context)
{
	b->overrun |= count > 8 * b->bytes.len - b->at;
	for (; count && !b->overrun; count--) {
		size_t from = b->at;

		if (!each(b, element, from, read_field(b, element), context))
			return false;
	}
	return true;
}

static void read_blob(struct bitstream *b)
{
	uint64_t len = read_vbr(b, 6);

	align_to_word(b);
	b->overrun |= !span_holds(b->bytes, b->at / 8, len);
	if (b->overrun)
		return;
	b->blob = span_cut(b->bytes, b->at / 8, len);
	b->at += 8 * len;
	align_to_word(b);
}

/* Reads the record at b->record_at; a problem with its bits only sets b->overrun. */
static bool walk_record(struct bitstream *b, operand_fn *each, void *context)
{
	b->at = b->record_at;
	if (b->abbreviation_id == UNABBREVIATED) {
		b->code = (unsigned)read_vbr(b, 6);
		return walk_array(b, (struct bit_field){ .value = 6, .encoding = VBR },
				  read_vbr(b, 6), each, context);
	}

	const struct abbreviation *a = find_abbreviation(b);
	b->overrun |= !a;
	if (!a)
		return true;

	const struct bit_field *fields = &b->fields.at[a->first];
	b->code = (unsigned)read_field(b, fields[0]);
	for (size_t i = 1; i < a->count; i++) {
		size_t from = b->at;

		if (fields[i].encoding == ARRAY)
			return walk_array(b, fields[i + 1], read_vbr(b, 6), each, context);
		if (fields[i].encoding == BLOB)
			read_blob(b);
		else if (!each(b, fields[i], from, read_field(b, fields[i]), context))
			return false;
	}
	return true;
}

static bool keep_operand(struct bitstream *b, struct bit_field field, size_t from, uint64_t value,
			 void *err)
{
	(void)field;
	(void)from;
	return (b->ops.len < b->ops.cap || vec_reserve(&b->ops, b->ops.len + 64, err)) &&
	       (b->ops.at[b->ops.len++] = value, true);
}

static bool enter_block(struct bitstream *b, struct error *err)
{
	uint64_t id = read_vbr(b, 8), width = read_vbr(b, 4);

	align_to_word(b);
	uint64_t words = read_fixed(b, 32);
	if (b->depth == BITSTREAM_DEPTH_MAX || id >= UINT32_MAX || width < 2 || width > 32 ||
	    b->at + 32 * words > b->blocks[b->depth].end)
		return damaged(b, err);
	if (id == BLOCKINFO_BLOCK) { /* each module brings its own */
		for (size_t i = 1; i <= b->depth; i++)
			if (b->blocks[i].shared_count)
				return damaged(b, err);
		for (size_t i = 0; i < BITSTREAM_BLOCK_IDS; i++)
			b->shared[i].len = 0;
	}
	b->blocks[++b->depth] =
		(struct bit_block){ .id = (unsigned)id,
				    .width = (unsigned)width,
				    .end = b->at + 32 * words,
				    .shared_count =
					    id < BITSTREAM_BLOCK_IDS ? b->shared[id].len : 0,
				    .own_first = b->own.len };
	b->block = (unsigned)id;
	b->event = BIT_ENTER;
	return true;
}

static bool leave_block(struct bitstream *b, struct error *err)
{
	const struct bit_block *block = &b->blocks[b->depth--];

	align_to_word(b);
	b->own.len = block->own_first;
	b->block = block->id;
	b->event = BIT_LEAVE;
	return b->at == block->end || damaged(b, err);
}

static bool read_record(struct bitstream *b, struct error *err)
{
	b->record_at = b->at;
	b->block = b->blocks[b->depth].id;
	b->event = BIT_RECORD;
	if (!walk_record(b, keep_operand, err))
		return false;
	if (b->block == BLOCKINFO_BLOCK && b->code == SET_BLOCK_ID && b->ops.len)
		b->shared_target = b->ops.at[0];
	return true;
}

/* Between top-level blocks: a linker joins files with padding, and ar pads with line breaks. */
static bool at_end(struct bitstream *b)
{
	struct span rest = span_from(b->bytes, b->at / 8);

	while (rest.len && (rest.data[0] == 0 || rest.data[0] == '\n'))
		rest = span_from(rest, 1);
	if (span_starts(rest, MAGIC))
		b->at = 8 * (b->bytes.len - rest.len + strlen(MAGIC));
	return !rest.len;
}

bool bitstream_next(struct bitstream *b, struct error *err)
{
	bool ok;

	b->ops.len = 0;
	b->blob = (struct span){ 0 };
	if (!b->depth && at_end(b)) {
		b->event = BIT_DONE;
		return true;
	}
	do {
		b->abbreviation_id = read_fixed(b, b->blocks[b->depth].width);
		if (b->abbreviation_id == ENTER_BLOCK)
			ok = enter_block(b, err);
		else if (!b->depth)
			ok = damaged(b, err);
		else if (b->abbreviation_id == END_BLOCK)
			ok = leave_block(b, err);
		else if (b->abbreviation_id == DEFINE_ABBREVIATION)
			ok = define_abbreviation(b, err);
		else
			ok = read_record(b, err);
		ok = ok && ((!b->overrun && b->at <= b->blocks[b->depth].end) || damaged(b, err));
	} while (ok && b->abbreviation_id == DEFINE_ABBREVIATION);
	return ok;
}

static uint8_t as_byte(uint64_t value)
{
	return value <= UINT8_MAX ? (uint8_t)value : 0;
}

bool bitstream_text(const struct bitstream *b, struct buf *text_ret, struct error *err)
{
	if (!buf_reset(text_ret, b->ops.len, err))
		return false;
	for (size_t i = 0; i < b->ops.len; i++)
		text_ret->data[i] = as_byte(b->ops.at[i]);
	return true;
}

struct rewrite {
	const uint8_t *next;
	uint8_t *copy; /* of the stream's bytes, from the record's first on */
};

static bool rewrite_operand(struct bitstream *b, struct bit_field field, size_t from, uint64_t old,
			    void *context)
{
	struct rewrite *r = context;
	uint64_t value = *r->next++;

	if (value == as_byte(old))
		return true;
	if (field.encoding == CHAR6) {
		const char *found = value ? strchr(char6, (int)value) : NULL;

		value = found ? (uint64_t)(found - char6) : UINT64_MAX;
	}
	/* A VBR number keeps its count of chunks: readers accept leading zeros. */
	for (size_t at = from; at < b->at; at++) {
		bool is_flag = field.encoding == VBR && (at - from + 1) % field.value == 0;

		if (is_flag)
			continue;

		uint8_t *byte = r->copy + (at / 8 - b->record_at / 8);
		*byte = (uint8_t)((*byte & ~(1u << at % 8)) | (value & 1) << at % 8);
		value >>= 1;
	}
	return !value && from < b->at;
}

static bool rewrite_record(struct bitstream *b, struct span text, struct mut_span copy,
			   struct error *err)
{
	size_t end = b->at;
	bool fits = span_is_zero(span_from(text, b->ops.len)) &&
		    walk_record(b, rewrite_operand,
				&(struct rewrite){ .next = text.data, .copy = copy.data });

	b->at = end;
	return fits || fail(err, ST_CORRUPT, "a string's encoding has no room for its mask");
}

bool bitstream_encode(struct bitstream *b, struct span text, size_t base, struct edits *edits,
		      struct error *err)
{
	struct range stored = { .from = b->record_at / 8, .to = (b->at + 7) / 8 };
	struct buf copy = { 0 };
	bool ok = buf_append(&copy, span_range(b->bytes, stored), err) &&
		  rewrite_record(b, text, buf_mut(&copy), err) &&
		  edits_put(edits, base + stored.from, buf_span(&copy), err);

	/* Its first and last byte may hold bits of the records beside it. */
	if (ok && copy.len) {
		struct edit *edit = &edits->list.at[edits->list.len - 1];

		edit->spared_first = (uint8_t)((1u << b->record_at % 8) - 1);
		edit->spared_last = (uint8_t)(b->at % 8 ? 0xffu << b->at % 8 : 0);
	}
	buf_free(&copy);
	return ok;
}
