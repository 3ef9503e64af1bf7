/* The few things that are read off a pattern's text. No pattern is parsed: one that does not have
 * a simple shape is left to PCRE2 alone. Each `source` must be a valid pattern. */
#ifndef BASE_PATTERN_SHAPE_H
#define BASE_PATTERN_SHAPE_H

#include "base/memory.h"

/* Whether it is about characters, not bytes: it is UTF-8 beyond ASCII, or it has \p or \P. */
bool shape_is_unicode(const char *source);
/* Whether it has a repetition with no upper bound, which lets one attempt reach far. */
bool shape_repeats(const char *source);
/* Whether it opens with a lookahead, as ^(?=.*a)(?=.*b) does. */
bool shape_looks_ahead(const char *source);

/* Appends words such that every match starts with one of them, ignoring ASCII case. `falcon-\d+`
 * gives one, and `(?i)\b(falcon|acme)\b` two. A pattern of another shape gives none. */
bool shape_words(const char *source, struct arena *text, struct strings *words, struct error *err);

/* A pattern with the same first match, which wastes less time. NULL on error.
 *
 * If `\S+@` matches in the middle of a run of `\S`, it also matches one place earlier. So the first
 * match never starts there, and a lookbehind spares PCRE2 from walking the run from every place. */
const char *shape_skipping_runs(const char *source, struct arena *text, struct error *err);

/* Why it may not hit what its author meant, or NULL. */
const char *shape_doubt(const char *source);

#endif
