#include "code/spirv/spirv.h"

#include "code/code.h"
#include "code/constant.h"
#include "code/coverage.h"
#include "code/paths.h"

#define IN_NAME "it is in a kernel name or an instruction that the compiler reads"

struct reader {
	struct inspection *ins;
	struct spirv module;
	struct spirv_array array;
	struct debug_names names;
	uint32_t constant_of[256]; /* those defined so far: an array may not refer forward */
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
	return !(roles & ROLE_FILE) && span_starts(text, "_Z");
}

/* The translator passes argument types in strings that no instruction refers to. */
static bool is_read_by_compiler(unsigned roles, struct span text)
{
	return roles & ROLE_SEMANTIC || is_link_name(roles, text) ||
	       (!roles && span_starts(text, "kernel_arg_"));
}

static bool inspect_string(struct reader *r, struct region *text, struct spirv_op op)
{
	unsigned roles = spirv_id(&r->module, spirv_word(op, 1)).roles;
	struct inspection *ins = r->ins;

	if (is_read_by_compiler(roles, text->bytes)) {
		text->looked_up = IN_NAME;
		if (!region_inspect(ins, text))
			return false;
		inspection_image(ins)->debug_names += is_link_name(roles, text->bytes);
		/* If its start was masked as a folder, it only looked like such a string. */
		if (is_read_by_compiler(roles, text->bytes))
			return true;
	}
	if (roles == ROLE_DEBUG)
		return debug_name_inspect(ins, &r->names, text->bytes, text->offset);
	return debug_string_inspect(ins, text->bytes, text->offset,
				    spirv_text_kind(&r->module, op));
}

static bool inspect_text(struct reader *r, struct spirv_op op, size_t offset)
{
	size_t index = spirv_text_index(op.code);
	struct span tail = spirv_tail(op, index);
	struct region text = { span_string(tail), offset + 4 * index };

	if (!region_unowned(r->ins, span_from(tail, text.bytes.len), text.offset + text.bytes.len,
			    KIND_LEFTOVER))
		return false;
	if (op.code == OP_STRING)
		return inspect_string(r, &text, op);
	if (op.code == OP_NAME || op.code == OP_MEMBER_NAME) {
		inspection_image(r->ins)->name_bytes += text.bytes.len;
		text.looked_up = IN_NAME;
		return region_inspect(r->ins, &text);
	}
	return debug_string_inspect(r->ins, text.bytes, text.offset,
				    spirv_text_kind(&r->module, op));
}

/* The module has a constant only for each byte that it uses, and none can be added. A path always
 * brings a separator along, which hides a folder as well as the usual mask does. */
static uint32_t constant_for(const struct reader *r, uint8_t byte, bool is_text)
{
	for (const char *other = "/\\."; is_text && byte == MASK && *other; other++)
		if (!r->constant_of[byte] && r->constant_of[(uint8_t)*other])
			return r->constant_of[(uint8_t)*other];
	return r->constant_of[byte];
}

static bool rewrite_array(struct reader *r, bool is_text)
{
	for (int write = 0; write <= 1; write++) {
		for (size_t i = 0; i < r->array.text.len; i++) {
			uint8_t *place = r->array.places.at[i], byte = r->array.text.data[i];

			if (spirv_id(&r->module, le32(place)).byte == byte)
				continue;
			if (!constant_for(r, byte, is_text))
				return false;
			if (write)
				put_le(place, 4, constant_for(r, byte, is_text));
		}
	}
	return true;
}

static bool inspect_array(struct reader *r, size_t offset)
{
	struct span text = buf_span(&r->array.text);
	struct name_table table;
	bool is_text = !code_is_likely(text) && !coverage_is_table(text, &table);
	size_t edits = r->ins->edits;

	return constant_inspect(r->ins, text, offset) &&
	       (r->ins->edits == edits || r->ins->dry || rewrite_array(r, is_text) ||
		constant_not_rewritable(r->ins, offset, text.len));
}

/* Steps *at past what it inspected. */
static bool inspect_declaration(struct reader *r, size_t *at)
{
	struct spirv_op op = spirv_op_at(&r->module, *at);
	struct region rest = { op.bytes, SPIRV_HEADER_SIZE + *at, .fixed = IN_NAME };
	uint32_t result = spirv_word(op, 2);

	if (!spirv_read_array(&r->module, *at, &r->array, r->ins->err))
		return false;
	*at = r->array.text.len ? r->array.end : *at + op.bytes.len;
	if (r->array.text.len)
		return inspect_array(r, rest.offset);
	if (spirv_text_index(op.code))
		return inspect_text(r, op, rest.offset);
	if ((op.code == OP_CONSTANT || op.code == OP_CONSTANT_NULL) &&
	    spirv_id(&r->module, result).roles & ROLE_BYTE)
		r->constant_of[spirv_id(&r->module, result).byte] = result;
	return (op.code != OP_ENTRY_POINT ||
		inspection_add_kernel(r->ins, span_string(spirv_tail(op, 3)))) &&
	       region_inspect(r->ins, &rest);
}

bool spirv_inspect(struct inspection *ins, struct span bytes)
{
	struct reader r = { ins };
	bool ok = spirv_survey(bytes, &r.module, ins->err) &&
		  inspection_begin_image(ins, "spirv", bytes.len);
	size_t at = 0;

	while (ok && at < r.module.functions_at)
		ok = inspect_declaration(&r, &at);
	if (ok) {
		struct region functions = { span_from(r.module.words, at), SPIRV_HEADER_SIZE + at,
					    .fixed = "it is among the instructions" };
		struct image *image = inspection_image(ins);

		image->code_hash = digest_of(functions.bytes);
		image->target = "spirv";
		image->for_gpu = true;
		ok = region_inspect(ins, &functions);
	}
	spirv_array_free(&r.array);
	free(r.module.ids);
	return ok;
}
