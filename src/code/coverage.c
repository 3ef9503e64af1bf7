#include "code/coverage.h"

#include "base/crypto.h"
#include "base/text.h"
#include "code/inspect_region.h"
#include "code/paths.h"

#define MAP_HEADER_SIZE 16
#define COUNTER_PREFIX "__profc_"
#define COUNTER_SEARCHES_MAX 256
#define FIRST_COMPRESSED_VERSION 3 /* stored as the format's version less one */

static bool read_table(struct cursor *c, enum coverage_table type, struct name_table *table)
{
	struct span start = c->rest;

	*table = (struct name_table){ type };
	table->count = type == COVERAGE_FILES ? cursor_uleb(c) : 1;
	table->plain_len = cursor_uleb(c);

	uint64_t packed_len = cursor_uleb(c);
	table->packed = packed_len != 0;
	table->content = cursor_take(c, packed_len ? packed_len : table->plain_len);
	table->whole = span_cut(start, 0, start.len - c->rest.len);
	return !c->overrun;
}

bool coverage_next_table(struct cursor *section, enum coverage_table type,
			 struct name_table *table_ret, struct error *err)
{
	bool ok;

	if (type == COVERAGE_FILES) {
		struct cursor header = { cursor_take(section, MAP_HEADER_SIZE) };
		uint64_t records = cursor_le(&header, 4), len = cursor_le(&header, 4);
		uint64_t mappings = cursor_le(&header, 4), version = cursor_le(&header, 4);
		struct cursor table = { cursor_take(section, len) };

		ok = !records && !mappings && version >= FIRST_COMPRESSED_VERSION &&
		     read_table(&table, type, table_ret) && !table.rest.len;
		len = min_size(align_up(len, 8) - len, section->rest.len);
		ok = ok && span_is_zero(cursor_take(section, len));
	} else {
		ok = read_table(section, type, table_ret);
		cursor_take(section, span_zeros(section->rest));
	}
	return ok || fail(err, ST_CORRUPT, "a coverage table is damaged, or older than LLVM 11");
}

struct span coverage_next_name(struct cursor *content, enum coverage_table type)
{
	if (type == COVERAGE_FILES)
		return cursor_take(content, cursor_uleb(content));

	struct span name = cursor_take(content, span_find_byte(content->rest, 1));
	cursor_take(content, min_size(1, content->rest.len));
	return name;
}

static bool holds_its_names(const struct name_table *table, struct span plain)
{
	struct cursor c = { plain };
	uint64_t count = 0;

	for (; c.rest.len; count++)
		coverage_next_name(&c, table->type);
	return !c.overrun && (table->type == COVERAGE_NAMES || count == table->count);
}

bool coverage_is_table(struct span bytes, struct name_table *table_ret)
{
	for (enum coverage_table type = COVERAGE_FILES; type <= COVERAGE_NAMES; type++) {
		struct cursor c = { bytes };

		if (!read_table(&c, type, table_ret) || c.rest.len || table_ret->content.len < 8)
			continue;

		struct span content = table_ret->content;
		/* 0x78 starts every zlib stream that LLVM writes; deflate expands 1032 times at
		 * most. */
		if (table_ret->packed
			    ? content.data[0] == 0x78 && (0x7800 | content.data[1]) % 31 == 0 &&
				      table_ret->plain_len / 1032 <= content.len
			    : holds_its_names(table_ret, content) &&
				      span_find_byte(content, 0) == content.len)
			return true;
	}
	return false;
}

bool coverage_unpack(struct codec *codec, const struct name_table *table,
		     const struct limits *limits, struct buf *plain_ret, struct error *err)
{
	struct stream stream = { METHOD_ZLIB, table->content, table->plain_len };

	if (table->packed ? !stream_unpack(codec, &stream, limits, plain_ret, err)
			  : !buf_append(plain_ret, table->content, err))
		return false;
	if (table->packed && !span_is_zero(span_from(table->content, stream.len)))
		return fail(err, ST_CORRUPT, "a coverage table has bytes after its zlib stream");
	return holds_its_names(table, buf_span(plain_ret)) ||
	       fail(err, ST_CORRUPT, "a coverage table's names do not add up");
}

static bool note_rehash(struct rehashes *rehashes, uint64_t from, struct span now,
			struct error *err)
{
	struct rehash rehash = { from };

	return md5_prefix(now, &rehash.to, err) &&
	       (!rehashes || from == rehash.to || vec_push(rehashes, err, rehash));
}

/* The first name of a file table is the folder that the compiler ran in. */
static bool inspect_build_folder(struct inspection *ins, const struct region *name)
{
	struct region secret = *name;
	struct sighting seen = { KIND_SOURCE_PATH, name->fixed ? REMEDY_NONE : REMEDY_SAFE,
				 name->offset,     name->bytes.len,
				 name->bytes,      name->fixed };

	secret.bytes = span_from(name->bytes, path_root(name->bytes));
	return is_masked(secret.bytes) || (inspection_add_folder(ins, name->bytes) &&
					   region_strip(ins, &secret, seen, MASK, NULL));
}

/* LLVM names a static function's counters after the function, path and all, with underscores for
 * what an assembler would trip over. No search for paths recognises that. */
