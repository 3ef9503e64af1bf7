#include "trim/pieces.h"

#include "code/elf/symbols.h"
#include "trim/pointers.h"
#include "trim/strings.h"

#define SLOT_SIZE 8

struct cutter {
	struct pieces *pieces;
	VEC(const struct elf_section *) sections; /* with code or data, by address */
	VEC(struct piece) marks; /* what symbols and descriptors say; code may have no size */
	size_t next_mark;
	struct error *err;
};

static bool is_named(const struct elf_section *section, const char *name)
{
	size_t len = strlen(name);

	return strncmp(section->name, name, len) == 0 &&
	       (!section->name[len] || section->name[len] == '.');
}

static bool holds_objects(const struct elf_section *s)
{
	return (s->type == SHT_PROGBITS || s->type == SHT_NOBITS) &&
	       (s->flags & SHF_EXECINSTR || is_named(s, ".rodata") || is_named(s, ".data") ||
		is_named(s, ".bss") || is_named(s, ".got"));
}

static struct range addresses_of(const struct elf_section *s)
{
	return (struct range){ s->address, s->address + elf_section_size(s) };
}

/* Nothing reads .eh_frame at replay, and it holds only the functions' places and sizes. */
static bool holds_program(const struct elf_section *s)
{
	bool has_content = s->type == SHT_PROGBITS || s->type == SHT_NOBITS || elf_is_call_list(s);

	return has_content && s->flags & SHF_ALLOC && elf_section_size(s) &&
	       !is_named(s, ".relro_padding") && !span_starts(span_of(s->name), ".eh_frame");
}

static bool is_loader_table(const struct elf_section *s)
{
	return s->type == SHT_NOTE || s->type == SHT_DYNSYM || s->type == SHT_STRTAB ||
	       s->type == SHT_HASH || s->type == SHT_GNU_HASH || s->type == SHT_RELA ||
	       s->type == SHT_DYNAMIC;
}

static int by_address(const void *a, const void *b)
{
	return order_of((*(const struct elf_section *const *)a)->address,
			(*(const struct elf_section *const *)b)->address);
}

static bool list_sections(struct cutter *c)
{
	uint64_t end = 0;

	vec_each(s, &c->pieces->elf->sections) {
		bool is_known = !(s->flags & SHF_ALLOC) || !s->bytes.len || is_loader_table(s) ||
				s->type == SHT_PROGBITS || holds_program(s);

		if (s->flags & SHF_EXECINSTR)
			is_known = !elf_section_size(s) ||
				   (s->type == SHT_PROGBITS && holds_program(s));
		if (s->overlaps || !is_known || s->type == SHT_SYMTAB_SHNDX ||
		    (holds_program(s) && s->flags & SHF_COMPRESSED))
			return fail(c->err, ST_CORRUPT, "a section overlaps, or is of unknown use");
		if (holds_program(s) && !vec_push(&c->sections, c->err, s))
			return false;
	}
	vec_sort(&c->sections, by_address);
	vec_each(s, &c->sections) {
		struct range place = addresses_of(*s);

		if (place.from < end || place.to < place.from || place.to > INT32_MAX)
			return fail(c->err, ST_CORRUPT, "a section's addresses are out of place");
		end = place.to;
	}
	return true;
}

static bool add_descriptor(struct cutter *c, struct piece *mark)
{
	const struct elf_section *s = mark->section;
	size_t at = mark->place.from - s->address;

	if (!span_holds(s->bytes, at, DESCRIPTOR_SIZE))
		return fail(c->err, ST_CORRUPT, "a kernel descriptor is cut short");

	uint64_t entry = mark->place.from + le64(s->bytes.data + at + ENTRY_DISTANCE_AT);
	mark->type = PIECE_DESCRIPTOR;
	mark->place.to = max_size(mark->place.to, mark->place.from + DESCRIPTOR_SIZE);
	return vec_push(&c->pieces->pointers, c->err,
			(struct pointer){ .place = mark->place.from + ENTRY_DISTANCE_AT,
					  .target = entry }) &&
	       vec_push(&c->marks, c->err,
			(struct piece){ .place = { entry, entry }, .is_entry = true });
}

