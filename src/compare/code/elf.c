/* In ELF, a section that nothing loads or links by may become zeros and SHT_NOBITS, and bytes that
 * nothing owns may become zeros. In data, text may be masked. Instructions, descriptors, relocated
 * bytes, names and tables never differ, unless they go whole by the rules of trimmed.h. */
#include "base/activity.h"
#include "compare/code/elf_roles.h"
#include "compare/code/formats.h"
#include "compare/code/trimmed.h"

#define SECTION_TYPE_AT 4
#define SECTION_FLAGS_AT 8

struct elf_pair {
	struct checker *c;
	struct pair file;
	struct elf elf;          /* the old one, less what was trimmed */
	const struct elf *whole; /* the old one as it was */
	/* These are found on first use: */
	struct ranges fixed_bytes;
	struct landmarks landmarks;
	bool has_fixed_bytes, has_landmarks;
	struct rehashes rehashes;
};

static bool check_fixed_bytes(struct elf_pair *e, const struct elf_section *s)
{
	struct pair content = pair_at(e->file, s->bytes);

	if (pair_equal(content))
		return true;
	if (!e->has_fixed_bytes && !find_fixed_bytes(&e->elf, &e->fixed_bytes, e->c->err))
		return false;
	e->has_fixed_bytes = true;
	for (size_t at = 0; (at = next_difference(content, at)) < content.old.len; at++) {
		size_t in_file = s->claimed.from + at;

		if (ranges_overlap(&e->fixed_bytes, (struct range){ in_file, in_file + 1 }))
			return fail(e->c->err, ST_CORRUPT,
				    "the ELF file differs at byte %zu: it is in a symbol name or a "
				    "kernel descriptor, or a relocation writes there",
				    in_file);
	}
	return true;
}

static void explain_removal(struct elf_pair *e, const struct elf_section *s, enum kind kind)
{
	struct pair header = pair_at(
		e->file, (struct span){ .data = s->header, .len = ELF_SECTION_HEADER_SIZE });
	struct pair content = pair_at(e->file, s->bytes);
	struct removal removal = { .kind = kind, .on_request = section_is_loaded(&e->elf, s) };
	uint64_t cleared = s->flags ^ le64(header.new.data + SECTION_FLAGS_AT);
	uint64_t stale = SHF_COMPRESSED | (e->elf.relocatable ? SHF_MERGE | SHF_STRINGS : 0);

	if (!span_is_zero(mut_view(content.new))) {
		if (kind == KIND_COMMAND_LINE)
			explain_command_line(e->c, content, removal);
		return;
	}
	explain(e->c, content, removal);
	if (!(s->flags & SHF_ALLOC) && le32(header.new.data + SECTION_TYPE_AT) == SHT_NOBITS &&
	    cleared == (s->flags & stale))
		restore(pair_cut(header, SECTION_TYPE_AT, 4 + 8));
}

static bool compare_tables(struct elf_pair *e, const struct elf_section *s,
			   enum coverage_table type)
{
	struct name_table table;

	for (struct cursor tables = { .rest = s->bytes }; !span_is_zero(tables.rest);)
		if (!coverage_next_table(&tables, type, &table, e->c->err) ||
		    !compare_name_table(e->c, pair_at(e->file, table.whole), &table, &e->rehashes))
			return false;
	return true;
}

static bool compare_notes(struct elf_pair *e, const struct elf_section *s)
{
	struct elf_note note;

	for (struct cursor notes = { .rest = s->bytes }; !span_is_zero(notes.rest);) {
		if (!elf_next_note(s, &notes, &note, e->c->err))
			return false;

		struct pair content = pair_at(e->file, note.content);
		if (elf_note_is_build_id(&note))
			explain_zeros(e->c, content, on_request(KIND_BUILD_ID));
		else
			explain_aliases(e->c, content);
		if (!explain_string(e->c, pair_from(content, span_find(content.old,
								       span_of("amdhsa.printf")))))
			return false;
	}
	return true;
}

static bool compare_names(struct elf_pair *e, const struct elf_section *s)
{
	struct pair names = pair_at(e->file, s->bytes);
	struct text text = { .bytes = names,
			     .form = TEXT_FILE_NAME,
			     .holds_other_text = true,
			     .removal = by_default(KIND_SOURCE_PATH) };

	explain_aliases(e->c, names);
	explain_coverage_symbols(names, &e->rehashes);
	if (!section_is_loaded(&e->elf, s) && !explain_hex_names(e->c, names))
		return false;
	return check_fixed_bytes(e, s) && explain_text(e->c, &text);
}

static bool compare_data(struct elf_pair *e, const struct elf_section *s)
{
	struct text text = { .bytes = pair_at(e->file, s->bytes),
			     .form = TEXT_STRING,
			     .removal = by_default(KIND_SOURCE_PATH),
			     .offset = s->claimed.from,
			     .is_loaded = section_is_loaded(&e->elf, s),
			     .taken = &e->landmarks.taken };

	if (!check_fixed_bytes(e, s))
		return false;
	if (text.is_loaded && !e->has_landmarks &&
	    !landmarks_find(e->whole, e->c->map != NULL, &e->landmarks, e->c->err))
		return false;
	e->has_landmarks |= text.is_loaded;
	/* A linker leaves SHF_STRINGS on a section into which it also puts tables. */
	if (text.is_loaded && !(s->flags & SHF_STRINGS && e->elf.relocatable)) {
		text.form = TEXT_DATA;
		text.landmarks = &e->landmarks;
	}
	return explain_text(e->c, &text);
}

