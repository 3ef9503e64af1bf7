/* In bitcode and SPIR-V only strings differ: debug strings may be masked whole, and other text as
 * in ELF data. No instruction differs, and nothing moves. */
#include "code/bitcode/bitcode.h"
#include "code/bitcode/ids.h"
#include "code/spirv/spirv.h"
#include "compare/rules.h"

static bool excuse_record(struct referee *r, const struct bitstream *b, struct pair text)
{
	if (b->block == BLOCK_IDENTIFICATION)
		return excuse_debug_string(r, text, KIND_COMPILER_ID);
	if (b->block == BLOCK_MODULE && b->code == MODULE_SOURCE_NAME)
		return excuse_text(r, text, TEXT_FILE_NAME, KIND_DEBUG_INFO);
	if (b->block == BLOCK_CONSTANTS &&
	    (b->code == CONSTANT_STRING || b->code == CONSTANT_C_STRING))
		return compare_constant(r, text);
	if (b->block == BLOCK_VALUE_NAMES ||
	    (b->block == BLOCK_TYPES && b->code == TYPE_STRUCT_NAME))
		return excuse_text(r, text, TEXT_DATA, KIND_SOURCE_PATH);
	return true;
}

static bool compare_records(struct referee *r, struct pair stream)
{
	struct buf old_text = { 0 }, new_text = { 0 };
	struct bitstream old, new;
	bool ok;

	bitstream_start(&old, stream.old);
	bitstream_start(&new, stream.new);
	while ((ok = bitstream_next(&old, r->err) && bitstream_next(&new, r->err)) &&
	       old.event != BIT_DONE) {
		/* What is left unexcused shows when the bytes are compared. */
		if (old.at != new.at || old.ops.len != new.ops.len || old.event != new.event)
			break;
		if (old.event != BIT_RECORD || !old.ops.len ||
		    memcmp(old.ops.at, new.ops.at, old.ops.len * sizeof *old.ops.at) == 0)
			continue;
		ok = bitstream_text(&old, &old_text, r->err) &&
		     bitstream_text(&new, &new_text, r->err) &&
		     excuse_record(r, &old,
				   (struct pair){ buf_span(&old_text), buf_span(&new_text) });
		if (!ok || !bitstream_rewrite(&new, buf_span(&new_text)))
			break;
	}
	bitstream_free(&old);
	bitstream_free(&new);
	buf_free(&old_text);
	buf_free(&new_text);
	return ok;
}

bool compare_bitcode(struct referee *r, struct pair p)
{
	struct bitcode old = { 0 };
	bool ok = bitcode_survey(p.old, &old, r->err);

	vec_each(string, &old.metadata.strings)
		ok = ok && (metadata_is_semantic(string)
				    ? excuse_text(r, pair_at(p, string->text), TEXT_DATA,
						  KIND_SOURCE_PATH)
				    : excuse_debug_string(r, pair_at(p, string->text),
							  metadata_kind(string)));
	vec_each(string, &old.strings) {
		if (ok && string->role == STRING_SOURCE_NAME)
			ok = excuse_text(r, pair_at(p, string->text), TEXT_FILE_NAME,
					 KIND_DEBUG_INFO);
		if (ok && string->role == STRING_PRODUCER)
			ok = excuse_debug_string(r, pair_at(p, string->text), KIND_COMPILER_ID);
	}
	if (ok) {
		size_t from = (size_t)(old.stream.data - p.old.data), to = from + old.stream.len;
		size_t header = min_size(from, BITCODE_WRAPPER_SIZE);

		excuse_zeros(r, pair_cut(p, header, from - header), KIND_LEFTOVER);
		excuse_zeros(r, pair_cut(p, to, p.old.len - to), KIND_LEFTOVER);
		ok = compare_records(r, pair_at(p, old.stream));
	}
	bitcode_free(&old);
	return ok && settle(r, p, "the bitcode");
}

struct spirv_pair {
	struct spirv old;
	struct spirv_array old_array;
	struct buf new_text;
};

static bool compare_array(struct referee *r, struct spirv_pair *s, struct pair p, size_t at)
{
	struct pair text;

	/* The new side is read through the old side's constants, which must not have changed. */
	if (!spirv_read_array(&s->old, at, &s->old_array, r->err) ||
	    !buf_reset(&s->new_text, s->old_array.text.len, r->err))
		return false;
	text = (struct pair){ buf_span(&s->old_array.text), buf_span(&s->new_text) };
	for (size_t i = 0; i < text.old.len; i++) {
		struct spirv_id id = spirv_id(
			&s->old, le32(p.new.data + (s->old_array.places.at[i] - p.old.data)));

		if (!(id.roles & ROLE_BYTE))
			return true;
		text.new.data[i] = id.byte;
	}
	if (pair_equal(text))
		return true;
	if (!compare_constant(r, text))
		return false;
	bool explained = pair_equal(text);
	for (size_t i = 0; explained && i < text.old.len; i++)
		excuse(pair_at(p, (struct span){ s->old_array.places.at[i], 4 }));
	return true;
}

static bool compare_strings(struct referee *r, struct pair p, const struct spirv *old,
			    struct spirv_op op)
{
	struct pair tail = pair_at(p, spirv_tail(op, spirv_text_index(op.code)));
	struct pair text = pair_at(tail, span_string(tail.old));
	bool is_debug =
		op.code != OP_NAME && op.code != OP_MEMBER_NAME &&
		!(op.code == OP_STRING && spirv_id(old, spirv_word(op, 1)).roles & ROLE_SEMANTIC);

	excuse_zeros(r, pair_cut(tail, text.old.len, tail.old.len - text.old.len), KIND_LEFTOVER);
	return is_debug ? excuse_debug_string(r, text, spirv_text_kind(old, op))
			: excuse_text(r, text, TEXT_DATA, KIND_SOURCE_PATH);
}

bool compare_spirv(struct referee *r, struct pair p)
{
	struct spirv_pair s = { 0 };
	bool ok = spirv_survey(p.old, &s.old, r->err);

	for (size_t at = 0; ok && at < s.old.functions_at;
	     at += spirv_op_at(&s.old, at).bytes.len) {
		struct spirv_op op = spirv_op_at(&s.old, at);

		ok = spirv_text_index(op.code) ? compare_strings(r, p, &s.old, op)
					       : compare_array(r, &s, p, at);
	}
	spirv_array_free(&s.old_array);
	buf_free(&s.new_text);
	free(s.old.ids);
	return ok && settle(r, p, "the SPIR-V module");
}
