#include "names/learned.h"

#include "names/name_parts.h"

/* A longer word gets no alias that suits its tail, which is then reported. */
#define LONGEST_HOST (4 * KIB)

bool used_texts_add(struct used_texts *texts, struct span text, unsigned uses, struct error *err)
{
	size_t number;

	if (!vec_reserve(&texts->uses, texts->uses.len + 1, err) ||
	    !table_add(&texts->table, text, &number, err))
		return false;
	if (number == texts->uses.len)
		texts->uses.at[texts->uses.len++] = 0;
	texts->uses.at[number] |= uses;
	return true;
}

void used_texts_free(struct used_texts *texts)
{
	table_free(&texts->table);
	free(texts->uses.at);
}

static bool learn_sharing(struct names *names, const struct code_name *name, struct error *err)
{
	if (!name->table.len)
		return true;

	size_t start = name->text.data - name->table.data, from = start;
	struct span tail = word_first(name->text);

	while (from && start - from < LONGEST_HOST && is_word_byte(name->table.data[from - 1]))
		from--;
	if (from == start || tail.data != name->text.data)
		return true;
	return table_insert(&names->tails, tail, err) &&
	       table_insert(&names->hosts,
			    symbol_core(span_cut(name->table, from, start - from + tail.len)), err);
}

static bool learn_argument(struct names *names, const struct code_name *name, struct error *err)
{
	struct span kernel = symbol_core(name->kernel);
	struct buf *key = &names->scratch;
	uint8_t nul = 0;

	for (struct range word = { 0 }; word_next(name->text, &word);) {
		key->len = 0;
		if (!buf_append(key, word_first(kernel), err) ||
		    !buf_append(key, (struct span){ .data = &nul, .len = 1 }, err) ||
		    !buf_append(key, span_range(name->text, word), err) ||
		    !table_insert(&names->arguments, buf_span(key), err))
			return false;
	}
	return true;
}

bool names_learn(struct names *names, const struct code_name *name, struct error *err)
{
	if (!learn_sharing(names, name, err))
		return false;
	switch (name->use) {
	case NAME_SECTION:
	case NAME_LABEL:
	case NAME_WORDS:
	case NAME_FIXED:
		return true;
	case NAME_ARGUMENT:
		return learn_argument(names, name, err);
	default:
		return used_texts_add(&names->cores, symbol_core(name->text), USE_BIT(name->use),
				      err);
	}
}

bool names_learn_record(struct names *names, struct span name, struct error *err)
{
	return table_insert(&names->records, name, err);
}

void names_free(struct names *names)
{
	used_texts_free(&names->cores);
	table_free(&names->records);
	table_free(&names->arguments);
	table_free(&names->hosts);
	table_free(&names->tails);
	buf_free(&names->scratch);
	*names = (struct names){ 0 };
}
