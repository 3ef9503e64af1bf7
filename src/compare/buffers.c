/* A withheld buffer is as long as it was. Its aligned words that point into the process's memory
 * stay, unless each of them could as well be two token ids. All else is zeros. */
#include "base/activity.h"
#include "compare/claims.h"

#define WORD 8
#define NOWHERE UINT64_MAX

/* Gives a file piece by piece. */
struct piece_reader {
	struct reader reader;
	struct buf piece;
};

struct withholding {
	const struct ranges *memory;
	bool may_lack_pointers;
	struct piece_reader old, new;
	struct hash hash; /* of the new content so far */
	bool has_changed;
	uint64_t first_kept, first_zeroed; /* among the pointers, or NOWHERE */
	bool has_large_half;               /* in one of them: 2^20 or more */
};

static bool read_piece(struct piece_reader *r, uint64_t offset, struct error *err)
{
	return buf_reset(&r->piece, min_size(IO_CHUNK, r->reader.size - offset), err) &&
	       reader_read(&r->reader, offset, buf_mut(&r->piece), err);
}

static bool is_pointer(const struct ranges *memory, uint64_t word)
{
	if (word < memory->at[0].from || word >= memory->at[memory->len - 1].to ||
	    !(word & 0xffff0000))
		return false;
	return ranges_overlap(memory, (struct range){ .from = word, .to = word + 1 });
}

/* The offset of the first byte that is wrong, or the length. */
static size_t first_wrong_byte(struct withholding *w, struct pair p, uint64_t offset)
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
		w->has_large_half |= (was & 0xfff00000fff00000) != 0;
	}
	return at + span_zeros(span_from(mut_view(p.new), at));
}

static bool is_wrong_at(uint64_t offset, struct error *err)
{
	return fail(err, ST_CORRUPT, "is not withheld as --remove buffer does it, at byte %zu",
		    offset);
}

static bool compare_piece(struct withholding *w, uint64_t offset, struct error *err)
{
	if (!activity_continue(err) || !read_piece(&w->old, offset, err) ||
	    !read_piece(&w->new, offset, err))
		return false;

	struct pair p = pair_of(&w->old.piece, &w->new.piece);
	w->hash = hash_continue(w->hash, mut_view(p.new));
	if (span_is_zero(p.old) && span_is_zero(mut_view(p.new)))
		return true;

	size_t wrong = first_wrong_byte(w, p, offset);
	w->has_changed |= !pair_equal(p);
	return wrong == p.old.len || is_wrong_at(offset + wrong, err);
}

static bool compare_pieces(struct withholding *w, struct error *err)
{
	for (uint64_t offset = 0; offset < w->old.reader.size; offset += IO_CHUNK)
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
	struct withholding w = { .memory = &process_of(s, claim->old)->allocations,
				 .may_lack_pointers = process_of(s, claim->old)->may_be_misread,
				 .hash = content_hash((struct span){ 0 }),
				 .first_kept = NOWHERE,
				 .first_zeroed = NOWHERE };

	if (old->size != new->size)
		return fail(err, ST_CORRUPT, "is %zu bytes, but what stands in for it is %zu",
			    old->size, new->size);
	if (!reader_open(&s->old->tree, old, &w.old.reader, err))
		return false;

	bool ok = reader_open(&s->new->tree, new, &w.new.reader, err) &&
		  reader_close(&w.new.reader, compare_pieces(&w, err), err);
	buf_free(&w.old.piece);
	buf_free(&w.new.piece);
	return reader_close(&w.old.reader, ok, err) &&
	       check_new_name(s, claim, w.has_changed, w.hash, err);
}
