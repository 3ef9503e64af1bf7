/* In bitcode only strings differ: debug strings may be masked whole, and other text as in ELF
 * data. No instruction differs, and nothing moves. */
#include "code/bitcode/bitcode.h"
#include "code/bitcode/ids.h"
#include "compare/code/formats.h"

static bool explain_record(struct checker *c, const struct bitcode *survey,
			   struct array_users *users, const struct bitstream *b, struct pair text)
{
	if (b->block == BLOCK_IDENTIFICATION)
		return explain_debug_string(c, text, KIND_COMPILER_ID);
	if (b->block == BLOCK_MODULE && b->code == MODULE_SOURCE_NAME)
		return explain_file_name(c, text, by_default(KIND_DEBUG_INFO));
	if (bitcode_is_byte_array(b))
		return compare_constant(
			c, text, bitcode_constant_at(survey, b->record_at).use,
			(struct module_array){ .users = users, .array = b->record_at });
	if (b->block == BLOCK_VALUE_NAMES)
		return explain_string(c, pair_from(text, 1));
	if (b->block == BLOCK_TYPES && b->code == TYPE_STRUCT_NAME)
		return explain_string(c, text);
	if (b->block == BLOCK_MODULE && b->code == MODULE_SECTION_NAME)
		explain_aliases(c, text);
	return true;
}

static bool write_back(struct checker *c, struct bitstream *b, struct mut_span stream,
		       struct span text)
{
	struct edits edits = { 0 };
	bool ok = bitstream_encode(b, text, 0, &edits, c->err);

	edits_apply(&edits, stream, 0);
	edits_free(&edits);
	return ok;
}

/* What is left unexplained shows when the bytes are compared. */
static bool compare_records(struct checker *c, const struct bitcode *survey, struct pair stream)
{
	struct buf old_text = { 0 }, new_text = { 0 };
	struct array_users users = { .find = bitcode_find_users, .module = survey };
	struct bitstream old, new;
	bool ok;

	bitstream_start(&old, stream.old);
	bitstream_start(&new, mut_view(stream.new));
	while ((ok = bitstream_next(&old, c->err) && bitstream_next(&new, c->err)) &&
	       old.event != BIT_DONE) {
		if (old.at != new.at || old.ops.len != new.ops.len || old.event != new.event)
			break;
		if (old.event != BIT_RECORD || !old.ops.len ||
		    memcmp(old.ops.at, new.ops.at, old.ops.len * sizeof *old.ops.at) == 0)
			continue;
		ok = bitcode_text(&old, &old_text, c->err) &&
		     bitcode_text(&new, &new_text, c->err) &&
		     explain_record(c, survey, &users, &old, pair_of(&old_text, &new_text)) &&
		     write_back(c, &new, stream.new, buf_span(&new_text));
		if (!ok)
			break;
	}
	bitstream_free(&old);
	bitstream_free(&new);
	buf_free(&old_text);
	buf_free(&new_text);
	free(users.list.at);
	return ok;
}

/* A string may be masked whole only if all that refers to it describes the build. */
static bool explain_metadata(struct checker *c, struct pair text, unsigned uses)
{
	if (uses & STRING_USE_COMPILER)
		return explain_debug_string(c, text, KIND_COMPILER_ID);
	if (uses & STRING_USE_FLAGS)
		return explain_debug_string(c, text, KIND_COMMAND_LINE);
	if (uses && !(uses & ~(STRING_USE_FILE | STRING_USE_NAME)))
		return explain_debug_string(c, text, KIND_DEBUG_INFO);
	return explain_string(c, text);
}

static bool explain_strings(struct checker *c, struct pair p, const struct bitcode *old)
{
	bool ok = true;

	vec_each(string, &old->metadata.strings)
		ok = ok && explain_metadata(c, pair_at(p, string->text), string->uses);
	vec_each(table, &old->string_tables)
		explain_aliases(c, pair_at(p, *table));
	vec_each(string, &old->strings) {
		struct pair text = pair_at(p, string->text);

		if (ok && string->role == STRING_SOURCE_NAME)
			ok = explain_file_name(c, text, by_default(KIND_DEBUG_INFO));
		if (ok && string->role == STRING_PRODUCER)
			ok = explain_debug_string(c, text, KIND_COMPILER_ID);
		if (ok && string->role == STRING_SYMBOL)
			ok = explain_hex_names(c, text);
	}
	return ok;
}

static void explain_padding(struct checker *c, struct pair p, struct span stream)
{
	size_t from = (size_t)(stream.data - p.old.data);
	size_t header = min_size(from, BITCODE_WRAPPER_SIZE);

	explain_zeros(c, pair_cut(p, header, from - header), by_default(KIND_LEFTOVER));
	explain_zeros(c, pair_from(p, from + stream.len), by_default(KIND_LEFTOVER));
}

bool compare_bitcode(struct checker *c, struct pair p)
{
	struct bitcode old = { 0 };
	bool ok = bitcode_parse(p.old, &old, c->err) && explain_strings(c, p, &old) &&
		  compare_records(c, &old, pair_at(p, old.stream));

	if (ok)
		explain_padding(c, p, old.stream);
	bitcode_free(&old);
	return ok && require_equal(c, p, "the bitcode");
}
