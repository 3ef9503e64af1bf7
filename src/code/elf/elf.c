#include "code/elf/elf.h"

#include "base/text.h"

#define FILE_HEADER_SIZE 64
#define SEGMENT_HEADER_SIZE 56
#define MACHINE_AMDGPU 224
#define NOTE_HEADER_SIZE 12
#define NT_AMDGPU_METADATA 32
#define LONGEST_NOTE_OWNER 64

bool elf_probe(struct span head)
{
	return span_starts(head, ELFMAG);
}

bool elf_is_for_gpu(struct span head)
{
	return head.len >= 20 && le16(head.data + 18) == MACHINE_AMDGPU;
}

static bool has_prefix(const char *name, const char *prefix)
{
	return strncmp(name, prefix, strlen(prefix)) == 0;
}

bool elf_is_table(const struct elf_section *section)
{
	return section->type == SHT_SYMTAB || section->type == SHT_DYNSYM ||
	       section->type == SHT_STRTAB;
}

bool elf_is_data_named(const struct elf_section *section, const char *name)
{
	return section->type == SHT_PROGBITS && strcmp(section->name, name) == 0;
}

bool elf_is_call_list(const struct elf_section *section)
{
	return section->type == SHT_INIT_ARRAY || section->type == SHT_FINI_ARRAY;
}

bool elf_embeds_code(const struct elf_section *section)
{
	static const char *const prefixes[] = { ".hip_fatbin", ".llvmbc", ".llvm.lto",
						".llvm.offloading", "__CLANG_OFFLOAD_BUNDLE__" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (has_prefix(section->name, prefixes[i]))
			return section->type != SHT_NOTE && !elf_is_table(section);
	return false;
}

static bool claim_table(struct elf *elf, uint64_t offset, uint64_t count, size_t stated_size,
			size_t size, const char *what, struct error *err)
{
	if (count && (stated_size != size || count > elf->bytes.len / size ||
		      !span_holds(elf->bytes, offset, count * size)))
		return fail(err, ST_CORRUPT, "the ELF %s table is damaged or cut short", what);
	return ranges_add(&elf->tables, offset, count * size, err);
}

static bool read_segments(struct elf *elf, uint64_t offset, uint64_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		const uint8_t *header = elf->bytes.data + offset + i * SEGMENT_HEADER_SIZE;
		uint64_t from = le64(header + 8), size = le64(header + 32);

		/* PT_GNU_RELRO loads nothing, and old linkers round its size up past the file. */
		if (le32(header) == PT_NULL || le32(header) == PT_GNU_RELRO || !size)
			continue;
		if (!span_holds(elf->bytes, from, size))
			return fail(err, ST_CORRUPT, "ELF segment %zu ends past the file", i);
		if (!ranges_add(&elf->loaded, from, size, err) ||
		    (le32(header + 4) & PF_X && !ranges_add(&elf->executable, from, size, err)))
			return false;
	}
	ranges_join(&elf->loaded);
	ranges_join(&elf->executable);
	return true;
}

static bool read_sections(struct elf *elf, uint64_t offset, uint64_t count, struct error *err)
{
	size_t total = 0;

	if (!vec_reserve(&elf->sections, count, err))
		return false;
	for (size_t i = 0; i < count; i++) {
		const uint8_t *h = elf->bytes.data + offset + i * ELF_SECTION_HEADER_SIZE;
		struct elf_section s = { .name = "",
					 .type = le32(h + 4),
					 .flags = le64(h + 8),
					 .address = le64(h + 16),
					 .link = le32(h + 40),
					 .info = le32(h + 44),
					 .align = le64(h + 48),
					 .entry_size = le64(h + 56),
					 .header = h };
		uint64_t from = le64(h + 24), size = s.type == SHT_NULL ? 0 : le64(h + 32);

		if (s.type != SHT_NOBITS && size) {
			if (!span_holds(elf->bytes, from, size))
				return fail(err, ST_CORRUPT, "ELF section %zu ends past the file",
					    i);
			s.bytes = span_cut(elf->bytes, from, size);
		}
		s.claimed.from = min_size(from, elf->bytes.len);
		s.claimed.to = s.claimed.from + min_size(size, elf->bytes.len - s.claimed.from);
		/* Each section is read, so heaps of overlapping ones would cost quadratic time. */
		if ((total += s.bytes.len) > 4 * elf->bytes.len)
			return fail(err, ST_CORRUPT, "the ELF sections overlap many times over");
		elf->sections.at[elf->sections.len++] = s;
	}
	return true;
}

static bool name_sections(struct elf *elf, size_t index, struct error *err)
{
	if (index >= elf->sections.len || elf->sections.at[index].type != SHT_STRTAB)
		return fail(err, ST_CORRUPT, "the ELF file has no table of section names");

	struct span names = elf->sections.at[index].bytes;
	while (names.len && names.data[names.len - 1])
		names.len--;
	vec_each(section, &elf->sections) {
		if (le32(section->header) >= names.len)
			return fail(err, ST_CORRUPT,
				    "a section's name ends outside its string table");
		section->name = (const char *)names.data + le32(section->header);
	}
	return true;
}

static int by_first_byte(const void *a, const void *b)
{
	return order_of((*(struct elf_section *const *)a)->claimed.from,
			(*(struct elf_section *const *)b)->claimed.from);
}

