/* Stores each edited array of bytes as the ids of other constants. */
#include "code/encode.h"
#include "code/spirv/spirv.h"

#define MASK 'x'

struct spirv_writer {
	struct encoding *e;
	struct spirv module;
	struct spirv_array array;
	/* Those that are defined before `learned_to`: an array may not refer forward. */
	uint32_t constant_of[256];
	size_t learned_to;
};

static void learn_constants(struct spirv_writer *w, size_t end)
{
	while (w->learned_to < end) {
		struct spirv_op op = spirv_op_at(&w->module, w->learned_to);
		struct spirv_id result = spirv_id(&w->module, spirv_word(op, 2));

		if ((op.code == OP_CONSTANT || op.code == OP_CONSTANT_NULL) &&
		    result.roles & ROLE_BYTE)
			w->constant_of[result.byte] = spirv_word(op, 2);
		w->learned_to += op.bytes.len;
	}
}

/* The module has a constant only for each byte that it uses, and none can be added. A path always
 * brings a separator along, which hides a folder as well as the usual mask does. */
static uint32_t constant_for(const struct spirv_writer *w, uint8_t byte, bool is_text)
{
	for (const char *other = "/\\."; is_text && byte == MASK && *other; other++)
		if (!w->constant_of[byte] && w->constant_of[(uint8_t)*other])
			return w->constant_of[(uint8_t)*other];
	return w->constant_of[byte];
}

static bool store_array(struct spirv_writer *w, const struct encoded_text *text)
{
	struct encoding *e = w->e;
	struct edits edits = encoding_edits_of(e, text);
	struct spirv_op op = spirv_op_at(&w->module, text->place);
	bool is_text = constant_is_text(spirv_id(&w->module, spirv_word(op, 2)).use);

	learn_constants(w, text->place);
	if (!spirv_read_array(&w->module, text->place, &w->array, e->err))
		return false;
	edits_apply(&edits, buf_mut(&w->array.text), text->offset);
	for (size_t i = 0; i < w->array.text.len; i++) {
		const uint8_t *place = w->array.places.at[i];
		uint32_t constant = constant_for(w, w->array.text.data[i], is_text);
		uint8_t word[4];

		if (w->array.text.data[i] == spirv_id(&w->module, le32(place)).byte)
			continue;
		if (!constant)
			return fail(e->err, ST_CORRUPT,
				    "a string's encoding has no room for its mask");
		put_le(word, sizeof word, constant);
		if (!edits_put(e->edits, (size_t)(place - e->image->bytes.data),
			       SPAN_OF_OBJECT(word), e->err))
			return false;
	}
	return true;
}

bool spirv_encode(struct encoding *e)
{
	struct spirv_writer w = { .e = e };
	bool ok = spirv_survey(e->image->bytes, &w.module, e->err);

	vec_each(text, &e->image->texts.list)
		if (ok && !text->table.len && encoding_edits_of(e, text).list.len)
			ok = store_array(&w, text);
	spirv_array_free(&w.array);
	free(w.module.ids);
	return ok;
}
