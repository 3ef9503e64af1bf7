#include "store/payload.h"

#include "store/zip_directory.h"

static bool load(const struct reader *file, uint64_t at, size_t most, struct buf *into,
		 struct error *err)
{
	return buf_reset(into, min_size(file->size - at, most), err) &&
	       reader_read(file, at, buf_mut(into), err);
}

/* A zip's end says how long its directory is, and where that starts as the zip counts. */
static bool find_zip(const struct reader *file, struct buf *bytes, struct payload *payload,
		     struct error *err)
{
	uint64_t tail = file->size - min_size(file->size, ZIP_END_SIZE + UINT16_MAX);

	if (!load(file, tail, SIZE_MAX, bytes, err))
		return false;
	for (size_t comment = 0; comment + ZIP_END_SIZE <= bytes->len; comment++) {
		const uint8_t *end = bytes->data + bytes->len - comment - ZIP_END_SIZE;

		if (memcmp(end, "PK\5\6", 4) != 0 || le16(end + 20) != comment)
			continue;

		uint64_t end_at = file->size - comment - ZIP_END_SIZE, len = le32(end + 12),
			 stated = le32(end + 16);
		if (len < ZIP_ENTRY_SIZE || len + stated > end_at)
			return true;
		if (!load(file, end_at - len, ZIP_ENTRY_SIZE, bytes, err))
			return false;
		*payload = (struct payload){ .exists = span_starts(buf_span(bytes), "PK\1\2"),
					     .from = end_at - len - stated,
					     .lead = min_size(le32(bytes->data + 42), stated) };
		return true;
	}
	return true;
}

/* The archive starts a line, and is no text. */
static bool find_behind_script(const struct reader *file, struct buf *bytes,
			       struct payload *payload, struct error *err)
{
	if (!load(file, 0, 2, bytes, err))
		return false;
	if (!span_is(buf_span(bytes), "#!"))
		return true;
	if (!load(file, 0, IO_CHUNK, bytes, err))
		return false;
	for (struct span rest = buf_span(bytes); rest.len && !payload->exists;) {
		rest = span_from(rest, min_size(span_find_byte(rest, '\n') + 1, rest.len));

		struct span head = span_cut(rest, 0, min_size(rest.len, PACKING_HEAD_SIZE));
		*payload = (struct payload){ .exists = span_string(head).len < head.len &&
						       packing_is_likely(head, ""),
					     .from = bytes->len - rest.len };
	}
	return true;
}

bool payload_find(const struct reader *file, struct payload *payload_ret, struct error *err)
{
	struct buf bytes = { 0 };

	*payload_ret = (struct payload){ 0 };

	bool ok = find_zip(file, &bytes, payload_ret, err) &&
		  (payload_ret->exists || find_behind_script(file, &bytes, payload_ret, err));
	buf_free(&bytes);
	return ok;
}
