/* The text that instructions write from constants, as an unrolled loop over a constant
 * string does. */
#ifndef DETECT_INSTRUCTIONS_STORED_TEXT_H
#define DETECT_INSTRUCTIONS_STORED_TEXT_H

#include "base/ranges.h"

/* Printable constants that are written close together. Whatever else is written is left out. */
struct stored_text {
	struct range where; /* in the code, from the first character to the last */
	struct span text;   /* valid during the call */
	bool as_bytes;      /* each by a store of one byte; else by any stores, or by calls */
};

typedef bool stored_text_fn(void *context, const struct stored_text *stored);

/* `gpu` is as in "gfx942:xnack-". GPU families number their stores differently, so if it is not
 * known, each numbering is tried. A scheduler may reorder stores, so `each` gets each place in the
 * order of the code and in that of the offsets. Fails if `each` does, or if a signal asks to stop.
 */
bool each_stored_text(struct span code, struct span gpu, stored_text_fn *each, void *context);

#endif
