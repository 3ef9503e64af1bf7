/* Carries a text across the map: a vendor's reply to the real names, or a log to the aliases. */
#ifndef NAMES_TRANSLATE_H
#define NAMES_TRANSLATE_H

#include "names/dictionary.h"

/* Appends the translation of one line to `out`. */
bool translate_line(struct dictionary *dictionary, struct span line, struct buf *out,
		    struct error *err);

#endif