static bool compare_section(struct elf_pair *e, const struct elf_section *s)
{
	struct pair content = pair_at(e->file, s->bytes);
	enum kind kind = section_kind(&e->elf, s);

	if (pair_equal(content) || s->overlaps || coverage_holds_hashes(s))
		return true;
	if (s->flags & SHF_EXECINSTR || ranges_overlap(&e->elf.executable, s->claimed))
		return require_equal(e->c, content, "an executable section");
	if (kind != KIND_UNKNOWN_SECTION || !section_has_a_reader(&e->elf, s))
		explain_removal(e, s, kind);
	if (pair_equal(content))
		return true;
	if (s->type == SHT_NOTE)
		return compare_notes(e, s);
	if (elf_embeds_code(s))
		return compare_code(e->c, content);
	if (elf_is_data_named(s, COVERAGE_FILES_SECTION))
		return compare_tables(e, s, COVERAGE_FILES);
	if (elf_is_data_named(s, COVERAGE_NAMES_SECTION))
		return compare_tables(e, s, COVERAGE_NAMES);
	if (s->type == SHT_STRTAB)
		return compare_names(e, s);
	return s->type != SHT_PROGBITS || compare_data(e, s);
}

/* The kind of the bytes at `at`, which nothing owns. Where an SHT_NOBITS section still points at
 * them, it is that section's kind. Lowers *end to where the kind may change. */
static enum kind kind_of_gap(const struct elf_pair *e, size_t at, size_t *end)
{
	vec_each(s, &e->elf.sections) {
		if (s->type != SHT_NOBITS || s->flags & SHF_ALLOC || s->claimed.to <= at)
			continue;
		if (s->claimed.from <= at) {
			*end = min_size(*end, s->claimed.to);
			return section_name_kind(s->name);
		}
		*end = min_size(*end, s->claimed.from);
	}
	return KIND_LEFTOVER;
}

static bool explain_gaps(struct elf_pair *e)
{
	for (size_t at = 0, end; (at = next_difference(e->file, at)) < e->file.old.len; at = end) {
		bool owned, loaded;

		end = min_size(ranges_around(&e->elf.owned, at, &owned).to, e->file.old.len);
		end = min_size(ranges_around(&e->elf.loaded, at, &loaded).to, end);
		if (owned || loaded)
			break;

		enum kind kind = kind_of_gap(e, at, &end);
		explain_zeros(e->c, pair_cut(e->file, at, end - at), by_default(kind));
		if (!activity_continue(e->c->err))
			return false;
	}
	return true;
}

static void turn_hashes_back(const struct rehashes *rehashes, struct mut_span records)
{
	for (size_t at = 0; rehashes->len && span_holds(mut_view(records), at, 8); at += 4) {
		const struct rehash *found = rehashes_find(rehashes, le64(records.data + at));

		if (found)
			put_le(records.data + at, 8, found->to);
	}
}

static bool compare_contents(struct elf_pair *e)
{
	bool is_trimmed = e->whole != &e->elf;

	if ((e->c->map || is_trimmed) && !check_elf_names(e->c, &e->elf, e->file, is_trimmed))
		return false;
	/* String tables come last, since a symbol may spell the hash of a coverage name. */
	for (int is_last = 0; is_last <= 1; is_last++)
		vec_each(s, &e->elf.sections)
			if ((s->type == SHT_STRTAB) == is_last && !compare_section(e, s))
				return false;
	/* A masked coverage name gets a new hash. Putting the old hashes back must give the old
	 * bytes. */
	rehashes_sort(&e->rehashes);
	vec_each(s, &e->elf.sections)
		if (coverage_holds_hashes(s))
			turn_hashes_back(&e->rehashes, pair_at(e->file, s->bytes).new);
	return explain_gaps(e);
}

bool compare_elf(struct checker *c, struct pair p)
{
	struct elf_pair e = { .c = c, .file = p, .whole = &e.elf };
	struct elf whole = { 0 };
	struct buf trimmed = { 0 };
	bool ok = elf_parse(p.old, &c->rules->limits, &e.elf, c->err) &&
		  explain_trimming(c, &e.elf, p, &trimmed);

	if (ok && trimmed.len) {
		whole = e.elf;
		e = (struct elf_pair){ .c = c,
				       .file = { buf_span(&trimmed), p.new },
				       .whole = &whole };
		ok = elf_parse(e.file.old, &c->rules->limits, &e.elf, c->err);
	}
	ok = ok && compare_contents(&e) && require_equal(c, e.file, "the ELF file");
	elf_free(&whole);
	buf_free(&trimmed);
	free(e.rehashes.at);
	landmarks_free(&e.landmarks);
	free(e.fixed_bytes.at);
	elf_free(&e.elf);
	return ok;
}
