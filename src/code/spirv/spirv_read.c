#include "code/spirv/spirv.h"

#include "base/activity.h"
#include "code/reading.h"

#define IN_NAME "it is in a kernel name or an instruction that the compiler reads"

struct spirv_reader {
	struct reading *reading;
	struct spirv module;
	struct spirv_array array;
	struct array_users users;
};

bool spirv_probe(struct span head)
{
	return span_starts(head, "\x03\x02\x23\x07");
}

bool spirv_is_likely(struct span head)
{
	/* Version 1.x, and the reserved word. */
	return head.len >= SPIRV_HEADER_SIZE && (le32(head.data + 4) & 0xffff00ff) == 0x10000 &&
	       le32(head.data + 16) == 0;
}

/* Mangled names tie debug info together across modules. */
static bool is_link_name(unsigned roles, struct span text)
{
	return !(roles & ROLE_FILE) && span_starts(text, "_Z") && !span_has(text, "/") &&
	       !span_has(text, "\\");
}

/* The translator passes argument types in strings that no instruction refers to. Only the name of a
 * lambda can hold a path, and that comes after a space. */
static bool names_argument_types(unsigned roles, struct span text)
{
	struct span key = span_cut(text, 0, span_find_byte(text, ' '));

	return !roles && span_starts(key, "kernel_arg_") && !span_has(key, "/") &&
	       !span_has(key, "\\");
}

static enum kind debug_text_kind(struct spirv_op op, unsigned roles)
{
	if (roles & ROLE_FLAGS)
		return KIND_COMMAND_LINE;
	return roles & ROLE_COMPILER || op.code == OP_MODULE_PROCESSED ? KIND_COMPILER_ID
								       : KIND_DEBUG_INFO;
}

static bool read_text(struct spirv_reader *r, struct spirv_op op)
{
	struct span tail = spirv_tail(op, spirv_text_index(op.code)), text = span_string(tail);
	struct region region = reading_at(r->reading, text, REGION_TEXT);
	struct image_facts *facts = &r->reading->part.facts;
	unsigned roles =
		op.code == OP_STRING ? spirv_id(&r->module, spirv_word(op, 1)).roles : ROLE_FILE;

	if (op.code == OP_NAME || op.code == OP_MEMBER_NAME) {
		facts->name_bytes += text.len;
		region.symbol = text;
		region.looked_up = IN_NAME;
	} else if (roles & ROLE_SEMANTIC || is_link_name(roles, text) ||
		   names_argument_types(roles, text)) {
		facts->debug_names += is_link_name(roles, text);
		region.symbol = span_cut(text, 0, is_link_name(roles, text) ? text.len : 0);
		region.looked_up = IN_NAME;
	} else {
		region.role = roles == ROLE_DEBUG ? REGION_DEBUG_NAME : REGION_DEBUG_STRING;
		region.kind = debug_text_kind(op, roles);
	}
	return reading_padding(r->reading, span_from(tail, text.len)) &&
	       reading_region(r->reading, &region);
}

static bool read_array(struct spirv_reader *r, struct spirv_op op, size_t at)
{
	enum constant_use use = spirv_id(&r->module, spirv_word(op, 2)).use;
	struct decoded text;

	return reading_decode_editable(r->reading, buf_span(&r->array.text), SPIRV_HEADER_SIZE + at,
				       (struct encoded_text){ .place = at }, &text) &&
	       constant_read(
		       r->reading, &text, use, (struct span){ 0 },
		       (struct module_array){ .users = &r->users, .array = spirv_word(op, 2) });
}

static bool is_linkage(struct spirv_op op)
{
	return op.code == OP_DECORATE && spirv_word(op, 2) == DECORATION_LINKAGE;
}

/* The name that an OpDecorate exports a variable by, or nothing. */
static struct span exported_variable(const struct spirv *module, struct spirv_op op)
{
	bool exports = is_linkage(op) && spirv_word(op, op.count - 1) != LINKAGE_IMPORT &&
		       spirv_id(module, spirv_word(op, 1)).roles & ROLE_VARIABLE;

	return exports ? span_string(spirv_tail(op, 3)) : (struct span){ 0 };
}

static bool read_other(struct spirv_reader *r, struct spirv_op op)
{
	bool has_ids_only = op.code == OP_CONSTANT || op.code == OP_CONSTANT_NULL ||
			    op.code == OP_CONSTANT_COMPOSITE || op.code == OP_EXT_INST;
	struct region region =
		reading_at(r->reading, op.bytes, has_ids_only ? REGION_NUMBERS : REGION_TEXT);
	struct span variable = exported_variable(&r->module, op);

	if (op.code == OP_ENTRY_POINT &&
	    !reading_symbol(r->reading, SYMBOL_KERNEL, span_string(spirv_tail(op, 3))))
		return false;
	if (variable.len && !reading_symbol(r->reading, SYMBOL_VARIABLE, variable))
		return false;
	if (op.code == OP_ENTRY_POINT || is_linkage(op))
		region.symbol = span_string(spirv_tail(op, 3));
	region.fixed = IN_NAME;
	return reading_region(r->reading, &region);
}

/* Steps *at past what it read. */
static bool read_declaration(struct spirv_reader *r, size_t *at)
{
	struct spirv_op op = spirv_op_at(&r->module, *at);
	size_t start = *at;

	if (!activity_continue(r->reading->err) ||
	    !spirv_read_array(&r->module, *at, &r->array, r->reading->err))
		return false;
	*at = r->array.text.len ? r->array.end : *at + op.bytes.len;
	if (r->array.text.len)
		return read_array(r, op, start);
	return spirv_text_index(op.code) ? read_text(r, op) : read_other(r, op);
}

static bool read_stores(struct spirv_reader *r)
{
	struct buf text = { 0 };
	bool ok = spirv_stored_words(&r->module, &text, r->reading->err) &&
		  constant_read_stores(r->reading, buf_span(&text),
				       SPIRV_HEADER_SIZE + r->module.functions_at);

	buf_free(&text);
	return ok;
}

static bool read_module(struct spirv_reader *r)
{
	struct region functions = reading_at(
		r->reading, span_from(r->module.words, r->module.functions_at), REGION_NUMBERS);
	struct image_facts *facts = &r->reading->part.facts;

	facts->code_hash = digest_of(functions.bytes);
	facts->target = span_of("spirv");
	facts->for_gpu = true;
	for (size_t at = 0; at < r->module.functions_at;)
		if (!read_declaration(r, &at))
			return false;
	if (r->module.prints && !read_stores(r))
		return false;
	functions.fixed = "it is among the instructions";
	return reading_region(r->reading, &functions);
}

bool spirv_read(struct reading *reading)
{
	struct spirv_reader r = { .reading = reading,
				  .users = { .find = spirv_find_users, .module = &r.module } };
	bool ok = spirv_parse(reading->part.bytes, &r.module, reading->err) &&
		  reading_begin(reading) && read_module(&r);

	spirv_array_free(&r.array);
	free(r.module.ids);
	free(r.users.list.at);
	return ok;
}
