#include "trim/likeness.h"

#include "base/activity.h"
#include "base/table.h"
#include "trim/links.h"

struct walk {
	const struct pieces *pieces;
	struct likeness *likeness;
	struct table met; /* pieces, numbered in the order in which they were */
	struct links links;
	struct buf copy;
	struct error *err;
};

/* Two texts that a scrub has masked may have differed before. They must not count as the same
 * then, or a result would have more to remove than its original had. */
static bool may_be_masked(struct span bytes)
{
	return span_starts(bytes, "x/") || span_has(bytes, "xx/") || span_has(bytes, "xxx");
}

static bool is_variable(const struct piece *piece)
{
	bool is_fixed_once_loaded = span_starts(span_of(piece->section->name), ".data.rel.ro") ||
				    piece->type == PIECE_SLOT;

	return piece_is_data(piece) && !is_fixed_once_loaded &&
	       (piece->is_exported || piece->section->flags & SHF_WRITE);
}

static bool is_well_defined(const struct walk *w, const struct piece *piece)
{
	if (w->links.is_obscure || w->links.needs_all_data || piece->type == PIECE_UNMARKED ||
	    piece->type == PIECE_SECTION)
		return false;
	for (struct range r = pointers_in(w->pieces, piece); r.from < r.to; r.from++)
		if (w->pieces->pointers.at[r.from].is_external)
			return false;
	if (piece->type == PIECE_CODE)
		return piece->name.len || piece->is_entry;
	return !piece_is_data(piece) || !may_be_masked(piece_bytes(piece));
}

/* A link counts by the number of its piece and by where in that it points. */
static bool add_links(struct walk *w, const struct piece *piece)
{
	struct digest *digest = &w->likeness->digest;
	size_t number;

	vec_each(link, &w->links.list) {
		if (link->doubt)
			continue;
		if (!table_add(&w->met, SPAN_OF_OBJECT(link->to), &number, w->err))
			return false;
		digest_add_number(digest, link->distance.from);
		digest_add_number(digest, number);
		digest_add_number(digest, link->address - link->to->place.from);
		if (link->distance.to <= w->copy.len)
			mut_fill(mut_range(buf_mut(&w->copy), link->distance), 0);
	}
	for (struct range r = pointers_in(w->pieces, piece); r.from < r.to; r.from++)
		digest_add_number(digest, w->pieces->pointers.at[r.from].addend);
	return true;
}

static bool add_piece(struct walk *w, const struct piece *piece)
{
	struct span bytes = piece_bytes(piece);

	w->copy.len = 0;
	if (piece->type == PIECE_CODE)
		bytes.len = without_padding(bytes);
	if (!activity_continue(w->err) || !links_find(w->pieces, piece, &w->links, w->err) ||
	    !buf_append(&w->copy, bytes, w->err) || !add_links(w, piece))
		return false;
	w->likeness->is_known = is_well_defined(w, piece);
	w->likeness->has_state |= is_variable(piece);
	digest_add_number(&w->likeness->digest, piece->type == PIECE_CODE ? 0 : piece_size(piece));
	digest_add(&w->likeness->digest, buf_span(&w->copy));
	return true;
}

/* Returns whether the metadata says all there is to say of the kernel's variables and messages. */
static bool add_metadata(const struct linked_image *image, struct span descriptor,
			 struct likeness *likeness)
{
	uint64_t hash;

	digest_add(&likeness->digest, span_cut(image->elf.bytes, 0, EI_NIDENT));
	digest_add_number(&likeness->digest,
			  le32(image->elf.bytes.data + offsetof(Elf64_Ehdr, e_flags)));
	vec_each(entry, &image->entries) {
		if (entry->is_format ? !format_hash(entry, &hash)
				     : entry->runs_unasked && likeness->has_state)
			return false;
		if (!entry->is_format && span_equal(entry->symbol, descriptor))
			digest_add(&likeness->digest, entry->bytes);
	}
	return true;
}

bool likeness_of(const struct linked_image *image, struct span kernel,
		 struct likeness *likeness_ret, struct error *err)
{
	struct walk w = { .pieces = &image->pieces, .likeness = likeness_ret, .err = err };
	struct span descriptor = { 0 };
	bool ok = true;

	*likeness_ret = (struct likeness){ 0 };
	vec_each(piece, &image->pieces.list)
		if (ok && !image->doubt && piece->type == PIECE_DESCRIPTOR &&
		    span_equal(kernel_of(piece), kernel)) {
			descriptor = piece->name;
			ok = table_insert(&w.met, SPAN_OF_OBJECT(piece), err);
		}
	likeness_ret->is_known = w.met.keys.len == 1;
	for (size_t i = 0; ok && likeness_ret->is_known && i < w.met.keys.len; i++) {
		const struct piece *piece;

		memcpy(&piece, w.met.keys.at[i].data, sizeof piece);
		ok = add_piece(&w, piece);
	}
	likeness_ret->is_known =
		likeness_ret->is_known && add_metadata(image, descriptor, likeness_ret);
	table_free(&w.met);
	links_free(&w.links);
	buf_free(&w.copy);
	return ok;
}
