/* The words that the formats and compilers themselves put into code. They are no user's names, even
 * where one reads the same. */
#ifndef CODE_VOCABULARY_H
#define CODE_VOCABULARY_H

#include "base/ranges.h"

/* A string of metadata that the compiler or the loader acts on, such as "read_only". */
bool is_keyword(struct span word);
/* The run of word bytes, dots, dashes, pluses and commas around `r`. */
struct span term_around(struct span text, struct range r);
/* A keyword, or one such as "hidden_block_count_x", ".debug_line" or "llvm.loop.unroll". */
bool is_format_term(struct span term);
/* A word of a type that OpenCL or C has built in, such as "uint4" or "struct". */
bool is_builtin_type(struct span word);

#endif