/* A label, which has no type and no size, may stand anywhere in a kernel or a table. */
static bool add_mark(void *context, const struct elf_symbol *symbol)
{
	struct cutter *c = context;
	const struct elf_section *s = symbol->section;
	bool is_code = s && s->flags & SHF_EXECINSTR && symbol->type != STT_OBJECT;
	bool is_kernel = elf_kernel_name(symbol).len;
	struct piece mark = { .place = { symbol->value, symbol->value + symbol->size },
			      .section = s,
			      .name = symbol->name,
			      .type = is_code ? PIECE_CODE : PIECE_OBJECT,
			      .is_sized = symbol->size,
			      .is_exported = !symbol->is_local };

	if (is_kernel &&
	    (symbol->type != STT_OBJECT || !s || !holds_program(s) || !holds_objects(s)))
		return fail(c->err, ST_CORRUPT, "a kernel has no descriptor of the usual form");
	if (!(symbol->size || is_kernel || (is_code && symbol->type == STT_FUNC)) || !s ||
	    !holds_program(s) || !holds_objects(s))
		return true;
	if (symbol->value < s->address || symbol->value > addresses_of(s).to ||
	    symbol->size > addresses_of(s).to - symbol->value)
		return fail(c->err, ST_CORRUPT, "a symbol lies outside its section");
	if (symbol->type > STT_FUNC)
		return fail(c->err, ST_CORRUPT, "a symbol with a size is of an unusual type");
	return (!is_kernel || add_descriptor(c, &mark)) && vec_push(&c->marks, c->err, mark);
}

/* Of those with one start, the longest comes first. */
static int by_start(const void *a, const void *b)
{
	const struct piece *x = a, *y = b;

	if (x->place.from != y->place.from)
		return order_of(x->place.from, y->place.from);
	if (x->place.to != y->place.to)
		return order_of(y->place.to, x->place.to);
	return order_of((uintptr_t)y->name.data, (uintptr_t)x->name.data);
}

static const struct piece *mark_before(const struct cutter *c, uint64_t end)
{
	const struct piece *next = c->next_mark < c->marks.len ? &c->marks.at[c->next_mark] : NULL;

	return next && next->place.from < end ? next : NULL;
}

/* Joins the next mark with those that it overlaps. Code of no size goes on to the next mark. */
static bool take_marked(struct cutter *c, const struct elf_section *s, struct piece *piece_ret)
{
	struct piece piece = c->marks.at[c->next_mark++];
	const struct piece *next;

	for (; (next = mark_before(c, max_size(piece.place.to, piece.place.from + 1)));
	     c->next_mark++) {
		if ((next->type == PIECE_CODE) != (piece.type == PIECE_CODE))
			return fail(c->err, ST_CORRUPT, "symbols of code and of data overlap");
		piece.is_joined |= next->place.from != piece.place.from ||
				   (next->is_sized && next->place.to != piece.place.to);
		piece.place.to = max_size(piece.place.to, next->place.to);
		piece.is_entry |= next->is_entry;
		piece.is_exported |= next->is_exported;
		if (next->type != piece.type)
			piece.type = PIECE_OBJECT;
	}
	if (piece.type == PIECE_CODE && !(s->flags & SHF_EXECINSTR))
		return fail(c->err, ST_CORRUPT, "a kernel starts outside the instructions");
	if (!piece_size(&piece)) {
		next = mark_before(c, addresses_of(s).to);
		piece.place.to = next ? next->place.from : addresses_of(s).to;
	}
	piece.section = s;
	*piece_ret = piece;
	return true;
}

