/* Which records may have led to the fault, going by the memory that they touch.
 *
 * A framework puts many tensors into one allocation. So memory is cut into stretches wherever a
 * kernel's pointer leads, and each stretch is taken for one tensor. That is a guess: a kernel can
 * reach past it, or through a pointer that lies in memory. */
#ifndef REDUCE_NEARNESS_H
#define REDUCE_NEARNESS_H

#include "reduce/outline.h"

/* Gives `fault` the distance 0, an earlier step that touches the same stretch 1, one before that
 * which shares a stretch with it 2, and so on. All graphs count as one step. */
bool measure_distances(struct outline *outline, struct step *fault, struct error *err);

#endif
