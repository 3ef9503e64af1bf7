#include "engine/stand_in.h"

#include "capture/allocations.h"

bool stand_in_make(struct stand_in stand_in, struct span chunk, uint64_t offset,
		   struct buf *bytes_ret, struct error *err)
{
	if (!buf_reset(bytes_ret, chunk.len, err))
		return false;

	struct mut_span bytes = buf_mut(bytes_ret);
	mut_fill(bytes, 0);
	for (size_t at = 0; stand_in.allocations &&
			    (at = next_pointer(stand_in.allocations, chunk, at)) < chunk.len;
	     at += POINTER_SIZE)
		mut_put(mut_from(bytes, at), span_cut(chunk, at, POINTER_SIZE));
	kept_copy(stand_in.kept, chunk, bytes, offset);
	return true;
}