static bool inspect_counter_symbols(struct inspection *ins, const struct region *function)
{
	struct range folders = path_folders(function->bytes);
	uint8_t text[256] = COUNTER_PREFIX;
	struct span symbol = { text, strlen(COUNTER_PREFIX) };

	if (is_masked(span_range(function->bytes, folders)))
		return true;
	for (size_t i = 0; i <= folders.to && symbol.len < sizeof text; i++) {
		uint8_t c = function->bytes.data[i];

		text[symbol.len++] = is_one_of(c, "-:;<>/\"'") ? '_' : c;
	}

	uint64_t hash = le64(digest_of(symbol).bytes);
	if (hash == ins->last_counter)
		return true;
	ins->last_counter = hash;
	/* Each search reads the whole image, so past so many the symbol is taken to be there. */
	size_t at = ins->counter_searches++ < COUNTER_SEARCHES_MAX
			    ? span_find(ins->image_bytes, symbol)
			    : 0;
	return at == ins->image_bytes.len ||
	       inspection_report_fixed(
		       ins, (struct sighting){ KIND_SOURCE_PATH, REMEDY_NONE, function->offset,
					       symbol.len, symbol,
					       "it is in the symbol name of a profile counter" });
}

static bool inspect_names(struct inspection *ins, const struct region *where,
			  const struct name_table *table, struct span plain,
			  struct rehashes *rehashes)
{
	struct region name = { .offset = where->offset, .decoded = true, .fixed = where->fixed };
	bool is_function = table->type == COVERAGE_NAMES, ok = true;

	for (struct cursor c = { plain }; ok && c.rest.len;) {
		bool first = c.rest.len == plain.len;
		uint64_t hash = 0;

		name.bytes = coverage_next_name(&c, table->type);
		if (!is_function && first && !has_source_suffix(name.bytes)) {
			ok = inspect_build_folder(ins, &name);
			continue;
		}
		ok = (!is_function || (md5_prefix(name.bytes, &hash, ins->err) &&
				       inspect_counter_symbols(ins, &name))) &&
		     region_inspect_name(ins, &name, KIND_SOURCE_PATH, REMEDY_SAFE) &&
		     (!is_function || note_rehash(rehashes, hash, name.bytes, ins->err));
	}
	return ok;
}

/* zlib's readers stop at the end of the stream, so zeros can fill the rest of the old place. */
static bool store(struct inspection *ins, const struct name_table *table, struct span plain)
{
	struct buf packed = { 0 };
	bool ok = !table->packed || stream_pack(&ins->work->codec, METHOD_ZLIB, EFFORT_MOST, plain,
						0, &packed, ins->err);
	struct span stored = table->packed ? buf_span(&packed) : plain;

	if (ok && stored.len > table->content.len)
		ok = fail(ins->err, ST_CORRUPT,
			  "the masked coverage table does not fit its old place");
	if (ok && stored.len) {
		span_fill(table->content, 0);
		memcpy(table->content.data, stored.data, stored.len);
	}
	buf_free(&packed);
	return ok;
}

bool coverage_inspect_table(struct inspection *ins, const struct region *where,
			    const struct name_table *table, struct rehashes *rehashes)
{
	struct buf plain = { 0 };
	size_t edits = ins->edits, known = rehashes ? rehashes->len : 0;
	uint64_t hash;
	bool ok =
		coverage_unpack(&ins->work->codec, table, &ins->rules->limits, &plain, ins->err) &&
		inspect_names(ins, where, table, buf_span(&plain), rehashes);

	if (ok && ins->edits > edits)
		ok = md5_prefix(table->whole, &hash, ins->err) &&
		     store(ins, table, buf_span(&plain)) &&
		     (table->type == COVERAGE_NAMES ||
		      note_rehash(rehashes, hash, table->whole, ins->err));
	if (!ok && rehashes)
		rehashes->len = known;
	inspection_image(ins)->coverage = true;
	buf_free(&plain);
	return ok || inspection_unreadable(ins, where->offset, table->whole.len);
}

bool coverage_inspect_section(struct inspection *ins, const struct region *section,
			      enum coverage_table type, struct rehashes *rehashes)
{
	struct name_table table;

	for (struct cursor c = { section->bytes }; !span_is_zero(c.rest);) {
		if (!coverage_next_table(&c, type, &table, ins->err))
			return inspection_unreadable(ins, section->offset, section->bytes.len);
		if (!coverage_inspect_table(ins, section, &table, rehashes))
			return false;
	}
	return true;
}

bool coverage_holds_hashes(const struct elf_section *section)
{
	return elf_is_data_named(section, "__llvm_covfun") ||
	       elf_is_data_named(section, "__llvm_prf_data");
}

static int by_old_hash(const void *a, const void *b)
{
	return order_of(((const struct rehash *)a)->from, ((const struct rehash *)b)->from);
}

void rehashes_sort(struct rehashes *rehashes)
{
	vec_sort(rehashes, by_old_hash);
}

const struct rehash *rehashes_find(const struct rehashes *rehashes, uint64_t from)
{
	struct rehash key = { .from = from };

	return rehashes->len ? bsearch(&key, rehashes->at, rehashes->len, sizeof key, by_old_hash)
			     : NULL;
}

void rehashes_apply(const struct rehashes *rehashes, struct span records)
{
	/* The records' layouts vary by version, but eight bytes of MD5 do not match by chance. */
	for (size_t at = 0; rehashes->len && span_holds(records, at, 8); at += 4) {
		struct rehash key = { le64(records.data + at) };
		const struct rehash *found =
			bsearch(&key, rehashes->at, rehashes->len, sizeof key, by_old_hash);

		if (found)
			put_le(records.data + at, 8, found->to);
	}
}
