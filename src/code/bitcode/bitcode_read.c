#include "code/bitcode/bitcode.h"

#include "base/activity.h"
#include "code/bitcode/ids.h"
#include "code/bitcode/stores.h"
#include "code/embedded.h"
#include "code/reading.h"

#define IN_SYMBOL "it is in a kernel or symbol name, which replay looks up"
#define IN_RECORD "it is in a bitcode record that the compiler reads"
#define IN_METADATA "it is in a name or metadata that the compiler reads"

struct bitcode_reader {
	struct reading *reading;
	struct bitcode bitcode;
	struct bitstream b;
	size_t stream_at; /* in the file */
	struct buf text;
	struct stores stores;
	struct array_users users;
};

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

static bool holds_numbers(const struct bitstream *b)
{
	if (b->block == BLOCK_CONSTANTS)
		return b->code != CONSTANT_INLINE_ASM && b->code != CONSTANT_OLD_INLINE_ASM;
	return b->block == BLOCK_MODULE && (bitcode_is_symbol(b) || b->code == MODULE_HASH);
}

static bool read_text(struct bitcode_reader *r, const struct decoded *text)
{
	const struct bitstream *b = &r->b;
	struct region region = region_of_decoded(text);
	bool names_a_local = b->block == BLOCK_VALUE_NAMES && b->depth > 2;

	if (bitcode_is_byte_array(b)) {
		struct bitcode_constant constant = bitcode_constant_at(&r->bitcode, b->record_at);

		return constant_read(
			r->reading, text, constant.use, constant.variable,
			(struct module_array){ .users = &r->users, .array = b->record_at });
	}
	if (b->block == BLOCK_IDENTIFICATION && b->code == IDENTIFICATION_STRING) {
		region.role = REGION_DEBUG_STRING;
		region.kind = KIND_COMPILER_ID;
	} else if (b->block == BLOCK_MODULE && b->code == MODULE_SOURCE_NAME) {
		region.role = REGION_FILE_NAME;
		region.kind = KIND_DEBUG_INFO;
	} else {
		region.role = holds_numbers(b) ? REGION_NUMBERS : REGION_TEXT;
		/* The names of types and local values mean nothing to the compiler. */
		region.fixed = names_a_local || b->block == BLOCK_TYPES ? NULL : IN_RECORD;
	}
	region.is_vocabulary = b->block == BLOCK_METADATA_KINDS || b->block == BLOCK_BUNDLE_TAGS ||
			       b->block == BLOCK_SYNC_SCOPES;
	/* These start with an id, and id 47 would read as a slash. */
	if (b->block == BLOCK_VALUE_NAMES || b->block == BLOCK_METADATA_KINDS)
		region = region_part(&region, span_from(region.bytes, 1));
	return reading_region(r->reading, &region);
}

static bool read_record(struct bitcode_reader *r)
{
	struct reading *reading = r->reading;
	struct bitstream *b = &r->b;
	bool blob_is_known = b->block == BLOCK_STRING_TABLE ||
			     (b->block == BLOCK_METADATA && b->code == METADATA_STRINGS);

	if (b->blob.len && !blob_is_known) {
		struct region blob = reading_at(reading, b->blob, REGION_NUMBERS);

		blob.fixed = IN_RECORD;
		if (!reading_region(reading, &blob))
			return false;
	}
	if (!b->ops.len || !may_hold_text(b))
		return true;
	if (!activity_continue(reading->err) || !bitcode_text(b, &r->text, reading->err))
		return false;

	struct decoded text;
	return reading_decode_editable(reading, buf_span(&r->text), r->stream_at + b->record_at / 8,
				       (struct encoded_text){ .place = b->record_at }, &text) &&
	       read_text(r, &text);
}

static bool read_stores(struct bitcode_reader *r)
{
	if (!stores_learn(&r->stores, &r->b, r->reading->err))
		return false;
	if (r->b.event != BIT_LEAVE || r->b.block != BLOCK_FUNCTION)
		return true;

	uint64_t offset = r->stream_at + r->stores.function_at / 8;
	if (r->bitcode.metadata.prints &&
	    !constant_read_stores(r->reading, buf_span(&r->stores.text), offset))
		return false;
	return constant_read_characters(r->reading, &r->stores.characters, offset);
}

