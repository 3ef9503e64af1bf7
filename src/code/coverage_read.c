#include "code/coverage_read.h"

#include "base/crypto.h"
#include "base/text.h"

#define COUNTER_PREFIX "__profc_"
#define COUNTER_SEARCHES_MAX 256

static bool note_rehash(struct coverage *c, struct span old, struct span new, struct error *err)
{
	struct rehash rehash;

	if (span_equal(old, new))
		return true;
	return md5_prefix(old, &rehash.from, err) && md5_prefix(new, &rehash.to, err) &&
	       vec_push(&c->rehashes, err, rehash);
}

/* LLVM names a static function's counters after the function, path and all, with underscores for
 * what an assembler would trip over. No search for paths recognises that. */
static bool has_counter_symbol(const struct reading *r, struct coverage *c, struct span function)
{
	uint8_t text[256] = COUNTER_PREFIX;
	struct span symbol = { .data = text, .len = strlen(COUNTER_PREFIX) };

	while (function.len && !is_one_of(function.data[function.len - 1], "/\\"))
		function.len--;
	if (!function.len)
		return false;
	for (size_t i = 0; i < function.len && symbol.len < sizeof text; i++)
		text[symbol.len++] =
			is_one_of(function.data[i], "-:;<>/\"'") ? '_' : function.data[i];

	uint64_t hash = le64(digest_of(symbol).bytes);
	if (hash == c->last_counter)
		return false;
	c->last_counter = hash;
	/* Each search reads the whole image, so past so many the symbol is taken to be there. */
	return c->counter_searches++ >= COUNTER_SEARCHES_MAX ||
	       span_find(r->part.bytes, symbol) < r->part.bytes.len;
}

static bool read_names(struct reading *r, struct coverage *c, const struct region *stored,
		       const struct decoded *plain, const struct name_table *table)
{
	enum coverage_table type = table->type;
	struct region all = region_of_decoded(plain);

	all.role = REGION_FILE_NAME;
	all.kind = KIND_SOURCE_PATH;
	all.section = stored->section;
	all.fixed = stored->fixed;
	for (struct cursor names = { .rest = plain->text }; names.rest.len;) {
		bool first = names.rest.len == plain->text.len;
		struct region name = region_part(&all, coverage_next_name(&names, type));

		/* From LLVM 13 on, a file table starts with the folder that the compiler ran in. */
		if (table->has_folder && first)
			name.role = REGION_FOLDER_NAME;
		if (type == COVERAGE_NAMES && has_counter_symbol(r, c, name.bytes))
			name.fixed = "it is also in the symbol name of a profile counter";
		if (!reading_region(r, &name))
			return false;
	}
	return true;
}

static bool rehash_functions(struct coverage *c, struct span old, struct span new,
			     struct error *err)
{
	for (struct cursor names = { .rest = old }; names.rest.len;) {
		size_t at = old.len - names.rest.len;
		struct span name = coverage_next_name(&names, COVERAGE_NAMES);

		if (!note_rehash(c, name, span_cut(new, at, name.len), err))
			return false;
	}
	return true;
}

/* zlib's readers stop at the end of the stream, so zeros can fill the rest of the old place. */
static bool pack_table(struct reading *r, const struct name_table *table, struct span plain,
		       struct buf *whole_ret)
{
	struct buf packed = { 0 };
	bool ok = buf_append(whole_ret, table->whole, r->err);

	if (ok && table->packed) {
		ok = stream_pack(&r->memory->codec, METHOD_ZLIB, EFFORT_MOST, plain, 0, &packed,
				 r->err);
		plain = buf_span(&packed);
	}
	if (ok && plain.len > table->content.len)
		ok = fail(r->err, ST_CORRUPT,
			  "the masked coverage table does not fit its old place");
	if (ok) {
		struct span content =
			span_from(buf_span(whole_ret), table->whole.len - table->content.len);

		span_fill(content, 0);
		memcpy(content.data, plain.data, plain.len);
	}
	buf_free(&packed);
	return ok;
}

static bool store_table(struct reading *r, struct coverage *c, const struct region *stored,
			const struct name_table *table, const struct decoded *plain)
{
	struct buf edited = { 0 }, whole = { 0 };
	bool ok = reading_edited(r, plain, &edited);

	if (ok && edited.len)
		ok = pack_table(r, table, buf_span(&edited), &whole) &&
		     edits_put(r->edits, stored->offset, buf_span(&whole), r->err) &&
		     (table->type == COVERAGE_FILES
			      ? note_rehash(c, table->whole, buf_span(&whole), r->err)
			      : rehash_functions(c, plain->text, buf_span(&edited), r->err));
	buf_free(&edited);
	buf_free(&whole);
	return ok;
}

bool coverage_read_table(struct reading *r, struct coverage *c, const struct region *stored,
			 const struct name_table *table)
{
	struct region whole = region_part(stored, table->whole);
	struct buf text = { 0 };
	bool ok = coverage_unpack(&r->memory->codec, table, r->limits, &text, r->err);

	r->part.facts.coverage = true;
	if (ok) {
		struct decoded plain =
			reading_decode(r, buf_span(&text), region_stored_at(stored), true);

		ok = (!reading_wants_regions(r) || read_names(r, c, &whole, &plain, table)) &&
		     store_table(r, c, &whole, table, &plain);
	} else {
		ok = reading_unreadable(r, &whole);
	}
	buf_free(&text);
	return ok;
}

bool coverage_read_section(struct reading *r, struct coverage *c, const struct region *section,
			   enum coverage_table type)
{
	struct name_table table;

	for (struct cursor tables = { .rest = section->bytes }; !span_is_zero(tables.rest);) {
		struct region rest = region_part(section, tables.rest);

		if (!coverage_next_table(&tables, type, &table, r->err))
			return reading_unreadable(r, &rest);
		if (!coverage_read_table(r, c, section, &table))
			return false;
	}
	return true;
}

bool coverage_read_hashes(struct reading *r, struct coverage *c, const struct region *section)
{
	if (!c->sorted)
		rehashes_sort(&c->rehashes);
	c->sorted = true;
	/* The records' layouts vary by version, but eight bytes of MD5 do not match by chance. */
	for (size_t at = 0; c->rehashes.len && span_holds(section->bytes, at, 8); at += 4) {
		const struct rehash *found =
			rehashes_find(&c->rehashes, le64(section->bytes.data + at));
		uint8_t hash[8];

		if (!found)
			continue;
		put_le(hash, sizeof hash, found->to);
		if (!edits_put(r->edits, section->offset + at,
			       (struct span){ .data = hash, .len = sizeof hash }, r->err))
			return false;
	}
	return true;
}

void coverage_free(struct coverage *c)
{
	free(c->rehashes.at);
}
