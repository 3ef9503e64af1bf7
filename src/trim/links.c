/* A linked image holds only the sum of an object's address and a constant. The compiler turns
 * `table[i - 1]` into an address in the object before the table, and `table[size - i]` into that of
 * the object behind it. So an address proves its object only if it is used as it is, or if it is
 * the object's start and nothing about its use speaks against that. */
#include "trim/links.h"

#include "trim/strings.h"

/* An object of at most this size is no table, so what indexes from it means another. */
#define SCALAR_SIZE 4

struct linker {
	const struct pieces *pieces;
	const struct piece *from;
	struct links *links;
	struct error *err;
};

static bool add(struct linker *l, struct piece_link link, const struct piece *to, enum doubt doubt)
{
	link.to = to;
	link.doubt = doubt;
	return !to || vec_push(&l->links->list, l->err, link);
}

static size_t offset_in_file(const struct piece *piece)
{
	return piece->section->claimed.from + (piece->place.from - piece->section->address);
}

/* An object's pointer to its virtual functions always points into the middle of their table. */
static bool is_virtual_table(const struct piece *piece)
{
	return span_starts(piece->name, "_ZTV") || span_starts(piece->name, "_ZTT") ||
	       span_starts(piece->name, "_ZTC");
}

/* The offset of its first byte that is not zero once it is loaded, or its size. */
static size_t first_content(const struct pieces *pieces, const struct piece *piece)
{
	struct span bytes = piece_bytes(piece);
	struct range pointers = pointers_in(pieces, piece);
	size_t first = bytes.len ? span_zeros(bytes) : piece_size(piece);

	return pointers.from == pointers.to
		       ? first
		       : min_size(first,
				  pieces->pointers.at[pointers.from].place - piece->place.from);
}

static bool is_string(const struct piece *piece)
{
	struct span bytes = piece_bytes(piece);

	return bytes.len && span_string(bytes).len == bytes.len - 1;
}

/* Whether an object can start there. */
static bool is_start(const struct linker *l, struct piece_link link, const struct piece *to)
{
	size_t offset = link.address - to->place.from;

	if (to->type == PIECE_UNMARKED)
		return offset <= first_content(l->pieces, to) &&
		       first_content(l->pieces, to) < piece_size(to);
	if (!offset || is_virtual_table(to))
		return true;
	if (to->type == PIECE_CODE)
		return !to->name.len && !to->is_entry;
	return is_string(to) &&
	       peeled_before(l->pieces, to, link.address,
			     offset_in_file(l->from) + link.distance.from) == offset;
}

static bool proves_object(const struct linker *l, struct piece_link link, const struct piece *to,
			  unsigned uses)
{
	bool may_be_table = to->type != PIECE_SLOT && to->type != PIECE_DESCRIPTOR &&
			    to->type != PIECE_CODE &&
			    (to->type != PIECE_OBJECT || piece_size(to) > SCALAR_SIZE);

	if (!(uses & ~ADDRESS_ACCESSED))
		return true;
	return is_start(l, link, to) && !(uses & ADDRESS_LESSENED) &&
	       (may_be_table || !(uses & ADDRESS_INDEXED));
}

/* An address that is handed on may be the end of the table before. It is not if it is the only
 * reason for a private string to be there, and the table has other users. A private table is no
 * such proof, since its users may all take addresses outside it. */
static bool add_object_before(struct linker *l, struct piece_link link, const struct piece *to)
{
	const struct piece *before = piece_at(l->pieces, link.address - 1);
	bool is_explained =
		piece_is_data(to) && is_string(to) && !to->is_exported && to->takers == 1;

	if (!before || before->type != PIECE_OBJECT || before->place.to != link.address ||
	    (before->takers && (is_explained || is_string(before))))
		return true;
	return add(l, link, before, DOUBT_OFFSET);
}

/* With no symbol, a string may be one row of a table, or the last member of one. */
static bool add_rows_behind(struct linker *l, struct piece_link link, const struct piece *first)
{
	const struct piece *row = first, *next;

	for (; (next = piece_at(l->pieces, row->place.to)) && next->type == PIECE_STRING;
	     row = next) {
		if (row->type == PIECE_STRING && piece_size(next) != piece_size(first))
			break;
		if (!add(l, link, next, DOUBT_NO_SYMBOLS))
			return false;
	}
	return true;
}

