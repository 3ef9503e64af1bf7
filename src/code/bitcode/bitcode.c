#include "code/bitcode/bitcode.h"

#include "code/bitcode/ids.h"
#include "code/constant.h"

#define IN_SYMBOL "it is in a kernel or symbol name, which replay looks up"
#define IN_RECORD "it is in a bitcode record that the compiler reads"

bool bitcode_probe(struct span head)
{
	return span_starts(head, "BC\xc0\xde") || span_starts(head, "\xde\xc0\x17\x0b");
}

bool bitcode_is_likely(struct span head)
{
	/* The identification block follows the magic, and version 0 a wrapper's. */
	return span_starts(head, "BC\xc0\xde\x35\x14") ||
	       (head.len >= 8 && head.data[0] == 0xde && le32(head.data + 4) == 0);
}

static bool inspect_text(struct inspection *ins, const struct bitstream *b, struct region *text)
{
	bool names_a_value = b->block == BLOCK_VALUE_NAMES && b->depth > 2;

	if (b->block == BLOCK_IDENTIFICATION && b->code == IDENTIFICATION_STRING)
		return debug_string_inspect(ins, text->bytes, text->offset, KIND_COMPILER_ID);
	if (b->block == BLOCK_MODULE && b->code == MODULE_SOURCE_NAME)
		return region_inspect_name(ins, text, KIND_DEBUG_INFO, REMEDY_SAFE);
	if (b->block == BLOCK_CONSTANTS &&
	    (b->code == CONSTANT_STRING || b->code == CONSTANT_C_STRING))
		return constant_inspect(ins, text->bytes, text->offset);
	if (b->block == BLOCK_MODULE && b->code == MODULE_TRIPLE &&
	    !(inspection_image(ins)->target = inspection_label(ins, text->bytes)))
		return false;

	/* These start with an id, and id 47 would read as a slash. */
	if (b->block == BLOCK_VALUE_NAMES || b->block == BLOCK_METADATA_KINDS)
		text->bytes = span_from(text->bytes, min_size(1, text->bytes.len));
	/* The names of types and local values mean nothing to the compiler. */
	if (!names_a_value && b->block != BLOCK_TYPES)
		text->fixed = IN_RECORD;
	return region_inspect(ins, text);
}

/* Any record might spell text, except those that are known to hold only numbers. Their ids and
 * indexes are small, and so look like letters far more often than random bytes do. */
static bool may_hold_text(const struct bitstream *b)
{
	switch (b->block) {
	case BLOCK_FUNCTION:
	case BLOCK_ATTRIBUTE_LISTS:
	case BLOCK_ATTACHMENTS:
	case BLOCK_USE_LISTS:
	case BLOCK_THIN_SUMMARY:
	case BLOCK_FULL_SUMMARY:
		return false;
	case BLOCK_METADATA:
		return b->code == METADATA_NAME;
	case BLOCK_TYPES:
		return b->code == TYPE_STRUCT_NAME;
	case BLOCK_CONSTANTS:
		return b->code != CONSTANT_AGGREGATE;
	default:
		return true;
	}
}

static bool inspect_record(struct inspection *ins, struct bitstream *b, size_t base,
			   struct buf *text)
{
	size_t edits = ins->edits, offset = base + b->record_at / 8;
	bool blob_is_known = b->block == BLOCK_STRING_TABLE ||
			     (b->block == BLOCK_METADATA && b->code == METADATA_STRINGS);
	struct region blob = { b->blob, offset, true, .fixed = IN_RECORD };

	if (b->blob.len && !blob_is_known && !region_inspect(ins, &blob))
		return false;
	if (!may_hold_text(b))
		return true;
	if (!bitstream_text(b, text, ins->err) ||
	    !inspect_text(ins, b, &(struct region){ buf_span(text), offset, .decoded = true }))
		return false;
	return ins->edits == edits || ins->dry || bitstream_rewrite(b, buf_span(text)) ||
	       constant_not_rewritable(ins, offset, text->len);
}

static bool inspect_records(struct inspection *ins, struct span stream, size_t base)
{
	struct buf text = { 0 };
	struct bitstream b;
	bool ok;

	bitstream_start(&b, stream);
	do
		ok = bitstream_next(&b, ins->err) &&
		     (b.event != BIT_RECORD || inspect_record(ins, &b, base, &text));
	while (ok && b.event != BIT_DONE);
	bitstream_free(&b);
	buf_free(&text);
	return ok;
}

static bool inspect_table_string(struct inspection *ins, const struct table_string *s,
				 struct span file, bool shares_bytes)
{
	struct region region = { s->text, s->text.data - file.data };

	if (s->role == STRING_SOURCE_NAME && !shares_bytes)
		return region_inspect_name(ins, &region, KIND_DEBUG_INFO, REMEDY_SAFE);
	if (s->role == STRING_PRODUCER && !shares_bytes)
		return debug_string_inspect(ins, s->text, region.offset, KIND_COMPILER_ID);
	region.fixed = IN_SYMBOL;
	inspection_image(ins)->name_bytes += s->text.len;
	return (s->role != STRING_KERNEL || inspection_add_kernel(ins, s->text)) &&
	       region_inspect(ins, &region);
}

static bool inspect_unnamed(struct inspection *ins, struct span file, const uint8_t *from,
			    const uint8_t *to)
{
	if (from >= to)
		return true;

	struct region region = { span_cut(file, from - file.data, to - from), from - file.data,
				 .fixed = IN_SYMBOL };
	return region_inspect(ins, &region);
}

static bool inspect_string_tables(struct inspection *ins, const struct bitcode *bitcode,
				  struct span file)
{
	const struct table_string *strings = bitcode->strings.at;
	size_t i = 0, count = bitcode->strings.len;

	vec_each(table, &bitcode->string_tables) {
		const uint8_t *done = table->data, *end = table->data + table->len;

		for (; i < count && strings[i].text.data < end; i++) {
			const uint8_t *from = strings[i].text.data,
				      *to = from + strings[i].text.len;
			bool shares =
				from < done || (i + 1 < count && strings[i + 1].text.data < to);

			if (!inspect_unnamed(ins, file, done, from) ||
			    !inspect_table_string(ins, &strings[i], file, shares))
				return false;
			done = to > done ? to : done;
		}
		if (!inspect_unnamed(ins, file, done, end))
			return false;
	}
	return true;
}

static bool inspect_wrapper(struct inspection *ins, struct span file, struct span stream)
{
	size_t from = stream.data - file.data, to = from + stream.len;

	return !from ||
	       (region_unowned(ins,
			       span_cut(file, BITCODE_WRAPPER_SIZE, from - BITCODE_WRAPPER_SIZE),
			       BITCODE_WRAPPER_SIZE, KIND_LEFTOVER) &&
		region_unowned(ins, span_from(file, to), to, KIND_LEFTOVER));
}

bool bitcode_inspect(struct inspection *ins, struct span bytes)
{
	struct bitcode bitcode = { 0 };
	bool ok = bitcode_survey(bytes, &bitcode, ins->err) &&
		  inspection_begin_image(ins, "bitcode", bytes.len);

	if (ok) {
		inspection_image(ins)->code_hash = bitcode.code_hash;
		inspection_image(ins)->for_gpu = true;
	}
	ok = ok && inspect_records(ins, bitcode.stream, bitcode.stream.data - bytes.data) &&
	     metadata_inspect(ins, &bitcode.metadata, bytes) &&
	     inspect_string_tables(ins, &bitcode, bytes) &&
	     inspect_wrapper(ins, bytes, bitcode.stream);
	bitcode_free(&bitcode);
	return ok;
}
