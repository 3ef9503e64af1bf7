#include "store/member_order.h"

#include <xxhash.h>

#define START_SIZE (4 * KIB)
#define HEADERS_MOST (16 * KIB)
/* A file with less than one byte in this many that is not zero is quicker to write as it is. */
#define BLANK_RATIO 4096

static int by_likeness(const void *a, const void *b)
{
	const struct ordered_item *x = a, *y = b;
	int order = order_of(item_size(x->item), item_size(y->item));

	order = order ? order : order_of(x->start_digest, y->start_digest);
	/* Stored files are named after their content. */
	order = order ? order : strcmp(path_base(x->item->path), path_base(y->item->path));
	return order ? order : strcmp(x->item->path, y->item->path);
}

static int by_place(const void *a, const void *b)
{
	const struct ordered_item *x = a, *y = b;

	if (x->has_twin != y->has_twin)
		return x->has_twin - y->has_twin;
	return x->has_twin ? by_likeness(a, b) : strcmp(x->item->path, y->item->path);
}

static bool is_blank(const struct reader *reader, bool *blank_ret, struct error *err)
{
	uint8_t bytes[4 * START_SIZE];
	uint64_t filled = 0;

	*blank_ret = true;
	for (uint64_t at = 0; !reader->is_blank && *blank_ret && at < reader->size;) {
		struct mut_span piece = { .data = bytes,
					  .len = min_size(sizeof bytes, reader->size - at) };

		if (!reader_read(reader, at, piece, err))
			return false;
		for (size_t i = span_zeros(mut_view(piece)); i < piece.len; i++)
			filled += bytes[i] != 0;
		*blank_ret = filled <= reader->size / BLANK_RATIO;
		at += piece.len;
	}
	return true;
}

/* The digest stays 0 for a blank file. */
static bool take_digest(const struct sink *sink, struct ordered_item *file, struct error *err)
{
	uint8_t bytes[START_SIZE];
	struct mut_span start = { .data = bytes,
				  .len = min_size(sizeof bytes, item_size(file->item)) };
	struct reader reader;
	bool blank = false;

	if (!item_open(sink, file->item, &reader, err))
		return false;

	bool ok = reader_read(&reader, 0, start, err) &&
		  (reader.size < IO_CHUNK || is_blank(&reader, &blank, err));
	if (ok && !blank)
		file->start_digest = XXH3_64bits(start.data, start.len) | 1;
	return reader_close(&reader, ok, err);
}

static bool same_size(const struct ordered_item *a, const struct ordered_item *b)
{
	return item_size(a->item) == item_size(b->item);
}

bool member_order_make(const struct sink *sink, const struct items *items, uint64_t reach_most,
		       struct member_order *order_ret, struct error *err)
{
	size_t count = items->len;
	struct ordered_item *all = alloc_array(count, sizeof *all, err);

	*order_ret = (struct member_order){ .at = all };
	if (!all)
		return false;
	for (size_t i = 0; i < count; i++)
		all[i].item = &items->at[i];
	sort_array(all, count, sizeof *all, by_likeness);
	for (size_t i = 0; i < count; i++) {
		uint64_t size = item_size(all[i].item);
		bool shares_size = (i && same_size(&all[i - 1], &all[i])) ||
				   (i + 1 < count && same_size(&all[i], &all[i + 1]));

		if (shares_size && size && size + HEADERS_MOST <= reach_most &&
		    !take_digest(sink, &all[i], err))
			return false;
	}
	sort_array(all, count, sizeof *all, by_likeness);
	for (size_t i = 1; i < count; i++) {
		if (all[i].start_digest && all[i].start_digest == all[i - 1].start_digest &&
		    same_size(&all[i - 1], &all[i])) {
			all[i].has_twin = all[i - 1].has_twin = true;
			order_ret->reach = item_size(all[i].item) + HEADERS_MOST;
		}
	}
	sort_array(all, count, sizeof *all, by_place);
	return true;
}
