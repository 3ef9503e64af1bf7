/* The search for the bytes of buffers and arguments that the fault needs. */
#include "reduce/minimize.h"
#include "reduce/pieces.h"

/* No number is split, and so none turns into another. */
#define WORD 8
/* A round cuts all that is left into about so many chunks. So where every word is needed, it
 * takes no more runs than that to find out. */
#define CHUNKS 64
/* Another round follows if this one has dropped one word in so many. */
#define LEAST_GAIN 8

struct data_search {
	struct reducer *r;
	enum kind kind;
	struct kept_data fixed; /* stays in every candidate */
	struct kept_data items; /* may go */
	struct kept_data tried;
};

static bool is_pinned(const struct reducer *r, const struct kept_part *piece)
{
	const struct step *step = outline_step(&r->outline, piece->event);

	return step &&
	       (kind_of_piece(piece) == KIND_BUFFER ? step->keeps_buffers : step->keeps_arguments);
}

static bool start(struct data_search *s)
{
	struct reducer *r = s->r;
	bool ok = list_pieces(r, best_of(r)->removed | KIND_BIT(s->kind), &s->tried);

	vec_each(piece, &s->tried.parts) {
		struct kept_data *list = kind_of_piece(piece) == s->kind && !is_pinned(r, piece)
						 ? &s->items
						 : &s->fixed;

		ok = ok && vec_push(&list->parts, r->err, *piece);
	}
	return ok;
}

static void data_search_free(struct data_search *s)
{
	free(s->fixed.parts.at);
	free(s->items.parts.at);
	free(s->tried.parts.at);
}

static bool append(struct kept_data *list, const struct kept_data *from, struct range which,
		   struct error *err)
{
	for (size_t i = which.from; i < which.to; i++)
		if (!vec_push(&list->parts, err, from->parts.at[i]))
			return false;
	return true;
}

static void join_neighbours(struct kept_data *data)
{
	size_t kept = 0;

	kept_data_sort(data);
	vec_each(piece, &data->parts) {
		struct kept_part *last = kept ? &data->parts.at[kept - 1] : NULL;

		if (last && last->event == piece->event && last->part == piece->part &&
		    last->bytes.to == piece->bytes.from)
			last->bytes.to = piece->bytes.to;
		else
			data->parts.at[kept++] = *piece;
	}
	data->parts.len = kept;
}

static bool try_items(void *context, const struct ranges *items, bool *shows_ret, struct error *err)
{
	struct data_search *s = context;

	s->tried.parts.len = 0;
	if (!append(&s->tried, &s->fixed, (struct range){ 0, s->fixed.parts.len }, err))
		return false;
	vec_each(range, items)
		if (!append(&s->tried, &s->items, *range, err))
			return false;
	join_neighbours(&s->tried);
	return try_change(s->r, &(struct change){ .removes = KIND_BIT(s->kind), .data = &s->tried },
			  shows_ret);
}

/* Leaves only the items that are needed. */
static bool minimize_items(struct data_search *s)
{
	struct ranges needed = { 0 };
	size_t kept = 0;
	bool ok = minimize(s->items.parts.len, (struct subset_test){ try_items, s }, &needed,
			   s->r->err);

	vec_each(range, &needed)
		for (size_t i = range->from; i < range->to; i++)
			s->items.parts.at[kept++] = s->items.parts.at[i];
	s->items.parts.len = kept;
	free(needed.at);
	return ok;
}

/* An expected download has no bytes of its own, and counts as one. */
static size_t words_of(const struct kept_part *piece)
{
	return piece->part == PART_ALL
		       ? 1
		       : align_up(piece->bytes.to, WORD) / WORD - piece->bytes.from / WORD;
}

static size_t count_words(const struct kept_data *list)
{
	size_t words = 0;

	vec_each(piece, &list->parts)
		words += words_of(piece);
	return words;
}

/* Cuts the items into chunks. One that is no longer than a chunk is known to be needed, and joins
 * the fixed ones. */
static bool cut_items(struct data_search *s, size_t chunk_words)
{
	struct kept_data whole = s->items;
	bool ok = true;

	s->items = (struct kept_data){ 0 };
	vec_each(piece, &whole.parts) {
		struct kept_data *list = words_of(piece) > chunk_words ? &s->items : &s->fixed;
		struct kept_part chunk = *piece;

		for (; ok && words_of(&chunk) > chunk_words; chunk.bytes.to = piece->bytes.to) {
			chunk.bytes.to = (chunk.bytes.from / WORD + chunk_words) * WORD;
			ok = vec_push(&list->parts, s->r->err, chunk);
			chunk.bytes.from = chunk.bytes.to;
		}
		ok = ok && vec_push(&list->parts, s->r->err, chunk);
	}
	free(whole.parts.at);
	return ok;
}

static bool minimize_words(struct data_search *s)
{
	size_t fixed = s->fixed.parts.len;

	for (size_t words = count_words(&s->items), before = 0; words && words != before;) {
		if (!cut_items(s, (words + CHUNKS - 1) / CHUNKS) || !minimize_items(s) ||
		    !append(&s->items, &s->fixed, (struct range){ fixed, s->fixed.parts.len },
			    s->r->err))
			return false;
		s->fixed.parts.len = fixed;
		kept_data_sort(&s->items);
		before = words;
		words = count_words(&s->items);
		if (before - words < before / LEAST_GAIN)
			break;
	}
	return true;
}

bool withhold_all_buffers(struct reducer *r)
{
	struct data_search s = { .r = r, .kind = KIND_BUFFER };
	bool shows;

	r->stage = "no buffers";

	bool ok = !may_remove(r, KIND_BUFFER) ||
		  (start(&s) && try_items(&s, &(struct ranges){ 0 }, &shows, r->err));
	data_search_free(&s);
	return ok;
}

/* Where every item is needed, the kind still goes: with it go padding, and blobs that no record
 * names. */
static bool remove_the_rest(struct data_search *s)
{
	struct range all = { 0, s->items.parts.len };
	bool shows;

	return best_of(s->r)->removed & KIND_BIT(s->kind) ||
	       try_items(s, &(struct ranges){ .at = &all, .len = 1 }, &shows, s->r->err);
}

bool withhold_in_pieces(struct reducer *r, enum kind kind)
{
	struct data_search s = { .r = r, .kind = kind };

	if (!may_remove(r, kind))
		return true;
	r->stage = kind == KIND_BUFFER ? "fewer buffers" : "fewer arguments";

	bool ok = start(&s) && minimize_items(&s);
	r->stage = kind == KIND_BUFFER ? "less of the buffers" : "less of the arguments";
	ok = ok && minimize_words(&s) && remove_the_rest(&s);
	data_search_free(&s);
	return ok;
}
