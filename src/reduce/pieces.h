/* The data that the best candidate still holds, as the items of --keep-data that would keep it. */
#ifndef REDUCE_PIECES_H
#define REDUCE_PIECES_H

#include "reduce/reducer.h"

/* Of those kinds, with the input's numbers, and sorted. Each has its bytes, but for an expected
 * download, which is whole. `pieces_ret` starts empty. */
bool list_pieces(const struct reducer *r, kind_set kinds, struct kept_data *pieces_ret);

static inline enum kind kind_of_piece(const struct kept_part *piece)
{
	return piece->part >= PART_BUFFERS ? KIND_BUFFER : KIND_ARGUMENT;
}

#endif
