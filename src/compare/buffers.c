/* A withheld buffer is as long as it was. Its aligned words that point into the process's memory
 * stay, and all else is zeros. */
#include "compare/claims.h"

#define WORD 8

struct withholding {
	const struct ranges *memory;
	struct reader new;
	struct buf new_chunk;
	struct hash hash; /* of the new content so far */
	bool has_changed;
};

static bool is_pointer(const struct ranges *memory, uint64_t word)
{
	if (!memory->len || word < memory->at[0].from || word >= memory->at[memory->len - 1].to)
		return false;
	return ranges_overlap(memory, (struct range){ .from = word, .to = word + 1 });
}

static bool compare_chunk(void *context, struct span old, uint64_t offset, struct error *err)
{
	struct withholding *w = context;
	size_t at = 0;

	if (!buf_reset(&w->new_chunk, old.len, err) ||
	    !reader_read(&w->new, offset, buf_span(&w->new_chunk), err))
		return false;

	struct span new = buf_span(&w->new_chunk);
	for (; old.len - at >= WORD; at += WORD) {
		uint64_t word = le64(old.data + at);

		if (le64(new.data + at) != (is_pointer(w->memory, word) ? word : 0))
			break;
	}
	if (old.len - at >= WORD || !span_is_zero(span_from(new, at)))
		return fail(err, ST_CORRUPT,
			    "is not withheld as --remove buffer does it, at byte %zu", offset + at);
	w->has_changed |= !span_equal(old, new);
	w->hash = hash_continue(w->hash, new);
	return true;
}

bool compare_withheld(const struct session *s, const struct claim *claim, struct error *err)
{
	const struct entry *old = entry_of(s->old, claim->old), *new = entry_of(s->new, claim->new);
	struct withholding w = { .memory = &process_of(s, claim->old)->allocations,
				 .hash = content_hash((struct span){ 0 }) };

	if (old->size != new->size)
		return fail(err, ST_CORRUPT, "is %zu bytes, but what stands in for it is %zu",
			    old->size, new->size);
	if (!reader_open(&s->new->tree, new, &w.new, err))
		return false;

	bool ok = tree_stream(&s->old->tree, old, 0, compare_chunk, &w, err) &&
		  check_new_name(s, claim, w.has_changed, w.hash, err);
	buf_free(&w.new_chunk);
	return reader_close(&w.new, ok, err);
}
