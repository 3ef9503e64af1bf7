/* Carries a text across the map: a vendor's reply to the real names, or a log to the aliases. */
#ifndef TRANSLATE_TRANSLATE_H
#define TRANSLATE_TRANSLATE_H

#include "translate/log_mask.h"
#include "translate/pieces.h"
#include "translate/shortened.h"

struct translator {
	struct dictionary dictionary;
	struct log_line line;
	struct log_mask mask;
	struct shortened_names shortened;
	struct wrapped_names wrapped;
	struct ranges identifiers; /* scratch */
};

/* `rules` has the patterns to mask in an outgoing text. `translator_ret` needs translator_free even
 * after a failure. */
bool translator_open(const struct map *map, bool outgoing, const struct rules *rules,
		     struct translator *translator_ret, struct error *err);
void translator_free(struct translator *translator);

/* Appends the translation of the next line, with its line end, to `out`. */
bool translate_line(struct translator *translator, struct span line, struct buf *out,
		    struct error *err);

/* A step of that: whole words, mangled and shortened names, and the hashes of files. */
bool translate_words(struct translator *translator, struct error *err);

#endif