static bool map_ownership(struct elf *elf, struct error *err)
{
	VEC(struct elf_section *) order = { 0 };
	struct elf_section *furthest = NULL;
	bool ok = true;

	ranges_join(&elf->tables);
	vec_each(table, &elf->tables)
		ok = ok && vec_push(&elf->owned, err, *table);
	vec_each(s, &elf->sections)
		if (s->bytes.len)
			ok = ok && vec_push(&order, err, s) &&
			     vec_push(&elf->owned, err, s->claimed);
	vec_sort(&order, by_first_byte);
	vec_each(next, &order) {
		struct elf_section *s = *next;

		s->overlaps = ranges_overlap(&elf->tables, s->claimed);
		if (furthest && s->claimed.from < furthest->claimed.to)
			s->overlaps = furthest->overlaps = true;
		if (!furthest || s->claimed.to > furthest->claimed.to)
			furthest = s;
	}
	ranges_join(&elf->owned);
	free(order.at);
	return ok;
}

bool elf_parse(struct span bytes, const struct limits *limits, struct elf *elf_ret,
	       struct error *err)
{
	const uint8_t *h = bytes.data;

	if (bytes.len < FILE_HEADER_SIZE)
		return fail(err, ST_CORRUPT, "the ELF header is cut short");
	if (h[EI_CLASS] != ELFCLASS64 || h[EI_DATA] != ELFDATA2LSB)
		return fail(err, ST_CORRUPT, "an ELF file that is not 64-bit little-endian");
	elf_ret->bytes = bytes;
	elf_ret->relocatable = le16(h + 16) == ET_REL;

	uint64_t segments_at = le64(h + 32), sections_at = le64(h + 40);
	uint64_t segments = le16(h + 56), sections = le16(h + 60), names = le16(h + 62);
	if (sections_at) { /* counts that overflow their fields stand in section 0 */
		if (!span_holds(bytes, sections_at, ELF_SECTION_HEADER_SIZE))
			return fail(err, ST_CORRUPT, "the ELF section table is cut short");
		sections = sections ? sections : le64(h + sections_at + 32);
		names = names != SHN_XINDEX ? names : le32(h + sections_at + 40);
		segments = segments != PN_XNUM ? segments : le32(h + sections_at + 44);
	}
	if (!sections != !sections_at || (!sections && !segments))
		return fail(err, ST_CORRUPT, "the ELF header does not locate its sections");
	return ranges_add(&elf_ret->tables, 0, FILE_HEADER_SIZE, err) &&
	       claim_table(elf_ret, segments_at, segments, le16(h + 54), SEGMENT_HEADER_SIZE,
			   "segment", err) &&
	       claim_table(elf_ret, sections_at, sections, le16(h + 58), ELF_SECTION_HEADER_SIZE,
			   "section", err) &&
	       limit_check(limits, LIMIT_SECTIONS, max_size(sections, segments), err) &&
	       read_segments(elf_ret, segments_at, segments, err) &&
	       read_sections(elf_ret, sections_at, sections, err) &&
	       (!sections || name_sections(elf_ret, names, err)) && map_ownership(elf_ret, err);
}

void elf_free(struct elf *elf)
{
	free(elf->sections.at);
	free(elf->tables.at);
	free(elf->owned.at);
	free(elf->loaded.at);
	free(elf->executable.at);
}

static void skip_to_multiple(const struct elf_section *section, struct cursor *notes, size_t unit)
{
	size_t at = section->bytes.len - notes->rest.len;

	cursor_take(notes, min_size(align_up(at, unit) - at, notes->rest.len));
}

static bool starts_named_note(struct span rest)
{
	return rest.len > NOTE_HEADER_SIZE && le32(rest.data) <= LONGEST_NOTE_OWNER &&
	       is_letter(rest.data[NOTE_HEADER_SIZE]);
}

/* Linkers pad between notes to whatever their sections were aligned to. */
static void skip_padding(struct cursor *notes)
{
	size_t zeros = span_zeros(notes->rest) / NOTE_ALIGN * NOTE_ALIGN;

	if (zeros && !starts_named_note(span_from(notes->rest, zeros)))
		zeros -= NOTE_ALIGN; /* that word is the length of no name */
	cursor_take(notes, zeros);
}

bool elf_next_note(const struct elf_section *section, struct cursor *notes,
		   struct elf_note *note_ret, struct error *err)
{
	skip_padding(notes);
	note_ret->whole = notes->rest;

	size_t owner_len = cursor_le(notes, 4), content_len = cursor_le(notes, 4);
	note_ret->type = (uint32_t)cursor_le(notes, 4);
	note_ret->owner = span_string(cursor_take(notes, owner_len));
	skip_to_multiple(section, notes, NOTE_ALIGN);
	/* A section aligned to 8 may hold notes of either alignment. */
	if (section->align == 8 && span_zeros(notes->rest) >= NOTE_ALIGN)
		skip_to_multiple(section, notes, 8);
	note_ret->content = cursor_take(notes, content_len);
	skip_to_multiple(section, notes, NOTE_ALIGN);
	note_ret->whole.len -= notes->rest.len;
	return !notes->overrun || fail(err, ST_CORRUPT, "an ELF note ends past its section");
}

bool elf_note_is_build_id(const struct elf_note *note)
{
	return note->type == NT_GNU_BUILD_ID && span_is(note->owner, "GNU");
}

bool elf_note_is_metadata(const struct elf_note *note)
{
	return note->type == NT_AMDGPU_METADATA && span_is(note->owner, "AMDGPU");
}
