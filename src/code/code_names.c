#include "code/code_names.h"

#include "base/word.h"

static const struct {
	enum code_format format;
	names_reader *read;
} readers[] = {
	{ .format = CODE_ELF, .read = elf_names },
	{ .format = CODE_BITCODE, .read = bitcode_names },
	{ .format = CODE_SPIRV, .read = spirv_names },
	{ .format = CODE_STATIC_ARCHIVE, .read = static_archive_names },
};

bool code_names_read(const struct code_part *part, const struct limits *limits,
		     struct code_names *names_ret, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(readers); i++)
		if (readers[i].format == part->format)
			return readers[i].read(part->bytes, limits, names_ret, err);
	return true;
}

void code_names_free(struct code_names *names)
{
	free(names->list.at);
	arena_free(&names->copies);
}

bool code_names_add(struct code_names *names, struct code_name name, struct error *err)
{
	return name.text.len ? vec_push(&names->list, err, name) : true;
}

bool code_names_add_mangled(struct code_names *names, struct code_name text, bool with_rest,
			    struct error *err)
{
	struct span whole = text.text;
	size_t done = 0;

	for (struct range word = { 0 }; word_next(whole, &word);) {
		struct code_name mangled = { .text = span_range(whole, word),
					     .use = NAME_LOCAL,
					     .place = text.place };

		if (!span_starts(mangled.text, "_Z"))
			continue;
		text.text = span_cut(whole, done, with_rest ? word.from - done : 0);
		if (!code_names_add(names, text, err) || !code_names_add(names, mangled, err))
			return false;
		done = word.to;
	}
	text.text = span_from(whole, with_rest ? done : whole.len);
	return code_names_add(names, text, err);
}
