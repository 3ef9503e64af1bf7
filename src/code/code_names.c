#include "code/code_names.h"

#include "base/word.h"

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
