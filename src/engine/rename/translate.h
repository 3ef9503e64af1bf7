/* Carries a text across the map: a vendor's reply to the real names, or a log to the aliases. */
#ifndef ENGINE_RENAME_TRANSLATE_H
#define ENGINE_RENAME_TRANSLATE_H

#include "engine/rename/dictionary.h"

/* Appends the translation of one line to `out`. */
bool translate_line(struct dictionary *dictionary, struct span line, struct buf *out,
		    struct error *err);

#endif
