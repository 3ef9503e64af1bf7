#include "code/encode.h"

static int by_offset_and_length(const void *a, const void *b)
{
	const struct edit *x = a, *y = b;
	int order = order_of(x->offset, y->offset);

	return order ? order : order_of(x->len, y->len);
}

static void sort_edits(struct encoding *e)
{
	vec_sort(&e->edits->list, by_offset_and_length);
	e->sorted = e->edits->list.len;
}

static size_t first_edit_from(const struct encoding *e, uint64_t offset)
{
	return first_from(&(struct edit){ .offset = offset }, e->edits->list.at, e->sorted,
			  sizeof(struct edit), edit_order);
}

struct edits encoding_edits_of(const struct encoding *e, const struct encoded_text *text)
{
	size_t first = first_edit_from(e, text->offset);

	return edits_slice(e->edits, first, first_edit_from(e, text->offset + text->len) - first);
}

static bool edits_any_text(const struct code_part *image, const struct edits *edits)
{
	vec_each(edit, &edits->list)
		if (edit->offset >= image->bytes.len)
			return image->texts.list.len != 0;
	return false;
}

bool code_encode(const struct code_part *image, const struct limits *limits, struct codec *codec,
		 struct edits *edits, struct error *err)
{
	struct encoding e = {
		.image = image, .limits = limits, .codec = codec, .edits = edits, .err = err
	};
	bool ok = true;

	if (!code_encoder(image->format) || !edits_any_text(image, edits))
		return true;
	/* Coverage tables come first, since one may lie in another text. */
	sort_edits(&e);
	vec_each(text, &image->texts.list)
		if (text->table.len && encoding_edits_of(&e, text).list.len)
			ok = ok && coverage_encode(&e, text);
	sort_edits(&e);
	rehashes_sort(&e.rehashes);
	ok = ok && code_encoder(image->format)(&e);
	free(e.rehashes.at);
	return ok;
}