static bool add_gap(struct cutter *c, const struct elf_section *s, struct range place)
{
	struct piece gap = { .place = place, .section = s, .type = PIECE_UNMARKED };
	struct pieces *pieces = c->pieces;

	if (place.from == place.to)
		return true;
	if (s->flags & SHF_EXECINSTR) {
		struct piece *before = piece_at(pieces, place.from - 1);

		gap.type = PIECE_CODE;
		if (before && before->section == s && before->type == PIECE_CODE &&
		    !without_padding(piece_bytes(&gap))) {
			before->place.to = place.to;
			return true;
		}
	} else if (is_named(s, ".got") && s->bytes.len) {
		gap.type = PIECE_SLOT;
		for (; gap.place.from + SLOT_SIZE < place.to; gap.place.from += SLOT_SIZE) {
			gap.place.to = gap.place.from + SLOT_SIZE;
			if (!vec_push(&pieces->list, c->err, gap))
				return false;
		}
		gap.place.to = place.to;
	} else if (!holds_objects(s)) {
		gap.type = PIECE_SECTION;
	}
	return vec_push(&pieces->list, c->err, gap);
}

static bool cut_section(struct cutter *c, const struct elf_section *s)
{
	struct range rest = addresses_of(s);
	struct piece piece;

	/* What is passed over here is a function of no size at the end of a section, or the entry
	 * of a kernel that can never run. */
	while (mark_before(c, rest.from))
		c->next_mark++;
	for (; mark_before(c, rest.to); rest.from = piece.place.to)
		if (!take_marked(c, s, &piece) ||
		    !add_gap(c, s, (struct range){ rest.from, piece.place.from }) ||
		    !vec_push(&c->pieces->list, c->err, piece))
			return false;
	return add_gap(c, s, rest);
}

static int by_place(const void *a, const void *b)
{
	const struct pointer *x = a, *y = b;

	return x->place != y->place ? order_of(x->place, y->place)
				    : order_of((uintptr_t)x->relocation, (uintptr_t)y->relocation);
}

bool pieces_cut(const struct elf *elf, enum generation generation, struct pieces *pieces_ret,
		struct error *err)
{
	struct cutter c = { .pieces = pieces_ret, .err = err };

	*pieces_ret = (struct pieces){ .elf = elf, .generation = generation };

	bool ok = list_sections(&c) && elf_each_symbol(elf, SHT_SYMTAB, add_mark, &c, err) &&
		  elf_each_symbol(elf, SHT_DYNSYM, add_mark, &c, err) &&
		  pointers_read(pieces_ret, err);
	vec_sort(&c.marks, by_start);
	vec_sort(&pieces_ret->pointers, by_place);
	vec_each(s, &c.sections)
		ok = ok && cut_section(&c, *s);
	free(c.sections.at);
	free(c.marks.at);
	return ok && pieces_find_strings(pieces_ret, err);
}

void pieces_free(struct pieces *pieces)
{
	free(pieces->list.at);
	free(pieces->pointers.at);
}

static int by_end(const void *a, const void *b)
{
	return order_of(((const struct piece *)a)->place.to - 1,
			((const struct piece *)b)->place.to - 1);
}

struct piece *piece_at(const struct pieces *pieces, uint64_t address)
{
	size_t i =
		vec_first_from(&pieces->list, &(struct piece){ .place.to = address + 1 }, by_end);

	return i < pieces->list.len && pieces->list.at[i].place.from <= address
		       ? &pieces->list.at[i]
		       : NULL;
}

struct range pointers_in(const struct pieces *pieces, const struct piece *piece)
{
	struct pointer from = { .place = piece->place.from }, to = { .place = piece->place.to };

	return (struct range){ vec_first_from(&pieces->pointers, &from, by_place),
			       vec_first_from(&pieces->pointers, &to, by_place) };
}

struct span piece_bytes(const struct piece *piece)
{
	const struct elf_section *s = piece->section;

	return s->bytes.len ? span_cut(s->bytes, piece->place.from - s->address, piece_size(piece))
			    : s->bytes;
}
