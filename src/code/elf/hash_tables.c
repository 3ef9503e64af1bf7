#include "code/elf/hash_tables.h"

#define SYSV_HEADER_SIZE 8
#define GNU_HEADER_SIZE 16

struct symbols {
	struct span entries, strings;
	size_t count;
};

static struct span name_of(const struct symbols *symbols, size_t index)
{
	size_t offset = le32(symbols->entries.data + index * ELF_SYMBOL_SIZE);

	return span_string(span_from(symbols->strings, min_size(offset, symbols->strings.len)));
}

static uint32_t sysv_hash(struct span name)
{
	uint32_t hash = 0;

	for (size_t i = 0; i < name.len; i++) {
		hash = (hash << 4) + name.data[i];
		hash ^= hash >> 24 & 0xf0;
	}
	return hash & 0x0fffffff;
}

static uint32_t gnu_hash(struct span name)
{
	uint32_t hash = 5381;

	for (size_t i = 0; i < name.len; i++)
		hash = hash * 33 + name.data[i];
	return hash;
}

/* Each rewrites a copy of the table, and is false if that cannot hold the symbols. */
static bool rebuild_sysv(const struct symbols *symbols, struct mut_span table)
{
	struct cursor c = { .rest = mut_view(table) };
	uint64_t bucket_count = cursor_le(&c, 4), chain_count = cursor_le(&c, 4);
	struct mut_span buckets = mut_part(table, cursor_take(&c, 4 * bucket_count));
	struct mut_span chains = mut_part(table, cursor_take(&c, 4 * chain_count));

	if (c.overrun || !bucket_count || chain_count < symbols->count)
		return false;
	mut_fill(mut_from(table, SYSV_HEADER_SIZE), 0);
	for (size_t i = 1; i < symbols->count; i++) {
		struct span name = name_of(symbols, i);
		uint8_t *bucket = buckets.data + 4 * (sysv_hash(name) % bucket_count);

		if (!name.len)
			continue;
		put_le(chains.data + 4 * i, 4, le32(bucket));
		put_le(bucket, 4, i);
	}
	return true;
}

/* The symbols of one bucket must be neighbours in .dynsym, to whose order relocations refer. With
 * a single bucket any order will do, and a lookup still compares only hashes on its way. */
static bool rebuild_gnu(const struct symbols *symbols, struct mut_span table)
{
	struct cursor c = { .rest = mut_view(table) };

	cursor_take(&c, 4);

	uint64_t first = cursor_le(&c, 4), words = cursor_le(&c, 4), shift = cursor_le(&c, 4);
	size_t hashed = symbols->count - min_size(first, symbols->count);
	struct mut_span filter = mut_part(table, cursor_take(&c, 8 * words));
	struct mut_span bucket = mut_part(table, cursor_take(&c, 4));
	struct mut_span chain = mut_part(table, cursor_take(&c, 4 * hashed));

	if (c.overrun || !first || !words || shift > 31)
		return false;
	mut_fill(mut_from(table, GNU_HEADER_SIZE), 0);
	put_le(table.data, 4, 1);
	put_le(bucket.data, 4, hashed ? first : 0);
	for (size_t i = 0; i < hashed; i++) {
		uint32_t hash = gnu_hash(name_of(symbols, first + i));
		uint8_t *word = filter.data + 8 * (hash / 64 % words);

		put_le(word, 8, le64(word) | 1ull << hash % 64 | 1ull << (hash >> shift) % 64);
		put_le(chain.data + 4 * i, 4, (hash & ~1u) | (i + 1 == hashed));
	}
	return true;
}

static const struct elf_section *linked(const struct elf *elf, const struct elf_section *section,
					uint32_t type)
{
	if (section->link >= elf->sections.len || elf->sections.at[section->link].type != type)
		return NULL;
	return &elf->sections.at[section->link];
}

struct scratch {
	struct buf strings, table;
};

/* Without `renames`, the table is built anew for the symbols as they are. */
static bool follow(const struct elf *elf, const struct elf_section *table,
		   const struct edits *renames, struct edits *edits, struct scratch *scratch,
		   struct error *err)
{
	const struct elf_section *entries = linked(elf, table, SHT_DYNSYM);
	const struct elf_section *strings = entries ? linked(elf, entries, SHT_STRTAB) : NULL;

	if (!strings || table->overlaps)
		return fail(err, ST_CORRUPT, "a hash table has no symbols, or no bytes of its own");
	scratch->strings.len = scratch->table.len = 0;
	if (!buf_append(&scratch->strings, strings->bytes, err) ||
	    !buf_append(&scratch->table, table->bytes, err))
		return false;

	struct symbols symbols = { .entries = entries->bytes,
				   .strings = buf_span(&scratch->strings),
				   .count = entries->bytes.len / ELF_SYMBOL_SIZE };
	struct mut_span rebuilt = buf_mut(&scratch->table);

	if (renames)
		edits_apply(renames, buf_mut(&scratch->strings), strings->claimed.from);
	if (renames && span_equal(symbols.strings, strings->bytes))
		return true;
	if (!(table->type == SHT_HASH ? rebuild_sysv : rebuild_gnu)(&symbols, rebuilt))
		return fail(err, ST_CORRUPT, "a hash table is damaged");
	return edits_put(edits, table->claimed.from, mut_view(rebuilt), err);
}

static bool follow_all(const struct elf *elf, const struct edits *renames, struct edits *edits,
		       struct error *err)
{
	struct scratch scratch = { 0 };
	size_t tables = 0;
	bool ok = true;

	vec_each(section, &elf->sections) {
		if (!ok || (section->type != SHT_HASH && section->type != SHT_GNU_HASH))
			continue;
		if (++tables > 2)
			ok = fail(err, ST_CORRUPT, "the ELF file has more than two hash tables");
		else
			ok = follow(elf, section, renames, edits, &scratch, err);
	}
	buf_free(&scratch.strings);
	buf_free(&scratch.table);
	return ok;
}

bool elf_hash_tables_follow(struct span image, const struct limits *limits, struct edits *edits,
			    size_t first, struct error *err)
{
	struct edits renames = edits_slice(edits, first, edits->list.len - first), tables = { 0 };
	struct elf elf = { 0 };
	bool ok = elf_parse(image, limits, &elf, err) && follow_all(&elf, &renames, &tables, err) &&
		  edits_append(edits, &tables, err);

	edits_free(&tables);
	elf_free(&elf);
	return ok;
}

bool elf_hash_tables_rebuild(const struct elf *elf, struct edits *edits, struct error *err)
{
	return follow_all(elf, NULL, edits, err);
}
