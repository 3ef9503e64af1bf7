#include "names/learned.h"

#include "code/vocabulary.h"
#include "names/image_renaming.h"
#include "names/name_parts.h"

/* How far back the start of a name is searched that has another name as its end. Past that, the
 * two get aliases that disagree, which is reported. */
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
		if (name->use == NAME_ARGUMENT_TYPE &&
		    is_builtin_type(span_range(name->text, word)))
			continue;
		key->len = 0;
		if (!buf_append(key, word_first(kernel), err) ||
		    !buf_append(key, (struct span){ .data = &nul, .len = 1 }, err) ||
		    !buf_append(key, span_range(name->text, word), err) ||
		    !table_insert(&names->arguments, buf_span(key), err))
			return false;
	}
	return true;
}

static bool learn_name(struct names *names, const struct code_name *name, struct error *err)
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
	case NAME_ARGUMENT_TYPE:
		return learn_argument(names, name, err);
	default:
		return used_texts_add(&names->cores, symbol_core(name->text),
				      NAME_USE_BIT(name->use), err);
	}
}

struct lesson {
	struct names *names;
	struct error *err;
};

static bool learn_region(void *context, const struct region *region)
{
	const struct lesson *l = context;
	struct code_name name = { .text = coverage_function(region->bytes), .use = NAME_LOCAL };

	return !is_coverage_name(region) || learn_name(l->names, &name, l->err);
}

/* Functions that were inlined or never used are named only in the coverage tables. */
static bool learn_coverage(struct names *names, struct span image, const struct limits *limits,
			   struct error *err)
{
	struct code_visitor visitor = { .region = learn_region,
					.context = &(struct lesson){ names, err } };
	struct code_memory memory = { 0 };
	bool ok = code_walk(image, &visitor, limits, &memory, err);

	code_memory_free(&memory);
	return ok;
}

bool names_learn_part(struct names *names, const struct code_part *part,
		      const struct limits *limits, struct error *err)
{
	struct code_names found = { 0 };
	bool parses = code_names_read(part, limits, &found, err),
	     ok = parses || err->status == ST_CORRUPT;

	vec_each(name, &found.list)
		ok = ok && (!parses || learn_name(names, name, err));
	ok = ok && (!found.has_coverage || learn_coverage(names, part->bytes, limits, err));
	code_names_free(&found);
	return ok;
}

bool names_merge(struct names *names, const struct names *from, struct error *err)
{
	for (size_t i = 0; i < from->cores.uses.len; i++)
		if (!used_texts_add(&names->cores, from->cores.table.keys.at[i],
				    from->cores.uses.at[i], err))
			return false;
	return table_insert_all(&names->arguments, &from->arguments, err) &&
	       table_insert_all(&names->hosts, &from->hosts, err) &&
	       table_insert_all(&names->tails, &from->tails, err);
}

void names_free(struct names *names)
{
	used_texts_free(&names->cores);
	used_texts_free(&names->records);
	table_free(&names->arguments);
	table_free(&names->hosts);
	table_free(&names->tails);
	buf_free(&names->scratch);
	*names = (struct names){ 0 };
}

void names_delete(struct names *names)
{
	if (names)
		names_free(names);
	free(names);
}
