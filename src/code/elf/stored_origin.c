#include "code/elf/stored_origin.h"

#define OWNER "hrrscrub"
#define NOTE_TYPE 1
#define CONTENT_AT (12 + 12)
#define SUMS_AT 16
#define TAG_AT 32
#define FLAGS_AT 48
#define CONTENT_SIZE (ORIGIN_NOTE_SIZE - CONTENT_AT)
/* A symbol with no name and no type, whose st_other has the part's number, from 1, up here. */
#define PART_SHIFT 4

struct content {
	uint8_t bytes[CONTENT_SIZE];
};

static struct content content_of(const struct origin *origin)
{
	struct content c = { .bytes[FLAGS_AT] = origin->keeps_all_data };

	memcpy(c.bytes, origin->identity.bytes, ORIGIN_PART_SIZE);
	memcpy(c.bytes + TAG_AT, origin->code_tag.bytes, ORIGIN_PART_SIZE);
	put_le(c.bytes + SUMS_AT, 8, origin->paths);
	put_le(c.bytes + SUMS_AT + 8, 8, origin->matches);
	return c;
}

static struct origin origin_of(const struct content *c)
{
	struct origin origin = { .paths = le64(c->bytes + SUMS_AT),
				 .matches = le64(c->bytes + SUMS_AT + 8),
				 .keeps_all_data = c->bytes[FLAGS_AT] & 1 };

	memcpy(origin.identity.bytes, c->bytes, ORIGIN_PART_SIZE);
	memcpy(origin.code_tag.bytes, c->bytes + TAG_AT, ORIGIN_PART_SIZE);
	return origin;
}

bool elf_note_is_origin(const struct elf_note *note)
{
	return note->type == NOTE_TYPE && span_is(note->owner, OWNER) &&
	       note->content.len >= CONTENT_SIZE;
}

bool elf_symbol_is_origin(const uint8_t *entry)
{
	return !le32(entry) && !entry[4] && le16(entry + 6) == SHN_ABS &&
	       entry[5] % (1 << PART_SHIFT) == 0 && (entry[5] >> PART_SHIFT) - 1U < ORIGIN_PARTS;
}

static void read_symbols(struct span table, struct content *c)
{
	for (size_t at = 0; span_holds(table, at, ELF_SYMBOL_SIZE); at += ELF_SYMBOL_SIZE) {
		const uint8_t *entry = table.data + at;

		if (elf_symbol_is_origin(entry))
			memcpy(c->bytes + ((entry[5] >> PART_SHIFT) - 1) * ORIGIN_PART_SIZE,
			       entry + 8, ORIGIN_PART_SIZE);
	}
}

static void read_notes(const struct elf_section *section, struct content *c)
{
	struct cursor notes = { .rest = section->bytes };
	struct elf_note note;
	struct error damage;

	while (!span_is_zero(notes.rest) && elf_next_note(section, &notes, &note, &damage))
		if (elf_note_is_origin(&note))
			memcpy(c->bytes, note.content.data, CONTENT_SIZE);
}

struct origin elf_origin(const struct elf *elf)
{
	struct content content = { { 0 } };

	vec_each(s, &elf->sections) {
		if (s->type == SHT_NOTE)
			read_notes(s, &content);
		else if (s->type == SHT_SYMTAB || s->type == SHT_DYNSYM)
			read_symbols(s->bytes, &content);
	}
	return origin_of(&content);
}

void origin_put_note(const struct origin *origin, struct mut_span note)
{
	struct content content = content_of(origin);

	mut_fill(note, 0);
	put_le(note.data, 4, sizeof OWNER);
	put_le(note.data + 4, 4, note.len - CONTENT_AT);
	put_le(note.data + 8, 4, NOTE_TYPE);
	mut_put(mut_from(note, 12), span_of(OWNER));
	mut_put(mut_from(note, CONTENT_AT), SPAN_OF_OBJECT(content));
}

void origin_put_symbols(const struct origin *origin, const size_t *entries, size_t count,
			struct mut_span image)
{
	struct content content = content_of(origin);

	for (size_t part = 0; part < ORIGIN_PARTS && count; part++) {
		struct span bytes = span_cut(SPAN_OF_OBJECT(content), part * ORIGIN_PART_SIZE,
					     ORIGIN_PART_SIZE);
		struct mut_span entry = mut_cut(image, *entries, ELF_SYMBOL_SIZE);

		if (span_is_zero(bytes))
			continue;
		entry.data[5] = (uint8_t)((part + 1) << PART_SHIFT);
		put_le(entry.data + 6, 2, SHN_ABS);
		mut_put(mut_from(entry, 8), bytes);
		entries++;
		count--;
	}
}
