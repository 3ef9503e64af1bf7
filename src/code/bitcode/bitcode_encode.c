/* Stores each edited record in the bits of the old one. */
#include "code/bitcode/bitcode.h"
#include "code/encode.h"

static bool step_to_record(struct bitstream *b, uint64_t place, struct error *err)
{
	do {
		if (!bitstream_next(b, err))
			return false;
		if (b->event == BIT_DONE)
			return fail(err, ST_CORRUPT, "an edit has changed how the bitcode parses");
	} while (b->event != BIT_RECORD || b->record_at != place);
	return true;
}

bool bitcode_encode(struct encoding *e)
{
	struct buf record = { 0 };
	struct bitstream b;
	struct span stream;

	if (!bitstream_locate(e->image->bytes, &stream, e->err))
		return false;

	bool ok = true;
	bitstream_start(&b, stream);
	vec_each(text, &e->image->texts.list) {
		struct edits edits = encoding_edits_of(e, text);

		if (!ok || text->table.len || !edits.list.len)
			continue;
		ok = step_to_record(&b, text->place, e->err) && bitcode_text(&b, &record, e->err);
		edits_apply(&edits, buf_mut(&record), text->offset);
		ok = ok && bitstream_encode(&b, buf_span(&record),
					    (size_t)(stream.data - e->image->bytes.data), e->edits,
					    e->err);
	}
	bitstream_free(&b);
	buf_free(&record);
	return ok;
}
