#include "code/code_names.h"

#include "base/word.h"
#include "code/spirv/spirv.h"

enum { OP_ASM_INTEL = 5610 };

static struct code_name operand(struct spirv_op op, size_t index, enum name_use use,
				const char *place)
{
	return (struct code_name){ .text = span_string(spirv_tail(op, index)),
				   .use = use,
				   .place = place };
}

/* The translator finds a kernel's argument types by a string "kernel_arg_type.NAME.TYPES". */
static bool add_string(struct code_name string, struct code_names *names, struct error *err)
{
	struct range word = { 0 };

	if (!span_starts(string.text, "kernel_arg_type"))
		return code_names_add_mangled(names, string, false, err);
	word_next(string.text, &word);
	word_next(string.text, &word);

	struct code_name kernel = { .text = span_range(string.text, word),
				    .use = NAME_LOCAL,
				    .place = string.place };
	string.text = span_from(string.text, word.to);
	return code_names_add(names, kernel, err) && code_names_add(names, string, err);
}

static bool add_instruction(struct spirv_op op, struct code_names *names, struct error *err)
{
	struct code_name name;

	switch (op.code) {
	case OP_ENTRY_POINT:
		return code_names_add(names, operand(op, 3, NAME_KERNEL, "entry point"), err);
	case OP_DECORATE:
		if (spirv_word(op, 2) != DECORATION_LINKAGE)
			return true;
		name = operand(op, 3, NAME_EXPORTED, "linkage name");
		if (spirv_word(op, op.count - 1) == LINKAGE_IMPORT)
			name.use = NAME_IMPORTED;
		return code_names_add(names, name, err);
	case OP_NAME:
		name = operand(op, 2, NAME_LABEL, "OpName");
		if (span_has(name.text, "_Z"))
			name.use = NAME_LOCAL;
		return code_names_add(names, name, err);
	case OP_MEMBER_NAME:
		return code_names_add(names, operand(op, 3, NAME_WORDS, "OpName"), err);
	case OP_STRING:
		return add_string(operand(op, 2, NAME_WORDS, "OpString"), names, err);
	case OP_ASM_INTEL:
		return code_names_add(names, operand(op, 5, NAME_FIXED, "inline assembly"), err);
	default:
		return true;
	}
}

bool spirv_names(struct span bytes, const struct limits *limits, struct code_names *names,
		 struct error *err)
{
	struct spirv module = { 0 };
	bool ok = spirv_parse(bytes, &module, err);

	(void)limits;
	names->image_parses = ok;
	for (size_t at = 0; ok && at < module.words.len;) {
		struct spirv_op op = spirv_op_at(&module, at);

		ok = add_instruction(op, names, err);
		at += op.bytes.len;
	}
	free(module.ids);
	return ok;
}