static bool read_records(struct bitcode_reader *r)
{
	bitstream_start(&r->b, r->bitcode.stream);
	do {
		if (!bitstream_next(&r->b, r->reading->err))
			return false;
		if (r->b.event == BIT_RECORD && !read_record(r))
			return false;
		if (reading_wants_regions(r->reading) && !read_stores(r))
			return false;
	} while (r->b.event != BIT_DONE);
	return true;
}

/* Whether more than a debugger may read the string. */
static bool metadata_is_semantic(const struct metadata_string *string)
{
	return !(string->uses & (STRING_USE_COMPILER | STRING_USE_FLAGS)) &&
	       (!(string->uses & (STRING_USE_FILE | STRING_USE_NAME)) ||
		string->uses & (STRING_USE_NODE | STRING_USE_LINK_NAME));
}

/* What a string that is not semantic counts as. */
static enum kind metadata_kind(const struct metadata_string *string)
{
	if (string->uses & STRING_USE_COMPILER)
		return KIND_COMPILER_ID;
	return string->uses & STRING_USE_FLAGS ? KIND_COMMAND_LINE : KIND_DEBUG_INFO;
}

static bool read_metadata(struct reading *reading, const struct metadata *m)
{
	vec_each(string, &m->strings) {
		struct region region = reading_at(reading, string->text, REGION_TEXT);
		bool is_name = string->uses == STRING_USE_NAME;

		if (metadata_is_semantic(string) || (is_name && m->strings_as_operands)) {
			region.loaded = string->uses & STRING_USE_PRINTF;
			region.looked_up = region.loaded ? NULL : IN_METADATA;
			if (string->uses & STRING_USE_LINK_NAME)
				region.symbol = string->text;
			region.hashed = metadata_is_hashed_format(string);
			reading->part.facts.debug_names +=
				(string->uses & (STRING_USE_NAME | STRING_USE_LINK_NAME)) != 0;
			if (region.hashed)
				region = region_part(
					&region, span_from(string->text,
							   span_find_byte(string->text, ',') + 1));
		} else {
			region.role = is_name ? REGION_DEBUG_NAME : REGION_DEBUG_STRING;
			region.kind = metadata_kind(string);
		}
		if (!reading_region(reading, &region))
			return false;
	}
	return true;
}

static bool read_names(struct reading *reading, struct span names)
{
	struct region region = reading_at(reading, names, REGION_TEXT);

	region.fixed = IN_SYMBOL;
	region.names_only = true;
	return reading_region(reading, &region);
}

static bool read_table_string(struct reading *reading, const struct table_string *s,
			      bool shares_bytes)
{
	struct region region = reading_at(reading, s->text, REGION_TEXT);

	if (s->role == STRING_SOURCE_NAME && !shares_bytes) {
		region.role = REGION_FILE_NAME;
		region.kind = KIND_DEBUG_INFO;
		return reading_region(reading, &region);
	}
	if (s->role == STRING_PRODUCER && !shares_bytes) {
		region.role = REGION_DEBUG_STRING;
		region.kind = KIND_COMPILER_ID;
		return reading_region(reading, &region);
	}
	reading->part.facts.name_bytes += s->text.len;
	region.names_only = true;
	region.symbol = s->text;
	/* flang names a string constant by its content, and nothing looks that name up. */
	if (span_starts(s->text, "_QQcl"))
		region.looked_up = IN_SYMBOL;
	else
		region.fixed = IN_SYMBOL;
	return reading_region(reading, &region);
}

/* *next moves through the strings as the tables do. */
static bool read_string_table(struct reading *reading, const struct bitcode *bitcode,
			      struct span table, size_t *next)
{
	const struct table_string *strings = bitcode->strings.at;
	size_t count = bitcode->strings.len, done = 0;

