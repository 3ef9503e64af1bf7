/* A withheld buffer is as long as it was. Its aligned words that point into the process's memory
 * stay, unless each of them could as well be two token ids. So do the bytes that --keep-data names.
 * All else is zeros. */
#include "base/activity.h"
#include "compare/claims.h"

#define WORD 8
#define NOWHERE UINT64_MAX

struct withheld_pair {
	const struct ranges *memory;
	bool may_lack_pointers;
	struct kept_parts kept;
	size_t next_kept; /* none before it reaches the byte at hand */
	struct reader old, new;
	struct buf old_piece, new_piece;
	struct hash hash; /* of the new content so far */
	bool has_changed;
	uint64_t first_kept, first_zeroed; /* among the pointers, or NOWHERE */
	bool has_large_half;               /* a half of one is 2^20 or more: no token id */
};

static bool is_pointer(const struct ranges *memory, uint64_t word)
{
	if (word < memory->at[0].from || word >= memory->at[memory->len - 1].to ||
	    !(word & 0xffff0000))
		return false;
	return ranges_overlap(memory, (struct range){ .from = word, .to = word + 1 });
}

static bool has_large_half(uint64_t word)
{
	return word & 0xfff00000fff00000;
}

/* Bytes are asked for in order. */
static bool is_kept(struct withheld_pair *w, uint64_t offset)
{
	while (w->next_kept < w->kept.len && w->kept.at[w->next_kept].bytes.to <= offset)
		w->next_kept++;
	return w->next_kept < w->kept.len && w->kept.at[w->next_kept].bytes.from <= offset;
}

/* A word with a byte that is kept is there whole if it is a pointer that stays, and else has only
 * its kept bytes. This makes it look like any other word: whole, or zeros. */
static size_t take_out_kept(struct withheld_pair *w, struct pair p, uint64_t offset)
{
	for (size_t at = 0; w->next_kept < w->kept.len && at < p.old.len; at += WORD) {
		struct pair word = pair_cut(p, at, min_size(WORD, p.old.len - at));
		bool was_pointer = w->memory->len && word.old.len == WORD &&
				   is_pointer(w->memory, le64(word.old.data));
		bool is_whole_pointer = was_pointer && pair_equal(word), is_all_kept = true;

		for (size_t i = 0; i < word.old.len; i++) {
			bool is_byte_kept = is_kept(w, offset + at + i);

			if (is_byte_kept && word.new.data[i] != word.old.data[i])
				return at + i;
			is_all_kept &= is_byte_kept || !word.old.data[i];
			if (is_byte_kept && !is_whole_pointer)
				word.new.data[i] = 0;
		}
		/* It is whole either way, and so says nothing of whether pointers stay. */
		if (is_whole_pointer && is_all_kept) {
			w->has_large_half |= has_large_half(le64(word.old.data));
			mut_fill(word.new, 0);
			mut_fill(mut_cut(buf_mut(&w->old_piece), at, WORD), 0);
		}
	}
	return p.old.len;
}

/* The offset of the first byte that is wrong, or the length. */
static size_t first_wrong_byte(struct withheld_pair *w, struct pair p, uint64_t offset)
{
	size_t at = 0;

	for (; w->memory->len && p.old.len - at >= WORD; at += WORD) {
		uint64_t was = le64(p.old.data + at), is = le64(p.new.data + at);
		bool was_pointer = is_pointer(w->memory, was);

		if (is && !(was_pointer && is == was))
			return at;
		if (!was_pointer)
			continue;

		uint64_t *first = is ? &w->first_kept : &w->first_zeroed;
		*first = min_size(*first, offset + at);
		w->has_large_half |= has_large_half(was);
	}
	return at + span_zeros(span_from(mut_view(p.new), at));
}

static bool is_wrong_at(uint64_t offset, struct error *err)
{
	return fail(err, ST_CORRUPT, "is not withheld as --remove buffer does it, at byte %zu",
		    offset);
}

static bool compare_piece(struct withheld_pair *w, uint64_t offset, struct error *err)
{
	struct range piece = { offset, min_size(offset + IO_CHUNK, w->old.size) };

	if (!activity_continue(err) || !read_range(&w->old, piece, &w->old_piece, err) ||
	    !read_range(&w->new, piece, &w->new_piece, err))
		return false;

	struct pair p = pair_of(&w->old_piece, &w->new_piece);
	w->hash = hash_continue(w->hash, mut_view(p.new));
	if (span_is_zero(p.old) && span_is_zero(mut_view(p.new)))
		return true;

	w->has_changed |= !pair_equal(p);

	size_t wrong = take_out_kept(w, p, offset);
	if (wrong == p.old.len)
		wrong = first_wrong_byte(w, p, offset);
	return wrong == p.old.len || is_wrong_at(offset + wrong, err);
}

static bool compare_pieces(struct withheld_pair *w, struct error *err)
{
	for (uint64_t offset = 0; offset < w->old.size; offset += IO_CHUNK)
		if (!compare_piece(w, offset, err))
			return false;
	if (!w->has_large_half)
		return w->first_kept == NOWHERE || is_wrong_at(w->first_kept, err);
	if (w->may_lack_pointers && w->first_kept == NOWHERE)
		return true;
	return w->first_zeroed == NOWHERE || is_wrong_at(w->first_zeroed, err);
}

bool compare_withheld(const struct session *s, const struct claim *claim, struct error *err)
{
	const struct entry *old = entry_of(s->old, claim->old), *new = entry_of(s->new, claim->new);
	struct withheld_pair w = { .memory = &process_of(s, claim->old)->allocations,
				   .may_lack_pointers = process_of(s, claim->old)->may_be_misread,
				   .kept = kept_buffer_parts(&s->policy->kept_data, claim->kept),
				   .hash = content_hash((struct span){ 0 }),
				   .first_kept = NOWHERE,
				   .first_zeroed = NOWHERE };

	if (old->size != new->size)
		return fail(err, ST_CORRUPT, "is %zu bytes, but what stands in for it is %zu",
			    old->size, new->size);
	if (!reader_open(&s->old->tree, old, &w.old, err))
		return false;

	bool ok = reader_open(&s->new->tree, new, &w.new, err) &&
		  reader_close(&w.new, compare_pieces(&w, err), err);
	buf_free(&w.old_piece);
	buf_free(&w.new_piece);
	return reader_close(&w.old, ok, err) &&
	       check_new_name(s, claim, w.has_changed, w.hash, err);
}
