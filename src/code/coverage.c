#include "code/coverage.h"

#define MAP_HEADER_SIZE 16
/* Stored as the format's version less one. */
#define FIRST_COMPRESSED_VERSION 3
#define FIRST_VERSION_WITH_FOLDER 5

static bool read_table(struct cursor *c, enum coverage_table type, struct name_table *table)
{
	struct span start = c->rest;

	*table = (struct name_table){ .type = type };
	table->count = type == COVERAGE_FILES ? cursor_uleb(c) : 1;
	table->plain_len = cursor_uleb(c);

	uint64_t packed_len = cursor_uleb(c);
	table->packed = packed_len != 0;
	table->content = cursor_take(c, packed_len ? packed_len : table->plain_len);
	table->whole = span_cut(start, 0, start.len - c->rest.len);
	return !c->overrun;
}

static bool damaged(struct error *err)
{
	return fail(err, ST_CORRUPT, "a coverage table is damaged, or older than LLVM 11");
}

bool coverage_parse_files(struct span bytes, struct name_table *table_ret, struct error *err)
{
	struct cursor c = { .rest = bytes };

	if (!read_table(&c, COVERAGE_FILES, table_ret) || c.rest.len)
		return damaged(err);
	table_ret->has_folder = true;
	return true;
}

static bool next_file_table(struct cursor *section, struct name_table *table_ret, struct error *err)
{
	struct cursor header = { .rest = cursor_take(section, MAP_HEADER_SIZE) };
	uint64_t records = cursor_le(&header, 4), len = cursor_le(&header, 4);
	uint64_t mappings = cursor_le(&header, 4), version = cursor_le(&header, 4);
	struct span table = cursor_take(section, len);
	struct span padding =
		cursor_take(section, min_size(align_up(len, 8) - len, section->rest.len));

	if (records || mappings || version < FIRST_COMPRESSED_VERSION || !span_is_zero(padding))
		return damaged(err);
	if (!coverage_parse_files(table, table_ret, err))
		return false;
	table_ret->has_folder = version >= FIRST_VERSION_WITH_FOLDER;
	return true;
}

bool coverage_next_table(struct cursor *section, enum coverage_table type,
			 struct name_table *table_ret, struct error *err)
{
	if (type == COVERAGE_FILES)
		return next_file_table(section, table_ret, err);
	if (!read_table(section, type, table_ret))
		return damaged(err);
	cursor_take(section, span_zeros(section->rest));
	return true;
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
	struct cursor c = { .rest = plain };
	uint64_t count = 0;

	for (; c.rest.len; count++)
		coverage_next_name(&c, table->type);
	return !c.overrun && (table->type == COVERAGE_NAMES || count == table->count);
}

bool coverage_unpack(struct codec *codec, const struct name_table *table,
		     const struct limits *limits, struct buf *plain_ret, struct error *err)
{
	struct stream stream = { .method = METHOD_ZLIB,
				 .bytes = table->content,
				 .claimed = table->plain_len };

	if (table->packed ? !stream_unpack(codec, &stream, limits, plain_ret, err)
			  : !buf_append(plain_ret, table->content, err))
		return false;
	if (table->packed && !span_is_zero(span_from(table->content, stream.len)))
		return fail(err, ST_CORRUPT, "a coverage table has bytes after its zlib stream");
	return holds_its_names(table, buf_span(plain_ret)) ||
	       fail(err, ST_CORRUPT, "a coverage table's names do not add up");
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
