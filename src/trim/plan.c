#include "code/elf/hash_tables.h"
#include "trim/planning.h"

static bool take_relocations(struct planning *p, const struct piece *piece, bool *has_ret)
{
	const struct pieces *pieces = &p->image->pieces;

	*has_ret = false;
	for (struct range r = pointers_in(pieces, piece); r.from < r.to; r.from++) {
		const uint8_t *entry = pieces->pointers.at[r.from].relocation;

		*has_ret |= entry != NULL;
		if (entry && !ranges_add(&p->trim->relocations, offset_in_image(p, entry),
					 sizeof(Elf64_Rela), p->err))
			return false;
	}
	return true;
}

static bool is_padding(const struct piece *piece)
{
	return piece_is_blank(piece) || (piece->type == PIECE_CODE && !piece->name.len &&
					 !without_padding(piece_bytes(piece)));
}

static bool take_piece(struct planning *p, const struct piece *piece)
{
	struct span bytes = piece_bytes(piece);
	size_t at = bytes.len ? offset_in_image(p, bytes.data) : piece->section->claimed.from;
	bool has_relocations;

	if (!take_relocations(p, piece, &has_relocations))
		return false;
	if (!has_relocations && is_padding(piece))
		return true;
	p->trim->changes_identity |= piece->section->flags & SHF_EXECINSTR || !piece_is_data(piece);
	p->trim->trusts_an_index |= piece->place.from > p->reach.first_indexed &&
				    (piece->type == PIECE_OBJECT || piece->type == PIECE_UNMARKED);
	if (piece->type == PIECE_DESCRIPTOR)
		count_trimmed(p, TRIMMED_KERNELS, at, kernel_of(piece), bytes.len);
	else if (piece->is_entry)
		p->trim->trimmed[TRIMMED_KERNELS].amount.bytes += bytes.len;
	else
		count_trimmed(p, piece_is_data(piece) ? TRIMMED_DATA : TRIMMED_FUNCTIONS, at,
			      piece->type == PIECE_STRING ? span_string(bytes) : piece->name,
			      bytes.len);
	return ranges_add(&p->trim->zeroed, at, bytes.len, p->err);
}

static bool plan_pieces(struct planning *p)
{
	const struct pieces *pieces = &p->image->pieces;

	for (size_t i = 0; i < pieces->list.len; i++) {
		const struct piece *piece = &pieces->list.at[i];

		if (!p->reach.fates[i].stays && !take_piece(p, piece))
			return false;
		if (p->reach.fates[i].doubt && !is_padding(piece))
			p->trim->in_doubt[p->reach.fates[i].doubt] += piece_size(piece);
	}
	return true;
}

/* All that could make trim_apply fail must show here, since `check` never gets that far. */
static bool check_plan(const struct planning *p)
{
	const struct trim *trim = p->trim;
	struct edits tables = { 0 };
	bool ok = !trim_changes(trim) || !trim->changes_dynamic_symbols ||
		  elf_hash_tables_rebuild(&p->image->elf, &tables, p->err);

	edits_free(&tables);
	if (ok && trim->changes_identity && !trim->has_room_in_notes && !trim->free_symbol_count)
		return fail(p->err, ST_CORRUPT, "the image has no room for its origin");
	return ok;
}

/* Sets *doubt_ret if the image must stay whole. */
static bool plan_image(struct planning *p, enum doubt *doubt_ret)
{
	bool ok = reach_find(p->image, p->roots, elf_origin(&p->image->elf).keeps_all_data,
			     &p->reach, p->err);

	p->trim->keeps_all_data = p->reach.keeps_all_data;
	if (ok && p->reach.is_obscure)
		*doubt_ret = DOUBT_INSTRUCTIONS;
	else if (!(ok && plan_pieces(p) && plan_symbols(p) && plan_metadata(p) && check_plan(p)))
		*doubt_ret = DOUBT_TABLES;
	free(p->reach.fates);
	table_free(&p->staying_names);
	return *doubt_ret != DOUBT_TABLES || p->err->status == ST_CORRUPT;
}

bool trim_plan(const struct code_part *image, const struct defined_names *roots,
	       const struct limits *limits, struct trim *trim_ret, struct error *err)
{
	struct linked_image linked;
	struct planning p = { .image = &linked, .roots = roots, .trim = trim_ret, .err = err };

	*trim_ret = (struct trim){ 0 };

	bool ok = linked_image_read(image, limits, &linked, err) &&
		  (linked.doubt || plan_image(&p, &linked.doubt));
	if (linked.doubt) {
		trim_free(trim_ret);
		trim_ret->in_doubt[linked.doubt] = image->bytes.len;
	}
	if (!trim_changes(trim_ret))
		trim_ret->zeroed.len = 0;
	ranges_join(&trim_ret->zeroed);
	linked_image_free(&linked);
	return ok;
}

void trim_free(struct trim *trim)
{
	free(trim->zeroed.at);
	free(trim->entries.at);
	free(trim->relocations.at);
	*trim = (struct trim){ 0 };
}
