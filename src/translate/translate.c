#include "translate/translate.h"

bool translator_open(const struct map *map, bool outgoing, const struct rules *rules,
		     struct translator *translator_ret, struct error *err)
{
	*translator_ret = (struct translator){ 0 };
	return dictionary_open(map, outgoing, &translator_ret->dictionary, err) &&
	       (!outgoing || log_mask_open(&translator_ret->mask, rules, err));
}

void translator_free(struct translator *t)
{
	dictionary_free(&t->dictionary);
	line_free(&t->line);
	log_mask_free(&t->mask);
	shortened_names_free(&t->shortened);
	wrapped_names_free(&t->wrapped);
	free(t->identifiers.at);
}

bool translate_line(struct translator *t, struct span line, struct buf *out, struct error *err)
{
	bool outgoing = t->dictionary.outgoing;
	struct span text = line;

	text.len -= span_ends(text, "\n");
	text.len -= span_ends(text, "\r");
	return line_start(&t->line, text, err) &&
	       (!outgoing || mask_paths_and_gpus(&t->mask, &t->line, err)) &&
	       translate_words(t, err) &&
	       translate_pieces(&t->dictionary, &t->wrapped, &t->line, err) &&
	       (!outgoing || mask_hits(&t->mask, &t->line, err)) &&
	       line_finish(&t->line, out, err) && buf_append(out, span_from(line, text.len), err);
}
