#include "code/spirv/spirv.h"

/* The first word of each constant that has only one, by id; zeros for any other id. */
static void learn_words(const struct spirv *module, uint32_t *words)
{
	for (size_t at = 0; at < module->functions_at; at += spirv_op_at(module, at).bytes.len) {
		struct spirv_op op = spirv_op_at(module, at);

		if (op.code == OP_CONSTANT && op.count == 4 && spirv_word(op, 2) < module->bound)
			words[spirv_word(op, 2)] = spirv_word(op, 3);
	}
}

bool spirv_stored_words(const struct spirv *module, struct buf *text_ret, struct error *err)
{
	uint32_t *words = alloc_array(module->bound, sizeof *words, err);
	bool ok = words != NULL;

	if (ok)
		learn_words(module, words);
	for (size_t at = module->functions_at; ok && at < module->words.len;
	     at += spirv_op_at(module, at).bytes.len) {
		struct spirv_op op = spirv_op_at(module, at);
		uint32_t id = spirv_word(op, 2);
		uint8_t bytes[4];

		if (op.code != OP_STORE)
			continue;
		put_le(bytes, sizeof bytes, id < module->bound ? words[id] : 0);
		ok = buf_append(text_ret, SPAN_OF_OBJECT(bytes), err);
	}
	free(words);
	return ok;
}
