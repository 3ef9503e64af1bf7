/* In ELF, a section that only describes the build may become zeros and SHT_NOBITS, and so may
 * bytes that nothing owns. In data, text may be masked. Instructions, descriptors, relocated
 * bytes, names and tables never differ. */
#include "code/coverage.h"
#include "code/elf/symbols.h"
#include "compare/rules.h"

struct comparison {
	struct referee *r;
	struct pair file;
	struct elf elf;
	struct elf_map map;
	struct rehashes rehashes;
};

static bool check_protected(struct comparison *c, const struct elf_section *s)
{
	const char *why = NULL;

	for (size_t at = s->claimed.from; !why && at < s->claimed.to; at++) {
		if (c->file.old.data[at] == c->file.new.data[at])
			continue;
		if (!elf_map_protects(&c->map, s, (struct range){ at, at + 1 }, &why))
			return false;
		if (why)
			return fail(c->r->err, ST_CORRUPT, "the ELF file differs at byte %zu: %s",
				    at, why);
	}
	return true;
}

static void excuse_removal(struct comparison *c, const struct elf_section *s, enum kind kind)
{
	struct pair header = pair_at(c->file, (struct span){ s->header, ELF_SECTION_HEADER_SIZE });
	struct pair content = pair_at(c->file, s->bytes);
	uint64_t cleared = s->flags ^ le64(header.new.data + 8);
	uint64_t stale = SHF_COMPRESSED | (c->elf.relocatable ? SHF_MERGE | SHF_STRINGS : 0);

	if (!may_remove(c->r, kind) || !span_is_zero(content.new) ||
	    (ranges_overlap(&c->elf.loaded, s->claimed) && !asked_to_remove(c->r, kind)))
		return;
	excuse(content);
	if (!(s->flags & SHF_ALLOC) && le32(header.new.data + 4) == SHT_NOBITS &&
	    cleared == (s->flags & stale))
		excuse(pair_cut(header, 4, 12));
}

static bool compare_tables(struct comparison *c, const struct elf_section *s,
			   enum coverage_table type)
{
	struct name_table table;

	for (struct cursor rest = { s->bytes }; !span_is_zero(rest.rest);)
		if (!coverage_next_table(&rest, type, &table, c->r->err) ||
		    !compare_name_table(c->r, pair_at(c->file, table.whole), &table, &c->rehashes))
			return false;
	return true;
}

static bool compare_notes(struct comparison *c, const struct elf_section *s)
{
	struct elf_note note;

	for (struct cursor rest = { s->bytes }; !span_is_zero(rest.rest);) {
		if (!elf_next_note(s, &rest, &note, c->r->err))
			return false;

		struct pair content = pair_at(c->file, note.content);
		size_t formats = span_find(content.old, span_of("amdhsa.printf"));
		if (elf_note_is_build_id(&note))
			excuse_zeros(c->r, content, KIND_BUILD_ID);
		if (!excuse_text(c->r, pair_cut(content, formats, content.old.len - formats),
				 TEXT_DATA, KIND_SOURCE_PATH))
			return false;
	}
	return true;
}

static bool compare_section(struct comparison *c, const struct elf_section *s)
{
	struct pair content = pair_at(c->file, s->bytes);
	enum kind kind;

	if (pair_equal(content) || s->overlaps)
		return true;
	if (s->flags & SHF_EXECINSTR || ranges_overlap(&c->elf.executable, s->claimed))
		return settle(c->r, content, "an executable section");
	if (elf_is_build_info(&c->elf, s, &kind))
		excuse_removal(c, s, kind);
	else if (s->type == SHT_NOTE)
		return compare_notes(c, s);
	else if (elf_embeds_code(s))
		return compare_code(c->r, content);
	else if (elf_is_data_named(s, COVERAGE_FILES_SECTION))
		return compare_tables(c, s, COVERAGE_FILES);
	else if (elf_is_data_named(s, COVERAGE_NAMES_SECTION))
		return compare_tables(c, s, COVERAGE_NAMES);
	if (pair_equal(content) || coverage_holds_hashes(s) ||
	    (s->type != SHT_PROGBITS && s->type != SHT_STRTAB))
		return true;
	return check_protected(c, s) &&
	       excuse_text(c->r, content, s->type == SHT_STRTAB ? TEXT_FILE_NAME : TEXT_DATA,
			   KIND_SOURCE_PATH);
}

/* A gap may be the remains of a section of any kind, so each stretch may go by itself. */
static void excuse_gaps(struct comparison *c)
{
	for (size_t at = 0, end; at < c->file.old.len; at = end) {
		bool owned, loaded = false;

		end = min_size(ranges_around(&c->elf.owned, at, &owned).to, c->file.old.len);
		if (!owned)
			end = min_size(end, ranges_around(&c->elf.loaded, at, &loaded).to);
		for (size_t i = at; !owned && !loaded && i < end; i++)
			if (!c->file.new.data[i])
				c->file.new.data[i] = c->file.old.data[i];
	}
}

bool compare_elf(struct referee *r, struct pair p)
{
	struct comparison c = { r, p, .map = { &c.elf, r->err } };
	bool ok = elf_parse(p.old, &r->rules->limits, &c.elf, r->err);

	vec_each(s, &c.elf.sections)
		ok = ok && compare_section(&c, s);
	/* Hashes of coverage names follow those names. Turning them back must give the old bytes.
	 */
	vec_each(rehash, &c.rehashes)
		*rehash = (struct rehash){ rehash->to, rehash->from };
	rehashes_sort(&c.rehashes);
	vec_each(s, &c.elf.sections)
		if (ok && coverage_holds_hashes(s))
			rehashes_apply(&c.rehashes, pair_at(p, s->bytes).new);
	if (ok)
		excuse_gaps(&c);
	free(c.rehashes.at);
	elf_map_free(&c.map);
	elf_free(&c.elf);
	return ok && settle(r, p, "the ELF file");
}
