#include "base/edit.h"

bool edits_fill(struct edits *edits, uint64_t offset, uint64_t len, uint8_t fill, struct error *err)
{
	struct edit edit = { .offset = offset, .len = len, .bytes_at = EDIT_FILLS, .fill = fill };

	return !len || vec_push(&edits->list, err, edit);
}

bool edits_put(struct edits *edits, uint64_t offset, struct span bytes, struct error *err)
{
	struct edit edit = { .offset = offset, .len = bytes.len, .bytes_at = edits->bytes.len };

	if (!bytes.len)
		return true;
	return buf_append(&edits->bytes, bytes, err) && vec_push(&edits->list, err, edit);
}

bool edits_append(struct edits *edits, const struct edits *from, struct error *err)
{
	for (size_t i = 0; i < from->list.len; i++) {
		struct edit edit = from->list.at[i];

		if (edit.bytes_at != EDIT_FILLS) {
			struct span bytes =
				span_cut(buf_span(&from->bytes), edit.bytes_at, edit.len);

			edit.bytes_at = edits->bytes.len;
			if (!buf_append(&edits->bytes, bytes, err))
				return false;
		}
		if (!vec_push(&edits->list, err, edit))
			return false;
	}
	return true;
}

struct edits edits_slice(const struct edits *edits, size_t first, size_t count)
{
	assert(first + count <= edits->list.len);
	return (struct edits){ .list = { .at = count ? edits->list.at + first : NULL,
					 .len = count },
			       .bytes = edits->bytes };
}

static void restore_bits(uint8_t *byte, uint8_t old, uint8_t bits)
{
	*byte = (uint8_t)((*byte & ~bits) | (old & bits));
}

void edits_apply(const struct edits *edits, struct mut_span bytes, uint64_t base)
{
	vec_each(edit, &edits->list) {
		uint64_t from = max_size(edit->offset, base);
		uint64_t to = min_size(edit->offset + edit->len, base + bytes.len);

		if (from >= to)
			continue;

		struct mut_span place = mut_cut(bytes, from - base, to - from);
		uint8_t first = place.data[0], last = place.data[place.len - 1];

		if (edit->bytes_at == EDIT_FILLS)
			mut_fill(place, edit->fill);
		else
			memcpy(place.data,
			       edits->bytes.data + edit->bytes_at + (from - edit->offset),
			       place.len);
		if (from == edit->offset)
			restore_bits(place.data, first, edit->spared_first);
		if (to == edit->offset + edit->len)
			restore_bits(place.data + place.len - 1, last, edit->spared_last);
	}
}

void edits_clear(struct edits *edits)
{
	edits->list.len = edits->bytes.len = 0;
}

void edits_free(struct edits *edits)
{
	free(edits->list.at);
	buf_free(&edits->bytes);
	*edits = (struct edits){ 0 };
}