static bool add_address(struct linker *l, struct piece_link link, unsigned uses)
{
	const struct piece *to = piece_at(l->pieces, link.address);
	bool is_proven = to && proves_object(l, link, to, uses);

	l->links->needs_all_data |= !is_proven;
	if (!to || (!is_proven && to->type == PIECE_DESCRIPTOR))
		return true;
	l->links->moves_address |= piece_is_data(to) && uses & ~ADDRESS_ACCESSED;
	if (uses & ADDRESS_INDEXED && piece_is_data(to))
		l->links->first_indexed = min_size(l->links->first_indexed, link.address);
	if (uses & ADDRESS_COPIED && !add_object_before(l, link, to))
		return false;
	if (uses & ADDRESS_INDEXED && (to->type == PIECE_STRING || to->type == PIECE_UNMARKED) &&
	    !add_rows_behind(l, link, to))
		return false;
	return add(l, link, to,
		   to->type == PIECE_DESCRIPTOR && uses & ADDRESS_COPIED ? DOUBT_OFFSET
									 : DOUBT_NONE);
}

static bool add_jump(struct linker *l, struct piece_link link)
{
	const struct piece *to = piece_at(l->pieces, link.address);

	l->links->is_obscure |= !to || to->type != PIECE_CODE;
	return add(l, link, to, DOUBT_NONE);
}

static bool add_from_code(struct linker *l)
{
	const struct piece *from = l->from;
	struct routine *routine = &l->links->routine;
	struct routine_code code = { .generation = l->pieces->generation,
				     .bytes = piece_bytes(from),
				     .is_sized = from->is_sized,
				     .is_kernel = from->is_entry };

	if (!routine_read(code, routine, l->err))
		return false;
	l->links->is_obscure = routine->is_obscure;
	vec_each(reference, &routine->references) {
		struct piece_link link = { .address = from->place.from + reference->to,
					   .distance = reference->distance };

		if (!(reference->is_jump ? add_jump(l, link)
					 : add_address(l, link, reference->uses)))
			return false;
	}
	return !routine->runs_on || add(l, (struct piece_link){ .address = from->place.to },
					piece_at(l->pieces, from->place.to), DOUBT_NONE);
}

/* A pointer in data may point into an object, or to its end. */
static bool add_pointer(struct linker *l, const struct pointer *pointer)
{
	size_t at = pointer->place - l->from->place.from;
	struct piece_link link = { .address = pointer->target,
				   .distance = { at, min_size(at + 8, piece_size(l->from)) } };
	const struct piece *to = piece_at(l->pieces, link.address);

	if (!pointer->relocation)
		return add_jump(l, link);
	if (!pointer->is_plain_address)
		return add(l, link, to, DOUBT_NONE);
	if (!to || (to->type == PIECE_UNMARKED && first_content(l->pieces, to) == piece_size(to)) ||
	    (to->type == PIECE_DESCRIPTOR && link.address != to->place.from)) {
		const struct piece *before = piece_at(l->pieces, link.address - 1);

		if (before && (before->type == PIECE_OBJECT || before->type == PIECE_SECTION) &&
		    before->place.to == link.address)
			return add(l, link, before, DOUBT_NONE);
		l->links->needs_all_data = true;
		return true;
	}
	l->links->moves_address |= piece_is_data(to);
	return add_object_before(l, link, to) && add(l, link, to, DOUBT_NONE);
}

bool links_find(const struct pieces *pieces, const struct piece *piece, struct links *links,
		struct error *err)
{
	struct linker l = { .pieces = pieces, .from = piece, .links = links, .err = err };

	links->list.len = 0;
	links->first_indexed = UINT64_MAX;
	links->is_obscure = links->needs_all_data = links->moves_address = false;
	if (piece->type == PIECE_CODE && !add_from_code(&l))
		return false;
	for (struct range r = pointers_in(pieces, piece); r.from < r.to; r.from++)
		if (!pieces->pointers.at[r.from].is_external &&
		    !add_pointer(&l, &pieces->pointers.at[r.from]))
			return false;
	return true;
}

void links_free(struct links *links)
{
	free(links->list.at);
	routine_free(&links->routine);
}
