/* Explains what may change in text: paths, compiler strings, redactions and renamed words. */
#ifndef COMPARE_EXPLAIN_TEXT_H
#define COMPARE_EXPLAIN_TEXT_H

#include "compare/masks.h"

/* Explains masked paths and compiler strings. */
bool explain_paths(struct checker *c, const struct text *text);
/* The same, and also redactions and aliases. */
bool explain_text(struct checker *c, const struct text *text);
/* Call explain_text with TEXT_STRING and with TEXT_FILE_NAME. */
bool explain_string(struct checker *c, struct pair p);
bool explain_file_name(struct checker *c, struct pair p, struct removal removal);
/* Calls explain_text with TEXT_HOST, and then explain_identifiers. */
bool explain_host_text(struct checker *c, struct pair p, struct removal removal);

/* The place of the alias that covers the changed byte at `at`, or an empty range. The end of the
 * pair may cut it short. */
struct range alias_around(const struct checker *c, struct pair p, size_t at);
/* Explains each name that became its alias in the map. Without a map it does nothing. */
void explain_aliases(struct checker *c, struct pair p);
/* The same for a name that may end within the stem of its last alias, as in a record. */
bool explain_cut_aliases(struct checker *c, struct pair p);

#endif
