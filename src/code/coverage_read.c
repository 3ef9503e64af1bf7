#include "code/coverage_read.h"

#include "base/text.h"

#define COUNTER_PREFIX "__profc_"
#define COUNTER_SEARCHES_MAX 256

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

static bool read_content(struct reading *r, struct coverage *c, const struct region *stored,
			 const struct name_table *table, struct span content)
{
	const char *copy = arena_copy(&r->part.texts.tables, table->whole, r->err);
	struct encoded_text how = { .place = stored->offset,
				    .table = { .data = (const uint8_t *)copy,
					       .len = table->whole.len },
				    .lists_files = table->type == COVERAGE_FILES };
	struct decoded plain;

	return copy && reading_decode_editable(r, content, region_stored_at(stored), how, &plain) &&
	       read_names(r, c, stored, &plain, table);
}

bool coverage_read_table(struct reading *r, struct coverage *c, const struct region *stored,
			 const struct name_table *table)
{
	struct region whole = region_part(stored, table->whole);
	struct buf text = { 0 };
	bool ok = coverage_unpack(&r->memory->codec, table, r->limits, &text, r->err)
			  ? read_content(r, c, &whole, table, buf_span(&text))
			  : reading_unreadable(r, &whole);

	r->part.facts.coverage = true;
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
