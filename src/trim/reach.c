#include "trim/reach.h"

#include "base/activity.h"
#include "base/table.h"
#include "code/elf/symbols.h"
#include "trim/links.h"

#define MANAGED ".managed"
/* How the names of the init and fini kernels start, which the runtime runs by itself. */
#define UNASKED_KERNELS "amdgcn.device."

struct found_piece {
	const struct piece *piece;
	enum doubt doubt;
};

struct found_pieces {
	struct found_piece *at;
	size_t len, cap;
};

/* All that is sure is followed first, so that a piece is in doubt only if nothing needs it. */
struct search {
	const struct pieces *pieces;
	const struct defined_names *roots;
	struct reach *reach;
	struct found_pieces sure, doubtful;
	/* The descriptors that stay because of what the metadata says: for sure, and in doubt. */
	struct table root_symbols, enqueued_symbols;
	struct table managed; /* the names of the managed variables that stay so far */
	bool has_managed;
	enum doubt moves_address, needs_all_data; /* DOUBT_NONE until something does */
	struct links links;
	struct error *err;
};

static struct fate *fate_of(const struct search *s, const struct piece *piece)
{
	return &s->reach->fates[piece - s->pieces->list.at];
}

static bool keep(struct search *s, const struct piece *piece, enum doubt doubt)
{
	return !piece || fate_of(s, piece)->stays ||
	       vec_push(doubt ? &s->doubtful : &s->sure, s->err,
			(struct found_piece){ .piece = piece, .doubt = doubt });
}

static bool is_root_variable(const struct search *s, struct span name)
{
	/* The compiler's one-byte mark of a source file is no variable of the program. */
	return span_starts(name, "__hip_cuid_") || definitions_has(s->roots, name) ||
	       (name.len > RECORD_NAME_CUT &&
		definitions_has(s->roots, span_cut(name, 0, RECORD_NAME_CUT)));
}

static bool add_root(void *context, const struct elf_symbol *symbol)
{
	struct search *s = context;
	struct span kernel = elf_kernel_name(symbol);

	if (symbol->type != STT_OBJECT || !symbol->section)
		return true;

	const struct piece *piece = piece_at(s->pieces, symbol->value);
	s->has_managed |= span_ends(symbol->name, MANAGED);
	if (!kernel.len) {
		bool is_root = is_root_variable(s, symbol->name);

		if (is_root && !symbol->size)
			s->needs_all_data = DOUBT_NO_SYMBOLS;
		return !is_root || keep(s, piece, DOUBT_NONE);
	}
	if (definitions_has(s->roots, kernel) || span_starts(kernel, UNASKED_KERNELS) ||
	    table_has(&s->root_symbols, symbol->name))
		return keep(s, piece, DOUBT_NONE);
	return !table_has(&s->enqueued_symbols, symbol->name) || keep(s, piece, DOUBT_ENQUEUED);
}

static bool add_roots(struct search *s, const struct linked_image *image)
{
	vec_each(entry, &image->entries) {
		bool is_root = entry->runs_unasked || definitions_has(s->roots, entry->name);

		if (!entry->is_format && (is_root || entry->is_enqueued) &&
		    !table_insert(is_root ? &s->root_symbols : &s->enqueued_symbols, entry->symbol,
				  s->err))
			return false;
	}
	vec_each(piece, &s->pieces->list)
		if (piece->type == PIECE_SECTION &&
		    !keep(s, piece, elf_is_call_list(piece->section) ? DOUBT_NONE : DOUBT_SECTION))
			return false;
	vec_each(pointer, &s->pieces->pointers)
		if (!pointer->is_external && !piece_at(s->pieces, pointer->place) &&
		    !keep(s, piece_at(s->pieces, pointer->target), DOUBT_SECTION))
			return false;
	return elf_each_symbol(&image->elf, SHT_SYMTAB, add_root, s, s->err) &&
	       elf_each_symbol(&image->elf, SHT_DYNSYM, add_root, s, s->err);
}

/* Nothing says how much of a stretch with no symbols is needed. A kernel that is entered from
 * elsewhere brings along instructions that only its own launch would run. */
static enum doubt own_doubt(const struct piece *from, const struct piece_link *link)
{
	const struct piece *to = link->to;