	for (; *next < count && strings[*next].text.data < table.data + table.len; ++*next) {
		const struct table_string *s = &strings[*next];
		size_t from = (size_t)(s->text.data - table.data), to = from + s->text.len;
		bool shares =
			from < done || (*next + 1 < count && s[1].text.data < table.data + to);

		if (from > done && !read_names(reading, span_cut(table, done, from - done)))
			return false;
		if (!read_table_string(reading, s, shares))
			return false;
		done = max_size(done, to);
	}
	return read_names(reading, span_from(table, done));
}

static bool read_contents(struct bitcode_reader *r)
{
	struct reading *reading = r->reading;
	struct span file = reading->part.bytes;
	size_t header = min_size(r->stream_at, BITCODE_WRAPPER_SIZE), next = 0;

	if (!read_records(r) || !read_metadata(reading, &r->bitcode.metadata))
		return false;
	vec_each(table, &r->bitcode.string_tables)
		if (!read_string_table(reading, &r->bitcode, *table, &next))
			return false;
	return reading_padding(reading, span_cut(file, header, r->stream_at - header)) &&
	       reading_padding(reading, span_from(file, r->stream_at + r->bitcode.stream.len));
}

static bool describe(struct reading *reading, const struct bitcode *bitcode)
{
	reading->part.facts.code_hash = bitcode->code_hash;
	reading->part.facts.for_gpu = true;
	reading->part.facts.target = reading_keep_target(reading, buf_span(&bitcode->triple));
	vec_each(s, &bitcode->strings) {
		if (s->role == STRING_KERNEL && !reading_symbol(reading, SYMBOL_KERNEL, s->text))
			return false;
		if (s->defines_variable && !reading_symbol(reading, SYMBOL_VARIABLE, s->text))
			return false;
	}
	return true;
}

static bool is_for_cpu(struct span triple)
{
	return triple.len && !span_starts(triple, "amdgcn") && !span_starts(triple, "r600") &&
	       !span_starts(triple, "spir") && !span_starts(triple, "nvptx");
}

/* Clang stores the zeros at an array's end apart, and an ELF file ends in some. */
static bool read_host_array(struct bitcode_reader *r)
{
	uint8_t zeros[CODE_HEAD_SIZE] = { 0 };

	return buf_append(&r->text, SPAN_OF_OBJECT(zeros), r->reading->err) &&
	       embedded_read(r->reading, buf_span(&r->text), true);
}

/* As link-time optimisation makes of a host program. Its GPU code is in its arrays. */
static bool read_host_module(struct bitcode_reader *r)
{
	struct error *err = r->reading->err;

	bitstream_start(&r->b, r->bitcode.stream);
	do {
		if (!bitstream_next(&r->b, err))
			return false;
		if (r->b.event != BIT_RECORD || !bitcode_is_byte_array(&r->b))
			continue;
		if (!bitcode_text(&r->b, &r->text, err))
			return false;

		struct code_part code = { .bytes = buf_span(&r->text), .container = "constant" };
		bool is_code =
			bitcode_constant_at(&r->bitcode, r->b.record_at).use == CONSTANT_CODE &&
			!span_is_zero(code.bytes);
		if (!(is_code ? reading_decoded_member(r->reading, code) : read_host_array(r)))
			return false;
	} while (r->b.event != BIT_DONE);
	return true;
}

static bool read_module(struct bitcode_reader *r)
{
	struct reading *reading = r->reading;

	if (is_for_cpu(buf_span(&r->bitcode.triple)) && reading_skips_host_code(reading))
		return read_host_module(r);
	if (!reading_begin(reading) || !describe(reading, &r->bitcode))
		return false;
	r->stream_at = (size_t)(r->bitcode.stream.data - reading->part.bytes.data);
	return !(reading_wants_regions(reading) || r->bitcode.embeds_code) || read_contents(r);
}

bool bitcode_read(struct reading *reading)
{
	struct bitcode_reader r = { .reading = reading,
				    .users = { .find = bitcode_find_users, .module = &r.bitcode } };
	bool ok = bitcode_parse(reading->part.bytes, &r.bitcode, reading->err) && read_module(&r);

	bitcode_free(&r.bitcode);
	bitstream_free(&r.b);
	buf_free(&r.text);
	stores_free(&r.stores);
	free(r.users.list.at);
	return ok;
}
