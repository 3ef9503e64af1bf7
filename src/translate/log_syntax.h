/* How logs are written: escapes, colours, tables and prose. */
#ifndef TRANSLATE_LOG_SYNTAX_H
#define TRANSLATE_LOG_SYNTAX_H

#include "base/span.h"

#define LONGEST_ESCAPE (sizeof "\\u00e9" - 1)

/* Of the escape of JSON that starts at `at`, or 0. An escaped backslash starts none. */
size_t escape_length(struct span text, size_t at);
/* The length of the punctuation mark, escape or colour code that `text` starts with. It is 0 if
 * `text`, which is not empty, starts with a byte of a word. */
size_t mark_length(struct span text);
/* Empty if it starts with a mark. */
struct span leading_word(struct span text);

/* Whether only spaces lie between a word and the end of its line, or a border of a table. */
bool starts_cell(struct span before);
bool ends_cell(struct span after);

/* No word of prose does: it has a digit or an underscore, or is written like "gemmForward". */
bool looks_like_code(struct span word);
/* Whether a word of fewer than six bytes stands as a name does, as in "gemm(" or "kernel gemm". */
bool stands_as_name(struct span before, struct span word, struct span after);

#endif