	if (to->type == PIECE_CODE && to->is_entry)
		return from->type == PIECE_DESCRIPTOR ? DOUBT_NONE : DOUBT_SHARED_CODE;
	return to->type == PIECE_UNMARKED || (to->type == PIECE_CODE && !to->name.len)
		       ? DOUBT_NO_SYMBOLS
		       : link->doubt;
}

static bool follow(struct search *s, struct found_piece found)
{
	struct fate *fate = fate_of(s, found.piece);

	if (fate->stays)
		return true;
	*fate = (struct fate){ .stays = true, .doubt = (uint8_t)found.doubt };
	if (!activity_continue(s->err) || !links_find(s->pieces, found.piece, &s->links, s->err))
		return false;
	s->reach->is_obscure |= s->links.is_obscure;
	s->reach->first_indexed = min_size(s->reach->first_indexed, s->links.first_indexed);
	if (s->links.needs_all_data)
		s->needs_all_data = DOUBT_OFFSET;
	if (s->links.moves_address)
		s->moves_address = DOUBT_OFFSET;
	vec_each(link, &s->links.list)
		if (!keep(s, link->to, found.doubt ? found.doubt : own_doubt(found.piece, link)))
			return false;
	return true;
}

static struct span without_managed(struct span name)
{
	return span_cut(name, 0, name.len - (span_ends(name, MANAGED) ? strlen(MANAGED) : 0));
}

/* The runtime needs both halves of a managed variable: X, and X.managed. */
static bool add_other_halves(struct search *s)
{
	vec_each(piece, &s->pieces->list)
		if (piece->type == PIECE_OBJECT && fate_of(s, piece)->stays &&
		    !table_insert(&s->managed, without_managed(piece->name), s->err))
			return false;
	vec_each(piece, &s->pieces->list)
		if (piece->type == PIECE_OBJECT && piece->is_exported &&
		    table_has(&s->managed, without_managed(piece->name)) &&
		    !keep(s, piece, DOUBT_NONE))
			return false;
	return true;
}

/* A compiler leaves out the private data that nothing uses. So if nothing seems to point at some,
 * an address that was taken for another object's may lead there. Exported data may well be unused,
 * and stays only behind a table that is indexed. */
static bool add_data_in_doubt(struct search *s)
{
	vec_each(piece, &s->pieces->list) {
		bool is_unexplained =
			!piece->takers &&
			(!piece->is_exported || piece->place.from > s->reach->first_indexed);
		enum doubt doubt = s->needs_all_data ? s->needs_all_data
				   : is_unexplained  ? s->moves_address
						     : DOUBT_NONE;

		if (doubt && piece_is_data(piece) && piece->type != PIECE_SLOT &&
		    !keep(s, piece, doubt))
			return false;
	}
	return true;
}

static bool follow_all(struct search *s)
{
	do {
		while ((s->sure.len || s->doubtful.len) && !s->reach->is_obscure) {
			struct found_pieces *next = s->sure.len ? &s->sure : &s->doubtful;

			if (!follow(s, next->at[--next->len]))
				return false;
		}
		if ((s->has_managed && !add_other_halves(s)) || !add_data_in_doubt(s))
			return false;
	} while ((s->sure.len || s->doubtful.len) && !s->reach->is_obscure);
	return true;
}

bool reach_find(const struct linked_image *image, const struct defined_names *roots,
		bool keeps_all_data, struct reach *reach_ret, struct error *err)
{
	struct search s = { .pieces = &image->pieces,
			    .roots = roots,
			    .reach = reach_ret,
			    .needs_all_data = keeps_all_data ? DOUBT_OFFSET : DOUBT_NONE,
			    .err = err };

	*reach_ret = (struct reach){ .first_indexed = UINT64_MAX,
				     .fates = alloc_array(s.pieces->list.len, sizeof(struct fate),
							  err) };

	bool ok = reach_ret->fates && add_roots(&s, image) && follow_all(&s);
	reach_ret->keeps_all_data = s.needs_all_data;
	free(s.sure.at);
	free(s.doubtful.at);
	table_free(&s.root_symbols);
	table_free(&s.enqueued_symbols);
	table_free(&s.managed);
	links_free(&s.links);
	return ok;
}
