/* In SPIR-V only strings and constant arrays of bytes differ. No function does, and nothing
 * moves. */
#include "code/spirv/spirv.h"
#include "compare/code/formats.h"

#define ID_SIZE 4

struct spirv_pair {
	struct checker *c;
	struct pair file;
	struct spirv old;
	struct spirv_array old_array;
	struct array_users users;
	struct buf new_text;
};

static struct pair element(const struct spirv_pair *s, size_t index)
{
	return pair_at(s->file,
		       (struct span){ .data = s->old_array.places.at[index], .len = ID_SIZE });
}

/* The new side is read through the old side's constants, which must not have changed. */
static bool compare_array(struct spirv_pair *s, size_t at)
{
	if (!spirv_read_array(&s->old, at, &s->old_array, s->c->err) ||
	    !buf_reset(&s->new_text, s->old_array.text.len, s->c->err))
		return false;

	struct pair text = pair_of(&s->old_array.text, &s->new_text);
	for (size_t i = 0; i < text.old.len; i++) {
		struct spirv_id id = spirv_id(&s->old, le32(element(s, i).new.data));

		if (!(id.roles & ROLE_BYTE))
			return true;
		text.new.data[i] = id.byte;
	}
	if (pair_equal(text))
		return true;

	struct module_array array = { .users = &s->users,
				      .array = spirv_word(spirv_op_at(&s->old, at), 2) };
	if (!compare_constant(s->c, text, spirv_id(&s->old, (uint32_t)array.array).use, array) ||
	    !require_equal(s->c, text, "a SPIR-V constant"))
		return false;
	for (size_t i = 0; i < text.old.len; i++)
		restore(element(s, i));
	return true;
}

/* The translator passes the types of arguments in strings that no instruction refers to. */
static bool is_read_by_compiler(const struct spirv *module, struct spirv_op op, struct span text)
{
	if (op.code != OP_STRING)
		return op.code == OP_NAME || op.code == OP_MEMBER_NAME;

	unsigned roles = spirv_id(module, spirv_word(op, 1)).roles;
	struct span first_word = span_cut(text, 0, span_find_byte(text, ' '));
	bool is_path = span_has(first_word, "/") || span_has(first_word, "\\");

	return roles & ROLE_SEMANTIC || (!roles && !is_path &&
					 (span_starts(text, "kernel_arg_type.") ||
					  span_starts(text, "kernel_arg_type_qual.")));
}

static enum kind kind_of_string(const struct spirv *module, struct spirv_op op)
{
	if (op.code != OP_STRING)
		return op.code == OP_MODULE_PROCESSED ? KIND_COMPILER_ID : KIND_DEBUG_INFO;

	unsigned roles = spirv_id(module, spirv_word(op, 1)).roles;
	if (roles & ROLE_FLAGS)
		return KIND_COMMAND_LINE;
	return roles & ROLE_COMPILER ? KIND_COMPILER_ID : KIND_DEBUG_INFO;
}

static bool compare_string(struct spirv_pair *s, struct spirv_op op)
{
	struct pair tail = pair_at(s->file, spirv_tail(op, spirv_text_index(op.code)));
	struct pair text = pair_at(tail, span_string(tail.old));

	explain_zeros(s->c, pair_from(tail, text.old.len), by_default(KIND_LEFTOVER));
	if (is_read_by_compiler(&s->old, op, text.old))
		return explain_string(s->c, text);
	return explain_debug_string(s->c, text, kind_of_string(&s->old, op));
}

bool compare_spirv(struct checker *c, struct pair p)
{
	struct spirv_pair s = { .c = c,
				.file = p,
				.users = { .find = spirv_find_users, .module = &s.old } };
	bool ok = spirv_parse(p.old, &s.old, c->err);

	for (size_t at = 0; ok && at < s.old.functions_at;) {
		struct spirv_op op = spirv_op_at(&s.old, at);

		if (op.code == OP_ENTRY_POINT || op.code == SPIRV_DECORATE)
			explain_aliases(c, pair_at(p, spirv_tail(op, 3)));
		ok = spirv_text_index(op.code) ? compare_string(&s, op) : compare_array(&s, at);
		at += op.bytes.len;
	}
	spirv_array_free(&s.old_array);
	buf_free(&s.new_text);
	free(s.old.ids);
	free(s.users.list.at);
	return ok && require_equal(c, p, "the SPIR-V module");
}
