/* Overwrites text, and leaves its printf conversions working. */
#ifndef DETECT_MASK_H
#define DETECT_MASK_H

#include "base/ranges.h"

#define MASK 'x'

/* The length of the printf conversion that `text`, which is not empty, starts with, or 0. */
size_t conversion_length(struct span text);
/* `r` without the parts of printf conversions that start before it or end after it. */
struct range outside_conversions(struct span bytes, struct range r);
/* Overwrites all but printf conversions. */
void mask_text(struct mut_span text);
/* Whether only a root, masks, separators, dots and printf conversions are left. */
bool is_masked(struct span text);

#endif
