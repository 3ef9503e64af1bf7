#include "trim/strings.h"

#include "base/activity.h"
#include "base/text.h"
#include "code/elf/addresses.h"

struct string_search {
	struct pieces *pieces;
	VEC(uint64_t) starts; /* what is pointed at in unmarked pieces */
	VEC(struct piece) list;
	struct error *err;
};

size_t peeled_before(const struct pieces *pieces, const struct piece *piece, uint64_t address,
		     size_t user)
{
	const struct elf_section *section = piece->section;

	if (!section->bytes.len)
		return 0;
	return min_size(address - piece->place.from,
			elf_count_peeled(pieces->elf->bytes, section,
					 section->claimed.from + (address - section->address),
					 user));
}

static bool note_taken(struct string_search *s, uint64_t address, size_t user)
{
	struct piece *piece = piece_at(s->pieces, address);

	if (!piece || piece->type != PIECE_UNMARKED) {
		if (piece)
			piece->takers++;
		return true;
	}
	return vec_push(&s->starts, s->err,
			address - (user ? peeled_before(s->pieces, piece, address, user) : 0));
}

/* This is all code, most of which is never decoded. An address that the search misses only leaves
 * more in doubt. */
static bool find_taken(struct string_search *s)
{
	struct address_use use;

	vec_each(pointer, &s->pieces->pointers)
		if (!pointer->is_external && !note_taken(s, pointer->target, 0))
			return false;
	vec_each(code, &s->pieces->elf->sections)
		for (size_t at = 0;
		     code->flags & SHF_EXECINSTR && next_address_use(code->bytes, &at, &use);)
			if (!activity_continue(s->err) ||
			    !note_taken(s, code->address + use.pc + use.distance,
					code->claimed.from + use.literal_at))
				return false;
	return true;
}

static size_t starts_before(const struct string_search *s, uint64_t address)
{
	return vec_first_from(&s->starts, &address, number_order);
}

static uint64_t next_start(const struct string_search *s, uint64_t from)
{
	size_t next = starts_before(s, from);

	return next < s->starts.len ? s->starts.at[next] : UINT64_MAX;
}

/* How many bytes of text it starts with. */
static size_t text_length(struct span bytes)
{
	size_t len = 0;

	for (size_t step = 1; step && len < bytes.len; len += step) {
		uint8_t c = bytes.data[len];

		step = c >= ' ' ? utf8_length(span_from(bytes, len)) : is_one_of(c, "\t\n\r\033");
	}
	return len;
}

/* The length, with its NUL, of the literal at `at`, or 0. A table of small numbers starts like a
 * short string, and a structure may hold one. So what follows must be something of its own. */
static size_t literal_length(const struct string_search *s, const struct piece *piece, size_t at)
{
	enum { SURE_TEXT = 4 };
	struct span bytes = piece_bytes(piece), rest = span_from(bytes, at);
	size_t len = text_length(rest);

	if (!len || len == rest.len || rest.data[len])
		return 0;

	size_t next = len + span_zeros(span_from(rest, len));
	bool is_followed =
		next == rest.len ||
		next_start(s, piece->place.from + at + len) <= piece->place.from + at + next ||
		text_length(span_from(rest, next)) >= SURE_TEXT;
	return is_followed && (len >= SURE_TEXT || next == len + 1) ? len + 1 : 0;
}

static bool add_part(struct string_search *s, const struct piece *whole, struct range place,
		     enum piece_type type)
{
	struct piece part = *whole;

	part.place = place;
	part.type = (uint8_t)type;
	part.takers = starts_before(s, place.to) - starts_before(s, place.from);
	return place.from == place.to || vec_push(&s->list, s->err, part);
}

static bool cut_strings(struct string_search *s, const struct piece *piece)
{
	struct span bytes = piece_bytes(piece);
	uint64_t from = piece->place.from, done = from;

	for (uint64_t start = from; (start = next_start(s, start)) < from + bytes.len; start++) {
		size_t at = start - from;
		/* The linker lets a string share the end of another, which may hold any byte. */
		bool is_tail = at && bytes.data[at - 1];
		size_t len = is_tail || start < done ? 0 : literal_length(s, piece, at);

		if (!len)
			continue;
		if (!add_part(s, piece, (struct range){ done, start }, PIECE_UNMARKED) ||
		    !add_part(s, piece, (struct range){ start, start + len }, PIECE_STRING))
			return false;
		done = start + len;
	}
	return add_part(s, piece, (struct range){ done, piece->place.to }, PIECE_UNMARKED);
}

/* Most libraries have none, and their code need not be searched for addresses. */
static bool has_data(const struct pieces *pieces)
{
	vec_each(pointer, &pieces->pointers)
		if (pointer->relocation)
			return true;
	vec_each(piece, &pieces->list)
		if (piece_is_data(piece) && piece_size(piece) > 1 && !piece_is_blank(piece))
			return true;
	return false;
}

bool pieces_find_strings(struct pieces *pieces, struct error *err)
{
	struct string_search s = { .pieces = pieces, .err = err };
	bool ok = !has_data(pieces) || find_taken(&s);

	vec_sort(&s.starts, number_order);
	vec_each(piece, &pieces->list)
		ok = ok && (piece->type == PIECE_UNMARKED ? cut_strings(&s, piece)
							  : vec_push(&s.list, err, *piece));
	free(pieces->list.at);
	pieces->list.at = s.list.at;
	pieces->list.len = s.list.len;
	pieces->list.cap = s.list.cap;
	free(s.starts.at);
	return ok;
}
