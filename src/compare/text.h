/* Explains what may change in text: paths, compiler strings, redactions and renamed words. */
#ifndef COMPARE_TEXT_H
#define COMPARE_TEXT_H

#include "compare/masks.h"

/* Explains masked paths and compiler strings. */
bool explain_paths(struct checker *c, const struct text *text);
/* The same, and also redactions and aliases. */
bool explain_text(struct checker *c, const struct text *text);
/* The same, for the usual cases. */
bool explain_string(struct checker *c, struct pair p);
bool explain_file_name(struct checker *c, struct pair p, struct removal removal);
bool explain_host_text(struct checker *c, struct pair p, struct removal removal);

#endif
